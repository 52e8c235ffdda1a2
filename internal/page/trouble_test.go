package page

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/testbed"
)

// eachOwnBrowser runs a test that spoils or sets up its browser.
func eachOwnBrowser(t *testing.T, opts Options, test func(t *testing.T, p *testPage)) {
	testbed.EachBrowser(t, func(t *testing.T, kind string) {
		browser, conn := testbed.Open(t, testbed.Spec(kind))
		opts.Kind, opts.Transfer = kind, browser
		p := newTestPage(t, attach(t, conn, opts))
		t.Cleanup(func() { p.Close() })
		test(t, p)
	})
}

func TestBrowserIsUsableAfterAPageHangs(t *testing.T) {
	eachOwnBrowser(t, Options{ScriptTimeout: leastPatience}, func(t *testing.T, p *testPage) {
		page := p.serve(`<title>Hang</title><button onclick="while (true);">Hang</button>`)
		p.open(page)
		p.fails(p.Interact, clickOn("button"), fault.Timeout, "does not answer")
		after := p.ok(p.ExecuteScript, api.ExecuteScriptArgs{Script: "return document.title"})
		if after.Reopened == nil || string(after.Result) != `"Hang"` || len(p.State().Tabs) != 1 {
			t.Errorf("%+v", after)
		}

		p.holds("document.hasFocus()", "true")

		p.opts.ScriptTimeout = time.Second / 2
		p.fails(p.ExecuteScript, api.ExecuteScriptArgs{Script: "window.kept = 1; await new Promise(() => {})"}, fault.Timeout)
		p.opts.ScriptTimeout = leastPatience
		p.holds("kept", "1")

		p.opts.PageLoadTimeout = time.Second
		p.fails(p.Navigate, api.NavigateArgs{URL: p.site + p.serve(`<script>while (true);</script>`)}, fault.Timeout)
		p.opts.PageLoadTimeout = defaultTimeout
		p.mentions(p.open(page).Title, "Hang")

		// Firefox has no address that ends a renderer.
		if p.opts.Kind == backend.Chrome {
			p.conn.Send(p.ctx, "browsingContext.navigate", object{"context": p.tab().id, "url": "chrome://kill", "wait": "none"})
			p.fails(p.Assert, api.AssertArgs{Script: "return false", WaitTimeout: patient}, fault.Timeout)
			p.mentions(p.open(page).Changed, "Hang")
		}
	})
}

func TestSettingsReattachingAndLoss(t *testing.T) {
	opts := Options{Width: 800, Height: 600, Locale: "de-CH", Timezone: "Asia/Tokyo", UserAgent: "Tester/1"}
	eachOwnBrowser(t, opts, func(t *testing.T, p *testPage) {
		p.mux.HandleFunc("/end", func(http.ResponseWriter, *http.Request) { p.conn.Abort() })
		p.html(`<h1>First</h1>`)
		p.ok(p.Tab, api.TabArgs{Action: api.TabActionOpen, URL: p.site + p.serve(`<button onclick="fetch('/end').then(() => fetch('/reply?ms=60000'))">End</button>`)})
		p.holds("[innerWidth, navigator.language, new Date(0).getHours(), navigator.userAgent]", `[800,"de-CH",9,"Tester/1"]`)
		p.ok(p.Resize, api.ResizeArgs{Width: 500})

		p.Close()
		again := p.opts
		again.Memory = p.Memory()
		p.Browser = attach(t, p.conn, again)
		p.holds("[innerWidth, innerHeight, document.querySelector('button').textContent]", `[500,600,"End"]`)

		left, leave := context.WithTimeout(p.ctx, 100*time.Millisecond)
		defer leave()
		if _, err := p.Assert(left, p.call(), api.AssertArgs{URL: "never", WaitTimeout: 300}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a caller that left got %v", err)
		}

		for _, retryable := range []bool{false, true} {
			_, err := p.Interact(p.ctx, p.call(), clickOn("button"))
			if !errors.Is(err, bidi.ErrClosed) || fault.From(err).Retryable != retryable {
				t.Errorf("got %v, want a closed connection with retryable=%t", err, retryable)
			}
		}
	})
}
