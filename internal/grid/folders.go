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
	mu   sync.Mutex
	conn *bidi.Conn
	// root is the node's folder. After Resume it is unknown until a download ends.
	root      string
	unfetched int
	// aside is whether Chrome was last given a subfolder.
	aside bool
}

// ending is what downloadEnded says. Only a complete download has a path.
type ending struct {
	Path string `json:"filepath"`
}

// watch follows the downloads on a new connection, for as long as it lasts.
func (f *folders) watch(ctx context.Context, conn *bidi.Conn) {
	f.mu.Lock()
	f.conn, f.unfetched = conn, 0
	f.mu.Unlock()
	events := []string{downloadBegan, downloadEnded}
	conn.Listen("download folders", events, func(event bidi.Event) {
		ended, _ := event.Decode[ending]()
		switch {
		case event.Method == downloadBegan:
			f.update(func() { f.unfetched++ })
		case ended.Path == "":
			f.release("")
		}
	})
	conn.Send(ctx, "session.subscribe", map[string]any{"events": events})
}

// release notes that nothing more is needed of a download. path is empty if it broke off.
func (f *folders) release(path string) {
	f.update(func() {
		f.unfetched = max(0, f.unfetched-1)
		if root, subfolder, _ := placeOf(path); f.root == "" && root != "" {
			f.root, f.aside = root, subfolder != ""
		}
	})
}

// update makes a change, and then tells Chrome where the next download goes.
func (f *folders) update(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
	if f.conn == nil || f.root == "" || f.unfetched == 0 && !f.aside {
		return
	}
	folder := f.root
	if f.aside = f.unfetched > 0; f.aside {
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
