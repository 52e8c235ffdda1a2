package page

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

// leadingWords is how many words are quoted ahead of a match.
const leadingWords = 15

// condition says why it does not hold, or nothing if it does.
type condition func() (why string, err error)

// Assert waits until a condition holds.
func (b *Browser) Assert(ctx context.Context, call *caps.Call, args api.AssertArgs) (*api.AssertResult, error) {
	// Text alone is looked for anywhere on the page.
	if args.Selector == nil && args.Text != "" && args.Script == "" && args.URL == "" && !args.NoErrors {
		args.Selector, args.Text = &api.Selector{Text: args.Text}, ""
	}
	if err := b.checkAssertion(args); err != nil {
		return nil, err
	}
	result := &api.AssertResult{Asserted: true}
	return result, b.take(ctx, call, &result.Report, thePage, func(t *turn) error {
		var check condition
		wait := duration(args.WaitTimeout)
		switch {
		case args.Script != "":
			check = t.scriptHolds(ctx, args)
		case args.Selector != nil:
			check = t.elementHolds(ctx, args)
		case args.URL != "":
			check = t.urlHolds(ctx, args.URL)
		default:
			check, wait = t.noErrors(ctx), 0 // An error does not go away.
		}
		why, err := t.waitFor(ctx, check, wait, duration(args.StableFor))
		if err != nil {
			return err
		}
		if why == "" {
			return t.reportLateChanges(ctx)
		}
		if args.Message != "" {
			why = strings.TrimRight(args.Message, ". ") + ". " + why
		}
		return fault.New(fault.AssertionFailed, "%s", why)
	})
}

func (b *Browser) checkAssertion(args api.AssertArgs) error {
	switch {
	case count(args.Script != "", args.Selector != nil, args.URL != "", args.NoErrors) != 1:
		return fault.New(fault.InvalidArgument, "Give exactly one of script, selector, url and no_errors.")
	case args.Selector != nil:
		return checkSelector("selector", *args.Selector)
	case args.State != "" || args.Text != "":
		return fault.New(fault.InvalidArgument, "state and text go with selector only.")
	case args.NoErrors && b.opts.Errors == nil:
		return fault.New(fault.InvalidArgument, "no_errors needs capture. Call open_session with capture=true.")
	}
	return nil
}

// waitFor checks until the condition has held for stableFor, having begun to within wait.
func (t *turn) waitFor(ctx context.Context, check condition, wait, stableFor time.Duration) (string, error) {
	pace := paceFor(wait)
	var since time.Time
	for {
		var why string
		err := t.despiteNavigation(ctx, func() (err error) {
			why, err = check()
			return err
		})
		switch {
		case err != nil:
			return "", err
		case why != "" && pace.expired():
			return why, nil
		case why != "":
			since = time.Time{}
		case since.IsZero():
			since = time.Now()
		}
		next := pace
		if why == "" {
			if next = paceFor(stableFor - time.Since(since)); next.expired() {
				return "", nil
			}
			next.pause = longestPause / 4
		}
		if err := t.rest(ctx, next); err != nil {
			return "", err
		}
	}
}

func (t *turn) scriptHolds(ctx context.Context, args api.AssertArgs) condition {
	return func() (string, error) {
		if err := t.admitScript(ctx, t.top); err != nil {
			return "", err
		}
		t.acted = true
		text, err := t.runScript(ctx, t.top, nil, job{script: args.Script, args: args.Args, limit: valueLength})
		// What the script reads may not be there yet.
		if coded, ok := errors.AsType[*fault.Error](err); ok && coded.Code == fault.ScriptError && strings.HasPrefix(coded.Message, scriptThrew) {
			return coded.Message, nil
		}
		switch text {
		case "":
			return "The script returned nothing. It must return true.", err
		case "false", "null", "0", `""`:
			return fmt.Sprintf("The script returned %s.", text), nil
		}
		return "", nil
	}
}

