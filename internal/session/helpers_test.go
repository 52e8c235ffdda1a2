package session

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bus"
	"github.com/browserflow/browserflow/internal/capture"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/files"
	"github.com/browserflow/browserflow/internal/page"
	"github.com/browserflow/browserflow/internal/recording"
	"github.com/browserflow/browserflow/internal/secret"
	"github.com/browserflow/browserflow/internal/testbed"
	"github.com/browserflow/browserflow/internal/workspace"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func check(err error) {
	if err != nil {
		panic(fmt.Sprintf("%v (%v)", err, fault.From(err).Unwrap()))
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// host is a manager with real services around it, and a caller in the workspace "a".
type host struct {
	*testing.T
	*Manager
	workspace string
	vault     *secret.Vault
	events    *log
}

// newHost fills in the options that are not given.
func newHost(t *testing.T, opts Options, secrets ...secret.Options) *host {
	dir := t.TempDir()
	stored, vault := files.New(files.Options{DataDir: dir}), must(secret.New(append(secrets, secret.Options{})[0]))
	if opts.Backend == nil {
		opts.Backend = testbed.Backend(t)
	}
	if opts.Store == nil {
		opts.Store = workspace.NewMemory(workspace.Options{})
	}
	opts.Defaults = inherit(opts.Defaults, api.SessionSettings{Browser: api.BrowserKind(testbed.Kinds()[0]), Width: 1280, Height: 720})
	opts.Bus = bus.New()
	opts.Files = func(name string) page.Files { return stored.In(name) }
	opts.Secrets = func(name string) Secrets { return vault.In(name) }
	opts.Capture = capture.New(capture.Options{Mask: func(name string) capture.Masker { return vault.In(name) }})
	recorder := recording.New(recording.Options{DataDir: dir, Bus: opts.Bus, Save: func(name, file string, content io.Reader) (api.File, error) {
		return stored.In(name).Save(files.Recordings, file, content)
	}})
	opts.Recorder = recorder

	h := &host{T: t, Manager: New(opts), workspace: "a", vault: vault, events: &log{}}
	listening := opts.Bus.Subscribe("test", func(event bus.Event) {
		if ended, ok := event.(bus.SessionEnded); ok {
			h.events.add(string(ended.Cause))
		} else {
			h.events.add("opened")
		}
	})
	t.Cleanup(func() {
		_ = h.Close(context.Background())
		recorder.Close()
		listening.Stop()
	})
	return h
}

func eachBrowser(t *testing.T, test func(*host)) {
	testbed.EachBrowser(t, func(t *testing.T, kind string) {
		test(newHost(t, Options{Defaults: api.SessionSettings{Browser: api.BrowserKind(kind)}}))
	})
}

func (h *host) in(workspace string) *host {
	other := *h
	other.workspace = workspace
	return &other
}

func (h *host) call(name string) *caps.Call {
	return &caps.Call{Capability: caps.ByName(name), Workspace: h.workspace, Caller: caps.Caller{Kind: "admin", Admin: true}}
}

// use makes a page call, as the generated dispatch does.
func (h *host) use[A any, R caps.Reported](name string, opens bool, method func(caps.Page, context.Context, *caps.Call, A) (R, error), args A) (R, error) {
	call := h.call(name)
	result, err := h.WithPage(h.Context(), call, opens, func(ctx context.Context, p caps.Page) (caps.Reported, error) {
		return method(p, ctx, call, args)
	})
	typed, _ := result.(R)
	return typed, err
}

func (h *host) tryOpen(args api.OpenSessionArgs) (*api.OpenResult, error) {
	args.RestoreSiteData = true
	return h.OpenSession(h.Context(), h.call("open_session"), args)
}

func (h *host) open(args api.OpenSessionArgs) *api.OpenResult { return must(h.tryOpen(args)) }

func (h *host) navigate(url string) *api.ActionResult {
	return must(h.use("navigate", true, caps.Page.Navigate, api.NavigateArgs{URL: url}))
}

func (h *host) script(script string) (*api.ScriptResult, error) {
	return h.use("execute_script", false, caps.Page.ExecuteScript, api.ExecuteScriptArgs{Script: script})
}

// expect checks the JSON of a script's result.
func (h *host) expect(script, want string) *api.ScriptResult {
	h.Helper()
	result := must(h.script(script))
	if got := string(must(json.Marshal(result.Result))); got != want {
		h.Errorf("%s\n got %s\nwant %s", script, got, want)
	}
	return result
}

func (h *host) end() *api.EndResult {
	return must(h.EndBrowser(h.Context(), h.call("end_browser"), api.EndBrowserArgs{}))
}

func (h *host) save() *api.SiteDataSaved {
	return must(h.SaveSiteData(h.Context(), h.call("save_site_data"), api.SaveSiteDataArgs{}))
}

func (h *host) current() *api.Current {
	return must(h.ReadCurrent(h.Context(), h.call("read_current"), api.ReadCurrentArgs{}))
}

// crash ends the browser behind the manager's back.
func (h *host) crash() {
	live := h.liveIn(h.workspace)
	check(live.browser.Quit(h.Context()))
	if h.local {
		eventually(h.T, "the connection's end", func() bool { _, held := live.held(); return !held })
	} else {
		time.Sleep(2 * justHeard)
	}
}

func (h *host) wantFault(err error, code fault.Code, parts ...string) {
	h.Helper()
	if !fault.Is(err, code) || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(err.Error(), part) }) {
		h.Errorf("got %v, want %s with %q", err, code, parts)
	}
}

