package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/browserflow/browserflow/internal/wait"
)

const (
	greetWait = 3 * time.Second
	// ownGreetings is enough to notice a load balancer that takes the replicas in turn.
	ownGreetings = 5
)

// checkOwnURL makes sure that advertise_url leads to this replica and no other.
func (r *Replica) checkOwnURL(ctx context.Context) error {
	for range ownGreetings {
		if err := r.greet(ctx, r.self); err != nil {
			return fmt.Errorf("advertise_url (%s) does not lead back to this replica: %w. Give each replica its own address, not the load balancer's", r.self.URL, err)
		}
	}
	return nil
}

// greet checks, on a new connection, that a member answers at its URL.
func (r *Replica) greet(ctx context.Context, m member) error {
	ctx, cancel := context.WithTimeout(ctx, greetWait)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.URL+Path, nil)
	if err != nil {
		return err
	}
	request.Close = true
	if err := r.key.seal(envelope{}, request.Header); err != nil {
		return err
	}
	response, err := r.client.Do(request)
	if located, ok := errors.AsType[*url.Error](err); ok {
		return located.Err
	}
	defer response.Body.Close()
	switch response.Header.Get(processHeader) {
	case m.Process:
		return nil
	case "":
		return fmt.Errorf("something else answers there, with HTTP %d", response.StatusCode)
	}
	return errors.New("another replica answers there")
}

// checkSeniors refuses to run beside a replica that was there first and is set up differently.
// Only one that goes on renewing its term counts, since a dead one is listed for a while.
func (r *Replica) checkSeniors(ctx context.Context, seniors []member) error {
	for _, senior := range seniors {
		if senior.Host != "" && senior.Host == r.self.Host && markIsAbandoned(r.opts.DataDir, senior.Process) {
			_ = r.registry.remove(ctx, senior.Term) // Otherwise it runs out.
			continue
		}
		if problem := r.conflict(ctx, senior); problem != nil {
			// It is asked twice, since a replica that stops looks unreachable just before it leaves.
			lives, err := r.renews(ctx, senior)
			if err == nil && lives && r.conflict(ctx, senior) != nil {
				err = problem
			}
			if err != nil {
				return err
			}
		}
	}
	removeOldMarks(r.opts.DataDir)
	return nil
}

func (r *Replica) conflict(ctx context.Context, senior member) error {
	name := fmt.Sprintf("the replica at %s (on %s)", senior.URL, senior.Host)
	switch {
	case senior.Version != formatVersion:
		return fmt.Errorf("%s speaks version %d of the replicas' protocol, and this one %d. Stop the others before starting this release", name, senior.Version, formatVersion)
	case senior.URL == "" || r.Alone():
		return fmt.Errorf("another server (on %s) uses this Redis. To run several, set advertise_url on each; to keep them apart, give each its own redis.prefix", senior.Host)
	case senior.Proof != r.key.proof(senior.Process):
		return fmt.Errorf("%s has a different token. Give every replica the same auth.token", name)
	case !hasMark(r.opts.DataDir, senior.Process):
		return fmt.Errorf("%s does not share this data.dir (%s). Mount one folder on every replica", name, r.opts.DataDir)
	}
	if err := r.greet(ctx, senior); err != nil {
		return fmt.Errorf("%s cannot be reached from this one: %w. Check each replica's advertise_url", name, err)
	}
	return nil
}

// renews waits until a member renews its term or leaves the register.
func (r *Replica) renews(ctx context.Context, m member) (bool, error) {
	for seen := ""; wait.Sleep(ctx, 2*retryPause); {
		members, err := r.registry.members(ctx)
		at := slices.IndexFunc(members, func(listed member) bool { return listed.Term == m.Term })
		switch {
		case err != nil || at < 0:
			return false, err
		case seen != "" && members[at].deadline != seen:
			return true, nil
		}
		seen = members[at].deadline
	}
	return false, ctx.Err()
}
