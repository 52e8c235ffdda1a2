package console

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/bus"
	"github.com/browserflow/browserflow/internal/workspace"
)

// The bounds on recent calls. Past them the oldest call goes, or the calls of the workspace that was used longest ago.
const (
	callsPerWorkspace = 100
	workspacesTracked = 2000
)

// ListActivity gives the workspace's recent calls, newest first.
func (c *Console) ListActivity(ctx context.Context, call *caps.Call, _ api.ListActivityArgs) (*api.Activity, error) {
	record, err := c.record(ctx, call.Workspace)
	if errors.Is(err, workspace.ErrNotFound) {
		return &api.Activity{}, nil
	} else if err != nil {
		return nil, err
	}
	// Calls that had finished by then were made by whoever had the name before.
	calls := slices.DeleteFunc(c.activity.of(call.Workspace), func(made api.CallRecord) bool {
		return made.At.Add(time.Duration(made.Ms * float64(time.Millisecond))).Before(record.CreatedAt)
	})
	return &api.Activity{Calls: calls}, nil
}

func recordOf(call bus.CallFinished) api.CallRecord {
	return api.CallRecord{
		At: call.At, Tool: call.Tool, Surface: call.Surface, Outcome: call.Outcome, Code: call.Code,
		Ms:     float64(call.Duration.Microseconds()) / 1000,
		Errors: call.Errors, FailedRequests: call.FailedRequests,
	}
}

// activity holds each workspace's recent calls, newest first. The zero value is ready.
type activity struct {
	mu    sync.Mutex
	calls map[string][]api.CallRecord
}

func (a *activity) add(name string, call api.CallRecord) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.calls == nil {
		a.calls = map[string][]api.CallRecord{}
	}
	calls := a.calls[name]
	a.calls[name] = slices.Insert(calls[:min(len(calls), callsPerWorkspace-1)], 0, call)
	if len(a.calls) > workspacesTracked {
		delete(a.calls, slices.MinFunc(slices.Collect(maps.Keys(a.calls)), func(one, other string) int {
			return a.calls[one][0].At.Compare(a.calls[other][0].At)
		}))
	}
}

func (a *activity) of(name string) []api.CallRecord {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.calls[name])
}

func (a *activity) forget(name string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.calls, name)
}
