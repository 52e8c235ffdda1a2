package flow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/secret"
	"github.com/browserflow/browserflow/internal/workspace"
)

// Options is what a Service needs.
type Options struct {
	DataDir string
	// Invoker is the pipeline, through which every step goes.
	Invoker caps.Invoker
	// Secrets tells which text must stay out of a flow's file.
	Secrets *secret.Vault
}

// Service implements the flow capabilities.
type Service struct {
	options  Options
	recorder recorder
}

var _ caps.Flows = (*Service)(nil)

// New makes the service. It touches no file.
func New(options Options) *Service {
	return &Service{options: options, recorder: recorder{recordings: map[string]*recording{}}}
}

// RunFlow runs a stored flow, or steps as a batch.
func (s *Service) RunFlow(ctx context.Context, call *caps.Call, args api.RunFlowArgs) (*api.RunReport, error) {
	if (args.Name == "") == (args.Steps == nil) {
		return nil, fault.New(fault.InvalidArgument, "Give exactly one of name, to run a saved flow, and steps, to run a batch.")
	}
	var flow *Flow
	var invalid *Invalid
	if args.Name == "" {
		flow, invalid = compile("", document{steps: args.Steps, parameters: anyValues(args.Params)})
	} else {
		_, text, err := s.read(call, args.Name)
		if err != nil {
			return nil, err
		}
		flow, invalid = Parse(args.Name, text)
	}
	if invalid != nil {
		return nil, invalid.refusal("No step has run. Fix the flow first:")
	}
	return flow.Run(ctx, Run{Invoker: s.options.Invoker, Call: call, Verbose: args.Verbose}, args.Params)
}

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
	if err := s.library(call.Workspace).save(ctx, args.Name, text); err != nil {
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
	library := s.library(call.Workspace)
	if args.Shared {
		if library = s.library(workspace.Global); !call.Caller.Admin {
			return nil, fault.New(fault.Forbidden, "Only an admin may change the shared library. Save the flow in this workspace instead.")
		}
	}
	flow, invalid := Parse(args.Name, []byte(args.Yaml))
	saved := &api.FlowSaved{FlowSummary: summaryOf(args.Name, flow, invalid), Saved: invalid == nil && !args.CheckOnly}
	if saved.Shared = args.Shared; invalid == nil {
		saved.Warnings = s.warnings(call, flow)
	}
	if saved.Saved {
		if err := library.save(ctx, args.Name, []byte(args.Yaml)); err != nil {
			return nil, err
		}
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
	removed, err := found.remove(ctx)
	return &api.Deleted{Deleted: removed}, err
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
	if err := found.moveTo(ctx, s.library(args.To)); err != nil {
		return nil, err
	}
	return &api.FlowMoved{Name: args.Name, To: args.To}, nil
}

// ListFlows lists the workspace's flows, and the shared ones that none of them shadows. A file that cannot run is
// listed as broken.
func (s *Service) ListFlows(_ context.Context, call *caps.Call, _ api.ListFlowsArgs) (*api.FlowList, error) {
	list, listed := &api.FlowList{}, map[string]file{}
	for _, library := range s.libraries(call) {
		files, err := library.files()
		if err != nil {
			return nil, err
		}
		for _, found := range files {
			switch first, taken := listed[found.name]; {
			case !taken:
				listed[found.name] = found
				list.Flows = append(list.Flows, found.summary())
			case first.library == library:
				list.Flows = append(list.Flows, found.brokenBy("%s is not used, since %s has the same name. Remove one.", found.filename, first.filename))
			}
		}
	}
	slices.SortStableFunc(list.Flows, func(a, b api.FlowSummary) int { return cmp.Compare(a.Name, b.Name) })
	list.Count = len(list.Flows)
	return list, nil
}

// ReadFlow gives a flow's steps, or its problems.
func (s *Service) ReadFlow(ctx context.Context, call *caps.Call, args api.ReadFlowArgs) (*api.FlowDetail, error) {
	detail, err := s.ReadFlowSource(ctx, call, api.ReadFlowSourceArgs(args))
	if err == nil {
		detail.Yaml = ""
	}
	return detail, err
}

// ReadFlowSource adds the file's text.
func (s *Service) ReadFlowSource(_ context.Context, call *caps.Call, args api.ReadFlowSourceArgs) (*api.FlowDetail, error) {
	found, text, err := s.read(call, args.Name)
	if err != nil {
		return nil, err
	}
	flow, invalid := Parse(args.Name, text)
	detail := &api.FlowDetail{FlowSummary: summaryOf(args.Name, flow, invalid)}
	if detail.Shared = found.shared; invalid == nil {
		detail.Timeout, detail.Steps = flow.source.timeout, flow.source.steps
	}
	// An editor must not be given the start of a longer file to save back.
	if len(text) <= maxBytes {
		detail.Yaml, _, err = transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(text))
	}
	return detail, err
}

func (s *Service) library(name string) library { return libraryOf(s.options.DataDir, name) }

// libraries gives the workspace's own first, since it shadows the shared one.
func (s *Service) libraries(call *caps.Call) []library {
	return []library{s.library(call.Workspace), s.library(workspace.Global)}
}

func (s *Service) find(call *caps.Call, name string) (*file, error) {
	for _, library := range s.libraries(call) {
		if found, err := library.find(name); found != nil || err != nil {
			return found, err
		}
	}
	return nil, fault.New(fault.NotFound, "There is no flow named %.80q. flow://flows lists them.", name)
}

func (s *Service) read(call *caps.Call, name string) (*file, []byte, error) {
	found, err := s.find(call, name)
	if err != nil {
		return nil, nil, err
	}
	text, err := found.read()
	return found, text, err
}

func (f file) summary() api.FlowSummary {
	if !workspace.ValidName(f.name) {
		return f.brokenBy("Rename the file %s: a flow's name has %s.", f.filename, workspace.NameRule)
	}
	text, err := f.read()
	if err != nil {
		return f.brokenBy("%v", err)
	}
	flow, invalid := Parse(f.name, text)
	summary := summaryOf(f.name, flow, invalid)
	summary.Shared = f.shared
	return summary
}

func (f file) brokenBy(format string, values ...any) api.FlowSummary {
	summary := summaryOf(f.name, nil, invalidAt(0, format, values...))
	summary.Shared = f.shared
	return summary
}

func summaryOf(name string, flow *Flow, invalid *Invalid) api.FlowSummary {
	summary := api.FlowSummary{Name: name, URI: "flow://flows/" + name}
	if invalid != nil {
		summary.Broken, summary.Problems = true, invalid.Problems
	} else {
		summary.Description, summary.Parameters, summary.StepCount = flow.source.description, flow.source.parameters, len(flow.steps)
	}
	return summary
}
