package e2e

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/internal/apptest"
	"github.com/browserflow/browserflow/internal/testbed"
	"go.yaml.in/yaml/v3"
)

// tableRow is a capability's example, and the calls that come before it.
type tableRow struct {
	Name, URI string
	Example   args
	Given     []map[string]args
}

// uri fills the row's template from its example. What the template lacks goes into the query.
func (r tableRow) uri() string {
	uri, query := r.URI, url.Values{}
	for name, value := range r.Example {
		if slot := "{" + name + "}"; strings.Contains(uri, slot) {
			uri = strings.Replace(uri, slot, fmt.Sprint(value), 1)
		} else {
			query.Set(name, fmt.Sprint(value))
		}
	}
	return strings.TrimSuffix(uri+"?"+query.Encode(), "?")
}

// exampleRows reads capabilities.yaml, with site in the place of the examples' shop.
func exampleRows(t *testing.T, site string) []tableRow {
	source, err := os.ReadFile(filepath.Join(testbed.Root(), "capabilities.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	var table struct{ Tools, Resources []tableRow }
	local := strings.NewReplacer("https://shop.test", site, "shop.test", "127.0.0.1").Replace(string(source))
	if err := yaml.Unmarshal([]byte(local), &table); err != nil {
		t.Fatal(err)
	}
	return slices.Concat(table.Tools, table.Resources)
}

type inspected struct {
	Name      string `json:"name"`
	Arguments []struct {
		Name string `json:"name"`
	} `json:"arguments"`
}

// inspect runs the MCP Inspector's CLI, which fails when a tool does, and returns the entries of one list in its result.
func inspect(t *testing.T, server *apptest.Server, workspace, list, method string, flags ...string) []inspected {
	t.Helper()
	command := clientTool(t, "mcp-inspector", append([]string{"--cli", server.URL + "/mcp?workspace=" + workspace, "--transport", "http",
		"--header", "Authorization: Bearer " + server.Token, "--advertise-apps", "--format", "json", "--method", method}, flags...)...)
	output := outputOf(t, command, "HOME="+command.Dir, "MCP_INSPECTOR_SECRET_STORE=memory")
	var printed struct {
		Result map[string]jsontext.Value `json:"result"`
	}
	var entries []inspected
	if json.Unmarshal([]byte(output), &printed) != nil || json.Unmarshal(printed.Result[list], &entries) != nil || len(entries) == 0 {
		t.Fatalf("%s gave no %s:\n%s", method, list, output)
	}
	return entries
}

func TestTheInspectorListsAndCallsEverything(t *testing.T) {
	server, site := apptest.Serve(t), shop(t)
	rows := exampleRows(t, site)
	listed := slices.Concat(
		inspect(t, server, "lists", "tools", "tools/list", "--strict"),
		inspect(t, server, "lists", "resources", "resources/list"),
		inspect(t, server, "lists", "resourceTemplates", "resources/templates/list"),
	)
	for i, row := range rows {
		t.Run(row.Name, func(t *testing.T) {
			if !slices.ContainsFunc(listed, func(entry inspected) bool { return entry.Name == row.Name }) {
				t.Error("it is not listed")
			}
			// The Inspector takes a second to start, so only the full run has it call every one.
			if i%testbed.Repeats(6, 1) != 0 {
				return
			}
			// An example that needs earlier calls counts on a workspace in which nothing else has happened.
			workspace := "shared"
			if row.Given != nil {
				workspace = apptest.Workspace()
				defer server.REST(t, workspace).Must("end_browser", nil)
			}
			setUp := server.REST(t, workspace)
			if setUp.Must("read_current", nil).Fields["live"] == true {
				setUp.Must("navigate", args{"url": site})
			} else {
				setUp.Must("open_session", args{"url": site, "capture": true})
			}
			for _, call := range row.Given {
				for name, given := range call {
					setUp.Must(name, given)
				}
			}
			if row.URI != "" {
				inspect(t, server, workspace, "contents", "resources/read", "--uri", row.uri())
			} else {
				inspect(t, server, workspace, "content", "tools/call", "--tool-name", row.Name, "--tool-args-json", asJSON(t, row.Example))
			}
		})
	}
	for _, prompt := range inspect(t, server, "lists", "prompts", "prompts/list") {
		flags := []string{"--prompt-name", prompt.Name, "--prompt-args"}
		for _, argument := range prompt.Arguments {
			flags = append(flags, argument.Name+"=1")
		}
		inspect(t, server, "lists", "messages", "prompts/get", flags...)
	}
}
