package page

import (
	"context"
	"slices"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
)

// read runs a call that only looks at the page, after visiting address if there is one.
func (b *Browser) read(ctx context.Context, call *caps.Call, address string, report *api.Report, look func(ctx context.Context, top frameID) error) error {
	need := thePage
	if address != "" {
		var err error
		if address, err = ParseURL(address); err != nil {
			return err
		}
		need = anyPage
	}
	return b.take(ctx, call, report, need, func(t *turn) error {
		if address != "" {
			if err := t.visit(ctx, address, false); err != nil {
				t.finished = false
				return err
			}
			t.finished = false
		}
		return t.despiteNavigation(ctx, func() error { return t.lookAtWhole(ctx, look) })
	})
}

// lookAtWhole looks again if a document had come only in part, and says so if waiting does not cure that.
func (t *turn) lookAtWhole(ctx context.Context, look func(context.Context, frameID) error) error {
	// A page whose load has just been waited for in vain is not waited for again.
	waited := t.report.Settled != nil
	for deadline := time.Now().Add(t.settleBudget); ; waited = true {
		t.takePartial()
		err := look(ctx, t.top.id)
		partial := t.takePartial()
		if err != nil || len(partial) == 0 {
			return err
		}
		if waited {
			t.report.Settled = new(false)
			t.warn("The page has not all come yet, so this is only a part of it.")
			return nil
		}
		for _, f := range partial {
			budget := max(time.Until(deadline), 0)
			// The second look meets whatever went wrong here.
			_, _ = t.answer[struct{}](ctx, t.post(ctx, f.id, "awaitWhole", object{"budgetMs": budget.Milliseconds()}), budget+framePatience)
		}
	}
}

// takePartial lists the frames that have answered from part of a document since it was last called.
func (t *turn) takePartial() []*frame {
	t.mu.Lock()
	defer t.mu.Unlock()
	partial := slices.DeleteFunc(t.top.tree(), func(f *frame) bool { return !f.partial })
	for _, f := range partial {
		f.partial = false
	}
	return partial
}
