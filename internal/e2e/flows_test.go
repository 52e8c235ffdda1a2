package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/apptest"
	"github.com/browserflow/browserflow/internal/testbed"
)

const orderPassword = "hunter2&more"

// orderDesk is a site with a sign-in, an order form and a button that fails. It counts the orders that were right.
type orderDesk struct {
	url            string
	visits, orders atomic.Int32
}

func newOrderDesk(t testing.TB) *orderDesk {
	desk, site := &orderDesk{}, http.NewServeMux()
	site.HandleFunc("GET /{page}", func(w http.ResponseWriter, r *http.Request) {
		desk.visits.Add(1)
		w.Header().Set("Cache-Control", "no-store") // or a visit may never reach the desk
		http.ServeFile(w, r, "testdata/flows/"+r.PathValue("page")+".html")
	})
	site.HandleFunc("POST /session", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("user") == "ada" && r.FormValue("password") == orderPassword {
			http.Redirect(w, r, "/order", http.StatusSeeOther)
		}
	})
	site.HandleFunc("POST /orders", func(w http.ResponseWriter, r *http.Request) {
		if r.ParseForm() == nil && r.Form.Encode() == "email=ada%40shop.test&gift=on&name=Ada&note=%24%7Bfragile%7D&size=Large&street=1+Mill+Lane" {
			desk.orders.Add(1)
			http.Redirect(w, r, "/done", http.StatusSeeOther)
		}
	})
	site.HandleFunc("GET /receipt", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no mail", http.StatusInternalServerError) })
	desk.url = apptest.Site(t, site)
	return desk
}

// orderByRefs does the task as an agent would, and gives the number of its calls.
func (d *orderDesk) orderByRefs(t testing.TB, client *apptest.Client) int {
	page := client.Must("navigate", args{"url": d.url + "/sign-in"})
	ref := func(name string) args {
		found := regexp.MustCompile(`(e\d+) \w+ "` + name + `"`).FindStringSubmatch(page.Prose)
		if found == nil {
			t.Fatalf("no %s in %s", name, page)
		}
		return args{"ref": found[1]}
	}
	field := func(name, text string) args { return args{"selector": ref(name), "text": text} }
	page = client.Must("fill_form", args{"fields": []args{field("Username", "ada"), field("Password", orderPassword)}, "click": ref("Sign in")})
	page = client.Must("fill_form", args{"click": ref("Place order"), "fields": []args{
		field("Name", "Ada"), field("Email", "ada@shop.test"), field("Street", "1 Mill Lane"),
		field("Size", "Large"), field("Note", "${fragile}"), {"selector": ref("Gift wrap"), "checked": true},
	}})
	client.Must("extract", args{"selector": args{"css": "#confirmation"}})
	client.Must("interact", args{"action": "click", "selector": ref("Send receipt")})
	return 5
}

func flowStep(tool string, given args) args { return args{"tool": tool, "args": given} }

func flowReport(t testing.TB, client *apptest.Client, given args) (report api.RunReport, result apptest.Result) {
	t.Helper()
	result = client.Must("run_flow", given)
	var raw struct {
		Steps []struct{ Result json.RawMessage }
	}
	result.Into(t, &raw)
	for _, step := range result.Fields["steps"].([]any) {
		delete(step.(args), "result")
	}
	result.Into(t, &report)
	for i, step := range raw.Steps {
		report.Steps[i].Result = []byte(step.Result)
	}
	return report, result
}

// storedText gives each file under a folder, by path.
func storedText(t testing.TB, dir string) map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			text, _ := os.ReadFile(path) // a draft may go meanwhile
			files[path] = string(text)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestATaskDoneByRefsReplaysOnTheOtherBrowser(t *testing.T) {
	server := apptest.Serve(t)
	testbed.EachBrowser(t, func(t *testing.T, kind string) {
		desk, client := newOrderDesk(t), &server.MCP(t, apptest.Workspace()).Client
		defer client.Must("end_browser", nil)
		client.Must("open_session", args{"browser": kind})
		saved := client.Must("save_flow", args{"name": "order", "last_calls": desk.orderByRefs(t, client)})
		if strings.Contains(saved.Raw, `"ref"`) || !strings.Contains(saved.Raw, `"required":["password"]`) || saved.Fields["warnings"] != nil {
			t.Errorf("saved %s", saved)
		}
		for path, text := range storedText(t, server.DataDir) {
			if strings.Contains(text, "hunter2") {
				t.Errorf("%s holds the password", path)
			}
		}

		other, replays := map[string]string{"chrome": "firefox", "firefox": "chrome"}[kind], testbed.Repeats(2, 50)
		client.Must("open_session", args{"browser": other, "capture": true})
		for range replays {
			report, result := flowReport(t, client, args{"name": "order", "params": args{"password": orderPassword}})
			if report.Status != api.RunStatusOk || !strings.Contains(string(report.Steps[3].Result), "Order received") ||
				report.Page == nil || *report.Page != (api.PageHint{Errors: 1, FailedRequests: 1, See: report.Page.See}) {
				t.Fatalf("on %s: %s", other, result)
			}
		}
		if got := int(desk.orders.Load()); got != 1+replays {
			t.Errorf("the site took %d orders", got)
		}
	})
}

