package local

import (
	"cmp"
	"context"
	"log/slog"
	"reflect"
	"time"

	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/fault"
)

// Starting a browser takes both of a small machine's cores, so background starts
// wait for a lull in the newest session's commands, though not for ever.
const (
	lull        = 750 * time.Millisecond
	maxPatience = 10 * time.Second
)

// spare is a browser started ahead. It is handed over once, and has seen no page.
type spare struct {
	started chan struct{}
	browser *browser // nil if it did not start
}

// refill starts a spare browser if one is wanted and there is none.
func (b *Backend) refill() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.opts.Spare == nil || b.spare != nil || b.life.Err() != nil {
		return
	}
	next := &spare{started: make(chan struct{})}
	b.spare = next
	b.background.Go(func() {
		defer close(next.started)
		var err error
		if next.browser, err = b.start(b.life, *b.opts.Spare); err != nil {
			slog.Debug("no spare browser", "cause", err) // The next Open reports it.
		}
	})
}

// takeSpare returns the spare browser, or nil if there is no live one that fits spec.
// One that is still starting is nearer to ready than a new one would be.
func (b *Backend) takeSpare(ctx context.Context, spec backend.Spec) (*browser, error) {
	if b.opts.Spare == nil || !reflect.DeepEqual(b.essence(spec), b.essence(*b.opts.Spare)) {
		return nil, nil
	}
	b.mu.Lock()
	taken := b.spare
	b.spare = nil
	b.mu.Unlock()
	if taken == nil {
		return nil, nil
	}
	select {
	case <-taken.started:
		if taken.browser == nil || !taken.browser.alive() {
			return nil, nil
		}
		return taken.browser, nil
	case <-ctx.Done():
		b.background.Go(func() { b.putBack(taken) })
		return nil, fault.From(ctx.Err())
	}
}

// putBack keeps a spare whose taker left, unless another has taken its place.
func (b *Backend) putBack(unused *spare) {
	b.mu.Lock()
	if b.spare == nil {
		b.spare, unused = unused, nil
	}
	b.mu.Unlock()
	if unused != nil {
		if <-unused.started; unused.browser != nil {
			unused.browser.lifeline.Abort()
		}
	}
}

// essence is the part of a spec that shapes a local browser.
func (b *Backend) essence(spec backend.Spec) backend.Spec {
	spec.Browser = cmp.Or(spec.Browser, b.defaultKind())
	spec.Workspace, spec.Record, spec.Progress = "", false, nil
	if len(spec.Capabilities) == 0 {
		spec.Capabilities = nil
	}
	return spec
}

// prepareNext makes the next Open fast, once that will not slow the session just opened.
func (b *Backend) prepareNext(opened *browser) {
	opened.awaitLull()
	if opened.staleBuild != "" {
		b.warmFirefox(opened.program, opened.staleBuild)
	}
	b.refill()
}

func (b *browser) awaitLull() {
	for range maxPatience / lull {
		before := b.commands.Load()
		select {
		case <-b.ended:
			return
		case <-time.After(lull):
			if b.commands.Load() == before {
				return
			}
		}
	}
}
