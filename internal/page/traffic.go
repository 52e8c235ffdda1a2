package page

import (
	"strings"
	"time"
)

const (
	// mostRequests bounds what is remembered about one call's requests.
	mostRequests = 5000
	// urlLength is how much of a URL the page-side watch reports.
	urlLength = 500
)

// traffic is what the browser has requested since the running call, or the last one, began to act.
type traffic struct {
	acting bool
	urls   map[string]string // by request id
	// polled and asked are the URLs that the page says background work and the action requested.
	polled, asked map[string]bool
	// code holds the scripts and style sheets on their way, which the page-side watch cannot see.
	code     map[string]bool
	codeCame time.Time
}

func newTraffic() traffic {
	return traffic{acting: true, urls: map[string]string{}, polled: map[string]bool{}, asked: map[string]bool{}, code: map[string]bool{}}
}

func (t *traffic) sent(e event, inCurrentTab bool) {
	if !t.acting || len(t.urls) >= mostRequests {
		return
	}
	address, _, _ := strings.Cut(e.Request.URL, "#")
	t.urls[e.Request.ID] = strings.Clone(prefix(address, urlLength))
	if inCurrentTab && (e.Request.Destination == "script" || e.Request.Destination == "style") {
		t.code[e.Request.ID] = true
	}
}

func (t *traffic) ended(e event) {
	if t.code[e.Request.ID] {
		delete(t.code, e.Request.ID)
		t.codeCame = time.Now()
	}
}

// attribute takes the page-side watch's list of requests.
func (t *traffic) attribute(requested string) {
	for line := range strings.SplitSeq(requested, "\n") {
		if address, ok := strings.CutPrefix(line, "-"); ok {
			t.polled[address] = true
		} else if address, ok := strings.CutPrefix(line, "+"); ok {
			t.asked[address] = true
		}
	}
}

// Background says that a request was made by polling or by an earlier call, and not by the latest call.
func (b *Browser) Background(requestID string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	address, during := b.traffic.urls[requestID]
	if !during {
		return len(b.traffic.urls) < mostRequests
	}
	return b.traffic.polled[address] && !b.traffic.asked[address]
}
