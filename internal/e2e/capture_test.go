package e2e

import (
	"bufio"
	"encoding/json/v2"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/apptest"
	"github.com/browserflow/browserflow/internal/testbed"
)

const (
	faultyCookie   = "planted-cookie-4471"
	faultyToken    = "planted-bearer-9920"
	faultyPassword = "planted-password-1!"
)

const faultyPage = `<title>Faults</title>
<button onclick="fetch('/fail')">Unread</button>
<button onclick="fetch('/fail').then((r) => r.json()).then((body) => console.error(new Error(body.error)))">Read</button>
<button onclick="undefined.price">Throw</button>
<button onclick="console.warn('careful'); new Image().src = '/missing.png?' + Math.random()">Harmless</button>
<button onclick="this.dataset.clicks++">Quiet</button>
<button onclick="fetch('/slow')">Slow</button>
<button onclick="setTimeout(() => console.error('too late'), 3000)">Late</button>
<input type=password aria-label=Password>
<button onclick="signIn(document.querySelector('input').value)">Sign in</button>
<script>
async function signIn(word) {
	const answer = await fetch('/echo?word=' + encodeURIComponent(word), {
		method: 'POST', headers: {Authorization: 'Bearer ` + faultyToken + `'}, body: JSON.stringify({word}),
	});
	console.error('refused', await answer.text(), document.cookie);
}
if (location.search === '?polling') {
	setInterval(() => console.error('tick', Date.now()), 330);
	setInterval(() => { throw new Error('tock') }, 310);
	setInterval(() => fetch('/fail?poll=' + Date.now()).then((r) => { throw new Error('poll got ' + r.status) }), 350);
}
</script>`

func faultySite(t *testing.T) string {
	site := http.NewServeMux()
	site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: faultyCookie})
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, faultyPage)
	})
	site.HandleFunc("/fail", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		http.Error(w, `{"error":"out of stock"}`, http.StatusInternalServerError)
	})
	site.HandleFunc("/slow", func(http.ResponseWriter, *http.Request) { time.Sleep(400 * time.Millisecond) })
	site.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		http.Error(w, "no entry for "+r.Header.Get("Cookie")+" "+r.Header.Get("Authorization")+" "+string(sent), http.StatusForbidden)
	})
	return apptest.Site(t, site)
}

func pressButton(t *testing.T, client *apptest.Client, name string) *api.PageHint {
	t.Helper()
	var report api.Report
	client.Must("interact", args{"action": "click", "selector": args{"role": "button", "name": name}}).Into(t, &report)
	return report.Page
}

func wantHint(t *testing.T, what string, got *api.PageHint, want string) {
	t.Helper()
	if encoded, _ := json.Marshal(got); string(encoded) != want {
		t.Errorf("%s: the hint is %s, not %s", what, encoded, want)
	}
}

const (
	noHint        = `null`
	requestHint   = `{"errors":0,"failed_requests":1,"see":"workspace://network?filter=failed"}`
	errorHint     = `{"errors":1,"failed_requests":0,"see":"workspace://console?level=error"}`
	bothHint      = `{"errors":1,"failed_requests":1,"see":"workspace://console?level=error"}`
	lateErrorHint = `{"errors":0,"failed_requests":0,"earlier":{"errors":1,"failed_requests":0},"see":"workspace://console?level=error"}`
)

