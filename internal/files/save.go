package files

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sort"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/workspace"
)

const (
	// drafts holds files while they are written.
	drafts = "drafts"
	// A draft that has not grown for this long was left by a process that died.
	draftPatience = time.Hour
)

// Save stores content under the nearest safe name that is free. It fails as too_large, and stores nothing, as soon
// as the content passes the quota.
func (w *Workspace) Save(folder Folder, name string, content io.Reader) (api.File, error) {
	file, err := w.save(place{folder, cleanName(name)}, content)
	return file, diskFault(err)
}

func (w *Workspace) save(wanted place, content io.Reader) (api.File, error) {
	fence := w.store.opts.Fence
	if wanted.folder == Recordings {
		fence = nil
	}
	if err := fence.Check(w.name); err != nil { // before the folder of a deleted workspace is made again
		return api.File{}, err
	}
	if err := os.MkdirAll(filepath.Join(w.dir, drafts), 0o700); err != nil {
		return api.File{}, err
	}
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return api.File{}, err
	}
	defer root.Close()
	sweepDrafts(root)

	room, err := w.room(root)
	if err != nil {
		return api.File{}, err
	}
	draft := path.Join(drafts, rand.Text())
	defer root.Remove(draft) //nolint:errcheck // it is gone once it has been filed
	size, err := writeDraft(root, draft, io.LimitReader(content, room+1))
	if err != nil {
		return api.File{}, err
	}
	if size > room {
		return api.File{}, w.full(room)
	}

	unlock, err := w.lock(fence)
	if err != nil {
		return api.File{}, err
	}
	defer unlock()
	var file api.File
	err = w.admit(root, wanted.folder, size, func() (err error) { // another save may have taken the room
		file, err = w.moveIn(root, draft, wanted)
		return err
	})
	return file, err
}

func writeDraft(root *os.Root, name string, content io.Reader) (int64, error) {
	draft, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(draft, content)
	return size, errors.Join(err, draft.Sync(), draft.Close())
}

func sweepDrafts(root *os.Root) {
	entries, _ := fs.ReadDir(root.FS(), drafts)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > draftPatience {
			_ = root.Remove(path.Join(drafts, entry.Name()))
		}
	}
}

// lock keeps out every other goroutine and process that changes the workspace's folder.
func (w *Workspace) lock(fence workspace.Fence) (unlock func(), err error) {
	if unlock, err = workspace.LockFolder(context.Background(), w.store.opts.DataDir, w.name); err != nil {
		return nil, err
	}
	if err := fence.Check(w.name); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// moveIn renames a file to the wanted place, or to a numbered one if that is taken. The lock must be held.
func (w *Workspace) moveIn(root *os.Root, from string, wanted place) (api.File, error) {
	if err := root.MkdirAll(string(wanted.folder), 0o700); err != nil {
		return api.File{}, err
	}
	to, err := freePlace(root, wanted)
	if err != nil {
		return api.File{}, err
	}
	if err := root.Rename(from, to.path()); err != nil {
		return api.File{}, err
	}
	info, err := root.Lstat(to.path())
	if err != nil {
		return api.File{}, err
	}
	return w.describe(to.folder, info), nil
}

// freePlace finds a free number by doubling and then halving, so that the ten-thousandth
// screenshot.png costs about as much as the first.
func freePlace(root *os.Root, wanted place) (place, error) {
	var failure error
	nth := func(n int) place { return place{wanted.folder, numbered(wanted.name, n)} }
	free := func(n int) bool {
		if wanted.folder == Kept && isSubfolder(nth(n).name) { // its URI would be the folder's
			return false
		}
		_, err := root.Lstat(nth(n).path())
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			failure = err
		}
		return err != nil
	}
	bound := 0
	for !free(bound) {
		bound = 2*bound + 1
	}
	found := nth(sort.Search(bound, free))
	return found, failure
}

// keep moves a file to the kept ones.
func (w *Workspace) keep(from place) (api.File, error) {
	root, info, err := w.find(from)
	if err != nil {
		return api.File{}, err
	}
	defer root.Close()
	if from.folder == Kept {
		return w.describe(Kept, info), nil
	}
	unlock, err := w.lock(w.store.opts.Fence)
	if err != nil {
		return api.File{}, diskFault(err)
	}
	defer unlock()
	defer w.recount()
	file, err := w.moveIn(root, from.path(), place{Kept, cleanName(from.name)})
	return file, from.missing(err)
}

// remove deletes the files that are there, and reports whether any were.
func (w *Workspace) remove(folder Folder, names ...string) (removed bool, err error) {
	if _, err := os.Stat(w.dir); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	unlock, err := w.lock(w.store.opts.Fence)
	if err != nil {
		return false, err
	}
	defer unlock()
	defer w.recount()
	for _, name := range names {
		at := place{folder, name}
		root, _, err := w.find(at)
		if err == nil {
			err = at.missing(root.Remove(at.path()))
			root.Close()
		}
		if err != nil && !fault.Is(err, fault.NotFound) {
			return removed, err
		}
		removed = removed || err == nil
	}
	return removed, nil
}
