package soak

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/browserflow/browserflow/internal/apptest"
	"github.com/browserflow/browserflow/internal/reply"
	"github.com/browserflow/browserflow/internal/workspace"
)

const mebibyte = 1 << 20

// edge checks that a call works at a limit, and is refused just past it, in words that state the limit.
func edge(t *testing.T, limit int, code, says string, call func(size int) apptest.Result) {
	t.Helper()
	if result := call(limit); result.Code != "" {
		t.Errorf("at %d, got %.300s", limit, result)
	}
	if result := call(limit + 1); result.Code != code || !strings.Contains(result.Raw, says) {
		t.Errorf("at %d, got %.300s", limit+1, result)
	}
}

func TestEveryLimitHoldsAtItsEdge(t *testing.T) {
	server, gate := apptest.Serve(t), make(chan struct{})
	client, admin := server.REST(t, "w"), apptest.Credential{Token: server.Token, Workspace: "w"}
	client.Must("navigate", args{"url": apptest.Site(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/gate" {
			<-gate
		}
		fmt.Fprint(w, "<!doctype html><input type=file>")
	}))})
	// capped fails a part that takes too long, or leaves the server having needed too much memory.
	capped := func(name string, mostMemory int, test func(t *testing.T)) {
		t.Run(name, func(t *testing.T) {
			client = server.REST(t, "w")
			before := peakMemory(server.PID())
			defer time.AfterFunc(2*apptest.Patience, func() { t.Error("it took too long"); server.Kill() }).Stop()
			test(t)
			grown := peakMemory(server.PID()) - before
			if t.Logf("the peak of memory grew by %d MiB", grown/mebibyte); grown > mostMemory*raceFactor {
				t.Errorf("that is over %d MiB", mostMemory/mebibyte)
			}
		})
	}
	// A flow's problems are a result, which this turns into a refusal.
	saveSource := func(yaml string) apptest.Result {
		result := client.Call("save_flow_source", args{"name": "edge", "yaml": yaml})
		if problems, _ := result.Fields["problems"].([]any); len(problems) > 0 {
			result.Code = "problems"
		}
		return result
	}

	capped("a JSON request", 64*mebibyte, func(t *testing.T) {
		request := func(size int) apptest.Result {
			result, err := server.Request(admin, http.MethodPost, "/browser/outline", []byte("{"+strings.Repeat(" ", size-2)+"}"))
			if err != nil {
				t.Fatal(err)
			}
			return result
		}
		edge(t, mebibyte, "too_large", "1 MiB", request)
		if result := server.MCP(t, "w").Call("execute_script", args{"script": strings.Repeat(" ", mebibyte)}); result.Code != "too_large" {
			t.Errorf("over MCP, got %s", result)
		}
	})

	capped("a flow", 128*mebibyte, func(t *testing.T) {
		edge(t, 500, "problems", "500", func(steps int) apptest.Result {
			return saveSource("steps:\n- &look {tool: outline}\n" + strings.Repeat("- *look\n", steps-1))
		})
		// The flow, its steps, the step and its args are four levels.
		edge(t, 64, "problems", "64", func(depth int) apptest.Result {
			return saveSource("steps: [{tool: execute_script, args: {script: x, args: " + strings.Repeat("[", depth-4) + strings.Repeat("]", depth-4) + "}}]")
		})
		edge(t, 10, "problems", "1 MiB", func(copies int) apptest.Result {
			return saveSource("steps:\n- &big {tool: execute_script, args: {script: " + strings.Repeat("x", 104_000) + "}}\n" + strings.Repeat("- *big\n", copies-1))
		})
		bomb := "steps: [{tool: execute_script, args: {script: x, args: [&a0 [x]"
		for n := range 40 {
			bomb += fmt.Sprintf(", &a%d [*a%d, *a%[2]d, *a%[2]d]", n+1, n)
		}
		if result := saveSource(bomb + "]}}]"); result.Code != "problems" {
			t.Errorf("aliases that multiply gave %.300s", result)
		}
	})

	capped("a wait", 16*mebibyte, func(t *testing.T) {
		edge(t, 300, "invalid_argument", "300", func(seconds int) apptest.Result {
			return client.Call("assert", args{"selector": args{"css": "input"}, "wait_timeout": seconds})
		})
	})

	capped("the queue", 32*mebibyte, func(t *testing.T) {
		waiting := func(count int) bool {
			metrics, _ := server.Request(apptest.Credential{}, http.MethodGet, "/metrics", nil)
			return strings.Contains(metrics.Raw, fmt.Sprintf("browserflow_queue_depth %d\n", count))
		}
		var calls sync.WaitGroup
		defer calls.Wait()
		defer close(gate)
		for range 1 + 32 {
			calls.Go(func() {
				if result, err := client.Try("execute_script", args{"script": "await fetch('/gate')"}); err != nil || result.Code != "" {
					t.Errorf("a call in the queue gave %s, %v", result, err)
				}
			})
		}
		if !eventually(apptest.Patience, func() bool { return waiting(32) }) {
			t.Fatal("the queue did not fill")
		}
		if result := client.Call("outline", nil); result.Code != "busy" || !strings.Contains(result.Raw, "32") {
			t.Errorf("one more gave %s", result)
		}
	})

	capped("a result over MCP", 128*mebibyte, func(t *testing.T) {
		overMCP := server.MCP(t, "w")
		client.Must("execute_script", args{"script": "document.body.append('word '.repeat(210_000))"})
		for _, most := range []int{20_000, 1_000_000} {
			for tool, given := range map[string]args{"extract": {}, "execute_script": {"script": "return document.body.textContent"}} {
				if most > 20_000 {
					given["max_chars"] = most
				}
				result := overMCP.Must(tool, given)
				if size := reply.Chars(result.Raw); size > most || size < most*8/10 || result.Fields["truncated"] != true {
					t.Errorf("%s gave %d characters, for a limit of %d", tool, size, most)
				}
			}
		}
		edge(t, 1_000_000, "invalid_argument", "1000000", func(most int) apptest.Result { return overMCP.Call("extract", args{"max_chars": most}) })
	})

	capped("a workspace's files", 64*mebibyte, func(t *testing.T) {
		// A sparse file fills the quota, and not the disk.
		print := func(name string) apptest.Result {
			return client.Call("print", args{"format": "html", "filename": name})
		}
		size := int(print("first.html").Fields["file"].(args)["size"].(float64))
		folder := filepath.Join(workspace.Dir(server.DataDir, "w"), "files")
		edge(t, 2<<30, "too_large", "2 GiB", func(total int) apptest.Result {
			_ = os.Remove(filepath.Join(folder, "last.html"))
			filler, err := os.Create(filepath.Join(folder, "filler"))
			if err != nil || filler.Truncate(int64(total-2*size)) != nil || filler.Close() != nil {
				t.Fatal(err)
			}
			return print("last.html")
		})
		client.Must("read_kept_file", args{"name": "first.html"})
	})

	capped("an upload", 16*64*mebibyte, func(t *testing.T) {
		edge(t, 64*mebibyte, "too_large", "64 MiB", func(size int) apptest.Result {
			return client.Call("upload_file", args{"selector": args{"css": "input"}, "filename": "big.bin", "content": base64.StdEncoding.EncodeToString(make([]byte, size))})
		})
		if result := client.Must("execute_script", args{"script": "return document.querySelector('input').files[0].size"}); result.Fields["result"] != float64(64*mebibyte) {
			t.Errorf("the page got %s", result)
		}
	})
}
