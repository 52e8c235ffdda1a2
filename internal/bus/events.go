package bus

import "time"

// Event is something that happened in a workspace. Its fields are names, counts
// and times, never an argument, a URL or page content, so that any subscriber is safe.
type Event interface {
	// Kind names the event, such as "session.opened".
	Kind() string
	// In is the workspace that it happened in.
	In() string
}

// SessionOpened says that a browser has started.
type SessionOpened struct {
	Workspace string
	// SessionID is the backend's id. It drives the browser, so it is never logged or shown.
	SessionID string
	Browser   string
	At        time.Time
}

// SessionEnded says that a browser is no more. It comes at most once a session.
type SessionEnded struct {
	Workspace string
	// SessionID is the backend's id. It drives the browser, so it is never logged or shown.
	SessionID string
	Browser   string
	Cause     Cause
	At        time.Time
}

// Cause says how a session's end became known.
type Cause string

// The causes.
const (
	Ended Cause = "ended" // this server quit it
	Gone  Cause = "gone"  // the backend stopped listing it
	Lost  Cause = "lost"  // a call found it gone
)

// CallFinished says how one call went.
type CallFinished struct {
	Workspace string
	Tool      string
	Surface   string // mcp, http or flow
	Outcome   string // ok, 4xx or 5xx
	Code      string // the error's code, if it failed
	Browser   string // chrome or firefox, if a session is open
	Duration  time.Duration
	At        time.Time
	// Errors and FailedRequests are the counts of the result's page hint.
	Errors, FailedRequests int
}

func (SessionOpened) Kind() string { return "session.opened" }
func (SessionEnded) Kind() string  { return "session.ended" }
func (CallFinished) Kind() string  { return "call.finished" }

func (e SessionOpened) In() string { return e.Workspace }
func (e SessionEnded) In() string  { return e.Workspace }
func (e CallFinished) In() string  { return e.Workspace }
