package monitor

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bus"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/wait"
)

const (
	firstBackOff = time.Second
	lastBackOff  = 30 * time.Second
	// A dying session refuses connections a moment before the listing drops it.
	connectPatience = time.Second
	connectPause    = 250 * time.Millisecond
)

// Hold returns the link for a call, connecting again if need be, and keeps it until
// done is called. It fails with backend.ErrGone, after Over, if the session is no more.
func (w *Watch[L]) Hold(ctx context.Context) (link L, done func(), err error) {
	w.mu.Lock()
	w.calls++
	w.mu.Unlock()
	leave := func(used bool) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.calls--
		w.stalled = false
		if used {
			w.touched = time.Now()
		}
		w.changed.Send()
	}

	for began := time.Now(); ; {
		err = w.whileLinking(ctx, func() (err error) {
			link, err = w.connect(ctx)
			return err
		})
		if err == nil {
			return link, func() { leave(true) }, nil
		}
		if errors.Is(err, backend.ErrGone) || time.Since(began) >= connectPatience || !wait.Sleep(ctx, connectPause) {
			leave(false)
			return link, nil, err
		}
	}
}

// connect returns the held link or makes one. It needs the linking lock.
func (w *Watch[L]) connect(ctx context.Context) (L, error) {
	var none L
	if link, held := w.Link(); held {
		return link, nil
	}
	w.letGo(L.Abort)

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(w.life, cancel)()
	link, err := none, backend.ErrGone
	if w.life.Err() == nil {
		link, err = w.session.Connect(ctx)
	}
	if err == nil && w.keep(link) {
		return link, nil
	}
	if err == nil {
		link.Abort()
	}
	if w.life.Err() == nil {
		if !errors.Is(err, backend.ErrGone) {
			return none, err
		}
		if err := w.doubtGone(ctx); err != nil {
			return none, err
		}
	}
	w.vanished()
	return none, backend.ErrGone
}

func (w *Watch[L]) keep(link L) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.over {
		w.link = link
		w.changed.Send()
	}
	return !w.over
}

// doubtGone returns an error if the session may be missing only because a restarted
// hub has yet to hear from its nodes.
func (w *Watch[L]) doubtGone(ctx context.Context) error {
	w.mu.Lock()
	overdue := w.overdue()
	w.mu.Unlock()
	if overdue {
		return nil
	}
	listing, err := w.monitor.opts.List(ctx)
	if err == nil && listing.Nodes == 0 {
		return fault.New(fault.BackendUnavailable, "The Grid lists no nodes just now, so the browser cannot be reached. Try again, or start anew with open_session.")
	}
	return err
}

// tend runs for the life of a watch: it acts at the deadline, and mends a dropped link.
func (w *Watch[L]) tend() {
	var (
		none    L
		backOff time.Duration
		retryAt time.Time
		alarm   = time.NewTimer(0)
	)
	for w.life.Err() == nil {
		w.mu.Lock()
		link, idle, overdue := w.link, w.calls == 0, w.overdue()
		deadline, limited := w.touched.Add(w.idleLimit()), w.idleLimit() > 0
		w.mu.Unlock()

		// The next task, and when it is due.
		var task func() error
		var due time.Time
		switch {
		case !idle:
		case link == none && !overdue && w.session.Owed:
			task = w.reconnect
		case limited && (link != none || w.endsAtDeadline()):
			task, due = w.meetDeadline, deadline
		}
		if alarm.Stop(); task != nil {
			alarm.Reset(max(time.Until(due), time.Until(retryAt)))
		}
		var linkEnded <-chan struct{}
		if link != none {
			linkEnded = link.Done()
		}

		select {
		case <-w.life.Done():
		case <-w.changed:
		case <-linkEnded:
			w.noteDrop(link)
			retryAt = time.Now().Add(firstBackOff)
		case <-alarm.C:
			if err := w.whileLinking(w.life, task); err == nil || w.life.Err() != nil {
				backOff = 0
			} else {
				if backOff == 0 {
					slog.Warn("a browser cannot be reached; trying again", "workspace", w.session.Workspace, "cause", err)
				}
				backOff = min(max(2*backOff, firstBackOff), lastBackOff)
				retryAt = time.Now().Add(backOff)
			}
		}
	}
}

func (w *Watch[L]) endsAtDeadline() bool {
	return w.monitor.opts.Local || w.monitor.opts.EndAtDeadline
}

// noteDrop clears away a link that ended by itself, and asks whether its session did too.
func (w *Watch[L]) noteDrop(link L) {
	_ = w.whileLinking(w.life, func() error {
		w.mu.Lock()
		current := w.link == link
		w.dropped = w.dropped || current
		w.mu.Unlock()
		if current {
			w.letGo(L.Abort)
			w.monitor.lookNow.Send()
		}
		return nil
	})
}

func (w *Watch[L]) reconnect() error {
	w.mu.Lock()
	overdue := w.overdue()
	w.mu.Unlock()
	if overdue {
		return nil
	}
	_, err := w.connect(w.life)
	return err
}

// meetDeadline ends an idle session, or closes its link so that the Grid's own clock
// can run: a page that logs or polls would restart that clock with every event.
func (w *Watch[L]) meetDeadline() error {
	w.mu.Lock()
	due := w.calls == 0 && w.overdue()
	w.mu.Unlock()
	switch {
	case !due:
		return nil
	case w.monitor.opts.Local:
		return w.quit(w.life, bus.Gone, Reaped)
	case w.monitor.opts.EndAtDeadline:
		return w.quit(w.life, bus.Ended, Reaped)
	default:
		w.letGo(func(link L) { link.Close(w.life) })
		return nil
	}
}
