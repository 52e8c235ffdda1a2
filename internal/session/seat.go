package session

import (
	"context"
	"sync"
	"time"

	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/workspace"
)

// seat is a workspace's place in this process. It lasts while the workspace has a
// call, a session or something yet to be stored.
type seat struct {
	*Manager
	name string
	// turn is a lock, held by whatever opens, uses or ends the browser.
	turn chan struct{}
	// saving orders the writes to the store.
	saving sync.Mutex
	// users is guarded by Manager.mu.
	users int

	state sync.Mutex
	// interrupt cuts short the turn's holder, and interruption is why the next may not start.
	interrupt    context.CancelCauseFunc
	interruption error
	loaded       bool
	live         *live
	// record is ahead of the store's. Its History holds only the visits yet to be stored,
	// and its Session is replaced, never changed, so that copies may be read freely.
	record workspace.Record
	// changes counts the record's changes, and saved those of them that are stored.
	changes, saved int
	saveTimer      *time.Timer
	saveDue        time.Time
	saveFailing    bool
}

func (m *Manager) seated(name string) *seat {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.seats[name]
}

// sit returns a workspace's seat, which stays until leave.
func (m *Manager) sit(name string) *seat {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.seats[name]
	if s == nil {
		s = &seat{Manager: m, name: name, turn: make(chan struct{}, 1)}
		m.seats[name] = s
	}
	s.users++
	return s
}

func (s *seat) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state.Lock()
	defer s.state.Unlock()
	s.users--
	// A private seat is the only record of its session.
	if s.users == 0 && s.live == nil && s.changes == s.saved && (!s.opts.Private || !s.loaded) {
		delete(s.seats, s.name)
	}
}

// inTurn runs do as the only user of a workspace's browser. If do fails because it was
// cut short, the error says by what.
func (m *Manager) inTurn(ctx context.Context, name string, do func(*seat, context.Context) error) error {
	s := m.sit(name)
	defer s.leave()
	if err := s.takeTurn(ctx); err != nil {
		return err
	}
	defer s.endTurn()

	cut, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)
	s.state.Lock()
	s.interrupt = interrupt
	err := s.interruption
	s.state.Unlock()
	if err != nil {
		return err
	}
	if m.life.Err() != nil {
		return backend.Stopping()
	}
	if err = do(s, cut); err != nil && cut.Err() != nil && ctx.Err() == nil {
		return context.Cause(cut)
	}
	return err
}

// interrupting runs do as the only user of a workspace's browser, after cutting short,
// with the error why, whatever is using it now.
func (m *Manager) interrupting(ctx context.Context, name string, why error, do func(*seat) error) error {
	s := m.sit(name)
	defer s.leave()
	s.state.Lock()
	s.interruption = why
	if s.interrupt != nil {
		s.interrupt(why)
	}
	s.state.Unlock()

	err := s.takeTurn(ctx)
	s.state.Lock()
	s.interruption = nil
	s.state.Unlock()
	if err != nil {
		return err
	}
	defer s.endTurn()
	return do(s)
}

func (s *seat) takeTurn(ctx context.Context) error {
	select {
	case s.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *seat) endTurn() {
	s.state.Lock()
	s.interrupt = nil
	s.state.Unlock()
	<-s.turn
}

func (s *seat) busy() bool { return len(s.turn) > 0 }

func (s *seat) current() *live {
	s.state.Lock()
	defer s.state.Unlock()
	return s.live
}

func (s *seat) snapshot() workspace.Record {
	s.state.Lock()
	defer s.state.Unlock()
	return s.record
}
