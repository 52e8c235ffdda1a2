package console

import (
	"context"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/bus"
)

// ready tells a watcher to read the list.
var ready = api.WorkspaceEvent{Kind: "ready"}

// WatchWorkspaces streams what happens in the workspaces that the caller may see, until the caller leaves.
func (c *Console) WatchWorkspaces(ctx context.Context, call *caps.Call, _ api.WatchWorkspacesArgs) error {
	ctx, leave := context.WithCancel(ctx)
	events := make(chan bus.Event)
	watcher := c.watchers.Subscribe("watcher", func(event bus.Event) {
		select {
		case events <- event:
		case <-ctx.Done():
		}
	})
	defer watcher.Stop()
	defer leave()

	// Emit fails only once the caller has left, which is how a stream ends.
	for listening := call.Emit(ready) == nil; listening; {
		select {
		case <-ctx.Done():
			listening = false
		case event := <-events:
			if news, seen := c.newsFor(ctx, call.Caller, event); seen {
				listening = call.Emit(news) == nil
			}
		}
	}
	return nil
}

// newsFor gives an event with its workspace as it is now, if the caller may see that workspace.
func (c *Console) newsFor(ctx context.Context, caller caps.Caller, event bus.Event) (api.WorkspaceEvent, bool) {
	// A deletion is told with no name, since the record that said who may know it is gone too.
	if _, deleted := event.(bus.WorkspaceDeleted); deleted {
		return ready, true
	}
	record, err := c.record(ctx, event.In())
	if err != nil || !c.opts.Sees(caller, record) {
		return api.WorkspaceEvent{}, false
	}
	news := api.WorkspaceEvent{Kind: event.Kind(), Workspace: event.In(), Row: c.rowOf(record)}
	if finished, ok := event.(bus.CallFinished); ok {
		news.Call = new(recordOf(finished))
	}
	return news, true
}
