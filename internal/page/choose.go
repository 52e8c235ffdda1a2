package page

import (
	"cmp"
	"context"
	"errors"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/fault"
)

// choice is a select that the page draws itself.
type choice struct {
	// Opener is the ref to click for its options, unless they are showing.
	Opener string `json:"opener"`
}

// offered is an option of a choice.
type offered struct {
	// Ref is empty if the option is chosen already, and a click would undo that.
	Ref string `json:"ref"`
	// Multiple means that the list stays open for more.
	Multiple bool `json:"multiple"`
}

// chooseOption opens a select that the page draws itself, and clicks the option with the label.
func (f *form) chooseOption(ctx context.Context, entry fieldEntry, field readied, last bool) error {
	// A flow repeats the choice by the field, not by what was clicked for it.
	defer field.record(f.call, entry.path)
	in, pace := f.target, paceFor(f.wait)
	click := func(ref string) error {
		if ref == "" {
			return nil
		}
		return f.strike(ctx, stroke{path: entry.path, selector: api.Selector{Ref: ref}, action: api.PointerActionClick, more: true}, pace)
	}
	shut := func() error {
		if field.Choice.Opener == "" {
			return nil
		}
		return f.perform(ctx, in, keyboard(chord(keyEscape)...))
	}

	f.finished = false
	if err := click(field.Choice.Opener); err != nil {
		return err
	}
	var option offered
	err := f.persist(ctx, entry.Selector, pace, func() (err error) {
		request := object{"text": *entry.Text, "budgetMs": f.settleBudget.Milliseconds()}
		option, err = f.answer[offered](ctx, f.post(ctx, in.id, "findOption", request), f.patience+f.settleBudget)
		return err
	})
	if p, refused := errors.AsType[*problem](err); refused && p.Code == fault.NotFound {
		return cmp.Or(shut(), err)
	}
	if err != nil {
		return err
	}
	err = click(option.Ref)
	f.finished = last && (err == nil || errors.Is(err, errDialog))
	if err == nil && option.Multiple {
		return shut()
	}
	return err
}
