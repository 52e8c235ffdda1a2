package auth

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/workspace"
)

func person(name string, roles ...string) caps.Caller {
	return caps.Caller{Kind: "oidc", Subject: name, Roles: roles}
}

type countingStore struct {
	workspace.Store
	reads atomic.Int64
}

func (s *countingStore) Get(ctx context.Context, name string) (workspace.Record, error) {
	s.reads.Add(1)
	return s.Store.Get(ctx, name)
}

func shared(t *testing.T, access Access) (*Guard, *countingStore) {
	dir := t.TempDir()
	store := &countingStore{Store: workspace.NewFile(dir, workspace.Options{})}
	return New(Options{OIDC: OIDC{Issuer: "https://id.test"}, Access: access, Store: store, DataDir: dir}), store
}

// try gives the code of the refusal, or "ok".
func try(guard *Guard, caller caps.Caller, capability *caps.Capability, name string, args map[string]any) string {
	if args == nil {
		args = map[string]any{}
	}
	call := &caps.Call{Capability: capability, Workspace: name, Caller: caller, Door: caps.DoorAPI}
	if err := guard.Authorize(context.Background(), call, args); err != nil {
		return string(fault.From(err).Code)
	}
	return "ok"
}

func TestAWorkspaceIsItsCreatorsAndTheirTeams(t *testing.T) {
	guard, _ := shared(t, Access{TeamRoles: []string{"/teams/*", "qa"}})
	got := []string{
		try(guard, person("ada", "staff", "/teams/web/eu"), caps.OpenSession, "w", nil),
		try(guard, person("ada"), caps.Look, "w", nil),
		try(guard, person("bob", "/teams/web/eu"), caps.Look, "w", nil),
		try(guard, Admin(), caps.OpenSession, "w", nil),
		try(guard, person("eve", "staff", "qa", "/teams/web"), caps.Look, "w", nil),
		try(guard, caps.Caller{}, caps.Look, "w", nil),
	}
	if want := []string{"ok", "ok", "ok", "ok", "forbidden", "unauthorized"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheSameSubjectAtAnotherIssuerIsSomeoneElse(t *testing.T) {
	guard, _ := shared(t, Access{})
	try(guard, person("1"), caps.OpenSession, "w", nil)
	moved := guard.opts
	moved.OIDC.Issuer = "https://other.test"
	if same, other := try(New(guard.opts), person("1"), caps.Look, "w", nil), try(New(moved), person("1"), caps.Look, "w", nil); same != "ok" || other != "forbidden" {
		t.Errorf("the owner got %s, and their namesake %s", same, other)
	}
}

func TestOfCallersWhoRaceForANameOneWins(t *testing.T) {
	guard, _ := shared(t, Access{})
	for round := range 10 {
		var mu sync.Mutex
		var winners []string
		var callers sync.WaitGroup
		for caller := range 8 {
			callers.Go(func() {
				if name := fmt.Sprint(caller / 2); try(guard, person(name), caps.OpenSession, fmt.Sprint("w", round), nil) == "ok" {
					mu.Lock()
					defer mu.Unlock()
					winners = append(winners, name)
				}
			})
		}
		callers.Wait()
		if len(winners) != 2 || winners[0] != winners[1] {
			t.Errorf("these won, not both calls of one caller: %q", winners)
		}
	}
}

func TestOnlyACallThatCouldStoreSomethingClaims(t *testing.T) {
	guard, store := shared(t, Access{})
	for _, capability := range caps.All {
		try(guard, person("ada"), capability, capability.Name, nil)
	}
	try(guard, person("ada"), caps.Outline, "outline-with-url", map[string]any{"url": "https://shop.test"})
	records, _ := store.List(t.Context())
	var claimed []string
	for _, record := range records {
		claimed = append(claimed, record.Name)
	}
	want := []string{"export_har", "keep_file", "open_session", "outline-with-url", "run_flow", "save_flow", "save_flow_source", "save_site_data"}
	if !slices.Equal(claimed, want) {
		t.Errorf("claimed %q, want %q", claimed, want)
	}
	if got := try(guard, person("ada"), caps.TailCapture, "someone-elses-later", nil); got != "not_found" {
		t.Errorf("a stream on a free name gave %s", got)
	}
}

func TestACallThatWillNotRunClaimsNothing(t *testing.T) {
	guard, _ := shared(t, Access{})
	refused := func(capability *caps.Capability) error {
		return guard.Authorize(t.Context(), &caps.Call{Capability: capability, Workspace: "w", Caller: person("eve"), Door: caps.DoorAPI}, nil)
	}
	if err := cmp.Or(refused(caps.OpenSession), refused(caps.Navigate)); err != nil {
		t.Errorf("%v hides what is wrong with the arguments", err)
	}
	if got := try(guard, person("ada"), caps.OpenSession, "w", nil); got != "ok" || !fault.Is(refused(caps.OpenSession), fault.Forbidden) {
		t.Errorf("the next caller got %s, and then the first %v", got, refused(caps.OpenSession))
	}
}

func TestWhatTheAdminMadeIsNotThereToClaim(t *testing.T) {
	guard, _ := shared(t, Access{})
	try(guard, Admin(), caps.OpenSession, "opening", nil)
	if err := os.MkdirAll(filepath.Join(workspace.Dir(guard.opts.DataDir, "only-files"), "flows"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"opening", "only-files"} {
		for _, capability := range []*caps.Capability{caps.ListFlows, caps.OpenSession, caps.DeleteWorkspace} {
			if got := try(guard, person("eve"), capability, name, nil); got != "forbidden" {
				t.Errorf("%s in %s gave %s", capability.Name, name, got)
			}
		}
	}
}

func TestTheOwnerIsRememberedOnlyWhileTheBrowserLives(t *testing.T) {
	guard, store := shared(t, Access{})
	live := false
	guard.opts.Live = func(string) bool { return live }
	try(guard, person("ada"), caps.OpenSession, "w", nil)
	live = true
	store.reads.Store(0)
	for range 100 {
		try(guard, person("ada"), caps.Interact, "w", nil)
	}
	if reads := store.reads.Load(); reads != 1 {
		t.Errorf("100 calls read the store %d times", reads)
	}

	live = false
	if _, err := store.Delete(t.Context(), "w"); err != nil {
		t.Fatal(err)
	}
	try(guard, person("bob"), caps.OpenSession, "w", nil)
	live = true
	if ada, bob := try(guard, person("ada"), caps.Interact, "w", nil), try(guard, person("bob"), caps.Interact, "w", nil); ada != "forbidden" || bob != "ok" {
		t.Errorf("the old owner got %s, and the new one %s", ada, bob)
	}
}

func TestARuleCoversEveryWayOfDoingTheThing(t *testing.T) {
	guard, _ := shared(t, Access{Tools: map[string][]string{"navigate": {"dev"}, "execute_script": {"dev"}, "save_flow": {"dev"}, BindSecret: {"dev"}}})
	try(guard, person("ada"), caps.OpenSession, "w", nil)
	visit := map[string]any{"url": "https://shop.test"}
	secret := map[string]any{"secret": map[string]any{"name": "shop", "key": "pin"}}
	for capability, args := range map[*caps.Capability]map[string]any{
		caps.ExecuteScript:  nil,
		caps.Assert:         {"script": "return true"},
		caps.SaveFlowSource: nil,
		caps.OpenSession:    visit,
		caps.Tab:            visit,
		caps.Outline:        visit,
		caps.Extract:        visit,
		caps.Screenshot:     visit,
		caps.Print:          visit,
		caps.Write:          secret,
		caps.FillForm:       {"fields": []any{map[string]any{"text": "a"}, secret}},
	} {
		got := []string{try(guard, person("ada"), capability, "w", args), try(guard, person("ada", "dev"), capability, "w", args), try(guard, Admin(), capability, "w", args)}
		if !slices.Equal(got, []string{"forbidden", "ok", "ok"}) {
			t.Errorf("%s gave %q", capability.Name, got)
		}
	}
	if got := try(guard, person("ada"), caps.Write, "w", map[string]any{"text": "a"}); got != "ok" {
		t.Errorf("plain text gave %s", got)
	}
	if got := try(guard, person("ada"), caps.Assert, "w", map[string]any{"script": "", "url": "/done"}); got != "ok" {
		t.Errorf("an assertion with a blank script gave %s", got)
	}
}
