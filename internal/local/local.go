// Package local starts browsers on this computer: Chrome through chromedriver,
// and Firefox by itself. Each session has a process and a temporary profile of its own.
package local

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/fault"
)

const (
	defaultMaxSessions = 16
	startTimeout       = time.Minute
)

// Options configures the backend. The zero value uses what is installed, and fetches nothing.
type Options struct {
	// Chrome, Chromedriver and Firefox are paths or names on PATH. Empty means to look for them.
	Chrome, Chromedriver, Firefox string
	// Download allows fetching a chromedriver when none matches Chrome.
	Download bool
	// DriverIndex is the address of a list of drivers. Empty means Chrome for Testing's.
	DriverIndex string
	// CacheDir holds fetched drivers and Firefox's start-up cache. Empty means the user's cache folder.
	CacheDir string
	// PrivateEnv names the environment variables that hold secrets, which no browser inherits.
	PrivateEnv []string
	// MaxSessions bounds the open sessions. Zero means 16.
	MaxSessions int
	// IdleTimeout is reported for each session, for the monitor to act on. Zero means none.
	IdleTimeout time.Duration
	// StockNavigation leaves on Chrome's back/forward cache, at some cost in speed.
	StockNavigation bool
	// Spare, if not nil, describes a browser to keep started for the next Open that asks for the like.
	Spare *backend.Spec
}

// Backend implements backend.Backend.
type Backend struct {
	opts Options

	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup

	// driver is the chromedriver that last worked, and choosingDriver a lock that a context can wait for.
	driver         atomic.Pointer[string]
	choosingDriver chan struct{}
	warmingFirefox atomic.Bool

	mu       sync.Mutex
	opening  int
	sessions map[string]*browser
	spare    *spare
}

var _ backend.Backend = (*Backend)(nil)

// New makes a backend. It starts nothing but the spare browser, in the background.
func New(opts Options) *Backend {
	opts.MaxSessions = cmp.Or(opts.MaxSessions, defaultMaxSessions)
	opts.DriverIndex = cmp.Or(opts.DriverIndex, chromeForTestingIndex)
	if cache, err := os.UserCacheDir(); err == nil && opts.CacheDir == "" {
		opts.CacheDir = filepath.Join(cache, "browserflow")
	}
	b := &Backend{opts: opts, choosingDriver: make(chan struct{}, 1), sessions: map[string]*browser{}}
	b.life, b.end = context.WithCancel(context.Background())
	b.refill()
	return b
}

// Name is "local".
func (b *Backend) Name() string { return "local" }

// Open hands over the spare browser if it fits, and otherwise starts one.
func (b *Backend) Open(ctx context.Context, spec backend.Spec) (backend.Browser, error) {
	if err := b.admit(); err != nil {
		return nil, err
	}
	defer b.background.Done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(b.life, cancel)()

	opened, err := b.takeSpare(ctx, spec)
	if opened == nil && err == nil {
		opened, err = b.start(ctx, spec)
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	b.opening--
	if err != nil {
		return nil, err
	}
	b.sessions[opened.info.ID] = opened
	b.background.Go(func() {
		<-opened.ended
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.sessions, opened.info.ID)
	})
	b.background.Go(func() { b.prepareNext(opened) })
	return opened, nil
}

// admit counts one more opening, in b.background too.
func (b *Backend) admit() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.life.Err() != nil {
		return backend.Stopping()
	}
	if b.opening+len(b.live()) >= b.opts.MaxSessions {
		return fault.New(fault.Busy, "All %d local browsers are in use. End one with end_browser, try again later, or raise local.max_sessions.", b.opts.MaxSessions)
	}
	b.opening++
	b.background.Add(1)
	return nil
}

// start starts a browser that lives until it quits or crashes, or the backend closes.
func (b *Backend) start(ctx context.Context, spec backend.Spec) (*browser, error) {
	program, err := b.choose(ctx, spec)
	if err != nil {
		return nil, err
	}
	if !spec.Headless && runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return nil, unavailable("A browser with a window needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set. Use headless=true, or run browserflow under xvfb-run.")
	}
	spec.Browser = program.kind
	start := b.startChrome
	if program.kind == backend.Firefox {
		start = b.startFirefox
	}
	started, err := start(ctx, program, spec)
	if err != nil {
		return nil, startFailure(ctx, program, err)
	}
	b.background.Go(func() { started.watch(b.life) })
	return started, nil
}

func startFailure(ctx context.Context, program program, err error) error {
	if ctx.Err() != nil {
		return fault.From(ctx.Err())
	}
	if coded, ok := errors.AsType[*fault.Error](err); ok {
		return coded
	}
	return fault.New(fault.BackendUnavailable, "%s did not start: %v. Run `browserflow doctor` to check the installation.", program.path, err).Because(err)
}

// unavailable is a failure that lasts until a person mends it.
func unavailable(format string, values ...any) *fault.Error {
	return fault.New(fault.BackendUnavailable, format, values...).Retry(false)
}

// Resume fails: a local browser ends with the process that started it.
func (b *Backend) Resume(context.Context, string) (backend.Browser, error) {
	return nil, backend.ErrGone
}

// List describes this computer as one node. The spare browser is no session.
func (b *Backend) List(context.Context) (backend.Listing, error) {
	listing := backend.Listing{Nodes: 1, Slots: b.opts.MaxSessions, Sessions: map[string]time.Duration{}}
	listing.Ready = b.life.Err() == nil && b.defaultKind() != ""
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, id := range b.live() {
		listing.Sessions[id] = b.opts.IdleTimeout
	}
	return listing, nil
}

// live lists the ids of the sessions whose browsers still run. The caller holds b.mu.
func (b *Backend) live() []string {
	var ids []string
	for id, session := range b.sessions {
		if session.alive() {
			ids = append(ids, id)
		}
	}
	return ids
}

// Close ends every browser. Killing them takes moments, so it always waits.
func (b *Backend) Close(context.Context) error {
	b.mu.Lock()
	b.end()
	b.mu.Unlock()
	b.background.Wait()
	return nil
}
