package local

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/browserflow/browserflow/internal/backend"
)

const (
	versionTimeout = 20 * time.Second
	// Chrome binds a socket 46 bytes below its temporary folder, whose own name
	// takes 23, and Linux allows a socket's path 107.
	maxTempRoot = 38
)

// program is an installed browser.
type program struct {
	kind, path string
}

// versionOf asks a browser or a driver for its version.
func versionOf(ctx context.Context, path string) (string, error) {
	var output []byte
	if strings.EqualFold(filepath.Base(path), "chrome.exe") {
		// It would open a window instead. A folder or a manifest beside it is named after the version.
		beside, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "[1-9]*.*.*.*"))
		if len(beside) > 0 {
			output = []byte(filepath.Base(beside[0]))
		}
	} else {
		ctx, cancel := context.WithTimeout(ctx, versionTimeout)
		defer cancel()
		cmd := exec.CommandContext(ctx, path, "--version")
		cmd.WaitDelay = time.Second
		var err error
		if output, err = cmd.Output(); err != nil {
			return "", fmt.Errorf("asking for its version: %w", err)
		}
	}
	if version := regexp.MustCompile(`\d+(\.\d+)+`).Find(output); version != nil {
		return string(version), nil
	}
	return "", fmt.Errorf("%s does not tell its version", filepath.Base(path))
}

func milestone(version string) string {
	major, _, _ := strings.Cut(version, ".")
	return major
}

// tempRoot is where the browser's temporary folder goes; "" is the system's choice.
func (p program) tempRoot() string {
	if runtime.GOOS != "linux" {
		return ""
	}
	// A snap has a /tmp of its own, and shares only this folder with us.
	if snap := p.snap(); snap != "" {
		if common := filepath.Join(os.Getenv("HOME"), "snap", snap, "common"); os.MkdirAll(common, 0o700) == nil {
			return common
		}
	}
	if p.kind == backend.Chrome && len(os.TempDir()) > maxTempRoot {
		return "/tmp"
	}
	return ""
}

// snap names the snap that the program is, or that it runs, as Ubuntu's scripts in /usr/bin do.
func (p program) snap() string {
	if name, ok := strings.CutPrefix(p.path, "/snap/bin/"); ok {
		return name
	}
	file, err := os.Open(p.path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 4096))
	for _, name := range []string{"firefox", "chromium"} {
		if strings.Contains(string(start), "/snap/bin/"+name) {
			return name
		}
	}
	return ""
}
