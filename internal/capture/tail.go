package capture

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
)

const (
	tailQueue = 500
	// tailPatience is how long a request's row waits for the end of its body, which may never be announced.
	tailPatience = 250 * time.Millisecond
)

// tails fans rows out to whoever is watching. It keeps nothing.
type tails struct {
	mu       sync.RWMutex
	watchers map[topic][]*watcher
}

type topic struct {
	workspace string
	kind      api.TailKind
}

type watcher struct {
	queue   chan api.TailEvent
	dropped atomic.Int64
	end     context.CancelFunc
}

// TailCapture streams a workspace's console or requests, across its sessions, until the caller leaves.
func (s *Service) TailCapture(ctx context.Context, call *caps.Call, args api.TailCaptureArgs) error {
	ctx, end := context.WithCancel(ctx)
	defer end()
	w := &watcher{queue: make(chan api.TailEvent, tailQueue), end: end}
	defer s.tails.join(topic{call.Workspace, args.Kind}, w)()
	for next := (api.TailEvent{}); call.Emit(next) == nil; {
		if dropped := w.dropped.Swap(0); dropped > 0 {
			next = api.TailEvent{Dropped: int(dropped)}
			continue
		}
		select {
		case next = <-w.queue:
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}

func (t *tails) join(to topic, w *watcher) (leave func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.watchers == nil {
		t.watchers = map[topic][]*watcher{}
	}
	t.watchers[to] = append(t.watchers[to], w)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.watchers[to] = slices.DeleteFunc(t.watchers[to], func(other *watcher) bool { return other == w }); len(t.watchers[to]) == 0 {
			delete(t.watchers, to)
		}
	}
}

func (t *tails) end(workspace string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for to, watchers := range t.watchers {
		if to.workspace == workspace {
			for _, w := range watchers {
				w.end()
			}
			delete(t.watchers, to)
		}
	}
}

func (t *tails) listening(workspace string, kind api.TailKind) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return len(t.watchers[topic{workspace, kind}]) > 0
}

// send never blocks: a watcher that falls behind is told how much it missed.
func (t *tails) send(workspace string, kind api.TailKind, event api.TailEvent) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, w := range t.watchers[topic{workspace, kind}] {
		select {
		case w.queue <- event:
		default:
			w.dropped.Add(1)
		}
	}
}

// tailRequest sends a request's row once: when it ends, or soon after its headers if it does not.
func (t *Tap) tailRequest(r *request) {
	if r.Pending || !t.tails.listening(t.workspace, api.TailKindNetwork) {
		return
	}
	send := func() {
		if r.tailed {
			return
		}
		r.tailed = true
		row := r.Request
		if row.Seq == 0 {
			row.Seq = t.buffer.nextSeq()
		}
		t.tails.send(t.workspace, api.TailKindNetwork, api.TailEvent{Request: &row})
	}
	if r.done {
		send()
		return
	}
	time.AfterFunc(tailPatience, func() {
		t.buffer.mu.Lock()
		defer t.buffer.mu.Unlock()
		send()
	})
}
