package capture

// replayMark is how far a session's console has been read. Chrome sends a new
// connection its recent entries again, and identical entries are legitimate, so
// the old ones are told by their place in time and not by their content.
type replayMark struct {
	sessionID string
	read      moment
	skip      moment // what had been read when the connection was made
}

// moment is a timestamp, and how many entries bore it.
type moment struct {
	timestamp float64
	entries   int
}

// resume prepares for a new connection, and reports whether it may repeat entries.
func (m *replayMark) resume(sessionID string) bool {
	if m.sessionID != sessionID {
		*m = replayMark{sessionID: sessionID}
	}
	m.skip = m.read
	return m.read.entries > 0
}

// seen records an entry, and reports whether a replay is repeating it.
func (m *replayMark) seen(timestamp float64, replaying bool) bool {
	switch {
	case replaying && timestamp < m.skip.timestamp:
		return true
	case replaying && timestamp == m.skip.timestamp && m.skip.entries > 0:
		m.skip.entries--
		return true
	case timestamp > m.read.timestamp:
		m.read = moment{timestamp, 1}
	case timestamp == m.read.timestamp:
		m.read.entries++
	}
	return false
}
