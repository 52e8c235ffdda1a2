package flow

import (
	"bytes"
	"cmp"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/fault"
)

const (
	// maxReturnedBytes bounds the results in one report.
	maxReturnedBytes = 8 << 20
	mostPlainSteps   = 50
)

// A page may hand over half a surrogate pair, and masking can make two names one.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// report gathers what the steps of a run said.
type report struct {
	api.RunReport
	returned int // bytes
}

func newReport(flow *Flow) *report {
	return &report{Flow: flow.Name, Status: api.RunStatusOk, StepsTotal: len(flow.steps)}
}

func rowOf(step *step, err error) api.StepReport {
	row := api.StepReport{N: step.n, Tool: step.capability.Name, ID: step.ID, Ok: err == nil}
	if err != nil {
		failure := fault.From(err)
		row.Note, row.Error, row.Code = step.Note, failure.Message, api.ErrorCode(failure.Code)
	}
	return row
}

// refuse fails the run for a step that could not pass, before any has run.
func (r *report) refuse(step *step, err error) {
	r.Status, r.Steps = api.RunStatusFailed, []api.StepReport{rowOf(step, err)}
}

// add reports a step, and gives back the fields of its result.
func (r *report) add(step *step, result jsontext.Value, err error, took time.Duration, verbose bool) map[string]jsontext.Value {
	var fields map[string]jsontext.Value
	var page api.Report
	if err == nil {
		// The pipeline's results are objects, and only a page's has the fields of a report.
		_ = json.Unmarshal(result, &fields, lenient)
		_ = json.Unmarshal(result, &page, lenient)
		delete(fields, "image") // base64 is of no use as text, and the picture is in `file`
	}
	if err == nil && step.capability.OnPage {
		r.absorb(page)
	}
	row := rowOf(step, err)
	row.Ms, row.Warning = int(took.Milliseconds()), warningOf(page)
	switch file, madeFile := fields["file"]; {
	case err == nil && (step.Return || verbose):
		row.Result = jsonOf(fields)
	case madeFile:
		row.Result = jsonOf(map[string]jsontext.Value{"file": file})
	}
	if r.returned += len(row.Result); r.returned > maxReturnedBytes && row.Result != nil {
		row.Result, row.Warning = nil, fmt.Sprintf("The result is left out, since the report has passed %d MiB.", maxReturnedBytes>>20)
	}
	r.StepsRun, r.Steps = step.n, append(r.Steps, row)
	return fields
}

// shorten leaves out the steps of a long run that have nothing to say. A result over MCP is cut from its end, which is
// where a failure stands.
func (r *report) shorten() {
	if len(r.Steps) > mostPlainSteps {
		r.Steps = slices.DeleteFunc(r.Steps, func(row api.StepReport) bool { return row.Ok && row.Warning == "" && row.Result == nil })
	}
}

// warningOf is what a caller who made the call alone would have noticed.
func warningOf(page api.Report) string {
	warnings := []string{page.Warning}
	if page.Status != 0 {
		warnings = append(warnings, fmt.Sprintf("The page answered with HTTP %d.", page.Status))
	}
	if page.Settled != nil && !*page.Settled {
		warnings = append(warnings, "The page was still busy.")
	}
	return strings.TrimSpace(strings.Join(warnings, " "))
}

// absorb adds what one call did to the page.
func (r *report) absorb(page api.Report) {
	r.URL, r.Title = cmp.Or(page.URL, r.URL), cmp.Or(page.Title, r.Title)
	r.Dialog, r.Reopened = page.Dialog, cmp.Or(page.Reopened, r.Reopened)
	r.OpenedTabs, r.Downloads = append(r.OpenedTabs, page.OpenedTabs...), append(r.Downloads, page.Downloads...)
	if page.Page != nil {
		r.addHint(*page.Page)
	}
}

// addHint sums hints. Errors that landed between two steps are the run's own, unlike those from before its first.
func (r *report) addHint(hint api.PageHint) {
	if r.Page == nil {
		r.Page = &api.PageHint{}
	}
	if hint.Earlier != nil && r.StepsRun == 0 {
		r.Page.Earlier = hint.Earlier
	} else if hint.Earlier != nil {
		hint.Errors += hint.Earlier.Errors
		hint.FailedRequests += hint.Earlier.FailedRequests
	}
	r.Page.Errors += hint.Errors
	r.Page.FailedRequests += hint.FailedRequests
	r.Page.See = hint.See
}

// decoded gives a result as references read it. Numbers keep their digits.
func decoded(fields map[string]jsontext.Value) (result map[string]any) {
	decoder := jsonv1.NewDecoder(bytes.NewReader(jsonOf(fields)))
	decoder.UseNumber()
	_ = decoder.Decode(&result) // jsonOf wrote it
	return result
}
