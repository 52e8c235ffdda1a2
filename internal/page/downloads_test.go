package page

import (
	"testing"
	"time"

	"github.com/browserflow/browserflow/internal/testbed"
)

func TestOfDownloadsThatBeginTogetherEachIsKeptOrReported(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *testPage) {
		p.html(`<script>save = text => Object.assign(document.createElement('a'), { href: URL.createObjectURL(new Blob([text])), download: 'same.txt' }).click()</script>`)
		for range testbed.Repeats(2, 30) {
			p.eval("setTimeout(() => ['a', 'b', 'c'].forEach(save), 600)")
			var stored, failures []string
			ended, err := p.await(p.ctx, time.Now().Add(patient*time.Second), func() bool {
				stored, failures = p.downloads.stored, p.downloads.failures
				return len(stored)+len(failures) == 3
			})
			p.check(err)
			p.update(func() { p.downloads.stored, p.downloads.failures = nil, nil })
			contents := map[string]bool{}
			for _, uri := range stored {
				contents[p.stored(uri)] = true
			}
			if !ended || len(stored) == 0 || len(contents) != len(stored) {
				t.Fatalf("%q hold %v, beside %q", stored, contents, failures)
			}
		}
	})
}
