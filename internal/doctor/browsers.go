package doctor

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/local"
)

// The page needs no network, so the check fails only for the browser's own reasons.
const (
	testTitle = "browserflow"
	testPage  = "data:text/html,<title>" + testTitle + "</title>"
)

// browsers opens a page with the default browser, which is needed if the backend
// is, and then with the other kind.
func (r *report) browsers(ctx context.Context, source backend.Backend, spec backend.Spec, needed bool) {
	trouble := unusable
	if needed {
		trouble = failed
	}
	other := backend.Firefox
	if r.browser(ctx, source, spec, trouble) == backend.Firefox {
		other = backend.Chrome
	}
	spec.Browser, spec.Version = other, ""
	r.browser(ctx, source, spec, unusable)
}

// browser checks one browser, and returns its kind if that is known.
func (r *report) browser(ctx context.Context, source backend.Backend, spec backend.Spec, trouble string) string {
	announced := false
	spec.Progress = func(_, _ int, message string) {
		if !announced {
			announced = true
			r.line(skipped, source.Name(), "%s…", message)
		}
	}
	began := time.Now()
	info, err := openPage(ctx, source, spec)
	kind := cmp.Or(info.Kind, spec.Browser)
	subject := source.Name() + " " + cmp.Or(kind, "browser")
	if err != nil {
		r.line(trouble, subject, "%v", err)
		return kind
	}
	r.line(ok, subject, "version %s opened a page in %.1f s", info.Version, time.Since(began).Seconds())
	if here, isLocal := source.(*local.Backend); isLocal {
		for _, path := range here.Programs(ctx, spec) {
			r.line("", "", "%s", path)
		}
	}
	return kind
}

func openPage(ctx context.Context, source backend.Backend, spec backend.Spec) (backend.Info, error) {
	browser, err := source.Open(ctx, spec)
	if err != nil {
		return backend.Info{}, err
	}
	defer browser.Quit(context.WithoutCancel(ctx)) //nolint:errcheck // the check is of the page
	conn, err := browser.Connect(ctx, bidi.Options{})
	if err != nil {
		return backend.Info{}, err
	}
	defer conn.Abort()
	return browser.Info(), readTitle(ctx, conn)
}

func readTitle(ctx context.Context, conn *bidi.Conn) error {
	tab, err := conn.Call[struct {
		Context string `json:"context"`
	}](ctx, "browsingContext.create", map[string]any{"type": "tab"})
	if err != nil {
		return err
	}
	if err := conn.Do(ctx, "browsingContext.navigate", map[string]any{"context": tab.Context, "url": testPage, "wait": "complete"}); err != nil {
		return err
	}
	title, err := conn.Call[struct {
		Result struct {
			Value string `json:"value"`
		} `json:"result"`
	}](ctx, "script.evaluate", map[string]any{"expression": "document.title", "target": tab, "awaitPromise": false})
	if err == nil && title.Result.Value != testTitle {
		return errors.New("it started, but showed another page than the one asked for")
	}
	return err
}