func BenchmarkOrder(b *testing.B) {
	desk, client := newOrderDesk(b), &apptest.Serve(b).MCP(b, "w").Client
	client.Must("save_flow", args{"name": "order", "last_calls": desk.orderByRefs(b, client)})
	b.Run("calls", func(b *testing.B) {
		for b.Loop() {
			desk.orderByRefs(b, client)
		}
	})
	b.Run("flow", func(b *testing.B) {
		for b.Loop() {
			if result := client.Must("run_flow", args{"name": "order", "params": args{"password": orderPassword}}); result.Fields["status"] != "ok" {
				b.Fatal(result)
			}
		}
	})
}

func TestABadFlowIsRefusedBeforeItsFirstStep(t *testing.T) {
	server, desk := apptest.Serve(t), newOrderDesk(t)
	client := server.REST(t, "w")
	first := fmt.Sprintf("steps:\n- {tool: navigate, args: {url: %q}}\n", desk.url+"/sign-in")
	bomb := first + "- tool: execute_script\n  args:\n    script: x\n    args:\n    - &a0 [x, x]\n"
	for i := range 50 {
		bomb += fmt.Sprintf("    - &a%d [*a%d, *a%[2]d]\n", i+1, i)
	}
	dir := filepath.Join(server.DataDir, "workspaces", "w", "flows")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ text, code, want string }{
		"bomb":    {bomb, "too_large", "aliases"},
		"long":    {first + strings.Repeat("- {tool: outline}\n", 500), "too_large", "501 steps"},
		"large":   {first + strings.Repeat("#", 1<<20), "too_large", "1 MiB"},
		"missing": {"parameters: {required: [who], properties: {who: {}}}\n" + first, "invalid_argument", "who is missing"},
		"typo":    {first + "- {tool: write, args: {txt: a}}", "invalid_argument", "Line 3: Step 2: txt"},
	} {
		if err := os.WriteFile(filepath.Join(dir, name+".yaml"), []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if result := client.Call("run_flow", args{"name": name}); result.Code != c.code || !strings.Contains(result.Raw, c.want) {
			t.Errorf("%s gave %s", name, result)
		}
	}
	if list := client.Must("list_flows", nil); strings.Count(list.Raw, `"broken":true`) != 4 || list.Fields["count"] != 5.0 {
		t.Errorf("the list is %s", list)
	}
	if desk.visits.Load() != 0 || client.Must("read_current", nil).Fields["live"] != false {
		t.Error("a step ran")
	}
}

