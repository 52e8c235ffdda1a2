package capture

import (
	"sync"
	"time"
	"unicode/utf8"
)

const (
	maxRows   = 1000 // of each kind
	maxVisits = 5
)

// buffer is what has been captured in one workspace.
type buffer struct {
	mask   *mask
	ttl    time.Duration
	expiry *time.Timer

	// mu also guards the rows, their visits, and the state of every Tap that feeds them.
	mu         sync.Mutex
	seq        int
	entries    []*entry   // oldest first
	requests   []*request // oldest first
	visits     []*visit   // those that arrived, oldest first; never empty
	lastVisit  int        // the highest number given out
	lastRow    time.Time
	replay     replayMark
	unreported earlier
}

// visit is one navigation of a tab, and all that was captured until the next.
// Visit 0 is whatever came before the first.
type visit struct {
	number     int
	requests   int // how many were given an id
	firstError string
	// Rows that were counted and not kept.
	static, debug, evictedEntries, evictedRequests, dropped int
	habits                                                  habits
}

func newBuffer(ttl time.Duration, mask *mask) *buffer {
	b := &buffer{mask: mask, ttl: ttl, visits: []*visit{{}}}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.expiry = time.AfterFunc(ttl, b.expire)
	return b
}

func (b *buffer) current() *visit { return b.visits[len(b.visits)-1] }

// newVisit numbers a navigation that has begun. It may never arrive, as with a download.
func (b *buffer) newVisit() *visit {
	b.lastVisit++
	return &visit{number: b.lastVisit}
}

// arrive makes a visit the current one, unless a later one in another tab got there first.
func (b *buffer) arrive(v *visit) {
	if v.number > b.current().number {
		b.current().habits = nil
		b.visits, _ = push(b.visits, v, maxVisits)
	}
}

// lastVisits returns the newest visits, at least one and at most count.
func (b *buffer) lastVisits(count int) []*visit {
	return b.visits[max(0, len(b.visits)-max(1, count)):]
}

// pagesBackTo is the `pages` with which a read includes a visit's rows.
func (b *buffer) pagesBackTo(v *visit) int {
	pages := 1
	for pages < len(b.visits) && b.lastVisits(pages)[0].number > v.number {
		pages++
	}
	return pages
}

func (b *buffer) nextSeq() int {
	b.seq++
	return b.seq
}

func (b *buffer) keepEntry(e *entry) {
	var evicted *entry
	if b.entries, evicted = push(b.entries, e, maxRows); evicted != nil {
		evicted.visit.evictedEntries++
	}
	b.touch()
}

func (b *buffer) keepRequest(r *request) {
	var evicted *request
	if b.requests, evicted = push(b.requests, r, maxRows); evicted != nil {
		evicted.visit.evictedRequests++
		delete(evicted.tap.open, evicted.hop)
	}
	b.touch()
}

func (b *buffer) forgetRequests() {
	for _, r := range b.requests {
		delete(r.tap.open, r.hop)
	}
	b.requests = nil
}

func (b *buffer) touch() {
	if b.lastRow.IsZero() {
		b.expiry.Reset(b.ttl)
	}
	b.lastRow = time.Now()
}

// expire empties the buffer once it has gained no row for its TTL.
func (b *buffer) expire() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if left := b.ttl - time.Since(b.lastRow); left > 0 {
		b.expiry.Reset(left)
		return
	}
	b.forgetRequests()
	b.entries, b.lastRow, b.unreported = nil, time.Time{}, earlier{}
	for _, v := range b.visits {
		*v = visit{number: v.number, requests: v.requests}
	}
}

// push appends to a list of at most limit items, and returns the oldest if it had to go.
func push[T any](list []T, item T, limit int) (pushed []T, evicted T) {
	if len(list) >= limit {
		list[0], evicted = evicted, list[0]
		list = list[1:]
	}
	return append(list, item), evicted
}

// clip shortens text to about limit bytes, and lets go of the rest. Mask first:
// a secret that is cut in two is no longer recognised.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}
