package e2e

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/apptest"
	"github.com/browserflow/browserflow/internal/testbed"
)

func TestSigningIn(t *testing.T) {
	server := serveTeam(t, nil, "--route-prefix", "/browsers", "--oidc-client-id", testbed.OIDCClientID)
	statuses := func(token string) (found []int) {
		for _, path := range []string{"/browser", "/admin/workspaces"} {
			status, _ := statusOf(t, apptest.Credential{Token: token, Workspace: "w"}, http.MethodGet, server.URL+path)
			found = append(found, status)
		}
		if _, err := server.MCPAs(t, apptest.Credential{Token: token}, apptest.MCPOptions{}); (err == nil) != (found[0] == http.StatusOK) {
			t.Errorf("REST gave %d, but MCP gave %v", found[0], err)
		}
		return slices.Compact(found)
	}
	expect := func(what, token string, want int) {
		t.Helper()
		if got := statuses(token); !slices.Equal(got, []int{want}) {
			t.Errorf("%s gave %v, want %d", what, got, want)
		}
	}

	// The official client's own discovery, which checks that the metadata names the URL that it asked for.
	_, header := statusOf(t, apptest.Credential{}, http.MethodPost, server.URL+"/mcp")
	challenges, err := oauthex.ParseWWWAuthenticate(header.Values("WWW-Authenticate"))
	if err != nil || len(challenges) != 1 {
		t.Fatalf("got %v, %v", header, err)
	}
	wellKnown := strings.TrimSuffix(server.URL, "/browsers") + "/.well-known/oauth-protected-resource/browsers/mcp"
	for _, url := range []string{challenges[0].Params["resource_metadata"], wellKnown} {
		metadata, err := oauthex.GetProtectedResourceMetadata(t.Context(), url, server.URL+"/mcp", http.DefaultClient)
		if err != nil || !slices.Equal(metadata.AuthorizationServers, []string{server.issuer.URL}) {
			t.Errorf("%s gave %+v, %v", url, metadata, err)
		}
	}
	if _, err := oauthex.GetProtectedResourceMetadata(t.Context(), wellKnown+"?workspace=w", server.URL+"/mcp?workspace=w", http.DefaultClient); err != nil {
		t.Errorf("with a workspace in the URL: %v", err)
	}

	if info, err := server.Request(apptest.Credential{}, http.MethodGet, "/info", nil); err != nil || !strings.Contains(info.Raw, server.issuer.URL+"/token") {
		t.Errorf("before any JWT, /info gave %s, %v", info, err)
	}

	ada := server.issuer.Token(t, "ada")
	server.issuer.Stop()
	expect("the token while the issuer is down", server.Token, http.StatusOK)
	expect("a JWT while the issuer is down", ada, http.StatusServiceUnavailable)
	server.issuer.Start(t)
	expect("a good JWT", ada, http.StatusOK)
	expect("an expired JWT", server.issuer.TokenFor(t, "ada", testbed.OIDCAudience, -time.Minute), http.StatusUnauthorized)
	expect("another audience's JWT", server.issuer.TokenFor(t, "ada", "other", time.Hour), http.StatusUnauthorized)
	expect("another issuer's JWT", testbed.OIDC(t, nil).Token(t, "ada"), http.StatusUnauthorized)
	expect("an unsigned JWT", "eyJhbGciOiJub25lIn0."+strings.Split(ada, ".")[1]+".", http.StatusUnauthorized)
	brief := apptest.Credential{Token: server.issuer.TokenFor(t, "ada", testbed.OIDCAudience, 4*time.Second)}
	streamEnd(t, brief, server.URL+"/admin/events")()
	server.issuer.RotateKey(t)
	expect("a JWT under a new key", server.issuer.Token(t, "ada"), http.StatusOK)

	server.Stop()
	for _, door := range []string{"mcp", "api", "console"} {
		if line := regexp.MustCompile(`msg=audit who=nobody from=127\S+ door=` + door + `( tool=\w+)? outcome=4xx code=unauthorized\n`); !line.MatchString(server.Log()) {
			t.Errorf("the log lacks %s", line)
		}
	}
	if strings.Contains(server.Log(), "eyJ") {
		t.Error("the log holds a JWT")
	}
}

