package runner

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/fault"
)

// progress rewrites one line of a terminal. Anywhere else it writes nothing.
type progress struct {
	terminal io.Writer
	width    int
	label    string
}

func newProgress(to io.Writer, label string) progress {
	if file, ok := to.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return progress{file, max(width, 40), label}
		}
	}
	return progress{terminal: io.Discard}
}

func (p progress) show(done, total int, message string) {
	line := fmt.Sprintf("%s %d/%d %s", p.label, min(done+1, total), total, strings.ReplaceAll(message, "\n", " "))
	p.clear()
	fmt.Fprintf(p.terminal, "%.*s", max(p.width-1, 0), printable(line))
}

func (p progress) clear() { fmt.Fprint(p.terminal, "\r\x1b[K") }

// printable keeps a page's text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func printSummary(to io.Writer, job *job) {
	verdict := "ok  "
	if !job.passed() {
		verdict = "FAIL"
	}
	fmt.Fprintf(to, "%s %s (%.2f s)\n", verdict, printable(job.file), job.took.Seconds())
	for line := range strings.Lines(printable(job.details())) {
		fmt.Fprintln(to, "    ", strings.TrimSuffix(line, "\n"))
	}
}

// details is what there is to say about a run: results, warnings, errors, and where it failed.
func (j *job) details() string {
	if j.err != nil {
		return fault.From(j.err).Message
	}
	var text strings.Builder
	for _, step := range j.report.Steps {
		for _, detail := range []string{string(step.Result), step.Warning, step.Error} {
			if detail != "" {
				fmt.Fprintf(&text, "%s: %s\n", labelOf(step), detail)
			}
		}
	}
	if hint := j.report.Page; hint != nil {
		fmt.Fprintf(&text, "page errors: %d, failed requests: %d\n", hint.Errors, hint.FailedRequests)
	}
	if !j.passed() && j.report.URL != "" {
		fmt.Fprintf(&text, "page: %s\n", j.report.URL)
	}
	if j.picture != "" {
		fmt.Fprintf(&text, "screenshot: %s\n", j.picture)
	}
	return text.String()
}

func labelOf(step api.StepReport) string {
	label := fmt.Sprintf("step %d %s", step.N, step.Tool)
	if name := cmp.Or(step.Note, step.ID); name != "" {
		label += " (" + name + ")"
	}
	return label
}

// printJSON writes run_flow's report, or the error of a run that gave none.
func printJSON(to io.Writer, job *job) error {
	var value any = job.report
	if job.err != nil {
		value = struct {
			Flow   string        `json:"flow"`
			Status api.RunStatus `json:"status"`
			*fault.Error
		}{job.flow.Name, api.RunStatusFailed, fault.From(job.err)}
	}
	return json.MarshalEncode(jsontext.NewEncoder(to, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)), value)
}
