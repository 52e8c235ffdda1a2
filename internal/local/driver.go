package local

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/fault"
)

const (
	chromeForTestingIndex = "https://googlechromelabs.github.io/chrome-for-testing/latest-versions-per-milestone-with-downloads.json"

	fetchTimeout  = 5 * time.Minute
	maxFetchBytes = 128 << 20
	progressStep  = 512 << 10

	howToGetDriver = "Install the chromedriver of that version (for example `apt install chromium-driver`, or from https://googlechromelabs.github.io/chrome-for-testing/) on PATH, or set local.chromedriver to its path"
)

// drivers lists the chromedrivers on this computer, likeliest to fit first.
func (b *Backend) drivers(chrome program) []string {
	if b.opts.Chromedriver != "" {
		return runnable(b.opts.Chromedriver)
	}
	var candidates []string
	if worked := b.driver.Load(); worked != nil {
		candidates = append(candidates, *worked)
	}
	// One was fetched only because the installed ones did not fit.
	if b.opts.CacheDir != "" {
		milestones, _ := os.ReadDir(filepath.Join(b.opts.CacheDir, "chromedriver"))
		for _, folder := range slices.Backward(milestones) {
			candidates = append(candidates, b.fetchedDriver(folder.Name()))
		}
	}
	return runnable(append(candidates, filepath.Join(filepath.Dir(chrome.path), "chromedriver"), "chromedriver")...)
}

func (b *Backend) fetchedDriver(milestone string) string {
	return filepath.Join(b.opts.CacheDir, "chromedriver", milestone, driverFile())
}

func driverFile() string {
	if runtime.GOOS == "windows" {
		return "chromedriver.exe"
	}
	return "chromedriver"
}

// matchingDriver finds, or else fetches, a driver of Chrome's own milestone.
func (b *Backend) matchingDriver(ctx context.Context, chrome program, spec backend.Spec) (string, error) {
	select {
	case b.choosingDriver <- struct{}{}:
		defer func() { <-b.choosingDriver }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	version, err := versionOf(ctx, chrome.path)
	if err != nil {
		return "", err
	}
	wanted := milestone(version)
	for _, driver := range b.drivers(chrome) {
		if found, err := versionOf(ctx, driver); err == nil && milestone(found) == wanted {
			return driver, nil
		}
	}
	switch {
	case b.opts.Chromedriver != "":
		return "", unavailable("local.chromedriver is %s, which is not a chromedriver for Chrome %s. Correct the setting, or remove it to have one found.", b.opts.Chromedriver, wanted)
	case !b.opts.Download:
		return "", unavailable("No chromedriver matches Chrome %s. %s, or set local.download to true to have it fetched.", wanted, howToGetDriver)
	}
	slog.Info("fetching chromedriver", "milestone", wanted)
	if err := b.fetchDriver(ctx, wanted, spec.Progress); err != nil {
		return "", fault.New(fault.BackendUnavailable, "No chromedriver matches Chrome %s, and fetching one failed: %v. %s.", wanted, err, howToGetDriver).Because(err)
	}
	return b.fetchedDriver(wanted), nil
}

func (b *Backend) fetchDriver(ctx context.Context, milestone string, progress func(done, total int, message string)) error {
	if b.opts.CacheDir == "" {
		return errors.New("this user has no cache folder")
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	address, err := driverAddress(ctx, b.opts.DriverIndex, milestone)
	if err != nil {
		return err
	}
	packed, err := fetch(ctx, address, func(done, total int) {
		if progress != nil {
			progress(done, total, "Fetching chromedriver "+milestone)
		}
	})
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return err
	}
	names, _ := fs.Glob(archive, "*/"+driverFile())
	if len(names) == 0 {
		return errors.New("the archive holds no driver")
	}
	driver, err := archive.Open(names[0])
	if err != nil {
		return err
	}
	defer driver.Close()
	return writeFile(b.fetchedDriver(milestone), 0o700, copyOf(driver))
}

// driverAddress looks up this platform's driver in a Chrome for Testing index.
func driverAddress(ctx context.Context, indexAddress, milestone string) (string, error) {
	text, err := fetch(ctx, indexAddress, func(int, int) {})
	if err != nil {
		return "", err
	}
	var index struct {
		Milestones map[string]struct {
			Downloads map[string][]struct {
				Platform string `json:"platform"`
				URL      string `json:"url"`
			} `json:"downloads"`
		} `json:"milestones"`
	}
	if err := json.Unmarshal(text, &index); err != nil {
		return "", fmt.Errorf("reading the list of drivers: %w", err)
	}
	for _, download := range index.Milestones[milestone].Downloads["chromedriver"] {
		if download.Platform == platform() {
			return download.URL, nil
		}
	}
	return "", fmt.Errorf("none is published for %s", platform())
}

// platform is Chrome for Testing's name for this system.
func platform() string {
	system := runtime.GOOS + "-" + runtime.GOARCH
	return cmp.Or(map[string]string{
		"linux-amd64":   "linux64",
		"darwin-amd64":  "mac-x64",
		"darwin-arm64":  "mac-arm64",
		"windows-386":   "win32",
		"windows-amd64": "win64",
		"windows-arm64": "win64",
	}[system], system)
}

// fetch reads an address whole. progress gets a total of 0 when the size is not known.
func fetch(ctx context.Context, address string, progress func(done, total int)) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", request.URL.Host, response.Status)
	}
	var content bytes.Buffer
	for content.Len() < maxFetchBytes {
		read, err := io.CopyN(&content, response.Body, progressStep)
		if read > 0 {
			progress(content.Len(), int(max(0, response.ContentLength)))
		}
		if errors.Is(err, io.EOF) {
			return content.Bytes(), nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s sent more than %d MiB", request.URL.Host, maxFetchBytes>>20)
}
