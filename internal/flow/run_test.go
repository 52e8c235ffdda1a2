package flow

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

// answering gives each tool's answers in turn, and then empty results.
func answering(answers map[string][]any) *scripted {
	return &scripted{answer: func(ctx context.Context, tool string) (string, error) {
		if len(answers[tool]) == 0 {
			return "{}", nil
		}
		next := answers[tool][0]
		answers[tool] = answers[tool][1:]
		switch next := next.(type) {
		case fault.Code:
			return "", fault.New(next, "It failed.")
		case time.Duration:
			select {
			case <-ctx.Done():
				return "", ctx.Err()
			case <-time.After(next):
				return "{}", nil
			}
		}
		return next.(string), nil
	}}
}

func runOn(t *testing.T, pipeline *scripted, text string) (report *api.RunReport) {
	synctest.Test(t, func(t *testing.T) {
		var err error
		report, err = parsed(t, text).Run(t.Context(), Run{Invoker: pipeline, Call: callIn("w")}, nil)
		must(t, err)
	})
	return report
}

func TestAReportSumsItsSteps(t *testing.T) {
	report := runOn(t, answering(map[string][]any{
		"navigate":   {`{"url":"a","title":"A","status":404,"page":{"errors":1,"failed_requests":1,"earlier":{"errors":7,"failed_requests":0},"see":"x"}}`},
		"interact":   {fault.NotFound, `{"downloads":["d"],"settled":false,"page":{"errors":2,"failed_requests":0,"earlier":{"errors":0,"failed_requests":4},"see":"y"}}`},
		"screenshot": {`{"image":"AAAA","file":{"uri":"f"}}`},
		"look":       {`{"url":"b","changed":"e1 button"}`},
	}), `steps:
- {tool: navigate, note: only said on failure}
- {tool: interact, onError: continue, args: {action: scroll}}
- {tool: interact, args: {action: scroll}}
- {tool: screenshot}`)
	equalJSON(t, report, `{"flow":"test","status":"ok","steps_run":4,"steps_total":4,"steps":[
		{"n":1,"tool":"navigate","ok":true,"ms":0,"warning":"The page answered with HTTP 404."},
		{"n":2,"tool":"interact","ok":false,"ms":0,"error":"It failed.","code":"not_found"},
		{"n":3,"tool":"interact","ok":true,"ms":0,"warning":"The page was still busy."},
		{"n":4,"tool":"screenshot","ok":true,"ms":0,"result":{"file":{"uri":"f"}}}],
		"url":"b","changed":"e1 button",
		"page":{"errors":3,"failed_requests":5,"earlier":{"errors":7,"failed_requests":0},"see":"y"},"downloads":["d"]}`)
}

func TestRetriesNeverRepeatWhatMayHaveHappened(t *testing.T) {
	for failure, want := range map[fault.Code]string{
		fault.NotFound:       "interact interact interact outline look",
		fault.Timeout:        "interact outline look",
		fault.OutcomeUnknown: "interact look screenshot",
		fault.BrowserLost:    "interact look screenshot",
	} {
		pipeline := answering(map[string][]any{"interact": {failure, failure, failure, failure}})
		runOn(t, pipeline, "steps: [{tool: interact, retries: 2, onError: continue, args: {action: scroll}}, {tool: outline}]")
		if got := strings.Join(pipeline.calls, " "); got != want {
			t.Errorf("%s gave %s", failure, got)
		}
	}
}

func TestTheTimeoutInterruptsTheRunningStep(t *testing.T) {
	report := runOn(t, answering(map[string][]any{"outline": {time.Hour}, "look": {time.Hour}}),
		"timeout: 2\nsteps: [{tool: outline, onError: continue, retries: 3}, {tool: outline}]")
	if last := report.Steps[0]; report.Status != api.RunStatusFailed || report.StepsRun != 1 || last.Ms != 2000 || last.Code != "timeout" {
		t.Errorf("got %s", jsonOf(report))
	}
}

func TestACallerThatLeavesEndsTheRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, leave := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, leave)
		pipeline := answering(map[string][]any{"outline": {time.Hour}})
		_, err := parsed(t, "steps: [{tool: outline, onError: continue}, {tool: outline}]").Run(ctx, Run{Invoker: pipeline, Call: callIn("w")}, nil)
		if !errors.Is(err, context.Canceled) || len(pipeline.calls) != 1 {
			t.Errorf("got %v after %v", err, pipeline.calls)
		}
	})
}

func TestAResultThatIsNotThereIsNeverTyped(t *testing.T) {
	for answer, want := range map[any]string{
		fault.NotFound:                  "since that step failed",
		`{"items":["a"]}`:               "There are: items.",
		`{"text":"a","truncated":true}`: "was cut short",
	} {
		report := runOn(t, answering(map[string][]any{"extract": {answer}}),
			`steps: [{tool: extract, id: a, onError: continue}, {tool: dialog, args: {text: "${steps.a.text}"}}]`)
		if report.Status != api.RunStatusFailed || !strings.Contains(report.Steps[1].Error, want) {
			t.Errorf("got %s", jsonOf(report))
		}
	}
}

func TestAReportHasTheLastPagesTitleOrNone(t *testing.T) {
	pipeline := &scripted{answer: func(_ context.Context, tool string) (string, error) {
		if tool == caps.Look.Name {
			return `{"url":"https://shop.test/untitled"}`, nil
		}
		return `{"url":"https://shop.test/","title":"Shop"}`, nil
	}}
	report, err := parsed(t, "steps: [{tool: navigate, args: {url: shop.test}}]").Run(t.Context(), Run{Invoker: pipeline, Call: callIn("w")}, nil)
	if must(t, err); report.URL != "https://shop.test/untitled" || report.Title != "" {
		t.Errorf("got %+v", report)
	}
}
