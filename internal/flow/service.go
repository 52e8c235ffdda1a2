package flow

import (
	"context"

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
	Fence   workspace.Fence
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
