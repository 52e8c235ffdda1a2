package files

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/browserflow/browserflow/internal/fault"
)

// tally remembers how much a workspace's folders hold. A folder is counted again only when its modification time
// shows that someone else has changed it.
type tally struct {
	mu      sync.Mutex
	folders map[Folder]usage
}

type usage struct {
	bytes    int64
	modified time.Time
}

func (w *Workspace) tally() *tally {
	found, _ := w.store.tallies.LoadOrStore(w.name, &tally{folders: map[Folder]usage{}})
	return found.(*tally)
}

func (w *Workspace) recount() { w.store.tallies.Delete(w.name) }

// room is how many more bytes the quota allows.
func (w *Workspace) room(root *os.Root) (int64, error) {
	tally := w.tally()
	tally.mu.Lock()
	defer tally.mu.Unlock()
	return tally.room(w, root)
}

// admit calls add if the quota has room for it, and accounts for the new file, which then causes no new count.
func (w *Workspace) admit(root *os.Root, folder Folder, size int64, add func() error) error {
	tally := w.tally()
	tally.mu.Lock()
	defer tally.mu.Unlock()
	room, err := tally.room(w, root)
	if err != nil {
		return err
	}
	if size > room {
		return w.full(room)
	}
	if err := add(); err != nil {
		return err
	}
	// The kernel's clock ticks too slowly to tell this change from another process's.
	_ = root.Chtimes(string(folder), time.Time{}, time.Now())
	tally.folders[folder] = usage{tally.folders[folder].bytes + size, modTime(root, folder)}
	return nil
}

func (t *tally) room(w *Workspace, root *os.Root) (int64, error) {
	room := w.store.opts.Quota
	for _, folder := range append([]Folder{Kept}, subfolders...) {
		if modified := modTime(root, folder); !modified.Equal(t.folders[folder].modified) {
			infos, err := w.infos(folder)
			if err != nil {
				return 0, err
			}
			counted := usage{modified: modified}
			for _, info := range infos {
				counted.bytes += info.Size()
			}
			t.folders[folder] = counted
		}
		room -= t.folders[folder].bytes
	}
	return max(room, 0), nil
}

func modTime(root *os.Root, folder Folder) time.Time {
	info, err := root.Stat(string(folder))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (w *Workspace) full(room int64) error {
	return fault.New(fault.TooLarge,
		"The file was not stored: this workspace has %s left of its %s (files.quota). Delete files in the admin UI or in data.dir, or use another workspace.",
		readableSize(room), readableSize(w.store.opts.Quota))
}

func readableSize(bytes int64) string {
	size, unit := float64(bytes), "bytes"
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if size >= 1024 {
			size, unit = size/1024, larger
		}
	}
	return fmt.Sprintf("%.4g %s", size, unit)
}