func TestCapture(t *testing.T) {
	server := apptest.Serve(t, "--log-level", "debug")
	testbed.EachBrowser(t, func(t *testing.T, kind string) {
		site := faultySite(t)
		workspace := apptest.Workspace()
		client := &server.MCP(t, workspace).Client
		client.Must("open_session", args{"browser": kind, "capture": true, "url": site})
		defer client.Must("end_browser", nil)
		afresh := func(name, query string, test func(t *testing.T)) {
			client.Must("navigate", args{"url": site + query})
			t.Run(name, test)
		}

		t.Run("an agent finds the cause in three short reads", func(t *testing.T) {
			wantHint(t, "read", pressButton(t, client, "Read"), bothHint)
			reads := map[string]apptest.Result{
				"Error: out of stock": client.Must("read_console", args{"level": "error"}),
				`"id":"1.2"`:          client.Must("read_network", args{"filter": "failed"}),
				`"out of stock"`:      client.Must("network_body", nil),
			}
			for want, read := range reads {
				if t.Log(read.Raw); !strings.Contains(read.Raw, want) || len(read.Raw) > 300 {
					t.Errorf("want %s, briefly: %s", want, read)
				}
			}
			if got := client.Call("assert", args{"no_errors": true}); got.Code != "assertion_failed" || !strings.Contains(got.Raw, "/fail failed with 500") {
				t.Errorf("no_errors: %s", got)
			}
		})

		afresh("the hint is the call's own", "", func(t *testing.T) {
			client.Must("assert", args{"no_errors": true})
			for range testbed.Repeats(2, 50) {
				for _, c := range [][2]string{{"Unread", requestHint}, {"Read", bothHint}, {"Throw", errorHint}, {"Harmless", noHint}} {
					wantHint(t, c[0], pressButton(t, client, c[0]), c[1])
					wantHint(t, "quiet after "+c[0], pressButton(t, client, "Quiet"), noHint)
				}
			}
			pressButton(t, client, "Unread")
			if body := client.Must("network_body", nil); !strings.Contains(body.Prose, "out of stock") {
				t.Errorf("an unread body: %s", body)
			}
		})

		t.Run("polls are not blamed on a call, and do not nag", func(t *testing.T) {
			pointed := strings.Count(client.Must("navigate", args{"url": site + "?polling"}).Raw, `"earlier"`)
			// An agent thinks between calls, and meanwhile the page goes on.
			nextEntry := tailOf(t, server, workspace, "console")
			for _, text := range []string{"tick", "tock", "poll got"} {
				nextEntry(text)
			}
			for range testbed.Repeats(4, 50) {
				for name, want := range map[string]api.ErrorCounts{"Slow": {}, "Read": {Errors: 1, FailedRequests: 1}} {
					var got api.ErrorCounts
					if hint := pressButton(t, client, name); hint != nil {
						got = api.ErrorCounts{Errors: hint.Errors, FailedRequests: hint.FailedRequests}
						if hint.Earlier != nil {
							pointed++
						}
					}
					if got != want {
						t.Errorf("%s is blamed for %+v", name, got)
					}
				}
			}
			// The page has four kinds of trouble, each of which may be first seen by a different call.
			if pointed < 1 || pointed > 4 {
				t.Errorf("the polls were pointed at %d times", pointed)
			}
		})

		afresh("an error between calls is pointed at once", "", func(t *testing.T) {
			nextEntry := tailOf(t, server, workspace, "console")
			wantHint(t, "late", pressButton(t, client, "Late"), noHint)
			nextEntry("too late")
			wantHint(t, "next", pressButton(t, client, "Quiet"), lateErrorHint)
			wantHint(t, "after that", pressButton(t, client, "Quiet"), noHint)
		})

		afresh("planted secrets appear nowhere", "", func(t *testing.T) {
			nextEntry, nextRequest := tailOf(t, server, workspace, "console"), tailOf(t, server, workspace, "network")
			shown := []string{client.Must("fill_form", args{
				"fields": []args{{"selector": args{"css": "input"}, "text": faultyPassword}}, "click": args{"text": "Sign in"},
			}).Raw, nextEntry("refused"), nextRequest("/echo")}
			body := client.Must("network_body", nil)
			var saved api.FileResult
			client.Must("export_har", nil).Into(t, &saved)
			shown = append(shown, body.Raw, server.Log(),
				client.Must("network_body", args{"part": "request"}).Raw,
				client.Must("read_request", args{"id": body.Fields["id"]}).Raw,
				client.Must("read_console", nil).Raw, client.Must("read_network", nil).Raw,
				server.REST(t, workspace).Must("read_kept_file", args{"name": saved.File.Name}).Raw)
			for _, text := range shown {
				if at := strings.Index(text, "planted-"); at >= 0 {
					t.Errorf("a leak: …%s", text[max(0, at-200):at+20])
				}
			}
			if all := strings.Join(shown, ""); strings.Count(all, "no entry for session=•••") < 4 {
				t.Errorf("the echo should be in the tail, the body, the console and the HAR:\n%s", all)
			}
		})
	})
}

// tailOf follows a live tail. Its function returns the stream up to the first line that has the text.
func tailOf(t *testing.T, server *apptest.Server, workspace, kind string) func(text string) string {
	admin := http.Client{Transport: apptest.Credential{Token: server.Token}, Timeout: 2 * apptest.Patience}
	response, err := admin.Get(server.URL + "/admin/workspaces/" + workspace + "/tail?kind=" + kind)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	return func(text string) (read string) {
		for lines.Scan() {
			if read += lines.Text(); strings.Contains(lines.Text(), text) {
				return read
			}
		}
		t.Fatalf("the %s tail ended without %q: %s", kind, text, read)
		return ""
	}
}
