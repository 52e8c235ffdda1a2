// Package telemetry makes the logs, the audit lines, the metrics and the traces.
// None of them holds an argument, a URL or page content, and no metric names a workspace.
package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/bus"
	"github.com/browserflow/browserflow/internal/fault"
)

// Options configures telemetry. Traces are set up by the standard OTEL_ variables instead.
type Options struct {
	Version string
	// Audit logs a line for each call.
	Audit bool
	// Metrics turns metrics on, which need the fields below.
	Metrics bool
	Bus     *bus.Bus
	// Live counts this process's browsers, and Waiting its queued calls.
	Live, Waiting func() int
	// Listing asks the backend what it holds.
	Listing func(context.Context) (backend.Listing, error)
}

// Telemetry observes calls and browser connections. What is off costs a nil check.
type Telemetry struct {
	audit  bool
	meters *meters // nil when off
	tracer *tracer // nil when off
}

// New starts what is turned on. The caller must call Close.
func New(opts Options) *Telemetry {
	t := &Telemetry{audit: opts.Audit, tracer: newTracer(opts.Version)}
	if opts.Metrics {
		t.meters = newMeters(opts)
	}
	return t
}

// lastSpansWait keeps a collector that is down from holding up the end of every command.
const lastSpansWait = 2 * time.Second

// Close sends the spans that are left, for a moment or until ctx ends.
func (t *Telemetry) Close(ctx context.Context) error {
	if t.meters != nil {
		t.meters.subscription.Stop()
	}
	if t.tracer != nil {
		ctx, cancel := context.WithTimeout(ctx, lastSpansWait)
		defer cancel()
		if err := t.tracer.provider.Shutdown(ctx); err != nil {
			return fmt.Errorf("the last traces were not sent: %w", err)
		}
	}
	return nil
}

// StartCall begins a call's span. finish, given the call's error, ends it and writes the audit line.
func (t *Telemetry) StartCall(ctx context.Context, call *caps.Call) (_ context.Context, finish func(error)) {
	started := time.Now()
	if t.tracer != nil {
		ctx = t.tracer.startCall(ctx, call)
	}
	return ctx, func(err error) {
		if t.tracer != nil {
			t.tracer.endCall(ctx, err)
		}
		if t.meters != nil && fault.Is(err, fault.Forbidden) {
			t.meters.refusals.counter("tool", call.Capability.Name).Inc()
		}
		if t.audit && call.Capability.Kind != caps.KindInternal {
			audit(ctx, call, err, time.Since(started))
		}
	}
}

func audit(ctx context.Context, call *caps.Call, err error, took time.Duration) {
	attrs := []slog.Attr{slog.String("who", cmp.Or(call.Caller.Subject, call.Caller.Kind))}
	for _, attr := range []slog.Attr{
		slog.String("username", call.Caller.Username),
		slog.String("workspace", call.Workspace),
		slog.String("tool", call.Capability.Name),
		slog.String("surface", string(call.Surface)),
		slog.String("outcome", fault.Outcome(err)),
		slog.String("code", codeOf(err)),
	} {
		if attr.Value.String() != "" {
			attrs = append(attrs, attr)
		}
	}
	slog.LogAttrs(ctx, slog.LevelInfo, "audit", append(attrs, slog.Int64("ms", took.Milliseconds()))...)
}

// TurnedAway writes the audit line of a request that was refused before the pipeline: for its credential, or since it
// could not be read. attempt holds as much as is known of the call, and from is its sender's address.
func (t *Telemetry) TurnedAway(ctx context.Context, attempt *caps.Call, from string, err error) {
	if !t.audit {
		return
	}
	fields := []any{"who", cmp.Or(attempt.Caller.Subject, attempt.Caller.Kind, "nobody"), "from", from, "door", string(attempt.Door)}
	if attempt.Capability != nil {
		fields = append(fields, "tool", attempt.Capability.Name)
	}
	slog.InfoContext(ctx, "audit", append(fields, "outcome", fault.Outcome(err), "code", codeOf(err))...)
}

func codeOf(err error) string {
	if err == nil {
		return ""
	}
	return string(fault.From(err).Code)
}

// BiDi returns the hooks for a browser's connection.
func (t *Telemetry) BiDi() bidi.Options {
	var hooks bidi.Options
	if t.meters != nil {
		hooks.Drained = t.meters.drained
	}
	if t.meters != nil || t.tracer != nil {
		hooks.Finished = t.commandFinished
	}
	return hooks
}

func (t *Telemetry) commandFinished(ctx context.Context, method string, sent time.Time, err error) {
	if t.meters != nil {
		t.meters.commands.histogram("method", method).UpdateDuration(sent)
	}
	if t.tracer != nil {
		t.tracer.command(ctx, method, sent, err)
	}
}
