package page

import (
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"

	"github.com/browserflow/browserflow/internal/fault"
)

// markdownOf converts HTML to GitHub-flavoured Markdown, with tables unpadded to save characters.
func markdownOf(html string) (string, error) {
	markdown, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false)),
		strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(
			table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
			table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
			table.WithHeaderPromotion(true),
		),
	)).ConvertString(html)
	if err != nil {
		return "", fault.New(fault.TooLarge, "The page could not be converted to Markdown (%v). Extract it as text, or select a part of it", err)
	}
	return markdown, nil
}
