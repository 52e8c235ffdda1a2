package webdriver

import (
	"context"

	"github.com/browserflow/browserflow/internal/bidi"
)

// SaveDownloads makes Chrome save each download in folder, for the rest of the
// session. With a folder from its preferences alone, it would hold back scripts,
// installers and most files from plain http until a person agreed. A download now
// replaces one of the same name.
func SaveDownloads(ctx context.Context, conn *bidi.Conn, folder string) error {
	return conn.Do(ctx, "browser.setDownloadBehavior", map[string]any{
		"downloadBehavior": map[string]any{"type": "allowed", "destinationFolder": folder},
	})
}
