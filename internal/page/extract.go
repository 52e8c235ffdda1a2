package page

import (
	"context"
	"errors"
	"strings"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

// extractQuery is the argument of the page-side extract and extractAll commands.
type extractQuery struct {
	Ref       string            `json:"ref,omitzero"`
	Selector  *api.Selector     `json:"selector,omitzero"`
	Format    api.ExtractFormat `json:"format"`
	Attribute string            `json:"attribute,omitzero"`
}

// piece is some of a document's content, and the frame whose content comes next, if any.
type piece struct {
	Text  string  `json:"text"`
	Frame frameID `json:"frame"`
}

// Extract reads the content or an attribute of the page, of one element, or of every match.
func (b *Browser) Extract(ctx context.Context, call *caps.Call, args api.ExtractArgs) (*api.ExtractResult, error) {
	if args.Selector == nil && (args.All || args.Attribute != "") {
		return nil, fault.New(fault.InvalidArgument, "all and attribute need a selector. Say which elements to read")
	}
	query := extractQuery{Format: args.Format, Attribute: args.Attribute}
	if query.Attribute != "" {
		query.Format = api.ExtractFormatText
	}
	result := new(api.ExtractResult)
	err := b.read(ctx, call, args.URL, &result.Report, func(ctx context.Context, top frameID) (err error) {
		if args.All && args.Selector.Nth == nil {
			result.Items, err = b.extractAll(ctx, call, *args.Selector, args.WaitTimeout, query)
			return err
		}
		root, err := b.scope(ctx, call, top, args.Selector, args.WaitTimeout)
		if err != nil {
			return err
		}
		text, err := b.extractOne(ctx, root, query)
		if args.All {
			result.Items = []string{text}
		} else {
			result.Text = &text
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (b *Browser) extractOne(ctx context.Context, root element, query extractQuery) (string, error) {
	query.Ref = root.Ref
	pieces, err := b.ask[*[]piece](ctx, root.Frame, "extract", query)
	switch {
	case err != nil:
		return "", err
	case pieces == nil:
		return "", errGone
	case len(*pieces) == 0:
		return "", fault.New(fault.NotFound, "The element has no attribute %q. Extract it as html to see those it has", query.Attribute)
	}
	return b.render(ctx, *pieces, query.Format)
}

// extractAll gives a text for each match; it is empty for one that lacks the attribute.
func (b *Browser) extractAll(ctx context.Context, call *caps.Call, selector api.Selector, wait float64, query extractQuery) ([]string, error) {
	frames, err := b.locateAll(ctx, call, selector, duration(wait))
	if err != nil {
		return nil, err
	}
	query.Selector = &selector
	items := []string{}
	for _, frame := range frames {
		matches, err := b.ask[[][]piece](ctx, frame, "extractAll", query)
		if err != nil {
			return nil, err
		}
		for _, pieces := range matches {
			text, err := b.render(ctx, pieces, query.Format)
			if err != nil {
				return nil, err
			}
			items = append(items, text)
		}
	}
	return items, nil
}

// render makes the final text of one element's pieces.
func (b *Browser) render(ctx context.Context, pieces []piece, format api.ExtractFormat) (string, error) {
	var text strings.Builder
	if err := b.stitch(ctx, &text, pieces, format); err != nil {
		return "", err
	}
	if format != api.ExtractFormatMarkdown {
		return text.String(), nil
	}
	// Markdown's escapes would hide a secret from any later masking.
	return markdownOf(b.mask(text.String()))
}

// stitch writes pieces with the content of their frames in between.
func (b *Browser) stitch(ctx context.Context, text *strings.Builder, pieces []piece, format api.ExtractFormat) error {
	for _, each := range pieces {
		text.WriteString(each.Text)
		if each.Frame == "" {
			continue
		}
		inner, err := b.ask[[]piece](ctx, each.Frame, "extract", extractQuery{Format: format})
		if err != nil && !errors.Is(err, errGone) {
			return err
		}
		if err := b.stitch(ctx, text, inner, format); err != nil {
			return err
		}
	}
	return nil
}
