package page

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/fault"
)

// stepPatience is the time that each step of an input sequence adds to the page's patience.
const stepPatience = 20 * time.Millisecond

// source is one input device's part in input.performActions.
type source struct {
	Type    string   `json:"type"`
	ID      string   `json:"id"`
	Actions []object `json:"actions"`
}

func mouse(steps ...object) source    { return source{Type: "pointer", ID: "mouse", Actions: steps} }
func keyboard(steps ...object) source { return source{Type: "key", ID: "keyboard", Actions: steps} }

func moveTo(at point) object               { return object{"type": "pointerMove", "x": int(at.X), "y": int(at.Y)} }
func button(kind string, which int) object { return object{"type": kind, "button": which} }

// keySteps presses the keys in order, and releases them in reverse.
func keySteps(keys ...string) (down, up []object) {
	for _, key := range keys {
		down = append(down, object{"type": "keyDown", "value": key})
		up = append(up, object{"type": "keyUp", "value": key})
	}
	slices.Reverse(up)
	return down, up
}

func chord(keys ...string) []object {
	down, up := keySteps(keys...)
	return append(down, up...)
}

// whileHolding holds the modifiers down around a device's steps.
func whileHolding(modifiers []api.Modifier, device source) []source {
	if len(modifiers) == 0 {
		return []source{device}
	}
	var keys []string
	for _, modifier := range modifiers {
		key, _ := namedKey(strings.ToLower(string(modifier)))
		keys = append(keys, key)
	}
	down, up := keySteps(keys...)
	pauses := func(steps []object) []object { return slices.Repeat([]object{{"type": "pause"}}, len(steps)) }
	held := keyboard(slices.Concat(down, pauses(device.Actions), up)...)
	device.Actions = slices.Concat(pauses(down), device.Actions)
	return []source{held, device}
}

// perform sends trusted input to a frame. Firefox loses input for a frame that is sent to its tab.
func (t *turn) perform(ctx context.Context, f *frame, sources ...source) error {
	before := t.progressOf(f)
	pending := t.conn.Send(ctx, "input.performActions", object{"context": f.id, "actions": sources})
	_, err := t.reply[struct{}](ctx, f.id, t.patience+time.Duration(len(sources[0].Actions))*stepPatience, pending)
	switch {
	case bidi.Code(err) == "move target out of bounds":
		return fault.New(fault.NotActionable, "The pointer would leave the viewport. Scroll or resize first, or go a shorter way.").Because(err)
	case bidi.Code(err) == "invalid argument":
		return fault.New(fault.InvalidArgument, "The browser cannot produce this input.")
	case bidi.Code(err) != "" || errors.Is(err, errGone):
		t.releaseInput(ctx)
		// Input that takes its own document away may end in an error.
		left, waitErr := t.await(ctx, time.Now().Add(t.settleBudget), func() bool {
			return f.gone || before != progress{f.document, f.navigations}
		})
		if left || waitErr != nil {
			return waitErr
		}
		return fault.New(fault.NotActionable, "The browser broke off the input, which may have arrived in part. Look at the page.").Because(err)
	}
	return err
}

// releaseInput lets go of the keys and buttons that an interrupted sequence left down.
func (t *turn) releaseInput(ctx context.Context) {
	t.conn.Send(context.WithoutCancel(ctx), "input.releaseActions", object{"context": t.top.id})
}
