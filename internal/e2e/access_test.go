package e2e

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/apptest"
	"github.com/browserflow/browserflow/internal/testbed"
	"github.com/browserflow/browserflow/spec"
)

// team is a server that a real issuer signs people in to.
type team struct {
	*apptest.Server
	issuer *testbed.Issuer
}

func serveTeam(t *testing.T, people map[string][]string, flags ...string) team {
	issuer := testbed.OIDC(t, people)
	return team{apptest.Serve(t, append([]string{
		"--oidc-issuer", issuer.URL, "--oidc-audience", testbed.OIDCAudience, "--oidc-admin-roles", "ops", "--access-team-roles", "team-*",
	}, flags...)...), issuer}
}

func (s team) as(t *testing.T, person, workspace string) apptest.Credential {
	return apptest.Credential{Token: s.issuer.Token(t, person), Workspace: workspace}
}

// statusOf leaves the body unread, since it may be a stream.
func statusOf(t *testing.T, credential apptest.Credential, method, url string) (int, http.Header) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := credential.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	return response.StatusCode, response.Header
}

var (
	homeFlow   = apptest.Args{"name": "home", "steps": []any{apptest.Args{"tool": "navigate", "args": apptest.Args{"url": "about:blank"}}}}
	pathHole   = regexp.MustCompile(`\{\w+\}`)
	pathFiller = strings.NewReplacer("{key}", "shared", "{folder}", "screenshots", "{action}", "click", "{id}", "1.1", "{site}", "shop.test", "{name}", "home")
)

// Each call has no more arguments than its path needs, so one that is let in may still fail, in any other way.
func TestEveryCapabilityAdmitsExactlyWhomItsRuleNames(t *testing.T) {
	t.Setenv("BROWSERFLOW_TEST_BACKEND", "local") // with no browser, so that open_session fails at once
	server := serveTeam(t, map[string][]string{
		"owner": {"staff", "team-web"}, "teammate": {"staff", "team-web"}, "stranger": {"staff", "team-data"}, "operator": {"ops"},
	}, "--local-chrome", "missing", "--local-firefox", "missing")
	owner := server.RESTAs(t, server.as(t, "owner", "shared"))

	for _, caller := range []struct {
		name       string
		credential apptest.Credential
		admitted   []caps.Access
	}{
		{"nobody", apptest.Credential{Workspace: "shared"}, nil},
		{"stranger", server.as(t, "stranger", "shared"), []caps.Access{caps.AccessCaller}},
		{"teammate", server.as(t, "teammate", "shared"), []caps.Access{caps.AccessCaller, caps.AccessWorkspace}},
		{"owner", server.as(t, "owner", "shared"), []caps.Access{caps.AccessCaller, caps.AccessWorkspace}},
		{"operator", server.as(t, "operator", "shared"), []caps.Access{caps.AccessCaller, caps.AccessWorkspace, caps.AccessAdmin}},
		{"token", apptest.Credential{Token: server.Token, Workspace: "shared"}, []caps.Access{caps.AccessCaller, caps.AccessWorkspace, caps.AccessAdmin}},
	} {
		t.Run(caller.name, func(t *testing.T) {
			owner.Must("save_flow", homeFlow)
			overMCP, err := server.MCPAs(t, caller.credential, apptest.MCPOptions{})
			if (err != nil) != (caller.name == "nobody") {
				t.Fatalf("connecting over MCP gave %v", err)
			}
			for _, capability := range caps.All {
				want := "admitted"
				if caller.name == "nobody" {
					want = "unauthorized"
				} else if !slices.Contains(caller.admitted, capability.Access) {
					want = "forbidden"
				}
				for way, got := range server.everyWay(t, caller.credential, overMCP, capability) {
					if got != want {
						t.Errorf("%s by %s: %s, want %s", capability.Name, way, got, want)
					}
				}
				if capability == caps.DeleteWorkspace && want == "admitted" {
					owner.Must("save_flow", homeFlow)
				}
			}
			if !slices.Contains(caller.admitted, caps.AccessWorkspace) {
				owner.Must("read_flow", apptest.Args{"name": "home"})
			}
		})
	}
}

// everyWay tries a capability by each route, as a tool, as a resource and through the tools that read resources.
func (s team) everyWay(t *testing.T, credential apptest.Credential, overMCP *apptest.MCPClient, capability *caps.Capability) map[string]string {
	verdicts := map[string]string{}
	verdict := func(way, code string) {
		if verdicts[way] = "admitted"; code == "unauthorized" || code == "forbidden" || code == "internal" {
			verdicts[way] = code
		}
	}
	for _, route := range capability.Routes {
		status, _ := statusOf(t, credential, route.Method, s.URL+pathFiller.Replace(route.Path))
		verdict(route.Method+" "+route.Path, map[int]string{401: "unauthorized", 403: "forbidden", 500: "internal"}[status])
	}
	switch {
	case overMCP == nil:
	case capability.Kind == caps.KindTool:
		verdict("tools/call", overMCP.Call(capability.Name, nil).Code)
	case capability.Kind == caps.KindResource:
		holes := apptest.Args{}
		for _, hole := range pathHole.FindAllString(capability.URI, -1) {
			holes[strings.Trim(hole, "{}")] = pathFiller.Replace(hole)
		}
		verdict("resources/read", overMCP.Call(capability.Name, holes).Code)
		for _, reader := range []string{"read_resource", "show"} {
			verdict(reader, overMCP.Call(reader, apptest.Args{"uri": pathFiller.Replace(capability.URI)}).Code)
		}
	}
	return verdicts
}

func TestEveryCapabilityHasARuleThatFitsIt(t *testing.T) {
	var open []string
	for _, capability := range caps.All {
		if capability.Access != caps.AccessWorkspace && capability.Access != caps.AccessAdmin {
			open = append(open, capability.Name)
		}
	}
	// These read no workspace, or authorise what they read. Any other must be a workspace's or the admin's.
	if want := []string{
		"list_resources", "read_resource", "show", "read_flow_schema", "list_secrets", "read_skill", "read_skill_reference",
		"list_workspaces", "watch_workspaces", "read_status",
	}; !slices.Equal(open, want) {
		t.Errorf("anyone who is signed in may use %q, want %q", open, want)
	}
}

func TestWithoutACredentialNothingNamesAWorkspace(t *testing.T) {
	server := apptest.Serve(t)
	server.REST(t, "merger-plans").Must("save_flow", homeFlow)
	var document struct {
		Paths map[string]map[string]any `json:"paths"`
	}
	if err := json.Unmarshal([]byte(spec.JSON), &document); err != nil {
		t.Fatal(err)
	}
	var public []string
	for path, operations := range document.Paths {
		for method := range operations {
			answer, err := server.Request(apptest.Credential{}, strings.ToUpper(method), pathFiller.Replace(path), nil)
			if err != nil || strings.Contains(answer.Raw, "merger-plans") {
				t.Errorf("%s %s gave %v, %v", method, path, answer, err)
			}
			if answer.Status != http.StatusUnauthorized {
				public = append(public, fmt.Sprint(path, " ", answer.Status))
			}
		}
	}
	slices.Sort(public)
	if want := []string{
		"/health 200", "/info 200", "/links/{key}/{folder}/{name} 403", "/metrics 200", "/openapi.json 200", "/openapi.yaml 200", "/ready 200", "/started 200",
	}; !slices.Equal(public, want) {
		t.Errorf("got %q, want %q", public, want)
	}
}
