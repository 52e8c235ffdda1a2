package flow

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/secret"
	"github.com/browserflow/browserflow/internal/workspace"
)

// SaveFlow stores steps, or the workspace's last page calls, as a flow.
func (s *Service) SaveFlow(ctx context.Context, call *caps.Call, args api.SaveFlowArgs) (*api.FlowSaved, error) {
	const notSaved = "The flow was not saved:"
	source, err := s.documentOf(call, args)
	if err != nil {
		return nil, err
	}
	if _, invalid := compile(args.Name, source); invalid != nil {
		return nil, invalid.refusal(notSaved)
	}
	text, err := source.format()
	if err != nil {
		return nil, err
	}
	// What is stored must load, and its text may pass a limit that its arguments did not.
	flow, invalid := Parse(args.Name, text)
	if invalid != nil {
		return nil, invalid.refusal(notSaved)
	}
	if err := s.change(ctx, call, s.library(call.Workspace), func(in library) error { return in.save(args.Name, text, "") }); err != nil {
		return nil, err
	}
	saved := &api.FlowSaved{FlowSummary: summaryOf(args.Name, flow, nil), Saved: true, Warnings: s.warnings(call, flow)}
	if args.LastCalls > 0 {
		saved.Steps = source.steps
	}
	return saved, nil
}

func (s *Service) documentOf(call *caps.Call, args api.SaveFlowArgs) (document, error) {
	source := document{description: args.Description, parameters: args.Parameters, timeout: args.Timeout, steps: args.Steps}
	if (args.LastCalls == 0) == (args.Steps == nil) {
		return source, fault.New(fault.InvalidArgument, "Give exactly one of steps and last_calls.")
	}
	if args.LastCalls == 0 {
		return source, nil
	}
	calls, err := s.recorder.last(call.Workspace, args.LastCalls)
	if err != nil {
		return source, err
	}
	return source.withCalls(calls, s.options.Secrets.In(call.Workspace).Mask)
}

// SaveFlowSource stores YAML as it was written. Its problems are a result, so that an editor can mark their lines.
func (s *Service) SaveFlowSource(ctx context.Context, call *caps.Call, args api.SaveFlowSourceArgs) (*api.FlowSaved, error) {
	target := s.library(call.Workspace)
	if args.Shared {
		if target = s.library(workspace.Global); !call.Caller.Admin {
			return nil, fault.New(fault.Forbidden, "Only an admin may change the shared library. Save the flow in this workspace instead.")
		}
	}
	flow, invalid := Parse(args.Name, []byte(args.Yaml))
	saved := &api.FlowSaved{FlowSummary: summaryOf(args.Name, flow, invalid), Saved: invalid == nil && !args.CheckOnly}
	if saved.Shared = args.Shared; invalid == nil {
		saved.Warnings = s.warnings(call, flow)
	}
	if saved.Saved {
		if err := s.change(ctx, call, target, func(in library) error { return in.save(args.Name, []byte(args.Yaml), args.Replaces) }); err != nil {
			return nil, err
		}
		saved.Revision = revisionOf([]byte(args.Yaml))
	}
	return saved, nil
}

// warnings adds to the flow's own those about masked text.
func (s *Service) warnings(call *caps.Call, flow *Flow) []string {
	warnings, mask := flow.warnings(), s.options.Secrets.In(call.Workspace).Mask
	holdsHidden := func(step *step) (found bool) {
		mapText(step.template, "", func(path, text string) any {
			found = found || !isSecretPath(path) && strings.Contains(mask(text), secret.Hidden)
			return text
		})
		return found
	}
	if index := slices.IndexFunc(flow.steps, holdsHidden); index >= 0 {
		warnings = append(warnings, fmt.Sprintf("Step %d holds a password, or %s in the place of one. Use a parameter or a secret.", index+1, secret.Hidden))
	}
	return warnings
}

// DeleteFlow deletes one of the workspace's own flows. A shared one must be moved into a workspace first.
func (s *Service) DeleteFlow(ctx context.Context, call *caps.Call, args api.DeleteFlowArgs) (*api.Deleted, error) {
	found, err := s.library(call.Workspace).find(args.Name)
	if found == nil {
		return &api.Deleted{}, err
	}
	result := &api.Deleted{}
	return result, s.change(ctx, call, found.library, func(library) (err error) {
		result.Deleted, err = found.remove()
		return err
	})
}

// MoveFlow moves the flow that the workspace knows by that name.
func (s *Service) MoveFlow(ctx context.Context, call *caps.Call, args api.MoveFlowArgs) (*api.FlowMoved, error) {
	if !workspace.ValidName(args.To) {
		return nil, fault.New(fault.InvalidArgument, "to must be %s, or a workspace's name: %s.", workspace.Global, workspace.NameRule)
	}
	found, err := s.find(call, args.Name)
	if err != nil {
		return nil, err
	}
	if err := s.change(ctx, call, s.library(args.To), found.moveTo); err != nil {
		return nil, err
	}
	return &api.FlowMoved{Name: args.Name, To: args.To}, nil
}

// change runs edit while no other goroutine or process changes the library, if the caller's workspace is still ours.
func (s *Service) change(ctx context.Context, call *caps.Call, in library, edit func(library) error) error {
	unlock, err := workspace.LockFolder(ctx, s.options.DataDir, in.owner)
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.options.Fence.Check(call.Workspace); err != nil {
		return err
	}
	return edit(in)
}
