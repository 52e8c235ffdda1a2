package call

import (
	"cmp"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/bus"
	"github.com/browserflow/browserflow/internal/fault"
)

// outcome gathers what call.finished says, as the call learns it.
type outcome struct {
	// authorized keeps a stranger's attempts out of a workspace's activity.
	authorized bool
	browser    string
	hint       *api.PageHint
}

func (o *outcome) note(browser string, result any, err error) {
	o.browser = cmp.Or(browser, o.browser)
	if err != nil {
		return
	}
	switch result := result.(type) {
	case caps.Reported:
		o.hint = result.PageReport().Page
	case *api.RunReport:
		o.hint = result.Page
	}
}

func (o *outcome) event(call *caps.Call, started time.Time, err error) bus.CallFinished {
	event := bus.CallFinished{
		Workspace: call.Workspace,
		Tool:      call.Capability.Name,
		Surface:   string(call.Surface),
		Outcome:   fault.Outcome(err),
		Browser:   o.browser,
		Duration:  time.Since(started),
		At:        started,
	}
	if err != nil {
		event.Code = string(fault.From(err).Code)
	}
	if o.hint != nil {
		event.Errors, event.FailedRequests = o.hint.Errors, o.hint.FailedRequests
	}
	return event
}
