package call

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/bus"
	"github.com/browserflow/browserflow/internal/fault"
)

// scripted stands in for the session, so that a test decides when a call ends and how it fails.
type scripted struct {
	caps.Session
	open func(ctx context.Context, url string) error
}

func (s scripted) OpenSession(ctx context.Context, _ *caps.Call, args api.OpenSessionArgs) (*api.OpenResult, error) {
	return &api.OpenResult{URL: args.URL}, s.open(ctx, args.URL)
}

func (scripted) EndBrowser(context.Context, *caps.Call, api.EndBrowserArgs) (*api.EndResult, error) {
	return &api.EndResult{Ended: true}, nil
}

type hidesHunter2 struct{}

func (hidesHunter2) Active() bool            { return true }
func (hidesHunter2) Mask(text string) string { return strings.ReplaceAll(text, "hunter2", "•••") }

func (h hidesHunter2) MaskSecrets(text string) string { return h.Mask(text) }

func pipeline(open func(context.Context, string) error) *Pipeline {
	return New(Options{
		Owners:    &caps.Capabilities{Session: scripted{open: open}},
		Bus:       bus.New(),
		Authorize: func(context.Context, *caps.Call, map[string]any) error { return nil },
		Masker:    func(string) Masker { return hidesHunter2{} },
		Browser:   func(string) string { return "" },
		Trace:     func(ctx context.Context, _ *caps.Call) (context.Context, func(error)) { return ctx, func(error) {} },
		Record:    func(*caps.Call, map[string]any) {},
	})
}

func open(ctx context.Context, p *Pipeline, workspace, url string) error {
	_, err := p.Invoke(ctx, &caps.Call{Capability: caps.OpenSession, Workspace: workspace}, map[string]any{"url": url})
	return err
}

func start(ctx context.Context, p *Pipeline, workspace, url string) <-chan error {
	done := make(chan error, 1)
	go func() { done <- open(ctx, p, workspace, url) }()
	synctest.Wait()
	return done
}

func holdUntilCancelled(ctx context.Context, url string) error {
	if url == "hold" {
		<-ctx.Done()
	}
	return ctx.Err()
}

func TestCallsRunOneAtATimeInTheOrderThatTheyCame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var order []string
		p := pipeline(func(_ context.Context, url string) error {
			time.Sleep(time.Second)
			mu.Lock()
			defer mu.Unlock()
			order = append(order, url)
			return nil
		})
		began := time.Now()
		leaver, leave := context.WithCancel(t.Context())
		start(t.Context(), p, "w", "a")
		left := start(leaver, p, "w", "left")
		start(t.Context(), p, "w", "b")
		last := start(t.Context(), p, "w", "c")
		leave()
		if err := <-left; !fault.Is(err, fault.Cancelled) {
			t.Errorf("the caller that left got %v", err)
		}
		if err := <-last; err != nil {
			t.Error(err)
		}
		if !slices.Equal(order, []string{"a", "b", "c"}) || time.Since(began) != 3*time.Second || len(p.turns.lines) != 0 {
			t.Errorf("ran %v in %v, leaving %v", order, time.Since(began), p.turns.lines)
		}
	})
}

func TestAFullQueueRefusesItsOwnWorkspaceOnly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := pipeline(holdUntilCancelled)
		start(t.Context(), p, "w", "hold")
		var last <-chan error
		for range maxQueued {
			last = start(t.Context(), p, "w", "quick")
		}
		if err := open(t.Context(), p, "w", "quick"); !fault.Is(err, fault.Busy) || p.Waiting() != maxQueued {
			t.Errorf("got %v with %d waiting", err, p.Waiting())
		}
		if err := open(t.Context(), p, "other", "quick"); err != nil {
			t.Error(err)
		}
		began := time.Now()
		if err := <-last; !fault.Is(err, fault.Busy) || time.Since(began) != maxQueueWait {
			t.Errorf("got %v after %v", err, time.Since(began))
		}
	})
}

func TestEndBrowserSkipsTheQueueAndCutsTheRunningCallShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := pipeline(holdUntilCancelled)
		running, waiting := start(t.Context(), p, "w", "hold"), start(t.Context(), p, "w", "quick")
		if _, err := p.Invoke(t.Context(), &caps.Call{Capability: caps.EndBrowser, Workspace: "w"}, nil); err != nil {
			t.Fatal(err)
		}
		if err := <-running; !fault.Is(err, fault.Cancelled) || !strings.Contains(err.Error(), "end_browser") {
			t.Errorf("the running call got %v", err)
		}
		if err := <-waiting; err != nil {
			t.Errorf("the waiting call got %v", err)
		}
	})
}

func TestAPanicIsACodedErrorAndFreesTheTurn(t *testing.T) {
	p := pipeline(func(_ context.Context, url string) error {
		if url == "panic" {
			panic("hunter2")
		}
		return nil
	})
	if err := open(t.Context(), p, "w", "panic"); !fault.Is(err, fault.Internal) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
	if err := open(t.Context(), p, "w", "next"); err != nil {
		t.Error(err)
	}
}

func TestErrorsAreMaskedBeforeTheyAreCut(t *testing.T) {
	p := pipeline(func(context.Context, string) error {
		return fault.New(fault.ScriptError, "%s", strings.Repeat("hunter2", 10_000))
	})
	if err := open(t.Context(), p, "w", ""); strings.Contains(err.Error(), "hun") || len([]rune(err.Error())) > longestMessage+50 {
		t.Errorf("got %.100s", err)
	}
}

func TestAWorkspaceMustBeNamedWell(t *testing.T) {
	for name, want := range map[string]string{"": "?workspace=", "global": "reserved", "../up": "letters", strings.Repeat("a", 65): "1 to 64"} {
		if err := open(t.Context(), pipeline(nil), name, ""); !fault.Is(err, fault.InvalidArgument) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", name, err)
		}
	}
}

type deletes struct {
	caps.Console
	delete func()
}

func (d deletes) DeleteWorkspace(context.Context, *caps.Call, api.DeleteWorkspaceArgs) (*api.Deleted, error) {
	d.delete()
	return &api.Deleted{Deleted: true}, nil
}

func TestNoCallThatWasLetInRunsAfterItsWorkspaceIsDeleted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var refusal error
		var late <-chan error
		p := pipeline(holdUntilCancelled)
		p.options.Authorize = func(context.Context, *caps.Call, map[string]any) error { return refusal }
		p.options.Owners.Console = deletes{delete: func() {
			late = start(t.Context(), p, "w", "quick")
			refusal = fault.New(fault.Forbidden, "The name is someone else's now.")
		}}
		running, waiting := start(t.Context(), p, "w", "hold"), start(t.Context(), p, "w", "quick")
		if _, err := p.Invoke(t.Context(), &caps.Call{Capability: caps.DeleteWorkspace, Workspace: "w"}, nil); err != nil {
			t.Fatal(err)
		}
		if running, waiting, late := <-running, <-waiting, <-late; !fault.Is(running, fault.Cancelled) || !fault.Is(waiting, fault.Cancelled) || !fault.Is(late, fault.Forbidden) {
			t.Errorf("the running call got %v, the waiting one %v, and one that came during the deletion %v", running, waiting, late)
		}
	})
}
