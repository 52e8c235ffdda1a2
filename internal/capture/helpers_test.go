package capture

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/secret"
	"github.com/browserflow/browserflow/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const workspaceName = "shop"

// bench is a service with one workspace, and the reads that an agent has.
type bench struct {
	*Service
	t     testing.TB
	tap   *Tap
	call  *caps.Call
	typed *secret.Workspace
	kept  map[string]string
}

func newBench(t testing.TB) *bench {
	vault, err := secret.New(secret.Options{})
	must(t, err)
	b := &bench{t: t, call: &caps.Call{Workspace: workspaceName}, typed: vault.In(workspaceName), kept: map[string]string{}}
	b.Service = New(Options{
		Mask: func(string) Masker { return b.typed },
		Keep: func(_, name string, content io.Reader) (api.File, error) {
			data, err := io.ReadAll(content)
			b.kept[name] = string(data)
			return api.File{Name: name}, err
		},
	})
	t.Cleanup(func() { b.Discard(workspaceName) })
	return b
}

func (b *bench) console(args api.ReadConsoleArgs) *api.ConsoleLog {
	log, err := b.ReadConsole(b.t.Context(), b.call, args)
	must(b.t, err)
	return log
}

func (b *bench) network(args api.ReadNetworkArgs) *api.NetworkLog {
	log, err := b.ReadNetwork(b.t.Context(), b.call, args)
	must(b.t, err)
	return log
}

func (b *bench) texts() (texts []string) {
	for _, entry := range b.console(api.ReadConsoleArgs{}).Entries {
		texts = append(texts, entry.Text)
	}
	return texts
}

// watch follows a tail until the test ends.
func (b *bench) watch(kind api.TailKind) <-chan api.TailEvent {
	events := make(chan api.TailEvent, 1000)
	call := &caps.Call{Workspace: workspaceName, Emit: func(event any) error {
		events <- event.(api.TailEvent)
		return nil
	}}
	go func() {
		defer close(events)
		_ = b.TailCapture(b.t.Context(), call, api.TailCaptureArgs{Kind: kind})
	}()
	<-events
	return events
}

// tab is a bench on a real browser, with a site to visit.
type tab struct {
	*bench
	conn    *bidi.Conn
	kind    string
	context string
	site    string
}

func eachBrowser(t *testing.T, test func(t *testing.T, p *tab)) {
	testbed.EachBrowser(t, func(t *testing.T, kind string) { test(t, sharedTab(t, kind)) })
}

func sharedTab(t testing.TB, kind string) *tab {
	browser, conn := testbed.Shared(t, kind)
	p := &tab{bench: newBench(t), kind: kind, site: serveSite(t)}
	p.attach(browser, conn)
	return p
}

func (p *tab) attach(browser backend.Browser, conn *bidi.Conn) {
	p.conn = conn
	tree, err := conn.Call[struct {
		Contexts []contextInfo `json:"contexts"`
	}](p.t.Context(), "browsingContext.getTree", nil)
	must(p.t, err)
	if p.context == "" {
		p.context = tree.Contexts[0].Context
		p.visit("about:blank")
	}
	p.tap, err = p.Attach(p.t.Context(), workspaceName, conn, Source{SessionID: browser.Info().ID, Kind: p.kind})
	must(p.t, err)
	p.t.Cleanup(p.tap.Close)
}

func (p *tab) visit(address string) {
	p.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = p.site + address
	}
	must(p.t, p.conn.Do(p.t.Context(), "browsingContext.navigate", map[string]any{"context": p.context, "url": address, "wait": "complete"}))
	if p.tap != nil {
		p.tap.flush(p.t.Context())
	}
}

// run is a call that awaits a script. It returns the call's hint.
func (p *tab) run(script string) *api.PageHint {
	p.t.Helper()
	p.tap.Begin()
	ctx, cancel := context.WithTimeout(p.t.Context(), 3*time.Minute) // A flood is slow on a busy machine.
	defer cancel()
	reply, err := p.conn.Call[jsontext.Value](ctx, "script.evaluate", map[string]any{
		"expression": "(async () => {" + script + "})()", "target": map[string]any{"context": p.context}, "awaitPromise": true,
	})
	must(p.t, err)
	if strings.Contains(string(reply), "exceptionDetails") {
		p.t.Fatalf("the script threw: %s", reply)
	}
	return p.tap.End(p.t.Context())
}

