package session

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/fault"
)

// news is what a call's answer says beyond its own work.
type news struct {
	reopened string // the fate of the session that this one replaced
	warnings []string
	hint     *api.PageHint
}

func (n *news) warn(sentence string) { n.warnings = append(n.warnings, sentence) }

func (n news) report(into *api.Report, k *link) {
	into.Page = n.hint
	if n.reopened != "" {
		into.Reopened = &api.Reopened{Cause: n.reopened}
		into.URL = cmp.Or(into.URL, k.page.State().URL)
	}
	if len(n.warnings) > 0 {
		into.Warning = strings.TrimSpace(into.Warning + " " + strings.Join(n.warnings, " "))
	}
}

// explain puts the news into a failure's message, which is all that a failure has.
func (n news) explain(err error) error {
	notes := n.warnings
	if n.reopened != "" {
		notes = append(notes, fmt.Sprintf("The browser had ended (%s), so this call reopened it: old refs and unsaved input are gone.", n.reopened))
	}
	if hint := n.hint; hint != nil {
		if hint.Errors+hint.FailedRequests > 0 {
			notes = append(notes, "This call caused "+counted(hint.Errors, hint.FailedRequests)+".")
		}
		if hint.Earlier != nil {
			notes = append(notes, "Before this call, the page had "+counted(hint.Earlier.Errors, hint.Earlier.FailedRequests)+".")
		}
		notes = append(notes, "See "+hint.See)
	}
	if len(notes) == 0 {
		return err
	}
	return withNote(err, strings.Join(notes, " "))
}

func counted(errors, failedRequests int) string {
	var parts []string
	add := func(count int, noun string) {
		if count > 1 {
			noun += "s"
		}
		if count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", noun))
		}
	}
	add(errors, "console error")
	add(failedRequests, "failed request")
	return strings.Join(parts, " and ")
}

// withNote adds a line to a failure's message, which may end in a list.
func withNote(err error, note string) error {
	noted := *fault.From(err)
	noted.Message += "\n" + note
	return &noted
}
