//go:build unix

package local

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/child"
	"github.com/browserflow/browserflow/internal/fault"
)

var kinds = []string{backend.Chrome, backend.Firefox}

func TestMain(m *testing.M) {
	if os.Getenv("HOLD_BROWSERS") != "" {
		holdBrowsers()
	}
	goleak.VerifyTestMain(m)
}

// holdBrowsers is a process to kill. It prints its browsers' folders and process groups.
func holdBrowsers() {
	b := New(Options{})
	for _, kind := range kinds {
		opened, err := b.start(context.Background(), specFor(kind))
		if err != nil {
			panic(err)
		}
		fmt.Println(opened.process.Pid(), opened.process.Dir)
	}
	_, _ = os.Stdin.Read(make([]byte, 1))
	os.Exit(0)
}

func specFor(kind string) backend.Spec {
	return backend.Spec{Browser: kind, Headless: true, Width: 1280, Height: 720}
}

func newBackend(t testing.TB, opts Options) *Backend {
	b := New(opts)
	t.Cleanup(func() { b.Close(context.Background()) })
	return b
}

func open(t testing.TB, b *Backend, spec backend.Spec) *browser {
	t.Helper()
	opened, err := b.Open(t.Context(), spec)
	must(t, err)
	return opened.(*browser)
}

// visit loads a page in the first tab, and returns the string that a script gives there.
func visit(t testing.TB, opened *browser, url, script string) string {
	t.Helper()
	conn, err := opened.Connect(t.Context(), bidi.Options{})
	must(t, err)
	tree, err := conn.Call[map[string][]map[string]any](t.Context(), "browsingContext.getTree", nil)
	must(t, err)
	tab := tree["contexts"][0]["context"]
	must(t, conn.Do(t.Context(), "browsingContext.navigate", map[string]any{"context": tab, "url": url, "wait": "complete"}))
	reply, err := conn.Call[struct {
		Result struct {
			Value string `json:"value"`
		} `json:"result"`
	}](t.Context(), "script.evaluate", map[string]any{"expression": script, "target": map[string]any{"context": tab}, "awaitPromise": true})
	must(t, err)
	return reply.Result.Value
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never came true: %s", what)
		}
	}
}

func expectFault(t *testing.T, err error, code fault.Code, words string) {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v; want %s with %q", err, code, words)
	}
}

// processes maps the id of each running process to its parent's id, its group and its command line.
func processes(t testing.TB) map[int][]string {
	listing, err := exec.Command("ps", "-A", "-ww", "-o", "stat=,pid=,ppid=,pgid=,args=").Output()
	must(t, err)
	found := map[int][]string{}
	for line := range strings.Lines(string(listing)) {
		if fields := strings.Fields(line); fields[0][0] != 'Z' {
			pid, _ := strconv.Atoi(fields[1])
			found[pid] = []string{fields[2], fields[3], strings.Join(fields[4:], " ")}
		}
	}
	return found
}

func expectNoTrace(t *testing.T, group int, dir string) {
	t.Helper()
	eventually(t, "no process or folder is left of "+dir, func() bool {
		for _, process := range processes(t) {
			if process[1] == strconv.Itoa(group) || strings.Contains(process[2], dir) {
				return false
			}
		}
		_, err := os.Stat(dir)
		return errors.Is(err, os.ErrNotExist)
	})
}

func TestNothingOutlivesAKill(t *testing.T) {
	holder := exec.Command(os.Args[0])
	holder.Env, holder.Stderr = append(os.Environ(), "HOLD_BROWSERS=1"), os.Stderr
	input, err := holder.StdinPipe()
	must(t, err)
	defer input.Close()
	output, err := holder.StdoutPipe()
	must(t, err)
	must(t, holder.Start())

	groups := map[int]string{}
	for lines := bufio.NewScanner(output); len(groups) < len(kinds) && lines.Scan(); {
		pid, dir, _ := strings.Cut(lines.Text(), " ")
		group, _ := strconv.Atoi(pid)
		groups[group] = dir
		if _, err := os.Stat(dir); err != nil || processes(t)[group] == nil {
			t.Errorf("%s is not running: %v", lines.Text(), err)
		}
	}
	must(t, holder.Process.Kill())
	_ = holder.Wait()
	if len(groups) != len(kinds) {
		t.Fatalf("started %v", groups)
	}
	for group, dir := range groups {
		expectNoTrace(t, group, dir)
	}
}

