package session

import (
	"context"
	"encoding/json/v2"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/capture"
	"github.com/browserflow/browserflow/internal/monitor"
	"github.com/browserflow/browserflow/internal/page"
	"github.com/browserflow/browserflow/internal/workspace"
)

// live is an open session. It may have many links in its time, one after another.
type live struct {
	seat     *seat
	id, kind string
	captures bool
	films    bool
	// watch is set once, under seat.state, as the session becomes the seat's.
	watch *monitor.Watch[*link]
	// browser is nil until an adopted session is first needed. The watch never uses it twice at once.
	browser backend.Browser

	// What the opening owes the next call. The seat's turn guards these.
	returnTo string
	news     news
}

// link is one connection to a browser, with the page and the capture that ride on it.
type link struct {
	conn *bidi.Conn
	page *page.Browser
	tap  *capture.Tap // nil with capture off

	picturing sync.Mutex
	picture   api.Picture
}

func (k *link) Done() <-chan struct{} { return k.conn.Done() }

func (k *link) Close(ctx context.Context) {
	k.tap.Close()
	k.page.Close()
	_ = k.conn.Close(ctx) // What is left undone ends with the browser.
}

func (k *link) Abort() {
	k.conn.Abort()
	k.tap.Close()
	k.page.Close()
}

func (k *link) ended() bool {
	select {
	case <-k.Done():
		return true
	default:
		return false
	}
}

func (s *seat) newLive(id string, settings api.SessionSettings) *live {
	return &live{seat: s, id: id, kind: string(settings.Browser), captures: settings.Capture, films: settings.Record}
}

// monitored describes the session to the monitor.
func (l *live) monitored(idleTimeout time.Duration) monitor.Session[*link] {
	return monitor.Session[*link]{
		ID: l.id, Workspace: l.seat.name, Kind: l.kind, IdleTimeout: idleTimeout, Owed: l.captures || l.films,
		Connect: l.reconnect, Quit: l.quit, Over: l.over,
	}
}

// held returns the link if there is one now. It does not count as use.
func (l *live) held() (*link, bool) {
	l.seat.state.Lock()
	watch := l.watch
	l.seat.state.Unlock()
	if watch == nil {
		return nil, false
	}
	return watch.Link()
}

func (l *live) resume(ctx context.Context) (err error) {
	if l.browser == nil {
		l.browser, err = l.seat.opts.Backend.Resume(ctx, l.id)
	}
	return err
}

func (l *live) dial(ctx context.Context) (*bidi.Conn, error) {
	options := l.seat.opts.BiDi
	options.Stalled = func() { l.seat.monitor.Stalled(l.id) }
	return l.browser.Connect(ctx, options)
}

// attach takes charge of the browser's pages. If it fails, it ends the connection.
func (l *live) attach(ctx context.Context, conn *bidi.Conn, settings api.SessionSettings, memory page.Memory) (*link, error) {
	s, made := l.seat, &link{conn: conn}
	options := page.Options{
		Kind: l.kind, Width: settings.Width, Height: settings.Height,
		Locale: settings.Locale, Timezone: settings.Timezone, UserAgent: settings.UserAgent,
		PageLoadTimeout: duration(settings.PageLoadTimeout), ScriptTimeout: duration(settings.ScriptTimeout),
		Memory: memory, Transfer: l.browser, Files: s.opts.Files(s.name), Secrets: notedSecrets{s.opts.Secrets(s.name), s},
	}
	if l.captures {
		options.Errors = func() (string, bool) { return made.tap.FirstError() }
	}
	var err error
	if made.page, err = page.Attach(ctx, conn, options); err != nil {
		_ = conn.Close(context.WithoutCancel(ctx))
		return nil, err
	}
	return made, nil
}

// observe starts the capture and the filming that the session is owed.
func (l *live) observe(ctx context.Context, k *link) (err error) {
	if l.captures {
		source := capture.Source{SessionID: l.id, Kind: l.kind, IsSpare: k.page.IsSpare, Background: k.page.Background, Action: k.page.Action}
		if k.tap, err = l.seat.opts.Capture.Attach(ctx, l.seat.name, k.conn, source); err != nil {
			return err
		}
	}
	if l.films {
		return l.seat.opts.Recorder.Start(l.seat.name, l.id, l.peek)
	}
	return nil
}

func (l *live) peek(ctx context.Context) ([]byte, error) {
	k, held := l.held()
	if !held {
		return nil, bidi.ErrClosed
	}
	return k.page.Peek(ctx)
}

// reconnect makes a new link to a browser that has had one before.
func (l *live) reconnect(ctx context.Context) (*link, error) {
	if err := l.resume(ctx); err != nil {
		return nil, err
	}
	conn, err := l.dial(ctx)
	if err != nil {
		return nil, err
	}
	record := l.seat.snapshot()
	made, err := l.attach(ctx, conn, record.Settings, memoryOf(record))
	if err != nil {
		return nil, err
	}
	if err := l.observe(ctx, made); err != nil {
		made.Close(context.WithoutCancel(ctx))
		return nil, err
	}
	return made, nil
}

func memoryOf(record workspace.Record) page.Memory {
	var memory page.Memory
	_ = json.Unmarshal(record.Memory, &memory) // A workspace's first browser has none.
	// A process that died while it typed a secret has stored only the secret's name.
	memory.Secret = memory.Secret || len(record.Secrets) > 0
	return memory
}

func (l *live) quit(ctx context.Context) error {
	switch err := l.resume(ctx); {
	case errors.Is(err, backend.ErrGone):
		return nil
	case err != nil:
		return err
	}
	return l.browser.Quit(ctx)
}

// end quits the browser, and returns the URI of its video if it has one.
func (l *live) end(ctx context.Context) (recording string, err error) {
	if l.films {
		if recording, err = l.seat.opts.Recorder.Finish(ctx, l.id); err != nil {
			slog.Warn("a session's video was not filed", "workspace", l.seat.name, "cause", err)
		}
	}
	return recording, l.watch.End(ctx)
}

// over notes that the session ended by itself, so that the next call reopens it.
func (l *live) over(fate monitor.Fate) { l.seat.vacate(l, string(fate)) }

// vacate takes a session that is no more off the seat. With a fate, the next call reopens it.
func (s *seat) vacate(ended *live, fate string) {
	s.state.Lock()
	defer s.state.Unlock()
	if s.live != ended {
		return
	}
	s.live = nil
	editSession(&s.record, func(session *workspace.Session) { session.Over = fate })
	if fate == "" {
		s.record.Session = nil
	}
	s.changed(atOnce)
}
