package capture

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"log/slog"
	"time"

	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/page"
)

// maxBodyBytes is the largest body that the browser is asked to keep.
const maxBodyBytes = 10_000_000

//go:embed console.gen.js
var chromeConsoleScript string

var tappedEvents = []string{
	"log.entryAdded",
	"network.beforeRequestSent", "network.responseStarted", "network.responseCompleted", "network.fetchError",
	"browsingContext.contextCreated", "browsingContext.contextDestroyed",
	"browsingContext.navigationStarted", "browsingContext.navigationCommitted",
	"script.realmCreated", "script.realmDestroyed",
}

// Source describes the browser behind a connection. Its functions may be nil, and must not block.
type Source struct {
	// SessionID tells a new connection to the same browser from one to another.
	SessionID string
	// Kind is backend.Chrome or backend.Firefox.
	Kind string
	// IsSpare reports a tab of browserflow's own, which is not captured.
	IsSpare func(contextID string) bool
	// Background reports a request that the page's own polling made, not the running call.
	Background func(requestID string) bool
	// Action describes the latest call that acted on the page. Without it, every call acts from its start.
	Action func() page.Action
}

// Tap captures from one connection. A nil Tap stands for capture being off: its methods do nothing.
type Tap struct {
	workspace string
	buffer    *buffer
	tails     *tails
	conn      *bidi.Conn
	source    Source
	listener  *bidi.Listener
	matched   chan struct{} // signalled when a stamp has met its error

	// Guarded by buffer.mu.
	frames    frames
	open      map[hop]*request // requests that may still have events to come
	statics   []*request       // the newest of those that are not kept, to bound them
	failures  []*request       // the latest failed requests, which an error may be the echo of
	stamps    []stamp
	call      *callWindow // nil between calls
	calls     int
	replaying bool
	dropped   int
	closed    bool
}

// Attach starts capturing from a connection. It must come before the first
// navigation, which Firefox would not replay. The connection's clean Close undoes it.
func (s *Service) Attach(ctx context.Context, workspace string, conn *bidi.Conn, source Source) (*Tap, error) {
	t := s.newTap(workspace, source)
	t.conn = conn
	t.listener = conn.Listen("capture", tappedEvents, t.handle)
	if err := t.subscribe(ctx); err != nil {
		t.Close()
		return nil, fmt.Errorf("starting capture: %w", err)
	}
	return t, nil
}

func (s *Service) newTap(workspace string, source Source) *Tap {
	never := func(string) bool { return false }
	if source.IsSpare == nil {
		source.IsSpare = never
	}
	if source.Background == nil {
		source.Background = never
	}
	if source.Action == nil {
		source.Action = func() page.Action { return page.Action{} }
	}
	b := s.findOrMake(workspace)
	b.mu.Lock()
	defer b.mu.Unlock()
	return &Tap{
		workspace: workspace, buffer: b, tails: &s.tails, source: source, matched: make(chan struct{}, 1),
		frames: newFrames(), open: map[hop]*request{}, replaying: b.replay.resume(source.SessionID),
	}
}

// subscribe sets the browser up, in one round trip.
func (t *Tap) subscribe(ctx context.Context) error {
	tree := t.conn.Send(ctx, "browsingContext.getTree", nil)
	collecting := t.conn.Send(ctx, "network.addDataCollector", map[string]any{
		"dataTypes": []string{"request", "response"}, "maxEncodedDataSize": maxBodyBytes,
	})
	preload := func(script string) *bidi.Pending {
		return t.conn.Send(ctx, "script.addPreloadScript", map[string]any{"functionDeclaration": script})
	}
	preloads := []*bidi.Pending{preload(ownersScript)}
	if t.source.Kind == backend.Chrome {
		preloads = append(preloads, preload(chromeConsoleScript))
	}
	subscribed := t.conn.Subscribe(ctx, tappedEvents...)

	// A browser that is too old to keep bodies can still be captured.
	if err := t.undoOnClose(ctx, collecting, "network.removeDataCollector"); bidi.Code(err) != "" {
		slog.Warn("this browser cannot keep the bodies of requests", "cause", err)
	}
	for _, preloading := range preloads {
		subscribed = cmp.Or(subscribed, t.undoOnClose(ctx, preloading, "script.removePreloadScript"))
	}
	existing, err := tree.Wait[struct {
		Contexts []contextInfo `json:"contexts"`
	}](ctx)
	if err := cmp.Or(subscribed, err, t.listener.Flush(ctx)); err != nil {
		return err
	}
	t.buffer.mu.Lock()
	defer t.buffer.mu.Unlock()
	t.frames.addTree("", existing.Contexts)
	t.replaying = false
	return nil
}

// undoOnClose waits for a command whose result is the parameters of the command that undoes it.
func (t *Tap) undoOnClose(ctx context.Context, pending *bidi.Pending, undo string) error {
	made, err := pending.Wait[map[string]string](ctx)
	if err == nil {
		t.conn.OnClose(undo, made)
	}
	return err
}

// Close stops capturing. The rows stay, and their bodies go with the connection.
func (t *Tap) Close() {
	if t == nil {
		return
	}
	t.flush(context.Background())
	t.listener.Stop()
	t.Abandon()
	t.buffer.mu.Lock()
	defer t.buffer.mu.Unlock()
	t.closed = true
	// Rows point to their tap for as long as they are kept.
	t.frames, t.open, t.statics, t.failures, t.stamps = frames{}, nil, nil, nil, nil
}

// flush waits until every event that was read has become a row. That takes no round
// trip: both browsers send a command's reply after the events that came before it.
func (t *Tap) flush(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	_ = t.listener.Flush(ctx) // Behind a flood, the rest counts as earlier on the next call.

	dropped := t.listener.Dropped()
	t.buffer.mu.Lock()
	defer t.buffer.mu.Unlock()
	if dropped > t.dropped {
		t.buffer.current().dropped += dropped - t.dropped
		t.dropped = dropped
	}
}

func (t *Tap) handle(event bidi.Event) {
	var err error
	switch event.Method {
	case "log.entryAdded":
		err = apply(t, event, t.onLog)
	case "network.beforeRequestSent", "network.responseStarted", "network.responseCompleted", "network.fetchError":
		err = apply(t, event, t.onNetwork)
	default:
		err = apply(t, event, t.onContext)
	}
	if err != nil {
		slog.Debug("capture skipped an event that it could not read", "event", event.Method)
	}
}

// apply decodes an event, and hands it over with the buffer locked.
func apply[T any](t *Tap, event bidi.Event, handle func(bidi.Event, *T)) error {
	params, err := event.Decode[T]()
	if err != nil {
		return err
	}
	t.buffer.mu.Lock()
	defer t.buffer.mu.Unlock()
	handle(event, &params)
	return nil
}
