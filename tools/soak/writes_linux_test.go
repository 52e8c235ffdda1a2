package soak

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/apptest"
	"github.com/browserflow/browserflow/internal/testbed"
)

// padding makes each write long enough to be cut in the middle.
var padding = strings.Repeat("0123456789", 20_000)

// writer is one kind of write.
type writer struct {
	// write stores something under a name, and reports the last answer.
	write func(name string) apptest.Result
	// has reports whether that is there, and whole.
	has func(name string) bool
}

// writersOn lists every kind of write that a call makes. All but the flows need the workspace's browser.
func writersOn(t *testing.T, server *apptest.Server) map[string]writer {
	client := server.REST(t, "w")
	site := apptest.Site(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name, isFile := strings.CutPrefix(r.URL.Path, "/file/"); isFile {
			w.Header().Set("Content-Disposition", "attachment; filename="+name)
		}
		fmt.Fprintf(w, `<!doctype html><link rel=icon href="data:,"><a href="/file/%s.txt">Get</a><p hidden>%s</p>THE END`, strings.TrimPrefix(r.URL.Path, "/"), padding)
	}))
	try := func(tool string, given args) apptest.Result {
		result, err := client.Try(tool, given)
		if err != nil {
			result.Code = noAnswer
		}
		return result
	}
	// onPage makes a call on a page of its own.
	onPage := func(name, tool string, given args) apptest.Result {
		if result := try("navigate", args{"url": site + "/" + name}); result.Code != "" {
			return result
		}
		return try(tool, given)
	}
	fileHas := func(folder, extension, end string) func(string) bool {
		return func(name string) bool {
			result, err := server.Request(apptest.Credential{Token: server.Token, Workspace: "w"}, http.MethodGet, "/files/"+folder+name+extension, nil)
			return err == nil && result.Status == http.StatusOK && strings.Contains(result.Raw+string(result.Image), end)
		}
	}
	flow := func(name, note string) args {
		return args{"name": name, "description": note, "steps": []args{{"tool": "execute_script", "args": args{"script": padding}}}}
	}
	client.Must("open_session", args{"url": site, "capture": true})
	return map[string]writer{
		"a new flow": {
			func(name string) apptest.Result { return try("save_flow", flow(name, name)) },
			func(name string) bool { return strings.Contains(try("read_flow", args{"name": name}).Raw, padding) },
		},
		"a flow over another": {
			func(name string) apptest.Result { return try("save_flow", flow("same", name)) },
			func(string) bool { return strings.Contains(try("read_flow", args{"name": "same"}).Raw, padding) },
		},
		"a printed page": {
			func(name string) apptest.Result {
				return onPage(name, "print", args{"format": "html", "filename": name + ".html"})
			},
			fileHas("", ".html", "THE END"),
		},
		"a screenshot, kept": {
			func(name string) apptest.Result {
				if result := onPage(name, "screenshot", args{"filename": name + ".png"}); result.Code != "" {
					return result
				}
				return try("keep_file", args{"uri": "workspace://files/screenshots/" + name + ".png"})
			},
			fileHas("", ".png", "IEND"),
		},
		"a HAR": {
			func(name string) apptest.Result { return onPage(name, "export_har", args{"filename": name + ".har"}) },
			fileHas("", ".har", `"entries"`),
		},
		"a download": {
			func(name string) apptest.Result {
				result := onPage(name, "interact", args{"action": "click", "selector": args{"text": "Get"}})
				if result.Code == "" && result.Fields["downloads"] == nil {
					result.Code = "not yet stored"
				}
				return result
			},
			fileHas("downloads/", ".txt", "THE END"),
		},
		"site data and the record": {
			func(name string) apptest.Result {
				if result := onPage(name, "execute_script", args{"script": "localStorage[args[0]] = 1", "args": []string{name}}); result.Code != "" {
					return result
				}
				return try("save_site_data", nil)
			},
			func(name string) bool {
				return strings.Contains(try("read_site", args{"site": "127.0.0.1"}).Raw, `"`+name+`"`)
			},
		},
	}
}

// ledger is what has been acknowledged.
type ledger struct {
	writers map[string]writer
	mu      sync.Mutex
	written int
	names   map[string][]string
}

func (l *ledger) write(kind string) apptest.Result {
	l.mu.Lock()
	l.written++
	name := fmt.Sprint("item", l.written)
	l.mu.Unlock()
	result := l.writers[kind].write(name)
	l.mu.Lock()
	defer l.mu.Unlock()
	if result.Code == "" {
		l.names[kind] = append(l.names[kind], name)
	}
	return result
}

