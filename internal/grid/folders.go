package grid

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"

	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/webdriver"
)

const (
	downloadBegan = "browsingContext.downloadWillBegin"
	downloadEnded = "browsingContext.downloadEnd"
	asidePrefix   = "browserflow-aside-"
)

// folders keeps Chrome's downloads apart, since one replaces another of its name. A lone download goes to the node's
// own folder, from which it can be streamed. One that begins before the others have been fetched goes to a subfolder.
type folders struct {
	mu       sync.Mutex
	conn     *bidi.Conn
	listener *bidi.Listener
	// root is the node's folder. After Resume it is unknown until a download ends.
	root    string
	running int
	// unfetched has the paths of complete downloads. Those that began together may share one.
	unfetched map[string]bool
	// aside is whether Chrome was last given a subfolder.
	aside bool
}

// ending is what downloadEnded says. Only a complete download has a path.
type ending struct {
	Path string `json:"filepath"`
}

// watch follows the downloads on a new connection, for as long as it lasts.
func (f *folders) watch(ctx context.Context, conn *bidi.Conn) {
	events := []string{downloadBegan, downloadEnded}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.conn, f.running, f.unfetched = conn, 0, map[string]bool{}
	f.listener = conn.Listen("download folders", events, func(event bidi.Event) { f.update(func() { f.note(event) }) })
	conn.Send(ctx, "session.subscribe", map[string]any{"events": events})
}

func (f *folders) note(event bidi.Event) {
	if event.Method == downloadBegan {
		f.running++
		return
	}
	f.running = max(0, f.running-1)
	if ended, _ := event.Decode[ending](); ended.Path != "" {
		f.unfetched[ended.Path] = true
		if root, subfolder, _ := placeOf(ended.Path); f.root == "" {
			f.root, f.aside = root, subfolder != ""
		}
	}
}

// release notes that a download has been fetched.
func (f *folders) release(ctx context.Context, path string) {
	f.mu.Lock()
	listener := f.listener
	f.mu.Unlock()
	// The caller may have heard of the download's end before we did.
	if listener != nil && listener.Flush(ctx) == nil {
		f.update(func() { delete(f.unfetched, path) })
	}
}

// update makes a change, and then tells Chrome where the next download goes.
func (f *folders) update(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
	busy := f.running+len(f.unfetched) > 0
	if f.root == "" || !busy && !f.aside {
		return
	}
	folder := f.root
	if f.aside = busy; busy {
		folder += "/" + asidePrefix + rand.Text()
	}
	// If it fails, the folder in use still works.
	_ = webdriver.SaveDownloads(context.Background(), f.conn, folder)
}

// placeOf splits a download's path. subfolder is empty for a file in the node's own folder.
func placeOf(path string) (root, subfolder, name string) {
	folder, name := splitPath(path)
	if parent, last := splitPath(folder); strings.HasPrefix(last, asidePrefix) {
		return parent, last, name
	}
	return folder, "", name
}

// splitPath splits a path of the node's, whose system may not be ours.
func splitPath(path string) (folder, name string) {
	end := strings.LastIndexAny(path, `/\`)
	return path[:max(0, end)], path[end+1:]
}
