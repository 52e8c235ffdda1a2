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
	// asked holds the URLs that the page says the action requested.
	asked map[string]bool
	// code holds the scripts and style sheets on their way, which the page-side watch cannot see.
	code     map[string]bool
	codeCame time.Time

	// polls outlasts a call. It holds the paths that the page has requested by itself, since the
	// watch's lists miss a round that comes just before the action begins, or just after it settles.
	polls map[string]bool
	// unlisted holds the paths of the fetches since the watch's last list.
	unlisted []string
}

// restart forgets the last call's requests. Those that came after its last list were not its doing.
func (t *traffic) restart(acting bool) {
	polls := t.polls
	if polls == nil || len(polls) > mostRequests {
		polls = map[string]bool{}
	}
	for _, path := range t.unlisted {
		polls[path] = true
	}
	*t = traffic{acting: acting, polls: polls, urls: map[string]string{}, asked: map[string]bool{}, code: map[string]bool{}}
}

// pathOf is what the rounds of a poll have in common.
func pathOf(address string) string {
	path, _, _ := strings.Cut(prefix(address, urlLength), "?")
	return strings.Clone(path)
}

func (t *traffic) sent(e event, inCurrentTab bool) {
	address, _, _ := strings.Cut(e.Request.URL, "#")
	if e.Request.Destination == "" && len(t.unlisted) < mostRequests {
		t.unlisted = append(t.unlisted, pathOf(address))
	}
	if !t.acting || len(t.urls) >= mostRequests {
		return
	}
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
	t.unlisted = nil
	for line := range strings.SplitSeq(requested, "\n") {
		if address, ok := strings.CutPrefix(line, "-"); ok {
			t.polls[pathOf(address)] = true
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
	return !b.traffic.asked[address] && b.traffic.polls[pathOf(address)]
}
