package page

import (
	"context"
	"errors"
	"math"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/fault"
)

const (
	// dragSteps is how many moves a drag takes. Sortable lists react to the way there, not only to its end.
	dragSteps = 8
	// dragThreshold is the distance in pixels past which browsers and libraries take a press for a drag.
	dragThreshold = 12
)

// Drag drags an element to another, or by a distance.
func (b *Browser) Drag(ctx context.Context, call *caps.Call, args api.DragArgs) (*api.ActionResult, error) {
	if count(args.To != nil, args.ByX != 0 || args.ByY != 0) != 1 {
		return nil, fault.New(fault.InvalidArgument, "Give either to, or by_x and by_y.")
	}
	result := &api.ActionResult{}
	return result, b.take(ctx, call, &result.Report, thePage, func(t *turn) error {
		pace := paceFor(duration(args.WaitTimeout))
		var goal element
		if args.To != nil {
			var err error
			if goal, err = b.locateAt(ctx, call, "to", *args.To, pace); err != nil {
				return err
			}
		}
		from, err := t.grab(ctx, args.Selector, pace)
		if err == nil {
			err = t.carry(ctx, from, goal, args)
		}
		if err != nil {
			t.releaseInput(ctx)
		}
		if from.frame == nil {
			return err
		}
		undropped, endErr := b.ask[bool](context.WithoutCancel(ctx), from.frame.id, "endDrag", nil)
		if err != nil {
			return err
		}
		if undropped && (args.To == nil || goal.Frame == from.frame.id || b.opts.Kind == backend.Firefox) {
			t.warn("The drag ended where the page takes no drop.")
		}
		return t.thenSettle(ctx, endErr)
	})
}

// grab presses the button on the element.
func (t *turn) grab(ctx context.Context, selector api.Selector, pace *pacer) (spot, error) {
	for {
		from, err := t.aim(ctx, stroke{path: "selector", selector: selector, action: api.PointerActionDoubleClick}, pace)
		if err != nil {
			return spot{}, err
		}
		t.began(from.frame)
		// Firefox starts an HTML5 drag for remote input, but never drops it.
		if err := t.tell(ctx, from.frame.id, "followDrag", object{"emulate": t.opts.Kind == backend.Firefox}); err != nil {
			return from, err
		}
		if err := t.perform(ctx, from.frame, mouse(moveTo(from.point), button("pointerDown", 0))); err != nil {
			return from, err
		}
		seen, err := t.ask[outcome](ctx, from.frame.id, "landed", nil)
		if err != nil || seen.Verdict.hit() {
			return from, err
		}
		if err := t.perform(ctx, from.frame, mouse(button("pointerUp", 0))); err != nil || pace.expired() {
			return from, errors.Join(err, fault.New(fault.NotActionable, "%s moved each time the pointer got there. Wait until the page is at rest.", t.quote(selector)))
		}
	}
}

// carry moves the pressed pointer to the goal and lets go.
func (t *turn) carry(ctx context.Context, from spot, goal element, args api.DragArgs) error {
	to := spot{frame: from.frame, point: point{from.X + float64(args.ByX), from.Y + float64(args.ByY)}}
	at := from.point
	if args.To != nil {
		// The drag must have begun before the page scrolls to a goal that is out of view.
		var err error
		if to, err = t.dropPoint(ctx, goal, from, false); err != nil {
			return err
		}
		at = toward(from.point, to.point, dragThreshold)
		if err := t.perform(ctx, from.frame, mouse(glide(from.point, at, 2)...)); err != nil {
			return err
		}
		if to, err = t.dropPoint(ctx, goal, from, true); err != nil {
			return err
		}
		if to.frame != from.frame {
			at = toward(to.point, point{}, 2)
		}
	}
	// A drop is taken only where the pointer has already been seen.
	steps := append(glide(at, to.point, dragSteps), moveTo(toward(to.point, at, 1.5)), moveTo(to.point), button("pointerUp", 0))
	t.finished = true
	return t.perform(ctx, to.frame, mouse(steps...))
}

func (t *turn) dropPoint(ctx context.Context, goal element, from spot, scroll bool) (spot, error) {
	f, err := t.frame(goal.Frame)
	if err != nil {
		return spot{}, err
	}
	request := object{"selector": api.Selector{Ref: goal.Ref}, "scroll": scroll}
	if f == from.frame {
		request["from"] = from.point
	}
	at, err := t.ask[point](ctx, f.id, "dropPoint", request)
	if p, refused := errors.AsType[*problem](err); refused && p.Message == "" {
		err = fault.New(fault.NotFound, "The element that `to` found left the page when the drag began. Drag by by_x and by_y instead.")
	}
	return spot{frame: f, point: at}, err
}

// toward is the point at a distance from one point, on the way to another.
func toward(from, to point, distance float64) point {
	share := min(distance/math.Hypot(to.X-from.X, to.Y-from.Y), 1)
	return between(from, to, share)
}

func between(from, to point, share float64) point {
	return point{from.X + (to.X-from.X)*share, from.Y + (to.Y-from.Y)*share}
}

// glide moves a frame at a time, as pages that work in frame callbacks need.
func glide(from, to point, steps int) (moves []object) {
	for step := 1; step <= steps; step++ {
		moves = append(moves, moveTo(between(from, to, float64(step)/float64(steps))), object{"type": "pause", "duration": 16})
	}
	return moves
}
