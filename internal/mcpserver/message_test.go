package mcpserver

import (
	"context"
	"runtime"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/args"
	"github.com/browserflow/browserflow/internal/fault"
)

// receiver stands in for the browser, and keeps the upload that reaches it.
type receiver struct {
	caps.Page
	got api.UploadFileArgs
}

func (r *receiver) WithPage(ctx context.Context, _ *caps.Call, _ bool, run func(context.Context, caps.Page) (caps.Reported, error)) (caps.Reported, error) {
	return run(ctx, r)
}

func (r *receiver) UploadFile(_ context.Context, _ *caps.Call, given api.UploadFileArgs) (*api.UploadResult, error) {
	r.got = given
	return &api.UploadResult{}, nil
}

func TestAnUploadReachesThePageWithoutBeingCopied(t *testing.T) {
	content := strings.Repeat("dGVh", 1<<20)
	line := []byte(`{"params":{"name":"upload_file","arguments":{"selector":{"css":"a"},"content":"` + content + `"}},"method":"tools/call","jsonrpc":"2.0","id":1}`)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)

	sent, err := unwrap(line)
	if want := `{"params":{"name":"upload_file","arguments":null},"method":"tools/call","jsonrpc":"2.0","id":1}`; string(sent.text) != want {
		t.Fatalf("the SDK gets %.200s, %v", sent.text, err)
	}
	given, err := args.Parse(caps.UploadFile, sent.arguments)
	if err != nil {
		t.Fatal(err)
	}
	checked, _ := args.Check(caps.UploadFile.Args, given, args.Options{})
	page := &receiver{}
	if _, err := caps.UploadFile.Run(t.Context(), &caps.Capabilities{PageHost: page}, &caps.Call{Capability: caps.UploadFile}, checked); err != nil {
		t.Fatal(err)
	}

	runtime.ReadMemStats(&after)
	if allocated := int(after.TotalAlloc - before.TotalAlloc); allocated > len(content)/2 || *page.got.Content != content || page.got.Selector.CSS != "a" {
		t.Errorf("%d bytes were allocated for an upload of %d, of which %d arrived", allocated, len(content), len(*page.got.Content))
	}
}

func TestOnlyAToolsArgumentsMayPassTheRequestLimit(t *testing.T) {
	line := []byte(`{"jsonrpc":"2.0","id":7,"method":"prompts/get","params":{"arguments":{"a":"` + strings.Repeat("a", args.MaxRequestBytes) + `"}}}`)
	_, err := unwrap(line)
	if answer := string(refusal(err, line)); !fault.Is(err, fault.TooLarge) || !strings.Contains(answer, `"id":7,`) {
		t.Errorf("got %s", answer)
	}
}
