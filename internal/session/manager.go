// Package session binds each workspace to its browser: it opens, lends, reopens and ends it.
package session

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/bus"
	"github.com/browserflow/browserflow/internal/capture"
	"github.com/browserflow/browserflow/internal/monitor"
	"github.com/browserflow/browserflow/internal/page"
	"github.com/browserflow/browserflow/internal/workspace"
)

// Options configures a manager. The services and functions are all required.
type Options struct {
	Backend  backend.Backend
	Store    workspace.Store
	Bus      *bus.Bus
	Capture  *capture.Service
	Recorder Recorder
	Files    func(workspace string) page.Files
	Secrets  func(workspace string) Secrets

	// Defaults are the operator's settings: browser, size, headless and timeouts.
	Defaults api.SessionSettings
	// Capabilities are the operator's raw WebDriver capabilities.
	Capabilities map[string]any
	// Private keeps browsers to this process: they are never stored for another to
	// pick up, and they end with it. Site data and history are still shared.
	Private bool
	// EndAtDeadline quits an idle Grid session instead of leaving it to the Grid.
	EndAtDeadline bool
	// BiDi holds the telemetry hooks of every connection.
	BiDi bidi.Options
}

// Secrets is the vault as one workspace uses it.
type Secrets interface {
	page.Secrets
	// Used names the secrets that are masked, and Remask masks those of an earlier process.
	Used() []api.SecretRef
	Remask([]api.SecretRef)
	// Seal encrypts the masked values themselves, and Unseal masks those of an earlier process.
	Seal() []byte
	Unseal([]byte) error
}

// Recorder films sessions.
type Recorder interface {
	// Prepare checks that a session can be filmed, and says whether the Grid will do it.
	Prepare() (gridFilms bool, err error)
	// Start films what peek shows. It may be called again for the same session.
	Start(workspace, sessionID string, peek func(context.Context) ([]byte, error)) error
	// Finish files the video, and returns its URI if it is there yet.
	Finish(ctx context.Context, sessionID string) (uri string, err error)
	// Discard keeps no video of a session that failed to open.
	Discard(sessionID string)
	// Delete drops the videos that a deleted workspace is still owed.
	Delete(workspace string) error
}

// Manager holds the sessions of every workspace.
type Manager struct {
	opts    Options
	local   bool
	monitor *monitor.Monitor[*link]

	life     context.Context
	stop     context.CancelFunc
	adopting sync.WaitGroup

	mu    sync.Mutex
	seats map[string]*seat
}

var (
	_ caps.Session  = (*Manager)(nil)
	_ caps.PageHost = (*Manager)(nil)
)

// New makes a manager. It reads and starts nothing.
func New(opts Options) *Manager {
	m := &Manager{opts: opts, local: opts.Backend.Name() == "local", seats: map[string]*seat{}}
	m.life, m.stop = context.WithCancel(context.Background())
	m.monitor = monitor.New[*link](monitor.Options{List: opts.Backend.List, Bus: opts.Bus, Local: m.local, EndAtDeadline: opts.EndAtDeadline})
	return m
}

// sessionsOutliveUs reports whether another process can pick up where this one stops.
func (m *Manager) sessionsOutliveUs() bool { return !m.local && !m.opts.Private }

// Start puts the stored Grid sessions under watch, in the background, so that their capture
// and filming go on and their ends are heard of. Without it, each is picked up at its next call.
func (m *Manager) Start() {
	if !m.sessionsOutliveUs() {
		return
	}
	m.adopting.Go(func() {
		records, err := m.opts.Store.List(m.life)
		for _, record := range records {
			if running(m.own(record)) && m.life.Err() == nil {
				err = cmp.Or(m.Adopt(m.life, record.Name), err)
			}
		}
		if err != nil && m.life.Err() == nil {
			slog.Warn("stored sessions will be picked up only at their next call", "cause", err)
		}
	})
}

// Close cuts running calls short, ends the browsers that cannot outlive this process,
// and lets go of the others. Every workspace reopens or resumes at its next call.
func (m *Manager) Close(ctx context.Context) error {
	m.stop()
	m.adopting.Wait()
	m.mu.Lock()
	names := slices.Collect(maps.Keys(m.seats))
	m.mu.Unlock()

	var closing sync.WaitGroup
	failures := make([]error, len(names))
	for i, name := range names {
		closing.Go(func() { failures[i] = m.Release(ctx, name) })
	}
	closing.Wait()
	m.monitor.Close(ctx)
	return cmp.Or(failures...)
}

// Live counts the open sessions.
func (m *Manager) Live() int { return m.monitor.Count() }

// Browser is the kind of a workspace's open browser, or empty.
func (m *Manager) Browser(name string) string {
	if live := m.liveIn(name); live != nil {
		return live.kind
	}
	return ""
}

func (m *Manager) liveIn(name string) *live {
	if s := m.seated(name); s != nil {
		return s.current()
	}
	return nil
}
