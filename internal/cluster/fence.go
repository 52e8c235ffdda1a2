package cluster

import (
	"context"
	"net"

	"github.com/browserflow/browserflow/internal/workspace"
)

// Dial connects to the Grid for the current term. Once that is over, the connection carries nothing more.
func (r *Replica) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	current := r.term.Load()
	if !current.valid() {
		return nil, errNoTerm
	}
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return fencedConn{conn, current, context.AfterFunc(current.life, func() { _ = conn.Close() })}, nil
}

type fencedConn struct {
	net.Conn
	term    *term
	unwatch func() bool
}

func (c fencedConn) Write(data []byte) (int, error) {
	if !c.term.valid() {
		return 0, net.ErrClosed
	}
	return c.Conn.Write(data)
}

func (c fencedConn) Close() error {
	c.unwatch()
	return c.Conn.Close()
}

// Fence lets only the holder of a workspace's lease change what is stored for it.
func (r *Replica) Fence(store workspace.Store) workspace.Store { return fencedStore{store, r} }

type fencedStore struct {
	workspace.Store
	replica *Replica
}

func (s fencedStore) Update(ctx context.Context, name string, change func(*workspace.Record)) (record workspace.Record, err error) {
	err = fenced(s.replica, name, change, func(change func(*workspace.Record)) (err error) {
		record, err = s.Store.Update(ctx, name, change)
		return err
	})
	return record, err
}

func (s fencedStore) UpdateSiteData(ctx context.Context, name string, change func(*workspace.SiteData)) error {
	return fenced(s.replica, name, change, func(change func(*workspace.SiteData)) error { return s.Store.UpdateSiteData(ctx, name, change) })
}

func (s fencedStore) Delete(ctx context.Context, name string) (bool, error) {
	if !s.replica.holds(name) {
		return false, errNoTerm
	}
	return s.Store.Delete(ctx, name)
}

func (s fencedStore) DeleteSiteData(ctx context.Context, name string) (bool, error) {
	if !s.replica.holds(name) {
		return false, errNoTerm
	}
	return s.Store.DeleteSiteData(ctx, name)
}

// fenced checks the lease again within the store's transaction, which fails if the next holder has written since.
func fenced[T any](r *Replica, name string, change func(*T), update func(func(*T)) error) error {
	held := r.holds(name)
	if held {
		err := update(func(stored *T) {
			if held = r.holds(name); held {
				change(stored)
			}
		})
		if held {
			return err
		}
	}
	return errNoTerm
}
