package page

import (
	"context"
	"errors"
	"slices"
	"time"
)

const (
	// mostFrames is how many of a page's frames an action is followed into.
	mostFrames = 12
	// framePatience is how long a frame that was not acted on may hold a call by its silence.
	framePatience = time.Second
)

// start tells a document that an action begins: work under way is background, and changes count from here.
type start struct {
	Report    int64 `json:"report"`
	Continued bool  `json:"continued"`
}

// startFor is what a command that may act in the frame must tell it first, or nil if it has been told.
// Once the command has acted, the caller says so with began.
func (t *turn) startFor(ctx context.Context, f *frame) (*start, error) {
	if _, told := t.begun[f]; told && t.acted {
		return nil, nil
	}
	if !t.acted {
		if err := t.startOver(ctx, f); err != nil {
			return nil, err
		}
	}
	return t.mark(f), nil
}

// startOver begins the action in every frame but the one that will be acted on.
// It is done for each attempt, so that nothing from the time spent waiting is blamed on the action.
func (t *turn) startOver(ctx context.Context, except *frame) error {
	t.openReport()
	for _, f := range t.followed() {
		if f == except {
			continue
		}
		_, err := t.answer[struct{}](ctx, t.post(ctx, f.id, "begin", t.mark(f)), t.patienceWith(f))
		if errors.Is(err, errSilent) && f != t.top {
			t.silent = append(t.silent, f)
		} else if err != nil && !errors.Is(err, errGone) {
			return err
		}
	}
	return nil
}

// openReport starts a report, unless earlier steps of a run have one open.
func (t *turn) openReport() {
	if !t.call.Step || !t.holding {
		t.reportID++
		t.holding = false
	}
	t.update(func() { t.traffic.restart(true) })
}

func (t *turn) mark(f *frame) *start {
	t.begun[f] = t.progressOf(f)
	return &start{Report: t.reportID, Continued: t.holding}
}

func (t *turn) progressOf(f *frame) progress {
	return t.locked(func() progress { return progress{f.document, f.navigations} })
}

// began records that the page may have been touched, in the frame.
func (t *turn) began(f *frame) {
	t.acted, t.target = true, f
	t.holding = t.call.Step
}

// begin starts an action that no page-side command starts.
func (t *turn) begin(ctx context.Context, f *frame) error {
	start, err := t.startFor(ctx, f)
	if err == nil {
		err = t.tell(ctx, f.id, "begin", start)
	}
	if err == nil {
		t.began(f)
	}
	return err
}

// followed lists the frames in which an action's effects are looked for.
func (t *turn) followed() []*frame {
	frames := slices.DeleteFunc(t.locked(t.top.tree), func(f *frame) bool { return slices.Contains(t.silent, f) })
	return frames[:min(len(frames), mostFrames)]
}

func (t *turn) patienceWith(f *frame) time.Duration {
	if f == t.top || f == t.target {
		return t.patience
	}
	return framePatience
}
