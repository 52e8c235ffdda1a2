package local

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/fault"
)

// choose picks the installed browser that fits spec. It runs none, unless spec names a version.
func (b *Backend) choose(ctx context.Context, spec backend.Spec) (program, error) {
	kind := spec.Browser
	if kind == "" {
		if kind = b.defaultKind(); kind == "" {
			return program{}, unavailable("Neither Chrome nor Firefox was found. %s", howToInstall(backend.Chrome))
		}
	}
	if kind != backend.Chrome && kind != backend.Firefox {
		return program{}, fault.New(fault.InvalidArgument, "browser must be chrome or firefox.")
	}
	paths := b.installed(kind)
	switch setting := b.setting(kind); {
	case len(paths) == 0 && setting != "":
		return program{}, unavailable("local.%s is %s, which is not a program that can be run. Correct the setting, or remove it to use the installed browser.", kind, setting)
	case len(paths) == 0:
		return program{}, unavailable("%s was not found. %s", title(kind), howToInstall(kind))
	case spec.Version == "":
		return program{kind, paths[0]}, nil
	}
	var versions []string
	for _, path := range paths {
		version, err := versionOf(ctx, path)
		if err != nil {
			continue
		}
		if spec.AcceptsVersion(version) {
			return program{kind, path}, nil
		}
		versions = append(versions, version)
	}
	return program{}, unavailable("That version of %s is not installed; found: %s. Leave out version, or set local.%s to the one you want.", title(kind), strings.Join(slices.Compact(versions), ", "), kind)
}

// Programs lists the paths of the browser that spec opens and, once it has been opened, of its driver.
func (b *Backend) Programs(ctx context.Context, spec backend.Spec) []string {
	chosen, err := b.choose(ctx, spec)
	if err != nil {
		return nil
	}
	if driver := b.driver.Load(); driver != nil && chosen.kind == backend.Chrome {
		return []string{chosen.path, *driver}
	}
	return []string{chosen.path}
}

// defaultKind is the browser of a spec that names none, or "" if there is none.
// A wrong setting counts as a browser, so that it is reported and not passed over.
func (b *Backend) defaultKind() string {
	for _, kind := range []string{backend.Chrome, backend.Firefox} {
		if b.setting(kind) != "" || len(b.installed(kind)) > 0 {
			return kind
		}
	}
	return ""
}

func (b *Backend) setting(kind string) string {
	if kind == backend.Firefox {
		return b.opts.Firefox
	}
	return b.opts.Chrome
}

func (b *Backend) installed(kind string) []string {
	if setting := b.setting(kind); setting != "" {
		return runnable(setting)
	}
	return runnable(usualPlaces(runtime.GOOS, kind)...)
}

// runnable resolves the names and paths that are programs.
func runnable(candidates ...string) []string {
	var paths []string
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// usualPlaces lists names on PATH and then paths, best first.
func usualPlaces(system, kind string) []string {
	type places struct{ names, linux, mac, windows []string }
	known := map[string]places{
		backend.Chrome: {
			names:   []string{"google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome"},
			linux:   []string{"/opt/google/chrome/chrome", "/snap/bin/chromium"},
			mac:     []string{"Google Chrome.app/Contents/MacOS/Google Chrome", "Chromium.app/Contents/MacOS/Chromium"},
			windows: []string{`Google\Chrome\Application\chrome.exe`, `Chromium\Application\chrome.exe`},
		},
		backend.Firefox: {
			names:   []string{"firefox", "firefox-esr"},
			linux:   []string{"/opt/firefox/firefox", "/snap/bin/firefox"},
			mac:     []string{"Firefox.app/Contents/MacOS/firefox", "Firefox Developer Edition.app/Contents/MacOS/firefox"},
			windows: []string{`Mozilla Firefox\firefox.exe`, `Firefox Developer Edition\firefox.exe`},
		},
	}[kind]
	switch system {
	case "darwin":
		return append(known.names, under(known.mac, "/Applications", os.ExpandEnv("$HOME/Applications"))...)
	case "windows":
		return append(known.names, under(known.windows, os.Getenv("ProgramFiles"), os.Getenv("ProgramFiles(x86)"), os.Getenv("LocalAppData"))...)
	default:
		return append(known.names, known.linux...)
	}
}

func under(paths []string, roots ...string) []string {
	var joined []string
	for _, path := range paths {
		for _, root := range roots {
			if root != "" {
				joined = append(joined, filepath.Join(root, path))
			}
		}
	}
	return joined
}

func title(kind string) string { return strings.ToUpper(kind[:1]) + kind[1:] }

func howToInstall(kind string) string {
	commands := map[string]map[string]string{
		backend.Chrome:  {"linux": "apt install chromium chromium-driver", "darwin": "brew install --cask google-chrome", "windows": "winget install Google.Chrome"},
		backend.Firefox: {"linux": "apt install firefox-esr", "darwin": "brew install --cask firefox", "windows": "winget install Mozilla.Firefox"},
	}
	if command, ok := commands[kind][runtime.GOOS]; ok {
		return fmt.Sprintf("Install %s (for example `%s`), or set local.%s to its path.", title(kind), command, kind)
	}
	return fmt.Sprintf("Install %s, or set local.%s to its path.", title(kind), kind)
}
