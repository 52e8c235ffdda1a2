//go:build unix

package local

import (
	"archive/zip"
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/fault"
)

func TestADriverIsFetchedOnlyWhenNoneMatches(t *testing.T) {
	realChrome := newBackend(t, Options{}).installed(backend.Chrome)[0]
	realDriver, err := exec.LookPath("chromedriver")
	must(t, err)
	version, err := versionOf(t.Context(), realChrome)
	must(t, err)

	// The only driver beside Chrome or on PATH is too old.
	bin, path := t.TempDir(), os.Getenv("PATH")
	chrome := script(t, bin, "chrome", fmt.Sprintf(`PATH=%q exec %q "$@"`, path, realChrome))
	script(t, bin, "chromedriver", `echo ChromeDriver 99.0.1.2`)
	t.Setenv("PATH", bin)

	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	entry, _ := archive.Create("chromedriver-" + platform() + "/chromedriver")
	fmt.Fprintf(entry, "#!/bin/sh\nexec %q \"$@\"\n", realDriver)
	must(t, archive.Close())
	var requests atomic.Int64
	var cut atomic.Bool
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		switch {
		case r.URL.Path == "/index.json":
			fmt.Fprintf(w, `{"milestones":{%q:{"downloads":{"chromedriver":[{"platform":"other","url":"http://%s/other"},{"platform":%q,"url":"http://%[2]s/driver.zip"}]}}}}`,
				milestone(version), r.Host, platform())
		case r.URL.Path != "/driver.zip":
			http.NotFound(w, r)
		case cut.Load():
			_, _ = w.Write(packed.Bytes()[:50])
		default:
			_, _ = w.Write(packed.Bytes())
		}
	}))
	defer mock.Close()
	opts := Options{Chrome: chrome, CacheDir: t.TempDir(), DriverIndex: mock.URL + "/index.json"}

	_, err = newBackend(t, opts).Open(t.Context(), specFor(""))
	expectFault(t, err, fault.BackendUnavailable, "local.download")
	if requests.Load() != 0 {
		t.Error("it fetched with download off")
	}

	opts.Download = true
	cut.Store(true)
	_, err = newBackend(t, opts).Open(t.Context(), specFor(""))
	expectFault(t, err, fault.BackendUnavailable, "fetching one failed")

	cut.Store(false)
	spec, fetched := specFor(""), 0
	spec.Progress = func(done, _ int, _ string) { fetched = done }
	if got := open(t, newBackend(t, opts), spec).Info().Version; got != version || fetched != packed.Len() {
		t.Errorf("version %s; progress reached %d of %d", got, fetched, packed.Len())
	}

	requests.Store(0)
	open(t, newBackend(t, opts), specFor(""))
	if requests.Load() != 0 {
		t.Error("a second process fetched the driver again")
	}
}

func TestUsualPlaces(t *testing.T) {
	t.Setenv("ProgramFiles", "/programs")
	t.Setenv("HOME", "/home/ada")
	for _, c := range []struct{ system, kind, want string }{
		{"linux", backend.Chrome, "/opt/google/chrome/chrome"},
		{"darwin", backend.Chrome, "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"},
		{"darwin", backend.Firefox, "/home/ada/Applications/Firefox.app/Contents/MacOS/firefox"},
		{"windows", backend.Firefox, `/programs/Mozilla Firefox\firefox.exe`},
	} {
		if places := usualPlaces(c.system, c.kind); !slices.Contains(places, c.want) {
			t.Errorf("%s has no %s: %q", c.system, c.want, places)
		}
	}
}
