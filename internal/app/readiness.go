package app

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/cluster"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/workspace"
)

// readinessAge is how long an answer is reused, since anyone may ask. It also bounds a check.
const readinessAge = 2 * time.Second

// readiness says whether the backend and the store can be used.
type readiness struct {
	stopping context.Context
	backend  backend.Backend
	store    workspace.Store
	replica  *cluster.Replica

	mu        sync.Mutex
	last      api.Readiness
	checkedAt time.Time
}

func newReadiness(stopping context.Context, c *core) *readiness {
	return &readiness{stopping: stopping, backend: c.backend, store: c.store, replica: c.replica}
}

// unavailable is what this process knows of itself, which needs no asking.
func (r *readiness) unavailable() error {
	switch {
	case r.stopping.Err() != nil:
		return backend.Stopping()
	case r.replica != nil:
		return r.replica.Ready()
	}
	return nil
}

func (r *readiness) check(context.Context) api.Readiness {
	if err := r.unavailable(); err != nil {
		return api.Readiness{Status: "degraded", Backend: r.backend.Name(), Store: r.store.Name(), Error: err.Error()}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.checkedAt) < readinessAge {
		return r.last
	}
	// The answer is shared, so it must not depend on one caller staying.
	ctx, cancel := context.WithTimeout(r.stopping, readinessAge)
	defer cancel()
	listing, err := r.backend.List(ctx)
	r.last = api.Readiness{Status: "ok", Backend: r.backend.Name(), Store: r.store.Name(), Browsers: len(listing.Sessions), Slots: listing.Slots}
	// A Grid that is full, or scaled to zero, is in order: it still serves its sessions, and grows on demand.
	if err == nil && !listing.Ready && listing.Nodes > 0 && len(listing.Sessions) == 0 {
		err = fault.New(fault.BackendUnavailable, "No browser can be started. Run browserflow doctor.")
	}
	if err = cmp.Or(err, r.store.Ping(ctx)); err != nil {
		r.last.Status, r.last.Error = "degraded", fault.From(err).Message
	}
	r.checkedAt = time.Now()
	return r.last
}