func TestRunsOnOneBrowser(t *testing.T) {
	server, desk := apptest.Serve(t), newOrderDesk(t)
	progress := make(chan string, 1000)
	agent, err := server.MCPAs(t, apptest.Credential{Token: server.Token, Workspace: "w"}, apptest.MCPOptions{
		OnProgress: func(p *mcp.ProgressNotificationParams) {
			progress <- fmt.Sprint(p.Progress, "/", p.Total, " ", p.Message)
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	client, rest := &agent.Client, server.REST(t, "w")
	visit := func(page string) args { return flowStep("navigate", args{"url": desk.url + "/" + page}) }
	click := func(name string) args {
		return flowStep("interact", args{"action": "click", "selector": args{"role": "button", "name": name}, "wait_timeout": 0.2})
	}
	noErrors := flowStep("assert", args{"no_errors": true})

	t.Run("no_errors gets capture when the run opens the browser", func(t *testing.T) {
		report, result := flowReport(t, client, args{"steps": []args{visit("done"), noErrors, click("Send receipt"), noErrors}})
		if report.StepsRun != 4 || report.Steps[3].Code != "assertion_failed" || report.Page == nil {
			t.Errorf("got %s", result)
		}
		if first := <-progress; first != "0/4 navigate" {
			t.Errorf("the first progress was %q", first)
		}
	})
	t.Run("no_errors fails at once when capture is off", func(t *testing.T) {
		client.Must("open_session", nil)
		report, result := flowReport(t, client, args{"steps": []args{visit("done"), noErrors}})
		if report.Status != api.RunStatusFailed || report.StepsRun != 0 || !strings.Contains(report.Steps[0].Error, "capture=true") {
			t.Errorf("got %s", result)
		}
	})
	t.Run("a batch passes results on, and only its end reports changed", func(t *testing.T) {
		report, result := flowReport(t, client, args{"verbose": true, "params": args{"who": "Ada"}, "steps": []args{
			visit("done"), {"tool": "extract", "id": "said", "args": args{"selector": args{"css": "p"}}},
			visit("order"), flowStep("write", args{"selector": args{"role": "textbox", "name": "Note"}, "text": "${who}: ${steps.said.text}"}),
		}})
		if !strings.Contains(result.Prose, `"Note" value="Ada: Order received"`) || strings.Count(result.Raw, "Place order") != 1 ||
			report.URL != desk.url+"/order" || report.Title != "Order" {
			t.Errorf("got %s", result)
		}
	})
	t.Run("a failed run names the step, the candidates and a picture", func(t *testing.T) {
		report, result := flowReport(t, client, args{"steps": []args{visit("order"), click("Place the order"), visit("done")}})
		if report.StepsRun != 2 || report.Steps[1].Code != "not_found" || !strings.Contains(report.Steps[1].Error, `button "Place order"`) {
			t.Fatalf("got %s", result)
		}
		if picture := client.Must("read_resource", args{"uri": report.Screenshot}); !bytes.HasPrefix(picture.Image, []byte("\x89PNG")) {
			t.Errorf("the picture is %s", picture)
		}
		if saved := client.Must("save_flow", args{"name": "last", "last_calls": 1}); !strings.Contains(saved.Raw, `"tool":"navigate"`) {
			t.Errorf("the run's own picture was recorded: %s", saved)
		}
	})
	t.Run("a dialog ends up in the report", func(t *testing.T) {
		report, result := flowReport(t, client, args{"steps": []args{visit("echo"), click("Alert")}})
		if report.Status != api.RunStatusOk || report.Dialog == nil {
			t.Errorf("got %s", result)
		}
		report, result = flowReport(t, client, args{"steps": []args{flowStep("dialog", nil), click("Alert"), flowStep("dialog", nil)}})
		if report.Status != api.RunStatusOk || report.Dialog != nil {
			t.Errorf("got %s", result)
		}
	})
	t.Run("a long run keeps its failure within what MCP carries", func(t *testing.T) {
		steps := append(slices.Repeat([]args{flowStep("tab", args{"action": "list"})}, 60), click("Absent"))
		if report, result := flowReport(t, client, args{"steps": steps}); len(report.Steps) != 1 || report.Steps[0].N != 61 {
			t.Errorf("got %s", result)
		}
	})

	never := flowStep("assert", args{"selector": args{"css": "#never"}, "wait_timeout": 300})
	t.Run("the timeout interrupts a step", func(t *testing.T) {
		client.Must("save_flow", args{"name": "slow", "timeout": 1, "steps": []args{never}})
		if report, result := flowReport(t, client, args{"name": "slow"}); report.Steps[0].Code != "timeout" || report.Screenshot == "" {
			t.Errorf("got %s", result)
		}
	})
	t.Run("no call comes between the steps of a batch", func(t *testing.T) {
		var group sync.WaitGroup
		for i := range 4 {
			group.Go(func() {
				name, text := args{"css": "input"}, fmt.Sprint("caller ", i)
				result, err := rest.Try("run_flow", args{"steps": []args{
					visit("order"), flowStep("write", args{"selector": args{"role": "textbox", "name": "Name"}, "text": text}),
					{"tool": "execute_script", "return": true, "args": args{"script": "return document.querySelector(args[0].css).value", "args": []args{name}}},
				}})
				if err != nil || !strings.Contains(result.Raw, text) {
					t.Errorf("%s got %s, %v", text, result, err)
				}
			})
		}
		group.Wait()
	})
	t.Run("end_browser stops a run", func(t *testing.T) {
		ended, before := make(chan apptest.Result), desk.visits.Load()
		go func() {
			never["onError"] = "continue"
			result, _ := rest.Try("run_flow", args{"steps": []args{visit("done"), never, visit("order")}})
			ended <- result
		}()
		for desk.visits.Load() == before {
			time.Sleep(10 * time.Millisecond)
		}
		client.Must("end_browser", nil)
		if result := <-ended; result.Fields["status"] == "ok" || client.Must("read_current", nil).Fields["live"] != false {
			t.Errorf("got %s", result)
		}
	})
}

func TestRunCommand(t *testing.T) {
	dir, example := t.TempDir(), filepath.Join(testbed.Root(), "wiki", "examples", "hello.yaml")
	write := func(name, text string) string {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	run := func(want int, arguments ...string) (stdout, stderr string) {
		t.Helper()
		var out, log strings.Builder
		command := apptest.Command(t, append([]string{"run"}, arguments...)...)
		command.Stdout, command.Stderr = &out, &log
		if err := command.Run(); command.ProcessState.ExitCode() != want {
			t.Fatalf("%v ended with %v, want %d\n%s%s", arguments, err, want, &out, &log)
		}
		return out.String(), log.String()
	}
	failing := write("failing.yaml", `steps:
- {tool: navigate, args: {url: "about:blank"}}
- {tool: assert, args: {url: absent, wait_timeout: 0, message: "<no> & \e]]>"}}`)
	broken := write("broken.yaml", "steps:\n- {tool: navigate}\n- {tool: clik}")

	t.Run("the example passes", func(t *testing.T) {
		stdout, stderr := run(0, example, "--param", "name=Grace, H=1", "--json")
		var report struct {
			Status string
			Steps  []struct{ Result struct{ Text string } }
		}
		if err := json.Unmarshal([]byte(stdout), &report); err != nil || report.Status != "ok" || report.Steps[4].Result.Text != "Hello, Grace, H=1!" || stderr != "" {
			t.Errorf("got %s%s, %v", stdout, stderr, err)
		}
	})
	t.Run("a real parser reads the JUnit report", func(t *testing.T) {
		junit := filepath.Join(dir, "reports", "flows.xml")
		if stdout, _ := run(1, failing, example, "--junit", junit); !strings.Contains(stdout, "FAIL "+failing) || !strings.Contains(stdout, "Hello, Ada!") || strings.Contains(stdout, "\x1b") {
			t.Errorf("it printed %s", stdout)
		}
		parsed, err := exec.Command(filepath.Join(testbed.NPM(t, "junit"), "node_modules", ".bin", "junit2json"), junit).Output()
		var report struct {
			Tests, Failures int
			Testsuite       []struct {
				Testcase []struct {
					Name    string
					Failure []struct{ Message, Type, Inner string }
				}
			}
		}
		if err != nil || json.Unmarshal(parsed, &report) != nil || report.Tests != 2 || report.Failures != 1 {
			t.Fatalf("got %s, %v", parsed, err)
		}
		failed, passed := report.Testsuite[0].Testcase[0], report.Testsuite[0].Testcase[1]
		if failure := failed.Failure[0]; !strings.Contains(failure.Message, "<no> &") || failure.Type != "assertion_failed" || passed.Name != "hello" || passed.Failure != nil {
			t.Errorf("got %s", parsed)
		}
		_, picture, _ := strings.Cut(failed.Failure[0].Inner, "screenshot: ")
		if _, err := os.Stat(strings.TrimSpace(picture)); err != nil {
			t.Error(err)
		}
	})
	t.Run("bad input runs nothing", func(t *testing.T) {
		for want, arguments := range map[string][]string{
			broken + `:3: Step 2: "clik"`: {example, broken},
			"absent.yaml":                 {example, "absent.yaml"},
			"no flow has this parameter":  {example, "--param", "namex=x"},
			"name=value":                  {example, "--param", "name"},
			"would overwrite":             {"--junit", failing, example},
		} {
			if stdout, stderr := run(2, arguments...); stdout != "" || !strings.Contains(stderr, want) {
				t.Errorf("want %q, got %s%s", want, stdout, stderr)
			}
		}
	})
}
