package console

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/bus"
	"github.com/browserflow/browserflow/internal/workspace"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// sessions stands in for browsers, which internal/e2e brings: a workspace is live if its name says so.
type sessions struct{ workspace.Store }

func (sessions) Summary(record workspace.Record) api.Summary {
	return api.Summary{Workspace: record.Name, Live: strings.HasSuffix(record.Name, "-live")}
}

type fixture struct {
	*Console
	t *testing.T
}

func run(t *testing.T, test func(*testing.T, fixture)) {
	synctest.Test(t, func(t *testing.T) {
		store := workspace.NewMemory(workspace.Options{})
		c := New(Options{
			DataDir: t.TempDir(), Store: store, Sessions: sessions{store}, Bus: bus.New(),
			Sees: func(caller caps.Caller, record workspace.Record) bool { return record.Owner == caller.Subject },
		})
		defer c.Close()
		test(t, fixture{c, t})
	})
}

func (f fixture) create(owner string, names ...string) {
	for _, name := range names {
		if _, err := f.opts.Store.Create(f.t.Context(), workspace.Record{Name: name, Owner: owner}); err != nil {
			f.t.Fatal(err)
		}
	}
}

func (f fixture) finish(name, tool string) {
	f.opts.Bus.Publish(bus.CallFinished{Workspace: name, Tool: tool, At: time.Now()})
	time.Sleep(time.Millisecond)
}

func (f fixture) list(subject string) (keys []string) {
	list, err := f.ListWorkspaces(f.t.Context(), &caps.Call{Caller: caps.Caller{Subject: subject}}, api.ListWorkspacesArgs{})
	if err != nil {
		f.t.Fatal(err)
	}
	for _, row := range list.Workspaces {
		keys = append(keys, row.Key)
	}
	return keys
}

func (f fixture) tools(name string) (tools []string) {
	recent, err := f.ListActivity(f.t.Context(), &caps.Call{Workspace: name}, api.ListActivityArgs{})
	if err != nil {
		f.t.Fatal(err)
	}
	for _, call := range recent.Calls {
		tools = append(tools, call.Tool)
	}
	return tools
}

func (f fixture) delete(name string) bool {
	result, err := f.DeleteWorkspace(f.t.Context(), &caps.Call{Workspace: name}, api.DeleteWorkspaceArgs{})
	if err != nil {
		f.t.Fatal(err)
	}
	return result.Deleted
}

func TestListHoldsOnlyWhatTheCallerSeesLiveFirst(t *testing.T) {
	run(t, func(t *testing.T, f fixture) {
		f.create("ada", "b", "z-live", "a")
		f.create("bob", "c-live")
		if keys := f.list("ada"); !slices.Equal(keys, []string{"z-live", "a", "b"}) {
			t.Errorf("listed %v", keys)
		}
	})
}

func TestWatcherHearsOnlyOfItsOwn(t *testing.T) {
	run(t, func(t *testing.T, f fixture) {
		f.create("ada", "mine")
		f.create("bob", "theirs")
		heard := make(chan string, 10)
		call := &caps.Call{Caller: caps.Caller{Subject: "ada"}, Emit: func(event any) error {
			news := event.(api.WorkspaceEvent)
			heard <- strings.TrimSpace(news.Kind + " " + news.Row.Key)
			return nil
		}}
		ctx, leave := context.WithCancel(t.Context())
		go func() {
			defer close(heard)
			_ = f.WatchWorkspaces(ctx, call, api.WatchWorkspacesArgs{})
		}()
		synctest.Wait()
		f.opts.Bus.Relay(bus.SessionOpened{Workspace: "mine"})
		f.finish("theirs", "navigate")
		f.finish("mine", "navigate")
		f.delete("theirs")
		synctest.Wait()
		leave()

		var got []string
		for news := range heard {
			got = append(got, news)
		}
		if want := []string{"ready", "session.opened mine", "call.finished mine", "ready"}; !slices.Equal(got, want) {
			t.Errorf("heard %q, want %q", got, want)
		}
	})
}

func TestActivityIsBounded(t *testing.T) {
	run(t, func(t *testing.T, f fixture) {
		f.create("ada", "quiet", "busy")
		f.finish("quiet", "navigate")
		for n := range callsPerWorkspace + 50 {
			f.finish("busy", fmt.Sprint(n))
		}
		if tools := f.tools("busy"); len(tools) != 100 || tools[0] != "149" || tools[99] != "50" {
			t.Errorf("kept %v", tools)
		}
		for n := range workspacesTracked - 1 {
			f.finish(fmt.Sprint("other", n), "navigate")
		}
		if len(f.tools("quiet")) != 0 || len(f.tools("busy")) != 100 {
			t.Error("the workspace that was used longest ago should be the one to go")
		}
	})
}

func TestNextOwnerOfANameSeesNoEarlierCalls(t *testing.T) {
	run(t, func(t *testing.T, f fixture) {
		f.create("ada", "shop")
		f.finish("shop", "write")
		// As another replica would, unheard by this one.
		if _, err := f.opts.Store.Delete(t.Context(), "shop"); err != nil {
			t.Fatal(err)
		}
		f.create("bob", "shop")
		f.finish("shop", "navigate")
		if tools := f.tools("shop"); !slices.Equal(tools, []string{"navigate"}) {
			t.Errorf("listed %v", tools)
		}
	})
}

func TestFolderWithoutARecordIsListedAndDeleted(t *testing.T) {
	run(t, func(t *testing.T, f fixture) {
		for _, name := range []string{"shop", "Shop", workspace.Global} {
			if err := os.MkdirAll(filepath.Join(workspace.Dir(f.opts.DataDir, name), "flows"), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		if !f.delete("shop") || f.delete("shop") {
			t.Error("only the first delete should find something")
		}
		if keys := f.list(""); !slices.Equal(keys, []string{"Shop"}) {
			t.Errorf("listed %v", keys)
		}
	})
}
