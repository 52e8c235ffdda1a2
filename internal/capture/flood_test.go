package capture

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/testbed"
)

// flood logs 5,000 lines and makes 200 fetches, so many times over.
func (p *tab) flood(times int) {
	for range times {
		p.run(`const fetches = [];
			for (let i = 0; i < 5000; i++) {
				console.log("line", i);
				if (i % 25 === 0) fetches.push(fetch("/ok?" + i, {cache: "no-store"}).then((r) => r.text()));
			}
			await Promise.all(fetches)`)
	}
}

func TestAFloodLosesNothingBeforeTheCap(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *tab) {
		times := testbed.Repeats(1, 10)
		p.visit("/")
		p.flood(times)
		console, network := p.console(api.ReadConsoleArgs{}), p.network(api.ReadNetworkArgs{Filter: api.NetworkFilterXhr})
		same(t, "entries", []any{console.Total, console.NotKept}, []any{maxRows, map[string]int{"evicted": 5000*times - maxRows}})
		same(t, "the newest", console.Entries[len(console.Entries)-1].Text, "line 4999")
		same(t, "requests", []int{network.Total, network.NotKept["evicted"]}, []int{min(200*times, maxRows), max(0, 200*times+1-maxRows)})
	})
}

func TestHugeRowsAreBounded(t *testing.T) {
	b := newSimulation(t)
	var headers []any
	for i := range 100 {
		headers = append(headers, header(fmt.Sprint("X-", i, strings.Repeat("n", 500)), strings.Repeat("v", 5000)))
	}
	huge := strings.Repeat("é", 100_000)
	before := liveHeap()
	const rows = 30
	for range rows {
		b.log("error", huge, huge)
		b.answer(b.send("/"+huge, headers...), 500, headers...)
	}
	// A row of each kind holds 4 kB of text, 2 kB of URL and 16 kB of headers a side.
	if perRow := (liveHeap() - before) / rows; perRow > 60<<10 {
		t.Errorf("an entry and a request hold %d bytes", perRow)
	}
	detail, err := b.ReadRequest(t.Context(), b.call, api.ReadRequestArgs{ID: "0.1"})
	must(t, err)
	same(t, "headers", len(detail.RequestHeaders)+len(detail.ResponseHeaders)+detail.HeadersDropped, 200)
	runtime.KeepAlive(headers)
	runtime.KeepAlive(huge)
}

func liveHeap() int {
	runtime.GC()
	runtime.GC() // The second empties the pools.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// BenchmarkFlood reports the lag from reading a frame to having its row, and the heap that the rows hold.
func BenchmarkFlood(b *testing.B) {
	for _, kind := range testbed.Kinds() {
		for _, times := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/x%d", kind, times), func(b *testing.B) {
				p := sharedTab(b, kind)
				p.visit("/")
				lags := make([]time.Duration, 0, 1<<20)
				p.tap.listener.Stop()
				p.tap.listener = p.conn.Listen("capture", tappedEvents, func(event bidi.Event) {
					p.tap.handle(event)
					lags = append(lags, time.Since(event.ReadAt))
				})
				before := liveHeap()
				for b.Loop() {
					p.flood(times)
				}
				p.tap.listener.Stop()
				b.ReportMetric(float64(liveHeap()-before)/1e6, "MB-held")
				b.ReportMetric(float64(p.tap.listener.Dropped()), "dropped")
				slices.Sort(lags)
				for _, percentile := range []int{50, 95} {
					b.ReportMetric(lags[len(lags)*percentile/100].Seconds()*1000, fmt.Sprintf("ms-lag-p%d", percentile))
				}
			})
		}
	}
}

// BenchmarkEntry is the cost of turning a log event into a row, with no browser.
func BenchmarkEntry(b *testing.B) {
	s := newSimulation(b)
	event := s.event("log.entryAdded", logParams("info", "line 4999", "render"))
	for b.Loop() {
		s.tap.handle(event)
	}
}
