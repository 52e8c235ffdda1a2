package cluster

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/browserflow/browserflow/gen/caps"
	pipeline "github.com/browserflow/browserflow/internal/call"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/wait"
	"github.com/browserflow/browserflow/internal/workspace"
)

const (
	// routePatience covers a dead holder's term, and a stopping holder's last call.
	routePatience = 15 * time.Second
	retryPause    = 50 * time.Millisecond
)

var (
	// errNotRun means that a call surely did nothing where it was tried, so it may be tried elsewhere.
	errNotRun = errors.New("the call did not run")

	errUnknown = fault.New(fault.OutcomeUnknown, "The replica that ran this call stopped or lost the workspace, so the call may or may not have taken effect. "+
		"It was not run again. The browser is kept: look at the page before repeating an action.")
	errNoHolder = fault.New(fault.BackendUnavailable, "No replica that holds this workspace could be reached, so the call did not run. Try again.")
	errStopping = fault.New(fault.BackendUnavailable, "The server is stopping, so the call did not run. Try again.")
)

// underLease marks the context of a call that runs on its holder, for the calls that it makes.
type underLease struct{}

// Invoke runs a call on the replica that holds its workspace.
func (r *Replica) Invoke(ctx context.Context, call *caps.Call, given map[string]any) (jsontext.Value, error) {
	// read_resource masks a file's text, and only the holder knows what to mask.
	bound := call.Capability.NeedsWorkspace || call.Capability == caps.ReadResource
	if !bound || workspace.CheckName(call.Workspace) != nil || ctx.Value(underLease{}) != nil {
		if !r.admitted.Load() {
			return nil, errNoTerm
		}
		return r.parts.Pipeline.Invoke(ctx, call, given)
	}
	var giveUp time.Time
	for {
		result, err := r.route(ctx, call, given)
		if errors.Is(err, errUnknown) && repeatable(call.Capability) {
			err = errNotRun
		}
		switch {
		case err == nil:
			return result, nil
		case !errors.Is(err, errNotRun):
			return nil, fault.From(err)
		case giveUp.IsZero():
			giveUp = time.Now().Add(routePatience)
		case time.Now().After(giveUp):
			return nil, errNoHolder
		case !wait.Sleep(ctx, retryPause):
			return nil, fault.From(ctx.Err())
		}
	}
}

// repeatable reports whether a call neither changes anything nor touches the browser.
func repeatable(capability *caps.Capability) bool {
	return capability.ReadOnly && !capability.Turn && !capability.Streams
}

func (r *Replica) route(ctx context.Context, call *caps.Call, given map[string]any) (jsontext.Value, error) {
	l, exit, err := r.enter(ctx, call.Workspace, call.Capability.Streams)
	switch peers := *r.peers.Load(); {
	case err != nil:
		return nil, err
	case l.held:
		defer exit()
		return r.run(ctx, l, call, given)
	case l.holder.Term != "":
		return r.forward(ctx, l.holder, call, given)
	case len(peers) > 0:
		// Nobody holds it and this replica may not, so another is asked to.
		return r.forward(ctx, peers[rand.N(len(peers))], call, given) //nolint:gosec // it only spreads the load
	case r.isStopping():
		return nil, errStopping
	}
	return nil, errNotRun
}

// run runs a call here, for as long as the lease lasts.
func (r *Replica) run(caller context.Context, l *lease, call *caps.Call, given map[string]any) (jsontext.Value, error) {
	// A forwarded call's arguments may have been long in coming.
	if l.lost() {
		return nil, errNotRun
	}
	ctx, cancel := context.WithCancel(context.WithValue(caller, underLease{}, true))
	defer cancel()
	limit := l.life
	if call.Capability.Streams {
		limit = l.open
	}
	defer context.AfterFunc(limit, cancel)()

	started := false
	result, err := r.parts.Pipeline.Invoke(pipeline.OnStart(ctx, func() { started = true }), call, given)
	switch lost := l.lost(); {
	case err != nil && lost && !started:
		return nil, errNotRun
	case err != nil && lost, started && call.Capability.Turn && !r.stored(l):
		return nil, errUnknown
	}
	return result, err
}

// stored holds an answer back until the next holder would know of what the call did, such as which tab it chose.
func (r *Replica) stored(l *lease) bool {
	ctx, cancel := context.WithTimeout(l.term.life, termLength)
	defer cancel()
	for {
		if err := r.parts.Workspaces.Flush(ctx, l.workspace); err == nil || fault.Is(err, fault.StorageFailed) {
			return true
		}
		if !wait.Sleep(ctx, retryPause) {
			return false
		}
	}
}