func (h *host) wantEvents(want ...string) {
	h.Helper()
	eventually(h.T, "the events", func() bool { return len(h.events.all()) >= len(want) })
	if got := h.events.all(); !slices.Equal(got, want) {
		h.Errorf("events = %q, want %q", got, want)
	}
}

func (h *host) browsers() int { return len(must(h.opts.Backend.List(h.Context())).Sessions) }

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

type log struct {
	mu    sync.Mutex
	lines []string
}

func (l *log) add(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines, line)
}

func (l *log) all() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.lines)
}

func (l *log) count(line string) int {
	return len(slices.DeleteFunc(l.all(), func(other string) bool { return other != line }))
}

// site is one server under two host names. It logs the path of each request.
type site struct {
	home, other string
	requests    log
}

func newSite(t *testing.T) *site {
	s := &site{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.add(r.URL.Path)
		w.Header().Set("Content-Type", "text/html")
		w.Header().Set("Cache-Control", "no-store")
		for _, cookie := range r.URL.Query()["set"] {
			w.Header().Add("Set-Cookie", cookie)
		}
		switch r.URL.Path {
		case "/cookies":
			names := strings.Split(r.Header.Get("Cookie"), "; ")
			fmt.Fprint(w, strings.Join(slices.Sorted(slices.Values(names)), " "))
		case "/broken":
			http.Error(w, "no", http.StatusInternalServerError)
		case "/noisy":
			fmt.Fprint(w, `<script>console.error('at once'); setInterval(() => console.log('tick'), 1000)</script>`)
		default:
			fmt.Fprintf(w, `<!doctype html><link rel=icon href="data:,"><title>Shop</title><button>Buy</button><input type=password>`)
		}
	}))
	t.Cleanup(server.Close)
	s.home, s.other = server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	return s
}

const sentCookies = `return (await fetch('/cookies')).text()`

// flakyStore counts the writes of records, and fails them on demand.
type flakyStore struct {
	workspace.Store
	updates atomic.Int64
	down    atomic.Bool
}

func (s *flakyStore) Update(ctx context.Context, name string, change func(*workspace.Record)) (workspace.Record, error) {
	s.updates.Add(1)
	if s.down.Load() {
		return workspace.Record{}, fault.New(fault.StorageFailed, "The disk is full.")
	}
	return s.Store.Update(ctx, name, change)
}

// leaving is a backend whose caller leaves just as the browser has started.
type leaving struct {
	backend.Backend
	leave func()
}

func (l leaving) Open(ctx context.Context, spec backend.Spec) (backend.Browser, error) {
	defer l.leave()
	return l.Backend.Open(ctx, spec)
}

func (h *host) seatCount() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.seats)
}
