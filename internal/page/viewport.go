package page

import (
	"cmp"
	"context"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/bidi"
)

// Resize sets the viewport of every tab. A side that is left out stays as it is.
func (b *Browser) Resize(ctx context.Context, call *caps.Call, args api.ResizeArgs) (*api.ResizeResult, error) {
	result := &api.ResizeResult{Width: args.Width, Height: args.Height}
	return result, b.take(ctx, call, &result.Report, thePage, func(t *turn) error {
		if args.Width == 0 || args.Height == 0 {
			size, err := b.ask[measures](ctx, t.top.id, "measure", nil)
			if err != nil {
				return err
			}
			result.Width, result.Height = cmp.Or(args.Width, size.ViewWidth), cmp.Or(args.Height, size.ViewHeight)
		}
		if err := t.begin(ctx, t.top); err != nil {
			return err
		}
		if _, err := b.reply[struct{}](ctx, t.top.id, b.patience, b.setViewport(ctx, result.Width, result.Height)); err != nil {
			return err
		}
		b.update(func() { b.memory.Width, b.memory.Height = result.Width, result.Height })
		s := t.settling("", !call.Step)
		s.frame = true
		_, err := s.run(ctx)
		return err
	})
}

func (b *Browser) viewport() (width, height int) {
	return cmp.Or(b.opts.Memory.Width, b.opts.Width), cmp.Or(b.opts.Memory.Height, b.opts.Height)
}

func (b *Browser) setViewport(ctx context.Context, width, height int) *bidi.Pending {
	return b.conn.Send(ctx, "browsingContext.setViewport", object{
		"userContexts": b.userContexts(), "viewport": object{"width": width, "height": height},
	})
}
