// Package flow checks, stores and runs flows: lists of steps, each of which is a call through the pipeline.
package flow

import (
	"fmt"
	"strings"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

const (
	// formatVersion is that of the files that this program writes. A file that names none has version 1.
	formatVersion = 1

	// The limits hold after YAML aliases expand.
	maxBytes = 1 << 20
	maxSteps = 500
	maxDepth = 64

	defaultTimeout = 300 * time.Second
	maxProblems    = 50
)

// document is a flow as its author wrote it.
type document struct {
	description string
	parameters  map[string]any
	timeout     float64
	steps       []api.Step
}

// Flow is a flow that has passed every check that needs neither its parameters' values nor a page.
type Flow struct {
	// Name is what reports call the flow. A batch has none.
	Name string

	source     document
	parameters map[string]*parameter
	steps      []*step
}

// step is one call of a flow.
type step struct {
	api.Step
	n          int // from 1
	capability *caps.Capability
	template   map[string]any // the arguments in their declared types, before substitution
	readLater  bool           // a later step uses its result
}

// opensPage reports whether the step says for itself which page it starts on.
func (s *step) opensPage() bool {
	url, _ := s.template["url"].(string)
	return s.capability.Opens && url != ""
}

// Invalid is the error for a flow that cannot run. It lists every problem.
type Invalid struct {
	Problems []api.FlowProblem
	tooLarge bool
	newer    bool // a later browserflow wrote it
}

func (e *Invalid) Error() string {
	lines := make([]string, len(e.Problems))
	for i, problem := range e.Problems {
		if lines[i] = problem.Message; problem.Line > 0 {
			lines[i] = fmt.Sprintf("Line %d: %s", problem.Line, problem.Message)
		}
	}
	return strings.Join(lines, "\n")
}

// refusal is the error as a caller gets it, after a sentence that says what did not happen.
func (e *Invalid) refusal(outcome string) error {
	code := fault.InvalidArgument
	if e.tooLarge {
		code = fault.TooLarge
	}
	return fault.New(code, "%s\n%v", outcome, e)
}

func invalidAt(line int, format string, values ...any) *Invalid {
	return &Invalid{Problems: []api.FlowProblem{{Line: line, Message: fmt.Sprintf(format, values...)}}}
}

func pastLimit(line int, format string, values ...any) *Invalid {
	invalid := invalidAt(line, format, values...)
	invalid.tooLarge = true
	return invalid
}

func tooDeep(line int) *Invalid {
	return pastLimit(line, "The flow is nested more than %d levels deep.", maxDepth)
}
