// Package console answers what only the admin UI asks: the list of workspaces and
// its changes, recent calls, the server's status and settings, and deleting a workspace.
package console

import (
	"context"
	"os"
	"slices"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/bus"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/workspace"
)

// Sessions is what the console needs of the session manager.
type Sessions interface {
	// Summary says what a workspace's browser is doing, without touching it.
	Summary(workspace.Record) api.Summary
	// Delete ends the session, and deletes the record and the site data.
	Delete(ctx context.Context, name string) (bool, error)
}

// Options are a Console's parts. All but Fence and Forget are required.
type Options struct {
	Version  string
	DataDir  string
	Store    workspace.Store
	Sessions Sessions
	Bus      *bus.Bus
	Fence    workspace.Fence
	// Sees reports whether a caller may use a workspace.
	Sees      func(caps.Caller, workspace.Record) bool
	Readiness func(context.Context) api.Readiness
	// Settings gives each setting with secret values hidden.
	Settings func() []api.Setting
	// Forget drops what other packages hold in memory for a workspace that has been deleted.
	Forget func(workspace string)
}

// Console implements caps.Console.
type Console struct {
	opts     Options
	activity activity
	heard    *bus.Subscription
	// watchers get each event once activity has it, so that a reader who is told of a call finds it there.
	watchers *bus.Bus
}

var _ caps.Console = (*Console)(nil)

// New makes a console, which follows the bus until Close.
func New(opts Options) *Console {
	c := &Console{opts: opts, watchers: bus.New()}
	c.heard = opts.Bus.SubscribeEverywhere("console", func(event bus.Event) {
		if event.In() == "" {
			return
		}
		if finished, ok := event.(bus.CallFinished); ok {
			c.activity.add(finished.Workspace, recordOf(finished))
		}
		c.watchers.Publish(event)
	})
	return c
}

// Close stops following the bus.
func (c *Console) Close() { c.heard.Stop() }

// ListWorkspaces lists the workspaces that the caller may see: live ones first, and otherwise by name.
func (c *Console) ListWorkspaces(ctx context.Context, call *caps.Call, _ api.ListWorkspacesArgs) (*api.WorkspaceList, error) {
	records, err := c.records(ctx)
	if err != nil {
		return nil, err
	}
	var live, idle []api.WorkspaceRow
	for _, record := range records {
		if !c.opts.Sees(call.Caller, record) {
			continue
		}
		if row := c.rowOf(record); row.Live {
			live = append(live, row)
		} else {
			idle = append(idle, row)
		}
	}
	return &api.WorkspaceList{Workspaces: slices.Concat(live, idle)}, nil
}

func (c *Console) rowOf(record workspace.Record) api.WorkspaceRow {
	return api.WorkspaceRow{Summary: c.opts.Sessions.Summary(record), Key: record.Name, Name: record.Name}
}

// ReadStatus says who the caller is, and whether the backend and the store can be used.
func (c *Console) ReadStatus(ctx context.Context, call *caps.Call, _ api.ReadStatusArgs) (*api.Status, error) {
	return &api.Status{Readiness: c.opts.Readiness(ctx), Version: c.opts.Version, Principal: call.Caller.Principal()}, nil
}

// ListSettings gives each setting with its value and source.
func (c *Console) ListSettings(context.Context, *caps.Call, api.ListSettingsArgs) (*api.SettingList, error) {
	return &api.SettingList{Settings: c.opts.Settings()}, nil
}

// DeleteWorkspace ends the session and deletes everything that is stored for the workspace.
func (c *Console) DeleteWorkspace(ctx context.Context, call *caps.Call, _ api.DeleteWorkspaceArgs) (*api.Deleted, error) {
	// A caller that leaves must not leave half a workspace behind.
	hadRecord, err := c.opts.Sessions.Delete(context.WithoutCancel(ctx), call.Workspace)
	if err != nil {
		return nil, err
	}
	c.activity.forget(call.Workspace)
	if c.opts.Forget != nil {
		c.opts.Forget(call.Workspace)
	}
	defer c.opts.Bus.Publish(bus.WorkspaceDeleted{Workspace: call.Workspace})

	unlock, err := workspace.LockFolder(context.WithoutCancel(ctx), c.opts.DataDir, call.Workspace)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := c.opts.Fence.Check(call.Workspace); err != nil {
		return nil, err
	}
	hadFolder := c.hasFolder(call.Workspace)
	if err := os.RemoveAll(workspace.Dir(c.opts.DataDir, call.Workspace)); err != nil {
		return nil, fault.New(fault.StorageFailed,
			"Some of the workspace's files could not be deleted. The server's log has the cause.").Because(err)
	}
	return &api.Deleted{Deleted: hadRecord || hadFolder}, nil
}
