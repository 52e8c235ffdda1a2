package bus

// WorkspaceDeleted says that everything stored for a workspace is gone.
type WorkspaceDeleted struct{ Workspace string }

// CallCancelled asks whichever replica answers a call to cancel it.
type CallCancelled struct {
	// Key is a digest of the client's session and the request's id.
	Key string
}

func (WorkspaceDeleted) Kind() string { return "workspace.deleted" }
func (CallCancelled) Kind() string    { return "call.cancelled" }

func (e WorkspaceDeleted) In() string { return e.Workspace }
func (CallCancelled) In() string      { return "" }
