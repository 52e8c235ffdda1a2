package cluster

import "sync"

// replayWindow is how many later calls from the same replica a call may arrive behind.
const replayWindow = 4096

// arrivals tells a forwarded call from a copy of it. Each replica numbers the calls that it sends,
// and a place in its window keeps the highest number that has fallen on it.
type arrivals struct {
	mu       sync.Mutex
	bySender map[string]*[replayWindow]uint64
}

// first reports whether a call surely has not arrived before.
func (a *arrivals) first(sender string, number uint64) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.bySender[sender] == nil {
		a.bySender[sender] = new([replayWindow]uint64)
	}
	highest := &a.bySender[sender][number%replayWindow]
	if number <= *highest {
		return false
	}
	*highest = number
	return true
}
