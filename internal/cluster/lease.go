package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"maps"
	mathrand "math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/wait"
)

// shortLinger is how long a lease is kept after its last call, if its workspace has had no browser.
const shortLinger = 30 * time.Second

// lease is this replica's hold on a workspace, or its attempt to get one. There is at most
// one for a workspace, from before Redis is asked until after Redis is told.
type lease struct {
	workspace, ticket string
	term              *term
	// decided is closed once held, holder and err are set.
	decided chan struct{}
	held    bool
	holder  member // the other replica that has it, if any
	err     error

	// life ends the calls that run under the lease, and open its streams.
	life, open context.Context
	cut, shut  context.CancelFunc
	calls      sync.WaitGroup
	gone       chan struct{}

	// Guarded by Replica.mu.
	granted bool // by Redis, which comes before held
	users   int
	expires time.Time
	closing bool
}

// lost reports whether a held lease may run no more calls.
func (l *lease) lost() bool { return !l.term.valid() || l.life.Err() != nil }

// enter finds out who holds a workspace, and takes it if nobody does. If the lease is held
// here, it is kept until exit.
func (r *Replica) enter(ctx context.Context, workspace string, streams bool) (_ *lease, exit func(), _ error) {
	for {
		l := r.leaseOf(workspace)
		if err := await(ctx, l.decided); err != nil {
			return nil, nil, err
		}
		if !l.held {
			return l, nil, l.err
		}
		if exit := r.use(l, streams); exit != nil {
			return l, exit, nil
		}
		if err := await(ctx, l.gone); err != nil {
			return nil, nil, err
		}
	}
}

func await(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *Replica) leaseOf(workspace string) *lease {
	r.mu.Lock()
	l, known := r.leases[workspace]
	if !known {
		l = &lease{workspace: workspace, ticket: rand.Text(), decided: make(chan struct{}), gone: make(chan struct{}), expires: time.Now().Add(shortLinger)}
		if current := r.term.Load(); !r.stopping && r.admitted.Load() && current.valid() {
			l.term = current
		}
		r.leases[workspace] = l
	}
	r.mu.Unlock()
	if !known {
		if l.err = r.claim(l); !l.held {
			r.forget(l)
		}
		close(l.decided)
	}
	return l
}

// claim does not depend on a caller's staying, since others may wait for its answer.
func (r *Replica) claim(l *lease) error {
	var id string
	if l.term != nil {
		id = l.term.id
	}
	holder, err := r.registry.claim(r.life, l.workspace, id, l.ticket)
	if err != nil || holder.Term == "" || holder.Term != id {
		l.holder = holder
		return err
	}
	r.mu.Lock()
	l.granted = true
	r.mu.Unlock()
	// A damaged record must not keep away the calls that report it or delete it.
	if err := r.parts.Workspaces.Adopt(l.term.life, l.workspace); err != nil && !fault.Is(err, fault.StorageFailed) {
		r.lookAround.Send()
		_ = r.registry.release(r.life, l.workspace, id, l.ticket, true) // If it stays ours, the next call adopts it.
		return errNoTerm.Because(err)
	}
	l.life, l.cut = context.WithCancel(l.term.life)
	l.open, l.shut = context.WithCancel(l.life)
	l.held = true
	return nil
}

// use returns nil if the lease takes no more calls. A stream keeps a lease, but is not waited for.
func (r *Replica) use(l *lease, streams bool) (exit func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if l.closing || !l.term.valid() {
		return nil
	}
	if l.users++; !streams {
		l.calls.Add(1)
	}
	return func() {
		r.prolong(l, shortLinger)
		r.mu.Lock()
		defer r.mu.Unlock()
		if l.users--; !streams {
			l.calls.Done()
		}
	}
}

