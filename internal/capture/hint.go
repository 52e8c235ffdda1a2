package capture

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/page"
)

// maxSuspects bounds the troubles of one call that are judged one by one.
const maxSuspects = 2000

// callWindow collects the troubles that land during one call.
type callWindow struct {
	number   int // from 1
	began    time.Time
	suspects []trouble
	overflow tally

	// These are known once the call has ended.
	action page.Action
	endsOn *visit
}

// covers reports whether the call had begun to act by then. One that only reads or waits causes nothing.
func (c *callWindow) covers(at time.Time) bool {
	began := c.action.Began
	return !at.Before(c.began) && (began.IsZero() || !began.Before(c.began) && !at.Before(began))
}

// tally counts troubles, and remembers how far back their rows go.
type tally struct {
	api.ErrorCounts
	oldest *visit
}

// earlier tallies the troubles that no call caused and no result has pointed at yet.
type earlier struct {
	tally
	habits []*habit
}

func (c *tally) isEmpty() bool { return c.Errors+c.FailedRequests == 0 }

func (c *tally) add(tr trouble) {
	if tr.request != nil {
		c.FailedRequests++
	} else {
		c.Errors++
	}
	if c.oldest == nil || tr.visit.number < c.oldest.number {
		c.oldest = tr.visit
	}
}

// Begin marks the start of a call.
func (t *Tap) Begin() {
	if t == nil {
		return
	}
	t.Abandon()
	t.buffer.mu.Lock()
	defer t.buffer.mu.Unlock()
	t.calls++
	t.call = &callWindow{number: t.calls, began: time.Now()}
}

// End marks the end of a call, and returns its hint, or nil if there is nothing to point at.
func (t *Tap) End(ctx context.Context) *api.PageHint {
	if t == nil {
		return nil
	}
	t.flush(ctx)
	t.awaitStamped(ctx)
	b := t.buffer
	b.mu.Lock()
	defer b.mu.Unlock()

	caused := t.closeCall()
	before := b.unreported
	b.unreported = earlier{}
	for _, habit := range before.habits {
		habit.reported = true
	}
	shown := caused
	if caused.isEmpty() {
		shown = before.tally
	}
	if shown.isEmpty() {
		return nil
	}
	hint := &api.PageHint{Errors: caused.Errors, FailedRequests: caused.FailedRequests, See: networkURI + "?filter=failed"}
	if !before.isEmpty() {
		hint.Earlier = &before.ErrorCounts
	}
	if shown.Errors > 0 {
		hint.See = consoleURI + "?level=error"
	}
	if pages := b.pagesBackTo(shown.oldest); pages > 1 {
		hint.See += "&pages=" + strconv.Itoa(pages)
	}
	return hint
}

// Abandon ends a call that has no result to carry a hint. What it caused shows as earlier on the next.
func (t *Tap) Abandon() {
	if t == nil {
		return
	}
	t.buffer.mu.Lock()
	defer t.buffer.mu.Unlock()
	caused, before := t.closeCall(), &t.buffer.unreported
	before.Errors += caused.Errors
	before.FailedRequests += caused.FailedRequests
	before.oldest = cmp.Or(before.oldest, caused.oldest)
}

// FirstError names the first console error or failed request since the last navigation.
func (t *Tap) FirstError() (string, bool) {
	if t == nil {
		return "", false
	}
	t.flush(context.Background())
	t.buffer.mu.Lock()
	defer t.buffer.mu.Unlock()
	first := t.buffer.current().firstError
	return t.buffer.mask.known(first), first != ""
}

// note holds a trouble for the running call's End, or else for the next result.
func (t *Tap) note(tr trouble) {
	switch call := t.call; {
	case call == nil || tr.at.Before(call.began):
		tr.habit.unprompted = !tr.outlivedCall()
		t.buffer.unreported.note(tr)
	case len(call.suspects) < maxSuspects:
		call.suspects = append(call.suspects, tr)
	default:
		call.overflow.add(tr)
	}
}

// note counts a trouble, unless the page does this by itself and a result has said so.
func (e *earlier) note(tr trouble) {
	if tr.outlivedCall() {
		e.add(tr)
	} else if !tr.habit.reported {
		e.add(tr)
		if !slices.Contains(e.habits, tr.habit) {
			e.habits, _ = push(e.habits, tr.habit, maxHabits)
		}
	}
}

// closeCall tallies what the running call caused, and passes the rest on as earlier.
func (t *Tap) closeCall() tally {
	call := t.call
	if call == nil {
		return tally{}
	}
	t.call = nil
	call.action, call.endsOn = t.source.Action(), t.buffer.current()
	claim := func(r *request) {
		switch {
		case !call.covers(r.began), r.inTimer:
		case r.From == "worker":
			if call.action.AskedWorker && !r.failure.unprompted {
				r.call = call.number
			}
		case !t.source.Background(r.hop.id):
			r.call = call.number
		}
	}
	for _, tr := range call.suspects {
		if tr.request != nil {
			claim(tr.request)
		}
	}
	for _, r := range t.open {
		if r.Pending && r.countsInHint() {
			claim(r)
		}
	}
	caused := call.overflow
	for _, tr := range call.suspects {
		if tr.causedBy(call) {
			caused.add(tr)
		} else {
			t.buffer.unreported.note(tr)
		}
	}
	return caused
}
