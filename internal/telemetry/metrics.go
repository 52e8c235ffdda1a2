package telemetry

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/browserflow/browserflow/internal/bus"
)

const (
	listingTimeout = 2 * time.Second
	// Anyone may scrape, so the backend is asked no more often than this.
	listingLife = 2 * time.Second
)

// meters holds the metrics. Every label's value is one of this program's constants.
type meters struct {
	opts         Options
	subscription *bus.Subscription
	all          []*family

	calls, durations, refusals, queued      *family
	opened, ended, live                     *family
	ready, nodes, slots, used               *family
	busDropped, busPeak                     *family
	commands, listenerDropped, listenerPeak *family
	build, goroutines                       *family
	process                                 []*family

	peakMu sync.Mutex

	scrapeMu sync.Mutex
	listedAt time.Time
}

func newMeters(opts Options) *meters {
	m := &meters{opts: opts}
	add := func(kind, name, help string, buckets ...float64) *family {
		added := &family{name, kind, help, buckets, metrics.NewSet()}
		m.all = append(m.all, added)
		return added
	}
	m.calls = add("counter", "browserflow_calls_total", "Tool calls that finished.")
	m.durations = add("histogram", "browserflow_call_duration_seconds", "How long tool calls took, their wait for a turn included.",
		0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
	m.refusals = add("counter", "browserflow_calls_forbidden_total", "Calls that were refused as forbidden.")
	m.queued = add("gauge", "browserflow_queue_depth", "Calls that are waiting for their turn, in all workspaces.")
	m.opened = add("counter", "browserflow_sessions_opened_total", "Sessions that opened.")
	m.ended = add("counter", "browserflow_sessions_ended_total", "Sessions that ended, by cause.")
	m.live = add("gauge", "browserflow_browsers_live", "Browsers that this process holds.")
	m.ready = add("gauge", "browserflow_backend_ready", "1 if the Grid or this computer could take a session.")
	m.nodes = add("gauge", "browserflow_backend_nodes", "Machines that run browsers.")
	m.slots = add("gauge", "browserflow_backend_slots", "Sessions that the Grid or this computer can hold at once.")
	m.used = add("gauge", "browserflow_backend_slots_used", "Sessions that the Grid or this computer holds, for any client.")
	m.busDropped = add("counter", "browserflow_bus_dropped_total", "Events that a subscriber lost by falling behind.")
	m.busPeak = add("gauge", "browserflow_bus_queue_peak", "The most events that have waited for a subscriber.")
	m.commands = add("histogram", "browserflow_bidi_command_duration_seconds", "Round trips to browsers.",
		0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10)
	m.listenerDropped = add("counter", "browserflow_bidi_dropped_total", "Browser events that a listener lost by falling behind.")
	m.listenerPeak = add("gauge", "browserflow_bidi_queue_peak", "The most browser events that have waited for a listener.")
	m.build = add("gauge", "browserflow_build_info", "The version that is running.")
	m.goroutines = add("gauge", "go_goroutines", "Goroutines that exist.")
	m.process = []*family{
		add("counter", "process_cpu_seconds_total", "Processor time used, browsers aside."),
		add("gauge", "process_resident_memory_bytes", "Resident memory, browsers aside."),
		add("gauge", "process_open_fds", "Open file descriptors."),
	}
	m.subscription = opts.Bus.Subscribe("metrics", m.count)
	return m
}

func (m *meters) count(event bus.Event) {
	switch event := event.(type) {
	case bus.CallFinished:
		labels := []string{"tool", event.Tool, "surface", event.Surface, "outcome", event.Outcome, "browser", cmp.Or(event.Browser, "none")}
		m.calls.counter(labels...).Inc()
		m.durations.histogram(labels...).Update(event.Duration.Seconds())
	case bus.SessionOpened:
		m.opened.counter("browser", event.Browser).Inc()
	case bus.SessionEnded:
		m.ended.counter("browser", event.Browser, "cause", string(event.Cause)).Inc()
	}
}

func (m *meters) drained(listener string, peak, dropped int) {
	m.listenerDropped.counter("listener", listener).Add(dropped)
	highest := m.listenerPeak.gauge("listener", listener)
	m.peakMu.Lock()
	defer m.peakMu.Unlock()
	highest.Set(max(highest.Get(), float64(peak)))
}

// ServeHTTP answers /metrics in the Prometheus text format.
func (t *Telemetry) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if t.meters == nil {
		http.Error(w, "Metrics are off. The setting telemetry.metrics turns them on.", http.StatusNotFound)
		return
	}
	t.meters.measure(r.Context())
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	for _, family := range t.meters.all {
		family.write(w)
	}
}

// measure sets the metrics that are read rather than counted.
func (m *meters) measure(ctx context.Context) {
	m.scrapeMu.Lock()
	defer m.scrapeMu.Unlock()
	if time.Since(m.listedAt) > listingLife {
		m.measureBackend(context.WithoutCancel(ctx))
		m.listedAt = time.Now()
	}
	m.live.gauge().Set(float64(m.opts.Live()))
	m.queued.gauge().Set(float64(m.opts.Waiting()))
	for _, stat := range m.opts.Bus.Stats() {
		m.busDropped.counter("subscriber", stat.Name).Set(stat.Dropped)
		m.busPeak.gauge("subscriber", stat.Name).Set(float64(stat.Peak))
	}
	m.build.gauge("version", m.opts.Version).Set(1)
	m.goroutines.gauge().Set(float64(runtime.NumGoroutine()))
	m.measureProcess()
}

// measureBackend shows a backend that does not answer as having nothing.
func (m *meters) measureBackend(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, listingTimeout)
	defer cancel()
	listing, _ := m.opts.Listing(ctx)
	ready := 0.0
	if listing.Ready {
		ready = 1
	}
	m.ready.gauge().Set(ready)
	m.nodes.gauge().Set(float64(listing.Nodes))
	m.slots.gauge().Set(float64(listing.Slots))
	m.used.gauge().Set(float64(len(listing.Sessions)))
}

// measureProcess picks from the library's process metrics, most of which break Prometheus's naming rules.
func (m *meters) measureProcess() {
	var lines bytes.Buffer
	metrics.WriteProcMetrics(&lines)
	metrics.WriteFDMetrics(&lines)
	for line := range strings.Lines(lines.String()) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		for _, family := range m.process {
			if value, err := strconv.ParseFloat(text, 64); family.name == name && err == nil {
				family.gauge().Set(value)
			}
		}
	}
}
