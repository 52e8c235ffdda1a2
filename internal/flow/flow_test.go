package flow

import (
	"context"
	"encoding/json/jsontext"
	"flag"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/secret"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "500")
	_ = flag.Set("rapid.nofailfile", "true")
}

// scripted stands in for the pipeline where a test needs faults or a clock. Flows meet real browsers in internal/e2e.
type scripted struct {
	answer func(ctx context.Context, tool string) (string, error)
	calls  []string
}

func (s *scripted) Invoke(ctx context.Context, call *caps.Call, args map[string]any) (jsontext.Value, error) {
	s.calls = append(s.calls, call.Capability.Name)
	result, err := s.answer(ctx, call.Capability.Name)
	return jsontext.Value(result), err
}

func serviceFor(t *testing.T) *Service {
	vault, err := secret.New(secret.Options{})
	must(t, err)
	return New(Options{DataDir: t.TempDir(), Secrets: vault})
}

func callIn(workspace string) *caps.Call {
	return &caps.Call{Workspace: workspace, Caller: caps.Caller{Kind: "admin", Admin: true}}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parsed(t testing.TB, text string) *Flow {
	t.Helper()
	flow, invalid := Parse("test", []byte(text))
	if invalid != nil {
		t.Fatal(invalid)
	}
	return flow
}

func visit(url string) []api.Step {
	return []api.Step{{Tool: "navigate", Args: map[string]any{"url": url}}}
}

func equalJSON(t *testing.T, got any, want string) {
	t.Helper()
	if text := string(jsonOf(got)); text != strings.NewReplacer("\n", "", "\t", "").Replace(want) {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}
