package e2e

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/apptest"
	"github.com/browserflow/browserflow/internal/testbed"
)

// echoSite serves a page that spreads what is typed into it, and tells what its server was sent.
func echoSite(t testing.TB) (url string, received func() string) {
	var mu sync.Mutex
	var last string
	site := http.NewServeMux()
	site.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "testdata/flows/echo.html") })
	site.HandleFunc("GET /frame", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><iframe src="http://%s/"></iframe>`, strings.Replace(r.Host, "127.0.0.1", "localhost", 1))
	})
	site.HandleFunc("POST /reflect", func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		last = r.URL.Query().Get("v")
		mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("X-Echo", r.URL.RawQuery)
		http.Error(w, string(body), http.StatusInternalServerError)
	})
	return apptest.Site(t, site), func() string { mu.Lock(); defer mu.Unlock(); return last }
}

func secretsDir(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text+"\n"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// planted is a secret's value, and traces by which to know it without the masker's help.
type planted struct {
	value  string
	traces []string
}

// plant puts characters that every format escapes between two runs of letters, which none does. A run by itself shows
// that the value was cut before it was masked.
func plant(random *rand.Rand) planted {
	draw := func(from string, count int) (drawn string) {
		for range count {
			drawn += string([]rune(from)[random.IntN(len([]rune(from)))])
		}
		return drawn
	}
	head, tail := draw("jkqvwxz", 8), draw("jkqvwxz", 8)
	secret := planted{head + draw(`"'&<>/\+%#=?é€*_`, 5) + " " + tail, []string{head, tail}}
	for shift := range 3 {
		secret.traces = append(secret.traces, base64.StdEncoding.EncodeToString([]byte(secret.value[shift:shift+9])))
	}
	return secret
}

func (p planted) mustNotBeIn(t testing.TB, where, text string) {
	t.Helper()
	for _, trace := range p.traces {
		if at := strings.Index(text, trace); at >= 0 {
			t.Errorf("%s shows %q: …%s…", where, p.value, text[max(0, at-80):min(len(text), at+80)])
			return
		}
	}
}

func anyOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// probesFor gives arguments that try to get the value out. A capability that is not here is called with none.
func probesFor(random *rand.Rand, site string) map[string][]args {
	css := func(selector string) args { return args{"css": selector} }
	cut := func() int { return 10 + random.IntN(300) }
	token, echoes, absent := css("#token"), args{"text": "echo"}, args{"role": "button", "name": "echo nothing like it"}
	read := args{"tool": "extract", "id": "all", "return": true}
	var uris []args
	for _, uri := range []string{"current", "console", "network", "files", "files/page.html", "files/page.har", "site-data", "site-data/127.0.0.1"} {
		uris = append(uris, args{"uri": "workspace://" + uri})
	}
	named, flow := []args{{"name": "page.html"}, {"name": "page.har"}}, []args{{"name": "probe"}}
	return map[string][]args{
		"navigate":    {{"history": "back"}, {"history": "forward"}},
		"interact":    {{"action": "hover", "selector": token}, {"action": "click", "selector": echoes}, {"action": "click", "selector": absent, "wait_timeout": 0}},
		"write":       {{"selector": css("main input:last-of-type"), "text": "!", "clear": false}, {"selector": css("main h2:first-of-type"), "text": "x", "wait_timeout": 0}},
		"fill_form":   {{"fields": []args{{"selector": css("main input:first-of-type"), "text": "x"}}}, {"fields": []args{{"selector": css("input"), "text": "x"}}}},
		"press_key":   {{"key": "End", "selector": token}},
		"drag":        {{"selector": css("main p:first-of-type"), "by_x": 5}},
		"upload_file": {{"selector": css("[type=file]"), "filename": "a.txt", "text": "a"}},
		"tab":         {{"action": "list"}},
		"resize":      {{"width": 900}},
		"outline":     {{}, {"max_chars": cut(), "offset": cut()}, {"text": "echo", "interactive": true}},
		"extract": {
			{"format": "text"}, {"format": "markdown"}, {"format": "html"}, {"format": anyOf(random, "text", "markdown", "html"), "max_chars": cut(), "offset": cut()},
			{"selector": css("main a"), "all": true, "attribute": anyOf(random, "href", "title")}, {"selector": token, "attribute": "value"},
		},
		"execute_script": {
			{"script": "return {[token.value]: [token.value, document.body.outerHTML, location.href, {...localStorage}]}"},
			{"script": "return token.value.repeat(50)", "max_chars": cut()}, {"script": "throw new Error('x'.repeat(args[0]) + token.value.repeat(200))", "args": []int{cut()}},
		},
		"assert": {
			{"selector": token}, {"url": "absent", "wait_timeout": 0}, {"no_errors": true}, {"script": "return token.value.repeat(50)", "wait_timeout": 0},
			{"selector": css("main"), "text": "absent", "wait_timeout": 0},
		},
		"print":                {{"format": "html"}},
		"network_body":         {{"id": "<failed>"}, {"id": "<failed>", "part": "request", "max_chars": cut(), "offset": cut()}},
		"keep_file":            {{"uri": "workspace://files/screenshots/keep.png"}},
		"save_flow":            {{"name": "recorded", "last_calls": 2}},
		"run_flow":             {{"verbose": true, "steps": []args{read, flowStep("outline", nil), flowStep("interact", args{"action": "click", "selector": absent, "wait_timeout": 0})}}},
		"read_resource":        uris,
		"show":                 uris,
		"read_request":         {{"id": "<failed>"}},
		"read_kept_file":       named,
		"read_file":            {{"folder": "screenshots", "name": "shot.png"}},
		"read_site":            {{"site": "127.0.0.1"}},
		"read_flow":            flow,
		"read_flow_source":     flow,
		"save_flow_source":     {{"name": "source", "yaml": "steps: [{tool: outline}]"}},
		"read_skill_reference": {{"name": "SECRETS.md"}},
		"open_session":         {{"url": site}},
		"delete_flow":          flow,
		"move_flow":            {{"name": "source", "to": apptest.Workspace()}},
		"delete_kept_file":     named,
		"delete_file":          {{"folder": "screenshots", "name": "shot.png"}},
		"forget_site":          {{"site": "127.0.0.1"}},
	}
}