func TestACrashedBrowserFreesItsPlace(t *testing.T) {
	b := newBackend(t, Options{MaxSessions: 1})
	for _, kind := range kinds {
		opened := open(t, b, specFor(kind))
		_, err := b.Open(t.Context(), specFor(kind))
		expectFault(t, err, fault.Busy, "local.max_sessions")

		// Chrome is its driver's child; Firefox is ours.
		victim := opened.process.Pid()
		for pid, process := range processes(t) {
			if kind == backend.Chrome && process[0] == strconv.Itoa(opened.process.Pid()) {
				victim = pid
			}
		}
		must(t, syscall.Kill(victim, syscall.SIGKILL))
		expectNoTrace(t, opened.process.Pid(), opened.process.Dir)
		if listing, _ := b.List(t.Context()); len(listing.Sessions) != 0 {
			t.Errorf("still listed: %v", listing)
		}
		if _, err := opened.Connect(t.Context(), bidi.Options{}); !errors.Is(err, backend.ErrGone) {
			t.Errorf("connecting: %v", err)
		}
	}
}

// script writes a program that stands in for a broken browser or driver.
func script(t *testing.T, dir, name, body string) string {
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700))
	return path
}

func TestAnOpenWhoseCallerLeftLeavesNothing(t *testing.T) {
	note := filepath.Join(t.TempDir(), "note")
	b := newBackend(t, Options{Firefox: script(t, t.TempDir(), "firefox", `echo "$$ $TMPDIR" > `+note+`.new; mv `+note+`.new `+note+`; sleep 600`)})
	ctx, leave := context.WithCancel(t.Context())
	failed := make(chan error)
	go func() {
		_, err := b.Open(ctx, specFor(backend.Firefox))
		failed <- err
	}()
	var group int
	var dir string
	eventually(t, "the program runs", func() bool {
		text, _ := os.ReadFile(note)
		_, err := fmt.Sscan(string(text), &group, &dir)
		return err == nil
	})
	leave()
	expectFault(t, <-failed, fault.Cancelled, "")
	expectNoTrace(t, group, dir)
}

func TestFailuresSayWhatToDo(t *testing.T) {
	dir := t.TempDir()
	broken := script(t, dir, "broken", `echo "libgtk is missing" >&2; exit 127`)
	old := script(t, dir, "old", `echo "Mozilla Firefox 115.2.0esr"`)
	t.Setenv("DISPLAY", "")
	t.Setenv("WAYLAND_DISPLAY", "")
	for _, c := range []struct {
		opts  Options
		spec  backend.Spec
		words string
	}{
		{Options{Chrome: dir + "/none"}, specFor(""), "local.chrome is " + dir},
		{Options{Chromedriver: dir + "/none"}, specFor(""), "local.chromedriver is " + dir},
		{Options{Firefox: broken}, specFor(backend.Firefox), "libgtk is missing"},
		{Options{Firefox: old}, backend.Spec{Browser: backend.Firefox, Version: "11"}, "found: 115.2.0"},
		{Options{}, backend.Spec{}, "headless=true"},
	} {
		_, err := newBackend(t, c.opts).Open(t.Context(), c.spec)
		expectFault(t, err, fault.BackendUnavailable, c.words)
	}
}

