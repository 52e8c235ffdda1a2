package page

import (
	"context"

	"github.com/browserflow/browserflow/gen/api"
)

// scroll turns the wheel over an element, a point or the middle of the viewport.
func (t *turn) scroll(ctx context.Context, args api.InteractArgs, pace *pacer) (err error) {
	var at spot
	if args.Selector != nil {
		at, err = t.aim(ctx, stroke{path: "selector", selector: *args.Selector}, pace)
	} else {
		at, err = t.descend(ctx, args.At)
	}
	if err == nil {
		err = t.begin(ctx, at.frame)
	}
	if err != nil {
		return err
	}
	// With nothing named, the page itself is meant, whatever scrolls at its centre.
	if args.Selector == nil && args.At == nil && len(args.Modifiers) == 0 {
		scrolled, err := t.ask[bool](ctx, t.top.id, "scrollPage", point{float64(args.ByX), float64(args.ByY)})
		if err != nil || scrolled {
			return t.thenSettle(ctx, err)
		}
	}
	t.finished = true
	if err := t.tell(ctx, at.frame.id, "beforeWheel", at.point); err != nil {
		return err
	}
	wheel := source{Type: "wheel", ID: "wheel", Actions: []object{
		{"type": "scroll", "x": int(at.X), "y": int(at.Y), "deltaX": args.ByX, "deltaY": args.ByY},
	}}
	if err := t.perform(ctx, at.frame, whileHolding(args.Modifiers, wheel)...); err != nil {
		return err
	}
	scrolled, err := t.ask[bool](ctx, at.frame.id, "afterWheel", nil)
	if err == nil && !scrolled {
		t.warn("Nothing scrolled there: it is at its end, or does not scroll.")
	}
	return t.thenSettle(ctx, err)
}
