// Package call is the one path that every call takes, whichever surface
// carried it: name the workspace, authorise, validate, queue, run, mask, publish.
package call

import (
	"context"
	"encoding/base64"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"time"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/args"
	"github.com/browserflow/browserflow/internal/bus"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/reply"
	"github.com/browserflow/browserflow/internal/workspace"
)

// Masker hides the secrets that a workspace has used.
type Masker interface {
	reply.Masker
	Active() bool
}

// Options is what a Pipeline needs. Every field is required.
type Options struct {
	// Owners may be filled in later, since flows and resources re-enter the pipeline.
	Owners *caps.Capabilities
	Bus    *bus.Bus
	// Authorize refuses a caller who may not make the call. args is nil if they are refused, so that it will not run.
	Authorize func(ctx context.Context, call *caps.Call, args map[string]any) error
	Masker    func(workspace string) Masker
	// Browser is the kind of a workspace's open browser, if any.
	Browser func(workspace string) string
	// Trace starts a call's span and audit line; finish gets the coded error, or nil.
	Trace func(ctx context.Context, call *caps.Call) (_ context.Context, finish func(error))
	// Record is given each page call that succeeded.
	Record func(call *caps.Call, args map[string]any)
}

// Pipeline implements caps.Invoker.
type Pipeline struct {
	options Options
	turns   turns
}

// New makes a pipeline.
func New(options Options) *Pipeline { return &Pipeline{options: options} }

// Waiting counts the calls that are queued, in all workspaces.
func (p *Pipeline) Waiting() int { return p.turns.waiting() }

// Invoke runs one call. The result is masked, and an error is a *fault.Error.
func (p *Pipeline) Invoke(ctx context.Context, call *caps.Call, given map[string]any) (jsontext.Value, error) {
	if err := checkWorkspace(call); err != nil {
		// What is no name could be any text, and stays out of the audit line.
		nameless := *call
		nameless.Workspace = ""
		_, finish := p.options.Trace(ctx, &nameless)
		finish(err)
		return nil, err
	}
	started := time.Now()
	ctx, finish := p.options.Trace(ctx, call)
	outcome := outcome{}
	result, err := p.attempt(ctx, call, given, &outcome)
	if err != nil {
		err = p.explain(ctx, call, err)
	}
	finish(err)
	if outcome.authorized && call.Capability.Kind == caps.KindTool && call.Workspace != "" {
		p.options.Bus.Publish(outcome.event(call, started, err))
	}
	return result, err
}

func (p *Pipeline) attempt(ctx context.Context, call *caps.Call, given map[string]any, outcome *outcome) (_ jsontext.Value, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()

	checked, problems := args.Check(call.Capability.Args, given, args.Options{})
	if problems != nil {
		checked = nil
	}
	if err := p.options.Authorize(ctx, call, checked); err != nil {
		return nil, err
	}
	outcome.authorized = true
	if problems != nil {
		return nil, args.Refusal(problems)
	}
	if call.Capability.Upload && uploadSize(checked) > args.MaxUploadBytes {
		return nil, args.TooLarge(call.Capability)
	}

	ctx, leave, err := p.queue(ctx, call, checked)
	if err != nil {
		return nil, err
	}
	defer leave()
	announceStart(ctx)

	// Asked on both sides, since the call may be the one that ends or opens the browser.
	outcome.browser = p.options.Browser(call.Workspace)
	result, err := call.Capability.Run(ctx, p.options.Owners, call, checked)
	outcome.note(p.options.Browser(call.Workspace), result, err)
	if err != nil {
		if cause := context.Cause(ctx); errors.Is(cause, errInterrupted) || errors.Is(cause, errDeleted) {
			return nil, cause
		}
		return nil, err
	}
	if call.Capability.OnPage || call.Capability == caps.OpenSession {
		p.options.Record(call, checked)
	}
	return shape(call, checked, result, p.options.Masker(call.Workspace))
}

// uploadSize is the size of the file that a call carries. The limit on its request is looser, to leave room for base64.
func uploadSize(checked map[string]any) int {
	text, _ := checked["text"].(string)
	content, _ := checked["content"].(string)
	digits := len(content) - strings.Count(content, "=") - strings.Count(content, "\r") - strings.Count(content, "\n")
	return len(text) + base64.RawStdEncoding.DecodedLen(digits)
}

func checkWorkspace(call *caps.Call) error {
	const howToName = "Name it with the header X-Workspace: NAME, or with ?workspace=NAME in the URL."
	switch {
	case call.Workspace == "" && call.Capability.NeedsWorkspace:
		return fault.New(fault.InvalidArgument, "This call needs a workspace. %s", howToName)
	case call.Workspace != "":
		return workspace.CheckName(call.Workspace)
	}
	return nil
}

// queue waits for the call's turn, if it takes one. A step is within its run's.
func (p *Pipeline) queue(ctx context.Context, call *caps.Call, checked map[string]any) (_ context.Context, leave func(), err error) {
	switch capability := call.Capability; {
	case capability.Interrupts && capability.Turn:
		p.turns.clear(call.Workspace)
	case capability.Interrupts:
		p.turns.interrupt(call.Workspace)
	}
	if !call.Capability.Turn || call.Step {
		announceQueued(ctx)
		return ctx, func() {}, nil
	}
	if ctx, leave, err = p.turns.take(ctx, call.Workspace); err != nil {
		return nil, nil, err
	}
	// While the call waited, the workspace may have been deleted, and its name taken by someone else.
	if err := p.options.Authorize(ctx, call, checked); err != nil {
		leave()
		return nil, nil, err
	}
	return ctx, leave, nil
}

// explain gives an error its code and masks it. One that is our fault is logged with its cause.
func (p *Pipeline) explain(ctx context.Context, call *caps.Call, err error) error {
	mask := p.options.Masker(call.Workspace).Mask
	coded := *fault.From(err)
	if cause := coded.Unwrap(); cause != nil && (coded.Code == fault.Internal || coded.Code == fault.StorageFailed) {
		slog.ErrorContext(ctx, "call failed", "tool", call.Capability.Name, "workspace", call.Workspace, "cause", mask(cause.Error()))
	}
	coded.Message = shorten(mask(coded.Message))
	return &coded
}
