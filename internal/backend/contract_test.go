package backend_test

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/grid"
	"github.com/browserflow/browserflow/internal/local"
	"github.com/browserflow/browserflow/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestLocalKeepsTheContract(t *testing.T) {
	testContract(t, local.New(local.Options{IdleTimeout: 10 * time.Minute}))
}

func TestGridKeepsTheContract(t *testing.T) {
	source, err := grid.New(grid.Options{URL: testbed.Grid(t, testbed.GridOptions{SessionTimeout: 10 * time.Minute}).URL})
	must(t, err)
	testContract(t, source)
}

func testContract(t *testing.T, source backend.Backend) {
	defer source.Close(t.Context())
	site := httptest.NewServer(http.HandlerFunc(serveSite))
	defer site.Close()

	testbed.EachBrowser(t, func(t *testing.T, kind string) {
		spec := testbed.Spec(kind)
		spec.Locale = "de-CH"
		browser, err := source.Open(t.Context(), spec)
		must(t, err)
		defer func() { _ = browser.Quit(t.Context()) }()
		conn, err := browser.Connect(t.Context(), bidi.Options{Timeout: 2 * time.Minute})
		must(t, err)
		defer conn.Abort()

		info := browser.Info()
		if info.Kind != kind || info.Version == "" || info.Node == "" || info.IdleTimeout != 10*time.Minute {
			t.Errorf("info = %+v", info)
		}
		listing, err := source.List(t.Context())
		if err != nil || !listing.Ready || listing.Nodes != 1 || listing.Slots == 0 || listing.Sessions[info.ID] != info.IdleTimeout {
			t.Errorf("listing = %+v, %v", listing, err)
		}

		tree, err := conn.Call[struct {
			Contexts []struct {
				Context string `json:"context"`
			} `json:"contexts"`
		}](t.Context(), "browsingContext.getTree", nil)
		if err != nil || len(tree.Contexts) != 1 {
			t.Fatalf("want one tab, got %+v, %v", tree, err)
		}
		must(t, conn.Subscribe(t.Context(), "browsingContext", "log.entryAdded", "input.fileDialogOpened"))
		for _, check := range []struct {
			name string
			run  func(tab)
		}{
			{"focus", checkFocus},
			{"locale", checkLocale},
			{"uploads", checkUploads},
			{"downloads", checkDownloads},
			{"prompts", checkPrompts},
			{"hostile page", checkHostilePage},
		} {
			t.Run(check.name, func(t *testing.T) {
				tab := tab{t, browser, conn, tree.Contexts[0].Context}
				tab.do("browsingContext.navigate", map[string]any{"url": site.URL, "wait": "complete"})
				check.run(tab)
			})
		}

		must(t, browser.Quit(t.Context()))
		must(t, browser.Quit(t.Context()))
		for deadline := time.Now().Add(time.Minute); len(listing.Sessions) > 0 && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			listing, err = source.List(t.Context())
			must(t, err)
		}
		if _, err := browser.Connect(t.Context(), bidi.Options{}); !errors.Is(err, backend.ErrGone) {
			t.Errorf("connecting after Quit: %v", err)
		}
		if _, err := source.Resume(t.Context(), info.ID); !errors.Is(err, backend.ErrGone) {
			t.Errorf("resuming after Quit: %v", err)
		}
	})
}

func serveSite(w http.ResponseWriter, r *http.Request) {
	switch {
	case strings.HasPrefix(r.URL.Path, "/files/"):
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition", "attachment")
		fmt.Fprint(w, r.URL.RawQuery)
	case r.URL.Path == "/language":
		fmt.Fprint(w, r.Header.Get("Accept-Language"))
	default:
		fmt.Fprint(w, `<!doctype html><input type=file>`)
	}
}

func checkFocus(tab tab) {
	const script = `{
		const field = document.querySelector('input'), heard = [];
		field.onfocus = field.onblur = event => heard.push(event.type);
		field.focus();
		field.blur();
		String(heard)
	}`
	if got := tab.eval(script); got != "focus,blur" {
		tab.t.Errorf("the first tab's page heard %q", got)
	}
}

func checkLocale(tab tab) {
	if got := tab.eval(`fetch('/language').then(r => r.text()).then(text => navigator.language + ' ' + text)`); !strings.HasPrefix(got, "de-CH de-CH,de;") {
		tab.t.Errorf("languages = %q", got)
	}
}

func checkUploads(tab tab) {
	t := tab.t
	var paths []string
	for _, content := range []string{"first", ""} {
		path, err := tab.browser.Stage(t.Context(), "naïve 1+1.txt", strings.NewReader(content))
		must(t, err)
		paths = append(paths, path)
	}
	choosers := tab.events("input.fileDialogOpened")
	tab.eval(`document.querySelector('input').multiple = true; document.querySelector('input').click()`)
	chooser := next[struct {
		Element map[string]any `json:"element"`
	}](t, choosers)
	tab.do("input.setFiles", map[string]any{"element": map[string]any{"sharedId": chooser.Element["sharedId"]}, "files": paths})
	got := tab.eval(`Promise.all([...document.querySelector('input').files].map(async f => f.name + '=' + await f.text())).then(String)`)
	if want := "naïve 1+1.txt=first,naïve 1+1.txt="; got != want {
		t.Errorf("the page read %q, want %q", got, want)
	}
	for _, name := range []string{"", ".", "..", "../x", `a\b`, "/x", strings.Repeat("x", 256)} {
		if _, err := tab.browser.Stage(t.Context(), name, strings.NewReader("")); !fault.Is(err, fault.InvalidArgument) {
			t.Errorf("staging %q: %v", name, err)
		}
	}
}