func (t *turn) urlHolds(ctx context.Context, part string) condition {
	return func() (string, error) {
		if err := t.tell(ctx, t.top.id, "ping", nil); err != nil {
			return "", err
		}
		// Matching the masked URL keeps a secret in it from being guessed piece by piece.
		if address := t.mask(t.State().URL); !strings.Contains(address, part) {
			return fmt.Sprintf("The URL is %s.", t.excerpt(address, messageLength)), nil
		}
		return "", nil
	}
}

func (t *turn) noErrors(ctx context.Context) condition {
	return func() (string, error) {
		// The page's answer comes after the events that it has sent so far.
		if err := t.tell(ctx, t.top.id, "ping", nil); err != nil {
			return "", err
		}
		if first, found := t.opts.Errors(); found {
			return "The page has had an error: " + t.excerpt(first, messageLength), nil
		}
		return "", nil
	}
}

func (t *turn) elementHolds(ctx context.Context, args api.AssertArgs) condition {
	selector, named := *args.Selector, t.quote(*args.Selector)
	return func() (string, error) {
		if selector.Ref != "" && len(t.call.Targets) == 0 {
			// Only to record the ref's lasting selector: a ref that has gone is hidden.
			_, _ = t.locate(ctx, t.call, selector, 0)
		}
		t.report.Warning = ""
		matches, err := t.search(ctx, query{Selector: selector, Texts: args.Text != "" || selector.Text != ""})
		if err != nil {
			return "", err
		}
		var texts []string
		for _, m := range matches {
			texts = append(texts, m.Texts...)
		}
		shown := 0
		if matches[0].Visible {
			shown = total(matches)
		}
		if nth := selector.Nth; nth != nil {
			shown, texts = min(max(shown-*nth, 0), 1), texts[min(*nth, len(texts)):min(*nth+1, len(texts))]
		}
		holdsText := func(text string) bool { return strings.Contains(foldText(t.mask(text)), foldText(args.Text)) }
		present := shown > 0 && (args.Text == "" || slices.ContainsFunc(texts, holdsText))

		wanted := args.State != api.ElementStateHidden
		switch {
		case present && wanted && !matches[0].Exact:
			return "", t.warnOfPartialMatch(ctx, selector, texts)
		case !present && !wanted && t.locked(func() bool { return t.top.partial && !t.top.rested }):
			return "The page has not all come yet.", nil
		case present == wanted:
			return "", nil
		case present:
			return named + " is still visible.", nil
		case shown > 0:
			return fmt.Sprintf("%s reads %q.", named, t.excerpt(texts[0], listedLength)), nil
		case total(matches) > 0 && !matches[0].Visible:
			return named + " is hidden.", nil
		default:
			return "Nothing matches " + named + ".", nil
		}
	}
}

// warnOfPartialMatch shows what matched, which may mean the opposite of what was asked: "not merged" holds "merged".
func (t *turn) warnOfPartialMatch(ctx context.Context, selector api.Selector, texts []string) error {
	if selector.Text != "" {
		t.warn(fmt.Sprintf("It matched only a part of %q.", t.excerptAround(texts[0], selector.Text)))
		return nil
	}
	matches, err := t.search(ctx, query{Selector: selector, Explain: true})
	if err == nil {
		t.warn("The name matched only in part:" + t.list(matches))
	}
	return err
}

// excerptAround is the piece of a text that holds a part of it.
func (b *Browser) excerptAround(text, part string) string {
	words := strings.Fields(b.mask(text))
	if before, _, found := strings.Cut(foldText(strings.Join(words, " ")), foldText(part)); found {
		if skipped := strings.Count(before, " ") - leadingWords; skipped > 0 {
			words = append([]string{"…"}, words[skipped:]...)
		}
	}
	return b.excerpt(strings.Join(words, " "), listedLength)
}

// foldText is the form in which text is compared, whatever its case and spacing.
func foldText(text string) string { return strings.Join(strings.Fields(strings.ToLower(text)), " ") }