func TestTheSpareIsHandedOverOnceAndReplaced(t *testing.T) {
	b := newBackend(t, Options{Spare: new(specFor(""))})
	ready := func() (next *spare) {
		eventually(t, "a spare is on its way", func() bool {
			b.mu.Lock()
			defer b.mu.Unlock()
			next = b.spare
			return next != nil
		})
		<-next.started
		return next
	}
	waiting := ready().browser
	if listing, _ := b.List(t.Context()); len(listing.Sessions) != 0 {
		t.Errorf("the spare is listed: %v", listing)
	}
	insecure := specFor("")
	insecure.Insecure = true
	if taken, _ := b.takeSpare(t.Context(), insecure); taken != nil {
		t.Error("the spare was given for another spec")
	}
	named := specFor(backend.Chrome)
	named.Workspace = "shop"
	if open(t, b, named) != waiting {
		t.Error("the spare was not used")
	}

	second := ready().browser
	if second == waiting {
		t.Fatal("the spare was kept after it was used")
	}
	must(t, second.Quit(t.Context()))
	if third := open(t, b, named); third == second || !third.alive() {
		t.Error("a dead spare was handed over")
	}
	last := ready().browser
	must(t, b.Close(t.Context()))
	expectNoTrace(t, last.process.Pid(), last.process.Dir)
	expectNoTrace(t, waiting.process.Pid(), waiting.process.Dir)
}

func TestTheFirefoxTemplateHoldsNothingOfASession(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html>") }))
	defer site.Close()
	b := newBackend(t, Options{CacheDir: t.TempDir()})
	first := open(t, b, specFor(backend.Firefox))
	visit(t, first, site.URL, `document.cookie = 'who=ada-lovelace; max-age=999'; localStorage.who = 'ada-lovelace'`)
	must(t, first.Quit(t.Context()))

	path := b.templatePath(first.program)
	var template []byte
	eventually(t, "the template is made", func() bool {
		template, _ = os.ReadFile(path)
		return template != nil
	})
	if text := string(template); !strings.Contains(text, "startupCache/scriptCache") || strings.Contains(text, "ada-lovelace") {
		t.Error("the template lacks the script cache, or holds the session's data")
	}
	second := open(t, b, specFor(backend.Firefox))
	if got := visit(t, second, site.URL, `'[' + document.cookie + localStorage.length + ']'`); got != "[0]" || second.staleBuild != "" {
		t.Errorf("the page saw %s; stale build %q", got, second.staleBuild)
	}

	template[len(template)/2]++
	must(t, os.WriteFile(path, template, 0o600))
	profile := t.TempDir()
	build := unpackTemplate(path, profile)
	if left, _ := os.ReadDir(profile); build != "" || len(left) != 0 {
		t.Errorf("a damaged template gave %q and %v", build, left)
	}
}

// Every request goes to a proxy of ours, which answers it and sends it nowhere.
func TestBrowsersCallNobodyByThemselves(t *testing.T) {
	var mu sync.Mutex
	var hosts []string
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		hosts = append(hosts, r.Host)
		fmt.Fprint(w, `<!doctype html><form><input name=name><input name=email><input name=city><input type=password></form>`)
	}))
	defer proxy.Close()
	address := proxy.Listener.Addr().(*net.TCPAddr)
	b := newBackend(t, Options{})
	for _, kind := range kinds {
		spec := specFor(kind)
		// Firefox would apply the proxy capability only once it has started.
		spec.Capabilities = map[string]any{
			"goog:chromeOptions": map[string]any{"args": []any{"--proxy-server=" + address.String()}},
			"moz:firefoxOptions": map[string]any{"prefs": map[string]any{
				"network.proxy.type": 1,
				"network.proxy.http": "127.0.0.1", "network.proxy.http_port": address.Port,
				"network.proxy.ssl": "127.0.0.1", "network.proxy.ssl_port": address.Port,
			}},
		}
		visit(t, open(t, b, spec), "http://"+kind+".test/", `''`)
	}
	watch := 3 * time.Second
	if os.Getenv("BROWSERFLOW_TEST_FULL") == "1" {
		watch = 100 * time.Second
	}
	time.Sleep(watch)
	must(t, b.Close(t.Context()))
	mu.Lock()
	defer mu.Unlock()
	slices.Sort(hosts)
	if got := slices.Compact(hosts); !slices.Equal(got, []string{"chrome.test", "firefox.test"}) {
		t.Errorf("the browsers called %v", got)
	}
}

