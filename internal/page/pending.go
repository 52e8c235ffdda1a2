package page

import (
	"context"
	"errors"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
)

// Outline is not built yet.
func (b *Browser) Outline(context.Context, *caps.Call, api.OutlineArgs) (*api.OutlineResult, error) {
	return nil, errors.ErrUnsupported
}

// Extract is not built yet.
func (b *Browser) Extract(context.Context, *caps.Call, api.ExtractArgs) (*api.ExtractResult, error) {
	return nil, errors.ErrUnsupported
}

func (b *Browser) outlineStart(context.Context, frameID, int) ([]string, int, error) {
	return nil, 0, errGone
}
