package page

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/fault"
)

const (
	titleLength = 300
	// probePatience is how long a tab that fell silent has to show that it lives.
	probePatience = 2 * time.Second
)

// turn is one call's use of the browser.
type turn struct {
	*Browser
	call   *caps.Call
	report *api.Report
	top    *frame

	// acted means that the page may have been touched, and finished that all of the call's input has been sent.
	acted, finished bool
	// target is the frame that got the last input.
	target *frame
	// begun holds the frames that know of the action, with what each had been through by then.
	begun map[*frame]progress
	// silent frames have not answered during this call, and are not asked again.
	silent []*frame
	// follower has been sent ahead of its time.
	follower *follower
}

type progress struct{ document, navigations int }

// needs says what a call requires of the current tab.
type needs int

const (
	// thePage is the page that the caller last saw.
	thePage needs = iota
	// anyPage is a tab that answers, since the call loads a page of its own.
	anyPage
	// noPage is for the calls that work under a dialog.
	noPage
)

// take runs one call, and fills in the parts of its report that every call has.
func (b *Browser) take(ctx context.Context, call *caps.Call, report *api.Report, need needs, run func(*turn) error) error {
	t := &turn{Browser: b, call: call, report: report, begun: map[*frame]progress{}}
	err := t.prepare(ctx, need)
	if err == nil {
		err = run(t)
	}
	if errors.Is(err, errDialog) && t.acted {
		b.interrupted = t.follower
	} else if t.acted {
		b.interrupted = nil
	}
	if errors.Is(err, errDialog) && t.finished {
		err = nil
	}
	if err = t.explain(ctx, err); err != nil {
		return err
	}
	t.announce()
	return nil
}

func (t *turn) prepare(ctx context.Context, need needs) error {
	if err := t.catchUp(ctx); err != nil {
		return err
	}
	t.update(func() { t.traffic.restart(false) })
	t.use(t.tab())
	if need == noPage {
		return nil
	}
	if err := t.locked(t.blocked); err != nil {
		return err
	}
	if t.locked(func() bool { return t.top.gone }) {
		if err := t.leaveClosedTab(ctx); err != nil {
			return err
		}
		if need == thePage {
			return t.closedItself()
		}
	}
	if t.locked(func() bool { return t.top.silent }) {
		if err := t.revive(ctx, need); err != nil {
			return err
		}
	}
	return t.bringToFront(ctx)
}

func (t *turn) use(tab *frame) {
	t.top, t.target = tab, tab
	t.update(func() {
		t.covered = t.covered || t.current != tab
		t.current, tab.announced = tab, true
	})
}

// bringToFront matters because a tab in the background is not drawn, is slow to take input, and has no focus.
func (t *turn) bringToFront(ctx context.Context) error {
	covered := false
	t.update(func() { covered, t.covered = t.covered, false })
	if !covered {
		return nil
	}
	_, err := t.reply[struct{}](ctx, t.top.id, t.patience, t.conn.Send(ctx, "browsingContext.activate", object{"context": t.top.id}))
	if bidi.Code(err) != "" {
		return nil // A tab that cannot be raised can still be driven.
	}
	return err
}

// revive replaces a tab that still does not answer. It waits for the next call
// to do so, because a page that was only busy keeps its state that way.
func (t *turn) revive(ctx context.Context, need needs) error {
	_, err := t.answer[struct{}](ctx, t.post(ctx, t.top.id, "ping", nil), probePatience)
	if !errors.Is(err, errSilent) && (!errors.Is(err, errGone) || !t.refusesScripts(ctx)) {
		t.update(func() { t.top.silent = false })
		if errors.Is(err, errGone) {
			return nil
		}
		return err
	}
	old := t.locked(func() frame { return *t.top })
	if err := t.replaceTab(ctx); err != nil {
		return err
	}
	t.report.Reopened = &api.Reopened{Cause: "The page hung or crashed, so its tab was replaced."}
	if need == anyPage || !old.rested || !isOpenable(old.url) {
		return nil
	}
	err = t.visit(ctx, old.url, false)
	t.acted, t.finished = false, false
	clear(t.begun)
	return err
}

