package page

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/fault"
)

func TestReadingAPageThatHasComeInPart(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *testPage) {
		rest := make(chan struct{})
		p.mux.HandleFunc("/halves", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			fmt.Fprint(w, "<!doctype html><h1>First</h1>", strings.Repeat(" ", 2048))
			http.NewResponseController(w).Flush()
			select {
			case <-rest:
				fmt.Fprint(w, "<h1>Second</h1>")
			case <-r.Context().Done():
			}
		})
		p.html(`<h1>Start</h1>`)
		p.callFunction(p.ctx, object{"context": p.tab().id}, "() => { location = '/halves' }")
		p.ok(p.Assert, api.AssertArgs{Text: "First", WaitTimeout: patient})
		p.fails(p.Assert, api.AssertArgs{Selector: byText("Second"), State: api.ElementStateHidden}, fault.AssertionFailed, "not all come")
		if part := p.outline(api.OutlineArgs{}); part.Settled == nil || !strings.Contains(part.Warning, "only a part") {
			t.Errorf("%+v", part)
		}
		p.settlePatiently()
		time.AfterFunc(100*time.Millisecond, func() { close(rest) })
		if whole := p.outline(api.OutlineArgs{}); whole.Settled != nil || !strings.Contains(whole.Outline, "Second") {
			t.Errorf("%+v", whole)
		}

		p.html(`<iframe></iframe>`)
		p.eval(`frames[0].document.write('Never closed')`)
		if written := p.outline(api.OutlineArgs{}); written.Settled != nil {
			t.Errorf("%+v", written)
		}
	})
}