// prolong keeps a lease for a while, or for Linger if its workspace has a browser.
func (r *Replica) prolong(l *lease, by time.Duration) {
	if r.parts.Workspaces.Browser(l.workspace) != "" {
		by = max(r.opts.Linger, shortLinger)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if until := time.Now().Add(by); by > 0 && until.After(l.expires) {
		l.expires = until
	}
}

func (r *Replica) holds(workspace string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := r.leases[workspace]
	return l != nil && l.granted && l.term.valid()
}

func (r *Replica) forget(l *lease) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.leases, l.workspace)
	close(l.gone)
}

// heldLeases waits for the claims under way.
func (r *Replica) heldLeases() []*lease {
	r.mu.Lock()
	leases := slices.Collect(maps.Values(r.leases))
	r.mu.Unlock()
	return slices.DeleteFunc(leases, func(l *lease) bool {
		<-l.decided
		return !l.held
	})
}

// beginClosing reports whether the caller is the one to end the lease.
func (r *Replica) beginClosing(l *lease, onlyIfIdle bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if l.closing || onlyIfIdle && (l.users > 0 || time.Now().Before(l.expires)) {
		return false
	}
	l.closing = true
	return true
}

// finish ends a closing lease. Its calls may go on until patience or the term ends.
func (r *Replica) finish(patience context.Context, l *lease) {
	defer r.forget(l)
	defer l.cut()
	defer context.AfterFunc(patience, l.cut)()
	l.shut()
	l.calls.Wait()
	hasBrowser := r.parts.Workspaces.Browser(l.workspace) != ""
	err := r.parts.Workspaces.Release(context.Background(), l.workspace)
	if !l.term.valid() {
		return // The fences have kept that from the browser and the store.
	}
	if err = errors.Join(err, r.registry.release(r.life, l.workspace, l.term.id, l.ticket, hasBrowser)); err != nil {
		slog.Warn("a workspace was not handed over cleanly", "workspace", l.workspace, "cause", err)
	}
	if hasBrowser {
		r.parts.Bus.Publish(handedOver{})
	}
}

// finishAll returns how many leases there were, once all of them are gone.
func (r *Replica) finishAll(patience context.Context) int {
	leases := r.heldLeases()
	var finishing sync.WaitGroup
	for _, l := range leases {
		finishing.Go(func() {
			if r.beginClosing(l, false) {
				r.finish(patience, l)
			}
			<-l.gone
		})
	}
	finishing.Wait()
	return len(leases)
}

// dropAll ends the leases of a term that is over.
func (r *Replica) dropAll() int { return r.finishAll(r.life) }

// HandOver gives each workspace to the other replicas as soon as its calls have ended, and cuts
// short those that still run when ctx ends. From then on, this replica only forwards.
func (r *Replica) HandOver(ctx context.Context) {
	r.mu.Lock()
	r.stopping = true
	r.mu.Unlock()
	r.finishAll(ctx)
}

func (r *Replica) isStopping() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.stopping
}

// tendLeases adopts what others have left, so that capture and filming go on before any call comes,
// and frees the leases that have outlived their use.
func (r *Replica) tendLeases() {
	for idleChecks := time.Tick(shortLinger / 3); wait.Sleep(r.life, retryPause); {
		select {
		case <-r.life.Done():
		case <-r.lookAround:
			r.adoptOrphans()
		case <-idleChecks:
			for _, l := range r.heldLeases() {
				if r.prolong(l, 0); r.beginClosing(l, true) {
					r.finish(r.life, l)
				}
			}
		}
	}
}

func (r *Replica) adoptOrphans() {
	orphans, err := r.registry.orphans(r.life)
	if err != nil {
		return // An orphan is adopted at its next call, or in the next term.
	}
	// Every replica goes through them in its own order, which shares them out.
	mathrand.Shuffle(len(orphans), func(i, j int) { orphans[i], orphans[j] = orphans[j], orphans[i] })
	for _, workspace := range orphans {
		if r.Ready() != nil || r.isStopping() {
			return
		}
		r.leaseOf(workspace)
	}
}
