package e2e

import (
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/browserflow/browserflow/internal/apptest"
	"github.com/browserflow/browserflow/internal/testbed"
)

// The wiki's conformance page says why the other scenarios do not apply.
func TestMCPConformance(t *testing.T) {
	dir := testbed.NPM(t, "conformance")
	server := apptest.Serve(t)
	target, err := url.Parse(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	// The suite cannot send a credential. This adds one, and leaves Host and Origin as they came.
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = apptest.Credential{Token: server.Token, Workspace: "conformance"}
	endpoint := apptest.Site(t, proxy) + "/mcp"

	both := []string{"tools-list", "resources-list", "prompts-list", "server-sse-multiple-streams", "dns-rebinding-protection"}
	somePassed := regexp.MustCompile(`Passed: [1-9]`)
	for version, own := range map[string][]string{
		"2025-11-25": {"server-initialize", "server-session-lifecycle", "ping", "logging-set-level"},
		"2026-07-28": {"server-stateless", "caching", "http-header-validation", "sep-2164-resource-not-found"},
	} {
		for _, scenario := range append(own, both...) {
			t.Run(version+"/"+scenario, func(t *testing.T) {
				t.Parallel()
				output, err := exec.Command("node", filepath.Join(dir, "node_modules", "@modelcontextprotocol", "conformance", "dist", "index.js"),
					"server", "--url", endpoint, "--spec-version", version, "--scenario", scenario,
					"--expected-failures", filepath.Join(dir, "untestable.yaml")).CombinedOutput()
				if err != nil || !somePassed.Match(output) {
					t.Errorf("%v\n%s", err, output)
				}
			})
		}
	}
}