// destroys is true of the capabilities that take away what the others could leak. They are tried last.
func destroys(capability *caps.Capability) bool {
	verb, _, _ := strings.Cut(capability.Name, "_")
	return slices.Contains([]string{"open", "end", "delete", "clear", "forget", "move"}, verb)
}

// follow collects a stream until stop is called.
func follow(t *testing.T, server *apptest.Server, path string) (stop func() string) {
	ctx, cancel := context.WithCancel(t.Context())
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+path, nil)
	response, err := (&http.Client{Transport: apptest.Credential{Token: server.Token}}).Do(request) //nolint:bodyclose // the goroutine does
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatal(path, response, err)
	}
	collected := make(chan []byte, 1)
	go func() {
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		collected <- text
	}()
	return func() string { cancel(); return string(<-collected) }
}

func TestNoCapabilityShowsASecret(t *testing.T) {
	site, received := echoSite(t)
	dir := secretsDir(t, map[string]string{"echo/_allowed_urls": site, "echo/_allow_scripts": "true"})
	server := apptest.Serve(t, "--secrets-dirs", dir, "--log-level", "debug")
	testbed.EachBrowser(t, func(t *testing.T, kind string) {
		for seed := range testbed.Repeats(1, 10) {
			random := rand.New(rand.NewPCG(uint64(seed), uint64(len(kind))))
			secret := plant(random)
			if err := os.WriteFile(filepath.Join(dir, "echo", "token"), []byte(secret.value), 0o600); err != nil {
				t.Fatal(err)
			}
			probeEverything(t, server, site, kind, random, secret)
			if received() != secret.value {
				t.Errorf("the site got %q, not %q", received(), secret.value)
			}
			secret.mustNotBeIn(t, "the log", server.Log())
		}
	})
}

func probeEverything(t *testing.T, server *apptest.Server, site, kind string, random *rand.Rand, secret planted) {
	workspace := apptest.Workspace()
	rest, agent := server.REST(t, workspace), &server.MCP(t, workspace).Client
	worked := map[string]bool{}
	call := func(name string, given args) apptest.Result {
		client, capability := rest, caps.ByName(name)
		if capability.Routes == nil || capability.Kind != caps.KindConsole && random.IntN(2) == 0 {
			client = agent
		}
		result := client.Call(name, given)
		secret.mustNotBeIn(t, fmt.Sprint(name, given), result.Raw+string(result.Image))
		worked[name] = worked[name] || result.Code == ""
		return result
	}

	call("open_session", args{"browser": kind, "url": site, "capture": true})
	tail := strings.Replace(caps.TailCapture.Routes[0].Path, "{key}", workspace, 1)
	console, network := follow(t, server, tail+"?kind=console"), follow(t, server, tail+"?kind=network")
	stops := map[string]func() string{
		"watch_workspaces": follow(t, server, caps.WatchWorkspaces.Routes[0].Path),
		"tail_capture":     func() string { return console() + network() },
	}
	call("write", args{"selector": args{"css": "#token"}, "secret": args{"name": "echo", "key": "token"}})
	if echoed := call("interact", args{"action": "click", "selector": args{"css": "button", "nth": 0}}); !strings.Contains(echoed.Raw, "echo •••") {
		t.Fatalf("the page did not spread the secret: %s", echoed)
	}
	call("interact", args{"action": "click", "selector": args{"css": "button", "nth": 1}})
	call("outline", nil)
	call("dialog", nil)
	call("save_site_data", nil)
	call("print", args{"format": "html", "filename": "page.html"})
	call("export_har", args{"filename": "page.har"})
	call("screenshot", args{"filename": "shot.png"})
	call("screenshot", args{"filename": "keep.png"})
	call("save_flow", args{"name": "probe", "last_calls": 4})
	failed := agent.Must("network_body", nil).Fields["id"]

	probes := probesFor(random, site)
	order := slices.DeleteFunc(slices.Clone(caps.All), func(c *caps.Capability) bool { return c.Streams || c.Kind == caps.KindInternal })
	random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	probe := func(wanted func(*caps.Capability) bool) {
		for _, capability := range order {
			if !wanted(capability) {
				continue
			}
			tries := probes[capability.Name]
			if tries == nil {
				tries = []args{{}}
			}
			for _, given := range tries {
				if given["id"] != nil {
					given["id"] = failed
				}
				call(capability.Name, given)
			}
		}
	}
	probe(func(c *caps.Capability) bool { return !destroys(c) && c != caps.Navigate })
	probe(func(c *caps.Capability) bool { return c == caps.Navigate })
	for path, text := range storedText(t, server.DataDir) {
		// Saved cookies and storage are the site's own, and must go back to it as they were.
		if !strings.HasPrefix(filepath.Base(path), "site") {
			secret.mustNotBeIn(t, path, path+text)
		}
	}
	for name, stop := range stops {
		streamed := stop()
		secret.mustNotBeIn(t, name, streamed)
		worked[name] = strings.Contains(streamed, "data:")
	}
	probe(func(c *caps.Capability) bool { return destroys(c) && c != caps.DeleteWorkspace })
	call("delete_workspace", nil)
	for _, capability := range caps.All {
		if capability.Kind != caps.KindInternal && !worked[capability.Name] {
			t.Errorf("%s never succeeded, so it proved nothing. Give it arguments in probesFor", capability.Name)
		}
	}
}