// newLedger has one write of each kind behind it.
func newLedger(t *testing.T, server *apptest.Server) *ledger {
	l := &ledger{writers: writersOn(t, server), names: map[string][]string{}}
	for kind := range l.writers {
		if !eventually(apptest.Patience, func() bool { return l.write(kind).Code == "" }) {
			t.Fatalf("%s gave %s", kind, l.write(kind))
		}
	}
	return l
}

// audit checks that nothing acknowledged is lost, and that nothing listed is half written.
func (l *ledger) audit(t *testing.T, server *apptest.Server) {
	t.Helper()
	for kind, names := range l.names {
		for _, name := range names {
			if !l.writers[kind].has(name) {
				t.Errorf("%s is lost: %s", kind, name)
			}
		}
	}
	client := server.REST(t, "w")
	for _, listing := range []string{"list_files", "list_downloads"} {
		var list struct{ Files []api.File }
		client.Must(listing, nil).Into(t, &list)
		for _, file := range list.Files {
			name, extension, _ := strings.Cut(file.Name, ".")
			kind := map[string]string{"html": "a printed page", "png": "a screenshot, kept", "har": "a HAR", "txt": "a download"}[extension]
			if kind == "" || !l.writers[kind].has(name) {
				t.Errorf("%s is listed, and is not whole", file.Name)
			}
		}
	}
	for _, listing := range []string{"list_flows", "list_workspaces"} {
		if result := client.Must(listing, nil); strings.Contains(result.Raw, `"problem`) {
			t.Errorf("%s gave %.500s", listing, result)
		}
	}
}

// A limit on the size of files fails writes as a full disk does, and needs no privilege.
func TestAFullDiskLosesNothing(t *testing.T) {
	server := apptest.Serve(t)
	written := newLedger(t, server)
	limitFiles := func(size uint64) {
		if err := unix.Prlimit(server.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil); err != nil {
			t.Fatal(err)
		}
	}
	for _, room := range []uint64{0, 100} {
		limitFiles(room)
		for kind := range written.writers {
			if result := written.write(kind); result.Code != "storage_failed" && (kind != "a download" || result.Code != "not yet stored") {
				t.Errorf("with room for %d bytes, %s gave %.300s", room, kind, result)
			}
		}
		written.audit(t, server)
	}
	limitFiles(unix.RLIM_INFINITY)
	for kind := range written.writers {
		if !eventually(apptest.Patience, func() bool { return written.write(kind).Code == "" }) {
			t.Errorf("with room again, %s gave %.300s", kind, written.write(kind))
		}
	}
	written.audit(t, server)
}

func TestAKillDuringAWriteLosesNothing(t *testing.T) {
	server, random := apptest.Serve(t), rand.New(rand.NewPCG(*seed, 0))
	written := newLedger(t, server)
	for _, kind := range slices.Repeat(slices.Sorted(maps.Keys(written.writers)), testbed.Repeats(1, 10)) {
		server.REST(t, "w").Must("open_session", args{"capture": true})
		var writing sync.WaitGroup
		created := watchCreations(t, server.DataDir)
		writing.Go(func() {
			for deadline := time.Now().Add(apptest.Patience); time.Now().Before(deadline) && written.write(kind).Code != noAnswer; { //nolint:revive // the condition is the work
			}
		})
		// The kill comes as a file is being made, a seeded number of files in.
		created(1 + random.IntN(6))
		server.Kill()
		writing.Wait()
		server.Restart()
		written.audit(t, server)
	}
}

// watchCreations returns a function that waits until so many files have been made in the folders under root.
func watchCreations(t *testing.T, root string) (await func(count int)) {
	descriptor, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		t.Fatal(err)
	}
	events := os.NewFile(uintptr(descriptor), "inotify")
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		_, _ = unix.InotifyAddWatch(descriptor, path, unix.IN_CREATE|unix.IN_ONLYDIR)
		return nil
	})
	return func(count int) {
		defer events.Close()
		_ = events.SetReadDeadline(time.Now().Add(apptest.Patience))
		for buffer := make([]byte, 4096); count > 0; count-- {
			if _, err := events.Read(buffer); err != nil {
				t.Errorf("no file was made: %v", err)
				return
			}
		}
	}
}
