// Package wait has the two ways in which a background loop rests: until it is woken, and for a time.
package wait

import (
	"context"
	"time"
)

// Signal wakes one waiter, which receives from it.
type Signal chan struct{}

// NewSignal makes a signal that has not been sent.
func NewSignal() Signal { return make(Signal, 1) }

// Send never blocks. Sends merge while nobody waits.
func (s Signal) Send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Sleep reports whether the whole time passed.
func Sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}
