package flow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/args"
)

// checker gathers every problem of a flow.
type checker struct {
	lineOf   func(path string) int // nil for a flow that came without text
	problems []api.FlowProblem
	unlisted int
}

// place is where a problem is: its path in the file, and what a message calls it.
type place struct{ path, label string }

func stepPlace(index int) place {
	return place{fmt.Sprintf("steps.%d", index), fmt.Sprintf("Step %d: ", index+1)}
}

func (p place) at(path string) place {
	return place{strings.TrimPrefix(p.path+"."+path, "."), p.label}
}

func (c *checker) report(where place, format string, values ...any) {
	line := 0
	if c.lineOf != nil && len(c.problems) < maxProblems {
		line = c.lineOf(where.path)
	}
	c.reportAt(line, where.label+format, values...)
}

func (c *checker) reportAt(line int, format string, values ...any) {
	if len(c.problems) == maxProblems {
		c.unlisted++
		return
	}
	c.problems = append(c.problems, api.FlowProblem{Line: line, Message: fmt.Sprintf(format, values...)})
}

// against checks values with the pipeline's own rules, and gives them their declared types.
func (c *checker) against(schema *caps.Schema, values map[string]any, where place) map[string]any {
	return c.againstWith(args.Options{}, schema, values, where)
}

func (c *checker) againstWith(options args.Options, schema *caps.Schema, values map[string]any, where place) map[string]any {
	checked, problems := args.Check(schema, values, options)
	for _, problem := range problems {
		c.report(where.at(problem.Path), "%s", problem.Message)
	}
	return checked
}

// compile checks a flow that came as a call's arguments.
func compile(name string, source document) (*Flow, *Invalid) {
	const depthOfArgs = 3
	if nestedPast(source.parameters, maxDepth-1) || slices.ContainsFunc(source.steps, func(s api.Step) bool { return nestedPast(s.Args, maxDepth-depthOfArgs) }) {
		return nil, tooDeep(0)
	}
	return new(checker).flow(name, source)
}

func nestedPast(value any, levels int) bool {
	items, nests := value.([]any)
	if mapping, ok := value.(map[string]any); ok {
		items, nests = slices.Collect(maps.Values(mapping)), true
	}
	return nests && (levels == 0 || slices.ContainsFunc(items, func(item any) bool { return nestedPast(item, levels-1) }))
}

func (c *checker) flow(name string, source document) (*Flow, *Invalid) {
	flow := &Flow{Name: name, source: source, parameters: c.parameters(source.parameters)}
	earlier := map[string]*step{}
	for index, written := range source.steps {
		next := c.step(index, written, scope{flow.parameters, earlier})
		flow.steps = append(flow.steps, next)
		if written.ID == "" {
			continue
		}
		if first, taken := earlier[written.ID]; taken {
			c.report(stepPlace(index).at("id"), "Step %d has this id already. Give each step its own.", first.n)
		} else if !isName(written.ID) {
			c.report(stepPlace(index).at("id"), "id must be %s.", nameRule)
		}
		earlier[written.ID] = next
	}
	if c.problems == nil {
		return flow, nil
	}
	slices.SortStableFunc(c.problems, func(a, b api.FlowProblem) int { return cmp.Compare(a.Line, b.Line) })
	if c.unlisted > 0 {
		c.problems = append(c.problems, api.FlowProblem{Message: fmt.Sprintf("There are %d more problems.", c.unlisted)})
	}
	return nil, &Invalid{Problems: c.problems}
}

// scope is what a step's references may name.
type scope struct {
	parameters map[string]*parameter
	steps      map[string]*step
}

func (c *checker) step(index int, written api.Step, known scope) *step {
	where := stepPlace(index)
	next := &step{Step: written, n: index + 1, capability: caps.ByName(strings.ToLower(strings.TrimSpace(written.Tool)))}
	if next.capability == nil || !next.capability.Step {
		// A file's step without a tool has been reported already.
		if written.Tool != "" || c.lineOf == nil {
			c.report(where.at("tool"), "%.80q cannot be a step. Use: %s.", written.Tool, strings.Join(stepToolNames(), ", "))
		}
		return next
	}
	next.template = c.againstWith(args.Options{Placeholder: isPlaceholder}, next.capability.Args, written.Args, where.at("args"))
	mapText(next.template, "", func(path, text string) any {
		for _, part := range partsOf(text) {
			if problem := known.resolve(path, part, text); problem != "" {
				c.report(where.at("args").at(path), "%.80s %s", path, problem)
			}
		}
		return text
	})
	return next
}

// resolve marks what a reference uses, or says what is wrong with it.
func (s scope) resolve(path string, part part, text string) (problem string) {
	if part.reference == nil {
		return ""
	}
	name := part.reference[0]
	parameter := s.parameters[name]
	switch {
	case path == "script" && parameter == nil && name != stepsName && strings.Contains(text, "`"):
		return "" // JavaScript's own template literal
	case path == "script":
		return fmt.Sprintf("cannot hold %.80s, since a value would become code. Pass the value in args, and read args[0].", part.text)
	case isSecretPath(path):
		return fmt.Sprintf("cannot hold %.80s. A flow names its secrets outright.", part.text)
	case slices.Contains(part.reference, ""):
		return fmt.Sprintf("holds %.80s, which is neither ${name} nor ${steps.ID.field}. Write $${ for a literal ${.", part.text)
	case name != stepsName && parameter == nil:
		return fmt.Sprintf("uses %.80s, which is not among the parameters. Add it, or write $${ for a literal ${.", part.text)
	case name != stepsName:
		parameter.used = true
		return ""
	case len(part.reference) < 3 || s.steps[part.reference[1]] == nil:
		return fmt.Sprintf("uses %.80s, which is not a field of an earlier step. Give that step an id, and write ${steps.ID.text}.", part.text)
	default:
		s.steps[part.reference[1]].readLater = true
		return ""
	}
}

// warnings lists what will probably spoil a later replay.
func (f *Flow) warnings() (warnings []string) {
	if !f.steps[0].opensPage() {
		warnings = append(warnings, "Step 1 has no url, so the flow works only when the right page is already open.")
	}
	if index := slices.IndexFunc(f.steps, func(s *step) bool { return len(refPaths(s.template)) > 0 }); index >= 0 {
		warnings = append(warnings, fmt.Sprintf("Step %d uses a ref, which dies with its page. Use {role, name}, or save with last_calls.", index+1))
	}
	return warnings
}

// refPaths lists the selectors among a call's arguments that are refs.
func refPaths(values map[string]any) (paths []string) {
	mapText(values, "", func(path, text string) any {
		if selector, isRef := strings.CutSuffix(path, ".ref"); isRef && !strings.HasPrefix(path, "args.") {
			paths = append(paths, selector)
		}
		return text
	})
	return paths
}