// streamEnd opens a stream, and returns a function that waits for the server to end it.
func streamEnd(t *testing.T, credential apptest.Credential, url string) (wait func()) {
	t.Helper()
	response, err := (&http.Client{Transport: credential, Timeout: time.Minute}).Get(url) //nolint:bodyclose // wait closes it
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s gave %v, %v", url, response, err)
	}
	return func() {
		t.Helper()
		defer response.Body.Close()
		if _, err := io.Copy(io.Discard, response.Body); err != nil {
			t.Errorf("the server did not end %s: %v", url, err)
		}
	}
}

func TestOwnership(t *testing.T) {
	server := serveTeam(t, nil)
	visible := func(credential apptest.Credential) (names []string) {
		var list api.WorkspaceList
		server.RESTAs(t, credential).Must("list_workspaces", nil).Into(t, &list)
		for _, row := range list.Workspaces {
			names = append(names, row.Name)
		}
		return names
	}

	t.Run("looking, deleting and a typo create nothing", func(t *testing.T) {
		eve := server.as(t, "eve", "unclaimed")
		for _, capability := range caps.All {
			for _, route := range capability.Routes {
				if route.Method == http.MethodGet || route.Method == http.MethodDelete {
					statusOf(t, eve, route.Method, server.URL+pathFiller.Replace(strings.Replace(route.Path, "{key}", "unclaimed", 1)))
					if names := visible(apptest.Credential{Token: server.Token}); names != nil {
						t.Fatalf("%s made %q", capability.Name, names)
					}
				}
			}
		}
		for _, tool := range []string{"open_session", "navigate"} {
			if got := server.RESTAs(t, eve).Call(tool, apptest.Args{"urll": "about:blank"}); got.Code != "invalid_argument" {
				t.Errorf("%s with a typo gave %s", tool, got)
			}
		}
		server.RESTAs(t, server.as(t, "ada", "unclaimed")).Must("save_flow", homeFlow)
	})

	t.Run("one of those who race for a name gets it, and alone sees it", func(t *testing.T) {
		var racers sync.WaitGroup
		credentials, won := make([]apptest.Credential, 8), make([]bool, 8)
		for n := range credentials {
			credentials[n] = server.as(t, fmt.Sprint("racer", n), "contested")
		}
		for n, credential := range credentials {
			racers.Go(func() {
				result, err := server.RESTAs(t, credential).Try("save_flow", homeFlow)
				won[n] = err == nil && result.Code == ""
			})
		}
		racers.Wait()
		for n, credential := range credentials {
			if got, want := slices.Equal(visible(credential), []string{"contested"}), n == slices.Index(won, true); got != want || won[n] != want {
				t.Errorf("racer %d sees it: %v; the winners are %v", n, got, won)
			}
		}
		if !slices.Contains(won, true) {
			t.Error("nobody won")
		}
	})

	t.Run("a name's next owner finds nothing of the last", func(t *testing.T) {
		site := apptest.Site(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.SetCookie(w, &http.Cookie{Name: "login", Value: "ada"})
			fmt.Fprint(w, `<!doctype html><title>Payroll</title><script>console.error("payroll")</script>`)
		}))
		ada, bob := server.RESTAs(t, server.as(t, "ada", "reused")), server.RESTAs(t, server.as(t, "bob", "reused"))
		ada.Must("open_session", apptest.Args{"url": site + "/payroll", "capture": true})
		ada.Must("screenshot", apptest.Args{"filename": "payroll.png"})
		ada.Must("save_site_data", nil)
		if got := bob.Call("outline", nil); got.Code != "forbidden" {
			t.Errorf("a stranger got %s", got)
		}
		tailEnds := streamEnd(t, server.as(t, "ada", ""), server.URL+"/admin/workspaces/reused/tail?kind=console")
		ada.Must("delete_workspace", nil)
		tailEnds()

		bob.Must("save_flow", homeFlow)
		for _, name := range []string{"read_current", "read_console", "read_network", "list_screenshots", "list_sites", "list_history", "list_activity"} {
			if got := bob.Must(name, nil).Raw; strings.Contains(strings.ToLower(got), "payroll") || strings.Contains(got, "127.0.0.1") || strings.Contains(got, "open_session\"") {
				t.Errorf("%s gave %s", name, got)
			}
		}
		if got := bob.Call("save_flow", apptest.Args{"name": "theirs", "last_calls": 1}); got.Code == "" {
			t.Errorf("last_calls gave %s", got)
		}
		if got := ada.Call("list_flows", nil); got.Code != "forbidden" {
			t.Errorf("the last owner got %s", got)
		}
	})
}

