package flow

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/workspace"
)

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
		detail.Yaml, detail.Revision = "", ""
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
	detail := &api.FlowDetail{FlowSummary: summaryOf(args.Name, flow, invalid), Revision: revisionOf(text)}
	if detail.Shared = found.shared; invalid == nil {
		detail.Timeout, detail.Steps = flow.source.timeout, flow.source.steps
	}
	// An editor must not be given the start of a longer file to save back.
	if len(text) <= maxBytes {
		detail.Yaml, _, err = transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(text))
	}
	return detail, err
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
