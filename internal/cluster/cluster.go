// Package cluster lets several servers share one Redis, one Grid and one data folder.
//
// Each replica keeps a term alive in Redis, and holds the leases of some workspaces for as
// long as that term lasts. A call runs on the replica that holds its workspace's lease, and
// the others forward it there. A replica counts its term as over before Redis does, and its
// sockets to the Grid end with the term, so two replicas never drive one browser.
package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/bus"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/wait"
)

// Workspaces is what a replica keeps in memory for the workspaces that it holds.
type Workspaces interface {
	// Adopt picks a workspace up from its stored record.
	Adopt(ctx context.Context, name string) error
	// Flush stores what the next holder would need.
	Flush(ctx context.Context, name string) error
	// Release tries to store a workspace, and forgets it either way. Its browser runs on.
	Release(ctx context.Context, name string) error
	// Browser is the kind of a workspace's open browser, or empty.
	Browser(name string) string
}

// Tracer carries a call's trace from one replica to another.
type Tracer interface {
	Propagate(ctx context.Context, header http.Header)
	FromHeader(ctx context.Context, header http.Header) context.Context
}

// Options says which replica this is.
type Options struct {
	RedisURL, RedisPrefix string
	// URL is where the others reach this replica, with its route prefix. Without one, the
	// server runs alone: it takes no leases, and only makes sure that it stays the only one.
	URL     string
	Token   string
	DataDir string
	// Linger is how long a lease is kept after its workspace's browser has ended, for what was captured.
	Linger time.Duration
}

// Parts is the rest of the server. It is built on Dial and CheckLease, so it comes later than Options.
type Parts struct {
	Pipeline   caps.Invoker
	Workspaces Workspaces
	Bus        *bus.Bus
	Tracer     Tracer
}

// Replica is this process as one of several. It implements caps.Invoker.
type Replica struct {
	opts     Options
	parts    Parts
	self     member
	key      signer
	registry *registry
	client   *http.Client

	life    context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
	// leave undoes Join, and is nil before it.
	leave func()

	term       atomic.Pointer[term]
	peers      atomic.Pointer[[]member]
	admitted   atomic.Bool
	forwards   atomic.Uint64
	lookAround wait.Signal

	mu       sync.Mutex
	leases   map[string]*lease
	stopping bool
}

// New makes a replica. It contacts nothing until Join.
func New(opts Options) (*Replica, error) {
	registry, err := newRegistry(opts.RedisURL, opts.RedisPrefix)
	if err != nil {
		return nil, err
	}
	r := &Replica{opts: opts, key: newSigner(opts.Token), registry: registry, client: newPeerClient(), lookAround: wait.NewSignal(), leases: map[string]*lease{}}
	host, _ := os.Hostname() // Without one, a dead predecessor is waited for.
	r.self = member{Version: formatVersion, Process: rand.Text(), Host: host, URL: opts.URL}
	r.self.Proof = r.key.proof(r.self.Process)
	r.life, r.stop = context.WithCancel(context.Background())
	r.peers.Store(new([]member))
	return r, nil
}

// Alone reports whether this server must be the only one.
func (r *Replica) Alone() bool { return r.opts.URL == "" }

// Join registers the replica, or says why it cannot work beside the others.
// ServeHTTP must be reachable by then.
func (r *Replica) Join(ctx context.Context, parts Parts) error {
	r.parts = parts
	mark, err := newMark(r.opts.DataDir, r.self.Process)
	if err != nil {
		return err
	}
	r.leave = mark.remove
	if !r.Alone() {
		if err := r.checkOwnURL(ctx); err != nil {
			return err
		}
	}
	seniors, err := r.beginTerm(ctx)
	// One server alone needs nothing from Redis to keep its browsers, so it may start without.
	if err != nil && !r.Alone() {
		return errors.New("the Redis at redis.url does not answer, and replicas agree through it: " + errors.Unwrap(err).Error())
	}
	r.workers.Go(r.keepTerm)
	if err := r.checkSeniors(ctx, seniors); err != nil || r.Alone() {
		return err
	}
	stopRelay := r.startRelay()
	r.leave = func() { stopRelay(); mark.remove() }
	r.admitted.Store(true)
	r.workers.Go(r.tendLeases)
	return nil
}

// Ready is nil while the replica can take workspaces.
func (r *Replica) Ready() error {
	if r.admitted.Load() && r.term.Load().valid() {
		return nil
	}
	return errNoTerm
}

var errNoTerm = fault.New(fault.BackendUnavailable, "This replica is not registered in Redis just now. Try again, or check redis.url.")

// Close takes the replica, if there is one, off the register. HandOver comes first.
func (r *Replica) Close() {
	if r == nil {
		return
	}
	if r.leave != nil {
		r.leave()
	}
	r.stop()
	if last := r.term.Load(); last != nil {
		last.end()
		if err := r.registry.remove(context.Background(), last.id); err != nil && !r.Alone() {
			slog.Warn("the other replicas will notice this one's stop only when its term runs out", "cause", errors.Unwrap(err))
		}
	}
	r.registry.close()
	r.workers.Wait()
	r.client.CloseIdleConnections()
}
