package cluster

import (
	"context"
	"net"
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

// CheckLease is the workspace.Fence that lets only the holder of a lease change what is stored.
// A nil replica is a single server, which may change anything.
func (r *Replica) CheckLease(name string) error {
	if r != nil && !r.holds(name) {
		return errNoTerm
	}
	return nil
}
