package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/browserflow/browserflow/internal/wait"
)

const (
	// termLength is how long Redis keeps a term after its last renewal, and so how long a dead replica's workspaces wait.
	termLength = 6 * time.Second
	// termMargin is how much sooner the replica itself gives up, so that what it last sent has arrived by then.
	termMargin = time.Second
	renewEvery = 500 * time.Millisecond
)

// term is an unbroken time in which Redis has known this replica to live. One that is over never comes back.
type term struct {
	id       string
	life     context.Context
	end      context.CancelFunc
	deadline atomic.Pointer[time.Time]
	alarm    *time.Timer
	// forwarded need not outlast the term, since a call names the term that it is meant for.
	forwarded arrivals
}

// newTerm takes the time at which Redis was asked, which is before Redis began to count.
func newTerm(id string, asked time.Time) *term {
	t := &term{id: id, forwarded: arrivals{bySender: map[string]*[replayWindow]uint64{}}}
	t.life, t.end = context.WithCancel(context.Background())
	t.alarm = time.AfterFunc(termLength, t.end)
	t.extend(asked)
	return t
}

func (t *term) extend(asked time.Time) {
	deadline := asked.Add(termLength - termMargin)
	t.deadline.Store(&deadline)
	t.alarm.Reset(time.Until(deadline))
}

// valid reads the clock, since a process that was paused may run on before its alarm does.
func (t *term) valid() bool {
	if t == nil {
		return false
	}
	if time.Now().After(*t.deadline.Load()) {
		t.end()
	}
	return t.life.Err() == nil
}

// beginTerm returns the replicas that were there first.
func (r *Replica) beginTerm(ctx context.Context) ([]member, error) {
	self, asked := r.self, time.Now()
	self.Term = rand.Text()
	members, err := r.registry.register(ctx, self)
	if err != nil {
		return nil, err
	}
	r.term.Store(newTerm(self.Term, asked))
	r.lookAround.Send()
	return r.notePeers(members), nil
}

// keepTerm renews the term. When it is over, everything is dropped before another begins.
func (r *Replica) keepTerm() {
	for wait.Sleep(r.life, renewEvery) {
		current := r.term.Load()
		if current.valid() {
			r.renew(current)
			continue
		}
		if dropped := r.dropAll(); dropped > 0 {
			slog.Warn("this replica's term in Redis ran out, so it has let go of its workspaces", "workspaces", dropped)
		}
		// Removing the old term spares the others the wait for it.
		if current == nil || r.registry.remove(r.life, current.id) == nil {
			_, _ = r.beginTerm(r.life) // The next round tries again.
		}
	}
}

func (r *Replica) renew(current *term) {
	asked := time.Now()
	members, err := r.registry.renew(r.life, current.id)
	switch {
	case err != nil:
		slog.Debug("this replica's term was not renewed", "cause", errors.Unwrap(err))
	case current.valid() && hasTerm(members, current.id):
		current.extend(asked)
		r.notePeers(members)
	default:
		current.end()
	}
}

// notePeers remembers the other replicas, and has the workspaces of one that has gone adopted.
func (r *Replica) notePeers(members []member) []member {
	peers := slices.DeleteFunc(members, func(m member) bool { return m.Process == r.self.Process })
	before := *r.peers.Swap(&peers)
	if slices.ContainsFunc(before, func(m member) bool { return !hasTerm(peers, m.Term) }) {
		r.lookAround.Send()
	}
	return peers
}

func hasTerm(members []member, term string) bool {
	return slices.ContainsFunc(members, func(m member) bool { return m.Term == term })
}
