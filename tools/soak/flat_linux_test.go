package soak

import (
	"fmt"
	"io/fs"
	"os"
	"testing"

	"github.com/browserflow/browserflow/internal/apptest"
	"github.com/browserflow/browserflow/internal/testbed"
)

// usage is all that a server could leak.
type usage struct {
	apptest.Vitals
	Descriptors, Processes, TempFiles int
}

func usageOf(server *apptest.Server, tempDir string) usage {
	used := usage{Vitals: server.Vitals(), Descriptors: descriptors(server.PID()), Processes: len(descendants(server.PID()))}
	_ = fs.WalkDir(os.DirFS(tempDir), ".", func(string, fs.DirEntry, error) error {
		used.TempFiles++
		return nil
	})
	return used
}

// within allows for an idle connection or two, and for stacks that have grown.
func (u usage) within(before usage) bool {
	return u.Bytes <= before.Bytes+1<<20 && u.Goroutines <= before.Goroutines+4 && u.Descriptors <= before.Descriptors+2 &&
		u.Processes <= before.Processes && u.TempFiles <= before.TempFiles
}

func TestCallsAndSessionsLeaveNothingBehind(t *testing.T) {
	// A browser's sockets need a shorter path than t.TempDir gives.
	tempDir, err := os.MkdirTemp("", "flat") //nolint:usetesting // see above
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(tempDir) })
	site, dataDir := newOracle(t), t.TempDir()
	t.Setenv("TMPDIR", tempDir)
	server := apptest.Serve(t, "--grid-url", "", "--data-dir", dataDir)
	clients, kinds := []*apptest.Client{server.REST(t, "flat"), &server.MCP(t, "flat").Client}, testbed.Kinds()

	work := func(sessions, callsEach int) {
		for session := range sessions {
			client := clients[session/len(kinds)%len(clients)]
			client.Must("open_session", args{"url": site.desk("flat"), "browser": kinds[session%len(kinds)], "capture": session%3 == 0})
			for n := 0; n < callsEach; n += 5 {
				client.Must("write", args{"selector": args{"css": "#order"}, "text": fmt.Sprint(n)})
				client.Must("interact", args{"action": "click", "selector": args{"text": "Send"}})
				client.Must("outline", nil)
				client.Must("execute_script", args{"script": "console.log(order.value)"})
				client.Call("extract", args{"selector": args{"css": "#missing"}, "wait_timeout": 0})
			}
			client.Must("end_browser", nil)
		}
	}
	// The first round fills what is filled once, such as caches and the lists of recent calls.
	work(2*len(kinds), 50)
	before := usageOf(server, tempDir)
	sessions := testbed.Repeats(4, 200)
	work(sessions, 50)

	var after usage
	flat := eventually(apptest.Patience, func() bool {
		after = usageOf(server, tempDir)
		return after.within(before)
	})
	t.Logf("%d sessions and %d calls: from %+v to %+v", sessions, sessions*50, before, after)
	if !flat {
		t.Error("something grew")
	}
}
