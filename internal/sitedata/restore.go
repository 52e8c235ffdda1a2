package sitedata

import (
	"context"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/workspace"
)

// Restore puts saved data into a new browser, whose one tab it leaves blank.
// It contacts no site, and says what it had to skip.
func Restore(ctx context.Context, conn *bidi.Conn, data workspace.SiteData) (skipped []string, err error) {
	if skipped, err = writeCookies(ctx, conn, data.Cookies); err != nil {
		return nil, err
	}
	fill := func(into tab, all []api.OriginStorage, afterEach func(ctx context.Context, origin string) error) error {
		return into.standingIn(ctx, func() error {
			for _, storage := range all {
				err := into.at(ctx, storage.Origin, func(ctx context.Context) error {
					_, err := into.run[any](ctx, "write", storage.Origin, storage)
					return err
				})
				if err == nil {
					err = afterEach(ctx, storage.Origin)
				} else if onlyThisOrigin(ctx, err) {
					skipped = append(skipped, storage.Origin+": its storage could not be written")
					err = into.visit(ctx, blank)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}

	// sessionStorage belongs to a tab, so it goes through the caller's own.
	if own := filter(data.Storage, hasSessionStorage); len(own) > 0 {
		tabs, err := tree(ctx, conn, map[string]any{"maxDepth": 0})
		if err == nil {
			first := tab{conn, tabs[0].ID}
			err = fill(first, own, first.leave)
		}
		if err != nil {
			return nil, err
		}
	}
	if shared := filter(data.Storage, func(s api.OriginStorage) bool { return !hasSessionStorage(s) }); len(shared) > 0 {
		created, err := conn.Call[browsingContext](ctx, "browsingContext.create", map[string]any{"type": "tab", "background": true})
		if err != nil {
			return nil, err
		}
		spare := tab{conn, created.ID}
		defer spare.undo(ctx, "browsingContext.close", created)
		if err := fill(spare, shared, func(context.Context, string) error { return nil }); err != nil {
			return nil, err
		}
	}
	return skipped, nil
}

func hasSessionStorage(storage api.OriginStorage) bool { return len(storage.SessionStorage) > 0 }