func TestHeadedBrowsersShowAWindow(t *testing.T) {
	display, err := child.New("")
	must(t, err)
	defer func() { must(t, display.Stop()) }()
	number, err := display.Start(t.Context(), exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1600x1000x24"), regexp.MustCompile(`^\d+$`))
	must(t, err)
	defer func() {
		// Killed, it would leave its socket behind.
		must(t, syscall.Kill(display.Pid(), syscall.SIGTERM))
		<-display.Exited()
	}()
	t.Setenv("DISPLAY", ":"+number[0])
	t.Setenv("WAYLAND_DISPLAY", "")

	b := New(Options{})
	defer b.Close(t.Context())
	for _, kind := range kinds {
		spec := specFor(kind)
		spec.Headless = false
		opened := open(t, b, spec)
		if got := visit(t, opened, "data:text/html,page", `screen.width + ' ' + document.visibilityState`); got != "1600 visible" {
			t.Errorf("%s: %s", kind, got)
		}
		must(t, opened.Quit(t.Context()))
	}
}

// BenchmarkFirstPage times an open and the first page.
func BenchmarkFirstPage(b *testing.B) {
	for _, kind := range kinds {
		for _, start := range []string{"cold", "spare"} {
			b.Run(kind+"/"+start, func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					var opts Options
					if start == "spare" {
						opts.Spare = new(specFor(kind))
					}
					source := New(opts)
					if source.spare != nil {
						<-source.spare.started
						time.Sleep(time.Second)
					}
					b.StartTimer()
					visit(b, open(b, source, specFor(kind)), "data:text/html,page", `''`)
					b.StopTimer()
					must(b, source.Close(b.Context()))
					b.StartTimer()
				}
			})
		}
	}
}

func TestDownloadsOfOneNameDoNotReplaceEachOther(t *testing.T) {
	// The first download is still under way when the second has ended.
	secondEnded := make(chan struct{})
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/data.zip" {
			return
		}
		w.Header().Set("Content-Type", "application/zip")
		w.Header().Set("Content-Disposition", "attachment")
		fmt.Fprint(w, strings.Repeat(r.URL.RawQuery, 1000))
		if r.URL.RawQuery == "first" {
			w.(http.Flusher).Flush()
			select {
			case <-secondEnded:
			case <-r.Context().Done():
			}
		}
	}))
	defer site.Close()
	opened := open(t, newBackend(t, Options{}), specFor(backend.Chrome))
	defer func() { must(t, opened.Quit(t.Context())) }()
	conn, err := opened.Connect(t.Context(), bidi.Options{})
	must(t, err)
	names := []string{"browsingContext.downloadWillBegin", "browsingContext.downloadEnd"}
	events := make(chan map[string]any, 4)
	conn.Listen("test", names, func(event bidi.Event) {
		params, _ := event.Decode[map[string]any]()
		events <- params
	})
	must(t, conn.Subscribe(t.Context(), names...))

	visit(t, opened, site.URL, `location = '/data.zip?first'; ''`)
	<-events
	visit(t, opened, site.URL, `location = '/data.zip?second'; ''`)
	<-events
	paths := map[string]any{"second": (<-events)["filepath"]}
	close(secondEnded)
	paths["first"] = (<-events)["filepath"]
	for word, path := range paths {
		file, err := opened.Download(t.Context(), path.(string))
		must(t, err)
		content, err := io.ReadAll(file)
		must(t, errors.Join(err, file.Close()))
		if _, err := os.Stat(path.(string)); string(content) != strings.Repeat(word, 1000) || err == nil {
			t.Errorf("the %s download holds %.20q, or was kept", word, content)
		}
	}
}
