package bidi

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// A queue is bounded by weight, not by count, so that a burst of small events is kept whole.
	maxQueueBytes = 128 << 20
	eventOverhead = 256
)

// Event is one event from the browser. Listeners share Params: none may change it.
type Event struct {
	Method string
	Params jsontext.Value
	ReadAt time.Time
}

// Decode reads the event's parameters. Text that is not valid Unicode becomes U+FFFD.
func (e Event) Decode[T any]() (T, error) {
	var params T
	err := json.Unmarshal(e.Params, &params, lenient)
	return params, err
}

func (e Event) weight() int { return len(e.Params) + eventOverhead }

// Listener hands events to one handler, in order, on a goroutine of its own.
type Listener struct {
	conn   *Conn
	name   string
	events []string
	handle func(Event)

	wake     chan struct{}
	stop     chan struct{}
	stopOnce sync.Once
	done     chan struct{}

	mu       sync.Mutex
	queue    []entry // the first is being handled
	weight   int
	peak     int
	dropped  int
	reported int
}

// entry is an event, or the mark that a Flush waits for.
type entry struct {
	event   Event
	reached chan struct{}
}

// Listen calls handle for each of the named events ("log.entryAdded") or modules
// ("log") that the browser sends from now on; Subscribe makes it send them.
// The handler may send commands. name labels the listener in logs and metrics.
func (c *Conn) Listen(name string, events []string, handle func(Event)) *Listener {
	l := &Listener{
		conn: c, name: name, events: events, handle: handle,
		wake: make(chan struct{}, 1), stop: make(chan struct{}), done: make(chan struct{}),
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listeners = append(c.listeners, l)
	go l.run()
	return l
}

// Flush returns once every event read so far has been handled, or the listener
// has ended. The handler must not call it.
func (l *Listener) Flush(ctx context.Context) error {
	l.mu.Lock()
	if len(l.queue) == 0 {
		l.mu.Unlock()
		return nil
	}
	reached := make(chan struct{})
	l.queue = append(l.queue, entry{reached: reached})
	l.mu.Unlock()

	select {
	case <-reached:
	case <-l.done:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	return nil
}

// Stop discards what is queued and waits for a running handler, which therefore
// must not call it. Without Stop, a listener ends after the connection's last event.
func (l *Listener) Stop() {
	l.stopOnce.Do(func() { close(l.stop) })
	<-l.done
}

// Dropped counts the events that were lost because the queue was full.
func (l *Listener) Dropped() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.dropped
}

// Peak is the most events that have waited at once.
func (l *Listener) Peak() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.peak
}

// offer queues a wanted event, and never blocks.
func (l *Listener) offer(event Event) {
	module, _, _ := strings.Cut(event.Method, ".")
	if !slices.Contains(l.events, event.Method) && !slices.Contains(l.events, module) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.weight > 0 && l.weight+event.weight() > maxQueueBytes {
		l.dropped++
		return
	}
	l.queue = append(l.queue, entry{event: event})
	l.weight += event.weight()
	l.peak = max(l.peak, len(l.queue))
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

func (l *Listener) run() {
	defer close(l.done)
	defer l.leave()
	for {
		select {
		case <-l.wake:
			l.drain()
		case <-l.conn.done:
			l.drain()
			return
		case <-l.stop:
			return
		}
	}
}

func (l *Listener) leave() {
	l.conn.mu.Lock()
	defer l.conn.mu.Unlock()
	l.conn.listeners = slices.DeleteFunc(l.conn.listeners, func(other *Listener) bool { return other == l })
}

func (l *Listener) drain() {
	l.mu.Lock()
	for len(l.queue) > 0 && !l.stopped() {
		next := l.queue[0]
		if next.reached != nil {
			close(next.reached)
		} else {
			l.mu.Unlock()
			l.deliver(next.event)
			l.mu.Lock()
			l.weight -= next.event.weight()
		}
		l.queue[0] = entry{}
		l.queue = l.queue[1:]
	}
	l.queue = nil // A flood's array goes back to the collector.
	peak, lost := l.peak, l.dropped-l.reported
	l.reported = l.dropped
	l.mu.Unlock()

	if drained := l.conn.opts.Load().Drained; drained != nil {
		drained(l.name, peak, lost)
	}
}

func (l *Listener) stopped() bool {
	select {
	case <-l.stop:
		return true
	default:
		return false
	}
}

// deliver keeps a handler's bug, which a page's data may trigger, from ending the process.
func (l *Listener) deliver(event Event) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a listener panicked", "listener", l.name, "event", event.Method, "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	l.handle(event)
}
