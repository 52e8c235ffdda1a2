package session

import "context"

// Adopt picks a workspace up from its record, as its next call would: its secrets are masked
// again, and its Grid session is watched. Release undoes it.
func (m *Manager) Adopt(ctx context.Context, name string) error {
	return m.inTurn(ctx, name, (*seat).load)
}