// refusesScripts tells a tab that Firefox has lost the process of from one that is between two documents.
func (t *turn) refusesScripts(ctx context.Context) bool {
	before := t.progressOf(t.top)
	for pace := paceFor(framePatience); !pace.expired(); {
		_, err := t.answer[struct{}](ctx, t.post(ctx, t.top.id, "ping", nil), framePatience)
		if bidi.Code(err) == "" || t.rest(ctx, pace) != nil {
			return false
		}
	}
	return t.progressOf(t.top) == before && t.locked(func() bool { return !t.top.navigating })
}

// explain turns the errors that any command can end in into what the caller should hear.
func (t *turn) explain(ctx context.Context, err error) error {
	if err != nil && errors.Is(t.catchUp(ctx), bidi.ErrClosed) {
		err = bidi.ErrClosed
	}
	closed := t.top != nil && t.locked(func() bool { return t.top.gone })
	switch {
	case errors.Is(err, bidi.ErrClosed):
		if t.acted {
			return fault.New(fault.BrowserLost, "The browser ended during the call, and the action may have happened. "+
				"The next call reopens it: look at the page before repeating the action.").Because(err)
		}
		return fault.New(fault.BrowserLost, "The browser has ended. The next call reopens it.").Because(err).Retry(true)
	case ctx.Err() != nil && err != nil:
		return err
	case closed && (err != nil || t.acted):
		return cmp.Or(t.leaveClosedTab(ctx), t.closedItself())
	case errors.Is(err, errSilent):
		t.update(func() { t.top.silent = true })
	case errors.Is(err, errGone) && t.refusesScripts(ctx):
		// Firefox has said that the tab is blank.
		t.update(func() { t.top.silent, t.top.rested, t.top.url = true, true, t.top.restedURL })
		return fault.New(fault.PageCrashed, "The page has crashed. The next call replaces its tab, and loads it again.").Because(err)
	case errors.Is(err, bidi.ErrTooLarge):
		return fault.New(fault.TooLarge, "The page's answer is too large. Ask for a smaller part of it.").Because(err)
	}
	if coded, ok := errors.AsType[*fault.Error](err); ok && coded == errDialog {
		return t.dialogError()
	}
	if coded, ok := errors.AsType[*fault.Error](err); ok && coded.Retryable && t.acted {
		return coded.Retry(false)
	}
	return err
}

// announce reports what has happened since the last report.
func (t *turn) announce() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.top.url != t.reportedURL {
		t.report.URL, t.reportedURL = t.top.url, t.top.url
	}
	if t.top.title != t.reportedTitle {
		t.report.Title, t.reportedTitle = t.excerpt(t.top.title, titleLength), t.top.title
	}
	if len(t.dialogs) > 0 {
		t.report.Dialog = t.describe(t.dialogs[0])
	}
	for i, listed := range t.listTabs() {
		if tab := t.tabs[i]; !tab.announced {
			tab.announced = true
			t.report.OpenedTabs = append(t.report.OpenedTabs, listed)
		}
	}
	t.report.Downloads, t.downloads.stored = t.downloads.stored, nil
	for _, failure := range t.downloads.failures {
		t.warn(failure)
	}
	t.downloads.failures = nil
}

// restate has the report give the URL and title even if they have not changed.
func (t *turn) restate() { t.reportedURL, t.reportedTitle = "", "" }

func (t *turn) warn(warning string) {
	if t.report.Warning != "" {
		t.report.Warning += " "
	}
	t.report.Warning += warning
}

// despiteNavigation repeats something harmless that a change of document cut short.
func (t *turn) despiteNavigation(ctx context.Context, try func() error) error {
	pace := paceFor(t.patience)
	for {
		err := try()
		if !errors.Is(err, errGone) || pace.expired() || t.locked(func() bool { return t.top.gone }) {
			return err
		}
		if err := t.rest(ctx, pace); err != nil {
			return err
		}
	}
}
