package e2e

import (
	"context"
	"encoding/json/v2"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/gen/client"
	"github.com/browserflow/browserflow/internal/apptest"
	"github.com/browserflow/browserflow/internal/testbed"
)

// outputOf runs a command with more environment, and ends the test unless it succeeds.
func outputOf(t testing.TB, command *exec.Cmd, environment ...string) string {
	t.Helper()
	var complaints strings.Builder
	command.Env, command.Stderr = append(command.Environ(), environment...), &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, output, &complaints)
	}
	return string(output)
}

func asJSON(t testing.TB, value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// clientTool is a program of tools/testdeps/clients, run in a folder of its own.
func clientTool(t testing.TB, program string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), filepath.Join(testbed.NPM(t, "clients"), "node_modules", ".bin", program), arguments...)
	command.Dir = t.TempDir()
	return command
}

// wantFirstTaskDone checks what the first task read: the signed-in admin UI, which lists the task's own workspace.
func wantFirstTaskDone(t *testing.T, server *apptest.Server, read string) {
	t.Helper()
	if !strings.Contains(read, "# Workspaces") || !strings.Contains(read, "[first") {
		t.Errorf("the task read:\n%s", read)
	}
	if current := server.REST(t, "first").Must("read_current", nil); current.Fields["live"] != false {
		t.Errorf("the browser was not ended: %s", current)
	}
}

func TestTheServedSpecPassesRedoclysLint(t *testing.T) {
	config := filepath.Join(testbed.NPM(t, "clients"), "redocly.yaml")
	outputOf(t, clientTool(t, "redocly", "lint", "--config", config, apptest.Serve(t).URL+"/openapi.json"),
		"REDOCLY_TELEMETRY=off", "REDOCLY_SUPPRESS_UPDATE_NOTICE=true")
}

func TestAGeneratedTypeScriptClientRunsTheFirstTask(t *testing.T) {
	server, tools, dir := apptest.Serve(t), testbed.NPM(t, "clients"), t.TempDir()
	outputOf(t, exec.Command("cp", filepath.Join(tools, "package.json"), filepath.Join(tools, "first-task.ts"), dir))
	outputOf(t, clientTool(t, "openapi-ts", "--input", server.URL+"/openapi.json", "--output", filepath.Join(dir, "generated"), "--no-log-file"))
	outputOf(t, clientTool(t, "tsc", "--strict", "--skipLibCheck", "--module", "nodenext",
		"--types", "node", "--typeRoots", filepath.Join(tools, "node_modules", "@types"), filepath.Join(dir, "first-task.ts")))
	wantFirstTaskDone(t, server, outputOf(t, exec.Command("node", filepath.Join(dir, "first-task.js")), "SERVER="+server.URL, "TOKEN="+server.Token))
}

func TestTheGoClientRunsTheFirstTask(t *testing.T) {
	server, ctx := apptest.Serve(t), t.Context()
	browser, err := client.NewClientWithResponses(server.URL, client.WithRequestEditorFn(func(_ context.Context, request *http.Request) error {
		request.Header.Set("Authorization", "Bearer "+server.Token)
		request.Header.Set("X-Workspace", "first")
		return nil
	}))
	if err != nil {
		t.Fatal(err)
	}
	succeeds := func(response interface{ StatusCode() int }, err error) {
		t.Helper()
		if err != nil || response.StatusCode() != http.StatusOK {
			t.Fatalf("%v: %s", err, response)
		}
	}

	refused, err := browser.AssertWithResponse(ctx, nil, client.AssertJSONRequestBody{URL: new("/")})
	if err != nil || refused.JSON4XX == nil || refused.JSON4XX.Code != "no_session" {
		t.Fatalf("with no session: %v: %+v", err, refused)
	}
	succeeds(browser.NavigateWithResponse(ctx, nil, client.NavigateJSONRequestBody{URL: new(server.URL + "/")}))
	succeeds(browser.FillFormWithResponse(ctx, nil, client.FillFormJSONRequestBody{
		Fields: []client.FormField{{Selector: client.Selector{CSS: new("input[type=password]")}, Text: &server.Token}},
		Click:  &client.Selector{Role: new("button"), Name: new("Sign in")},
	}))
	succeeds(browser.AssertWithResponse(ctx, nil, client.AssertJSONRequestBody{Selector: &client.Selector{Role: new("heading"), Name: new("Workspaces")}}))
	read, err := browser.ExtractWithResponse(ctx, nil, client.ExtractJSONRequestBody{
		Selector: &client.Selector{Role: new("main")}, Format: new(client.ExtractFormatMarkdown),
	})
	succeeds(read, err)
	succeeds(browser.EndBrowserWithResponse(ctx, nil))
	wantFirstTaskDone(t, server, *read.JSON200.Text)
}
