// Package bus tells subscribers that sessions open and end and that calls finish.
// Publishing never blocks: a subscriber that falls behind loses events, which are counted.
package bus

import (
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// QueueLimit is how many events may wait for one subscriber.
const QueueLimit = 1000

// Bus carries events within one process. A bridge between replicas subscribes to
// send them out, and gives those that it receives to Relay.
type Bus struct {
	mu            sync.Mutex
	subscriptions []*Subscription
	stats         map[string]*Stat
}

// Stat is how the subscribers of one name have kept up.
type Stat struct {
	Name    string
	Dropped uint64
	Peak    int // the longest that a queue has been
}

// Subscription is one subscriber's queue and the goroutine that drains it.
type Subscription struct {
	bus     *Bus
	relayed bool
	queue   chan Event
	done    chan struct{}

	// Guarded by bus.mu.
	stat     *Stat
	dropping bool
}

// New makes a bus. It runs no goroutine of its own.
func New() *Bus { return &Bus{stats: map[string]*Stat{}} }

// Publish queues an event of this process for every subscriber.
func (b *Bus) Publish(event Event) { b.deliver(event, false) }

// Relay queues another replica's event for those who called SubscribeEverywhere.
func (b *Bus) Relay(event Event) { b.deliver(event, true) }

// Subscribe calls handle with each event of this process, in order, until Stop.
// The name becomes a metric's label, so it is a constant.
func (b *Bus) Subscribe(name string, handle func(Event)) *Subscription {
	return b.subscribe(name, false, handle)
}

// SubscribeEverywhere is Subscribe with the events of other replicas as well.
func (b *Bus) SubscribeEverywhere(name string, handle func(Event)) *Subscription {
	return b.subscribe(name, true, handle)
}

// Stats covers every name that has ever subscribed, in order of name.
func (b *Bus) Stats() []Stat {
	b.mu.Lock()
	defer b.mu.Unlock()
	stats := make([]Stat, 0, len(b.stats))
	for _, stat := range b.stats {
		stats = append(stats, *stat)
	}
	slices.SortFunc(stats, func(a, b Stat) int { return strings.Compare(a.Name, b.Name) })
	return stats
}

func (b *Bus) subscribe(name string, relayed bool, handle func(Event)) *Subscription {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stats[name] == nil {
		b.stats[name] = &Stat{Name: name}
	}
	s := &Subscription{bus: b, relayed: relayed, queue: make(chan Event, QueueLimit), done: make(chan struct{}), stat: b.stats[name]}
	b.subscriptions = append(b.subscriptions, s)
	go func() {
		defer close(s.done)
		for event := range s.queue {
			handleSafely(name, handle, event)
		}
	}()
	return s
}

func (b *Bus) deliver(event Event, relayed bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, s := range b.subscriptions {
		if relayed && !s.relayed {
			continue
		}
		select {
		case s.queue <- event:
			s.stat.Peak = max(s.stat.Peak, len(s.queue), 1)
			s.dropping = false
		default:
			if !s.dropping {
				slog.Warn("a bus subscriber is losing events", "subscriber", s.stat.Name)
			}
			s.stat.Dropped++
			s.dropping = true
		}
	}
}

func handleSafely(name string, handle func(Event), event Event) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a bus subscriber panicked", "subscriber", name, "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	handle(event)
}

// Stop ends the subscription and returns once its queued events are handled, so
// the handler itself must not call it. It may be called again.
func (s *Subscription) Stop() {
	s.bus.mu.Lock()
	if at := slices.Index(s.bus.subscriptions, s); at >= 0 {
		s.bus.subscriptions = slices.Delete(s.bus.subscriptions, at, at+1)
		close(s.queue)
	}
	s.bus.mu.Unlock()
	<-s.done
}