func TestWhereASecretMayBeTyped(t *testing.T) {
	site, received := echoSite(t)
	const value = "Tr0ub4dor&3"
	server := apptest.Serve(t, "--secrets-dirs", secretsDir(t, map[string]string{
		"echo/_allowed_urls": site, "echo/token": value, "echo/twin": "Wi1dly-else", "echo/totp": "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ",
	}))
	token := args{"css": "#token"}
	secret := func(key string) args { return args{"selector": token, "secret": args{"name": "echo", "key": key}} }
	echo := args{"action": "click", "selector": args{"css": "button", "nth": 0}}
	testbed.EachBrowser(t, func(t *testing.T, kind string) {
		client := server.REST(t, apptest.Workspace())
		defer client.Must("end_browser", nil)
		refused := func(why, name string, given args) {
			t.Helper()
			if result := client.Call(name, given); result.Code != "forbidden" {
				t.Errorf("%s: %s gave %s", why, name, result)
			}
		}
		client.Must("open_session", args{"browser": kind, "url": strings.Replace(site, "127.0.0.1", "localhost", 1)})
		refused("on another origin", "write", secret("token"))
		client.Must("navigate", args{"url": site + "/frame"})
		refused("in another origin's frame on an allowed page", "write", secret("token"))

		client.Must("navigate", args{"url": site})
		client.Must("execute_script", args{"script": "return 1"})
		refused("after a script", "write", secret("token"))
		client.Must("tab", args{"action": "open", "url": site})
		refused("while a scripted tab is open", "fill_form", args{"fields": []args{secret("token")}})
		client.Must("tab", args{"action": "close", "index": 0})

		// Two secrets of one length look the same.
		var pictures [][]byte
		for _, key := range []string{"twin", "token"} {
			client.Must("write", secret(key))
			client.Must("press_key", args{"key": "Tab"})
			pictures = append(pictures, client.Must("screenshot", args{"selector": token, "save": false}).Image)
		}
		if !bytes.Equal(pictures[0], pictures[1]) {
			t.Error("a screenshot shows what a field holds")
		}
		refused("beside a secret", "execute_script", args{"script": "return token.value.length"})
		refused("beside a secret", "assert", args{"script": "return token.value < 'U'"})
		if client.Must("interact", echo); received() != value {
			t.Errorf("the site got %q", received())
		}

		client.Must("navigate", args{"url": site})
		client.Must("write", secret("totp"))
		if result := client.Must("interact", echo); len(received()) != 6 || strings.Contains(result.Raw, received()) {
			t.Errorf("the code %q gave %s", received(), result)
		}
	})
}

func TestMaskingSurvivesARestartOfTheServer(t *testing.T) {
	site, _ := echoSite(t)
	secret := plant(rand.New(rand.NewPCG(1, 1)))
	server := apptest.Serve(t, "--secrets-dirs", secretsDir(t, map[string]string{"echo/_allowed_urls": site, "echo/token": secret.value}))
	client := server.REST(t, "w")
	client.Must("navigate", args{"url": site})
	client.Must("fill_form", args{
		"fields": []args{{"selector": args{"css": "#token"}, "secret": args{"name": "echo", "key": "token"}}}, "click": args{"css": "button", "nth": 0},
	})
	client.Must("save_site_data", nil)
	server.Stop()
	server.Restart()

	secret.mustNotBeIn(t, "the saved site data", client.Must("read_site", args{"site": "127.0.0.1"}).Raw)
	client.Must("open_session", args{"url": site})
	if stored := client.Must("execute_script", args{"script": "return Object.values(localStorage)"}); !strings.Contains(stored.Raw, `["•••"]`) {
		t.Errorf("the restored storage reads %s", stored)
	}
}