func TestRoles(t *testing.T) {
	site := apptest.Site(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><title>Sign in</title><input type=password aria-label=PIN>`)
	}))
	server := serveTeam(t, map[string][]string{
		"agent": {"team-web", "finance"}, "dev": {"team-web", "dev"}, "treasurer": {"team-web", "dev", "finance"},
	},
		"--access-surfaces", `{"api": ["dev"], "console": []}`,
		"--access-tools", `{"execute_script": ["dev"], "bind_secret": ["dev"], "list_sites": ["dev"]}`,
		"--secrets-entries", fmt.Sprintf(`{"bank": {"allowed_urls": [%q], "roles": ["finance"], "allow_scripts": true, "keys": {"pin": {"value": "pin-73019"}}}}`, site))
	connect := func(person string) *apptest.MCPClient {
		client, err := server.MCPAs(t, server.as(t, person, "shared"), apptest.MCPOptions{})
		if err != nil {
			t.Fatal(err)
		}
		return client
	}
	agent, dev, treasurer := connect("agent"), connect("dev"), connect("treasurer")
	agent.Must("navigate", apptest.Args{"url": site})

	t.Run("per surface", func(t *testing.T) {
		var got []int
		for _, person := range []string{"agent", "dev"} {
			for _, path := range []string{"/browser", "/admin/workspaces/shared/files"} {
				status, _ := statusOf(t, server.as(t, person, "shared"), http.MethodGet, server.URL+path)
				got = append(got, status)
			}
		}
		if want := []int{403, 403, 200, 403}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})

	t.Run("in lists", func(t *testing.T) {
		for client, want := range map[*apptest.MCPClient]bool{agent: false, dev: true} {
			listed := client.Must("list_resources", nil).Raw
			for tool, err := range client.Session.Tools(t.Context(), nil) {
				if err != nil {
					t.Fatal(err)
				}
				listed += " " + tool.Name
			}
			if strings.Contains(listed, " execute_script") != want || strings.Contains(listed, `"workspace://site-data"`) != want || !strings.Contains(listed, " navigate") {
				t.Errorf("want the restricted ones listed: %v; got %s", want, listed)
			}
		}
	})

	pin := apptest.Args{"selector": apptest.Args{"css": "input"}, "secret": apptest.Args{"name": "bank", "key": "pin"}}
	for _, test := range []struct {
		name, tool       string
		args             apptest.Args
		refused, allowed *apptest.MCPClient
	}{
		{"a script", "execute_script", apptest.Args{"script": "return 1"}, agent, dev},
		{"a script in an assertion", "assert", apptest.Args{"script": "return true"}, agent, dev},
		{"a secret without the right to bind one", "write", pin, agent, treasurer},
		{"a secret in a form", "fill_form", apptest.Args{"fields": []any{pin}}, agent, treasurer},
		{"a secret that names none of the caller's roles", "write", pin, dev, treasurer},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := test.refused.Call(test.tool, test.args); got.Code != "forbidden" {
				t.Errorf("the call gave %s", got)
			}
			steps := []any{apptest.Args{"tool": test.tool, "args": test.args}}
			test.allowed.Must("save_flow", apptest.Args{"name": "borrowed", "steps": steps})
			for _, run := range []apptest.Args{{"steps": steps}, {"name": "borrowed"}} {
				if got := test.refused.Call("run_flow", run); got.Fields["status"] == "ok" || !strings.Contains(got.Raw, "forbidden") {
					t.Errorf("%v gave %s", run, got)
				}
				if got := test.allowed.Must("run_flow", run); got.Fields["status"] != "ok" {
					t.Errorf("with the roles, %v gave %s", run, got)
				}
			}
		})
	}

	server.Stop()
	for _, line := range []string{
		"msg=audit who=agent username=agent workspace=shared tool=execute_script surface=mcp outcome=4xx code=forbidden ms=",
		"msg=audit who=treasurer username=treasurer workspace=shared tool=write surface=flow outcome=ok ms=",
	} {
		if !strings.Contains(server.Log(), line) {
			t.Errorf("the log lacks %s", line)
		}
	}
	for _, value := range []string{"pin-73019", "return 1", site, "eyJ"} {
		if strings.Contains(server.Log(), value) {
			t.Errorf("the log holds %s", value)
		}
	}
}