// request waits for the newest row whose URL ends so to have its answer.
func (p *tab) request(ending string) (found api.Request) {
	p.t.Helper()
	eventually(p.t, "a request for "+ending, func() bool {
		for _, found = range p.network(api.ReadNetworkArgs{Pages: maxVisits}).Requests {
			if strings.HasSuffix(found.URL, ending) {
				return !found.Pending
			}
		}
		return false
	})
	return found
}

func (p *tab) body(id string, part api.BodyPart) string {
	p.t.Helper()
	result, err := p.NetworkBody(p.t.Context(), p.call, api.NetworkBodyArgs{ID: id, Part: part})
	must(p.t, err)
	return *result.Text
}

const (
	plantedCookie   = "c00kie-planted-7731"
	plantedBearer   = "b3arer.planted.9914"
	plantedPassword = "pl@nted pass&word"
)

func serveSite(t testing.TB) string {
	mux := http.NewServeMux()
	serve := func(path string, status int, contentType, body string, headers ...string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			for i := 0; i < len(headers); i += 2 {
				w.Header().Add(headers[i], headers[i+1])
			}
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		})
	}
	serve("/{$}", 200, "text/html", "<title>Shop</title>")
	serve("/rich", 200, "text/html", `<script src="/app.js"></script><img src="/dot.svg"><img src="/missing.png"><iframe src="/frame"></iframe>`)
	serve("/frame", 200, "text/html", `<script>console.log("from the frame")</script>`)
	serve("/app.js", 200, "text/javascript", "function inner() { throw new TypeError('broken') }\nfunction outer() { inner() }\nfunction complain(e) { console.error(e) }\nfunction raise(text) { throw new Error(text) }")
	serve("/worker.js", 200, "text/javascript", `console.log("from the worker"); fetch("/ok?worker").then((r) => r.text()).then(postMessage)`)
	serve("/dot.svg", 200, "image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg"/>`)
	serve("/ok", 200, "text/plain", "fine")
	serve("/cached", 200, "text/plain", "cached", "Cache-Control", "max-age=600")
	serve("/moved", 302, "text/plain", "", "Location", "/ok")
	serve("/home", 303, "text/plain", "", "Location", "/")
	serve("/nothing", 204, "text/plain", "")
	serve("/bytes", 200, "application/octet-stream", "\x00\x01\xfe\xff")
	serve("/fail", 500, "application/json", `{"error":"out of stock"}`, "Cache-Control", "no-store")
	serve("/login", 200, "application/json", `{"access_token":"`+plantedBearer+`","expires_in":60}`, "Set-Cookie", "cart="+plantedCookie)
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "text/plain")
		fmt.Fprintf(w, "you are %s and %s, and sent %s", r.Header.Get("Cookie"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), sent)
	})
	mux.HandleFunc("/endless", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		w.WriteHeader(http.StatusServiceUnavailable)
		_, _ = io.WriteString(w, strings.Repeat("wait ", 1000))
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	serve("/busy", 200, "text/html", busyPage)
	mux.HandleFunc("/ticks", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for ticks := time.Tick(50 * time.Millisecond); r.Context().Err() == nil; <-ticks {
			_, _ = io.WriteString(w, "event: tick\ndata: 1\n\n")
			w.(http.Flusher).Flush()
		}
	})
	mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/reset", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func toJSON(value any) string {
	encoded, _ := json.Marshal(value, json.Deterministic(true))
	return string(encoded)
}

// same compares two values as JSON.
func same(t testing.TB, what string, got, want any) {
	t.Helper()
	if toJSON(got) != toJSON(want) {
		t.Errorf("%s:\n got %s\nwant %s", what, toJSON(got), toJSON(want))
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const (
	seeConsole = "workspace://console?level=error"
	seeNetwork = "workspace://network?filter=failed"
)