// The downloads have no user's gesture, two share a name, and Chrome distrusts the type of one.
func checkDownloads(tab tab) {
	t := tab.t
	ends := tab.events("browsingContext.downloadEnd")
	for n, name := range []string{"résumé+1.txt", "résumé+1.txt", "set up.sh"} {
		want := fmt.Sprint("content", n)
		tab.do("script.evaluate", map[string]any{"expression": fmt.Sprintf(`location = '/files/%s?%s'`, name, want), "awaitPromise": false})
		file, err := tab.browser.Download(t.Context(), next[struct {
			Path string `json:"filepath"`
		}](t, ends).Path)
		must(t, err)
		defer file.Close()
		if got, err := io.ReadAll(file); string(got) != want {
			t.Errorf("%s holds %q, want %q; %v", name, got, want, err)
		}
	}
	for _, path := range []string{"", "..", "absent.txt", "../profile/user.js"} {
		if _, err := tab.browser.Download(t.Context(), path); !fault.Is(err, fault.NotFound) {
			t.Errorf("downloading %s: %v", path, err)
		}
	}
}

func checkPrompts(tab tab) {
	prompts := tab.events("browsingContext.userPromptOpened")
	for _, prompt := range []struct{ kind, script string }{
		{"confirm", `setTimeout(() => confirm('Sure?'))`},
		{"beforeunload", `onbeforeunload = e => e.preventDefault(); setTimeout(() => location = '/other')`},
	} {
		tab.do("input.performActions", map[string]any{"actions": []any{map[string]any{"type": "pointer", "id": "mouse", "actions": []any{
			map[string]any{"type": "pointerMove", "x": 400, "y": 300},
			map[string]any{"type": "pointerDown", "button": 0},
			map[string]any{"type": "pointerUp", "button": 0},
		}}}})
		tab.conn.Send(tab.t.Context(), "script.evaluate", tab.script(prompt.script))
		if got := next[map[string]any](tab.t, prompts); got["type"] != prompt.kind || got["handler"] != "ignore" {
			tab.t.Errorf("prompt = %v", got)
		}
		tab.do("browsingContext.handleUserPrompt", map[string]any{"accept": false})
	}
	tab.eval(`onbeforeunload = null`)
}

func checkHostilePage(tab tab) {
	t := tab.t
	// chromedriver drops a message that holds a lone surrogate, unless it is escaped
	// twice, and at times the reply that follows it. Only Firefox can log one safely.
	if tab.browser.Info().Kind == backend.Firefox {
		tab.eval(`console.log('cut \ud83d')`)
	}
	if got := tab.eval(`JSON.stringify('cut \ud83d')`); got != `"cut \ud83d"` {
		t.Errorf("a lone surrogate came as %q", got)
	}
	size := testbed.Repeats(2<<20, 20<<20)
	if got := tab.eval(fmt.Sprintf(`'x'.repeat(%d)`, size)); len(got) != size {
		t.Errorf("got %d characters", len(got))
	}
	if got := tab.eval(`String('` + strings.Repeat("x", 200_000) + `'.length)`); got != "200000" {
		t.Errorf("a large command gave %q", got)
	}

	flood := testbed.Repeats(500, 50_000)
	var count atomic.Int64
	all := make(chan struct{})
	listener := tab.conn.Listen("flood", []string{"log"}, func(event bidi.Event) {
		if strings.Contains(string(event.Params), "flood") && count.Add(1) == int64(flood) {
			close(all)
		}
	})
	defer listener.Stop()
	tab.conn.Send(t.Context(), "script.evaluate", tab.script(fmt.Sprintf(`for (let i = 0; i < %d; i++) console.log('flood', i)`, flood)))
	select {
	case <-all:
	case <-tab.conn.Done():
		t.Errorf("the connection ended after %d events", count.Load())
	case <-time.After(5 * time.Minute):
		t.Errorf("%d of %d events came", count.Load(), flood)
	}
}

type tab struct {
	t       *testing.T
	browser backend.Browser
	conn    *bidi.Conn
	id      string
}

func (tab tab) do(method string, params map[string]any) {
	tab.t.Helper()
	if strings.HasPrefix(method, "script.") {
		params["target"] = map[string]any{"context": tab.id}
	} else {
		params["context"] = tab.id
	}
	must(tab.t, tab.conn.Do(tab.t.Context(), method, params))
}

func (tab tab) script(expression string) map[string]any {
	return map[string]any{"expression": expression, "target": map[string]any{"context": tab.id}, "awaitPromise": true, "userActivation": true}
}

// eval returns the expression's value if it is a string.
func (tab tab) eval(expression string) string {
	tab.t.Helper()
	reply, err := tab.conn.Call[map[string]any](tab.t.Context(), "script.evaluate", tab.script(expression))
	must(tab.t, err)
	result, ok := reply["result"].(map[string]any)
	if !ok {
		text, _ := json.Marshal(reply)
		tab.t.Fatalf("the script failed: %s", text)
	}
	value, _ := result["value"].(string)
	return value
}

func (tab tab) events(method string) <-chan bidi.Event {
	events := make(chan bidi.Event, 100)
	tab.t.Cleanup(tab.conn.Listen("test", []string{method}, func(event bidi.Event) { events <- event }).Stop)
	return events
}

func next[T any](t *testing.T, events <-chan bidi.Event) T {
	t.Helper()
	select {
	case event := <-events:
		params, err := event.Decode[T]()
		must(t, err)
		return params
	case <-time.After(30 * time.Second):
		t.Fatal("no event came")
		panic("unreachable")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
