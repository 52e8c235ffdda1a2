package recording

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/browserflow/browserflow/internal/workspace"
)

const noteVersion = 1

// note stands for a video that a workspace is owed.
type note struct {
	Version   int    `json:"version"`
	Workspace string `json:"workspace"`
	// GridSession is in the path of the video that a Grid delivers. It is empty for our own film.
	GridSession string    `json:"grid_session,omitzero"`
	Opened      time.Time `json:"opened"`
	Ended       time.Time `json:"ended,omitzero"`
	// Discard means that the video is to be deleted, not filed.
	Discard bool `json:"discard,omitzero"`
}

func newNote(workspace string) note {
	return note{Version: noteVersion, Workspace: workspace, Opened: time.Now().UTC()}
}

func (n note) videoName() string { return n.Opened.Format("session-2006-01-02-150405") + ".mp4" }

// notes is the queue: a folder of <key>.json, which processes may share. Whoever
// films or files a note's video holds <key>.lock, which a crash lets go of.
type notes struct{ dir string }

// gridKey keeps a session's id, which drives its browser, out of file names and so out of logs.
func gridKey(sessionID string) string {
	sum := sha256.Sum256([]byte(sessionID))
	return hex.EncodeToString(sum[:16])
}

func (q notes) path(key, extension string) string { return filepath.Join(q.dir, key+extension) }

func (q notes) keys() (keys []string, err error) {
	entries, err := os.ReadDir(q.dir)
	for _, entry := range entries {
		if key, isNote := strings.CutSuffix(entry.Name(), ".json"); isNote {
			keys = append(keys, key)
		}
	}
	return keys, ignoreMissing(err)
}

func (q notes) read(key string) (note, error) {
	var n note
	data, err := os.ReadFile(q.path(key, ".json"))
	if err != nil {
		return n, err
	}
	switch err := json.Unmarshal(data, &n); {
	case n.Version > noteVersion:
		return n, fmt.Errorf("%s is from a newer browserflow (version %d)", q.path(key, ".json"), n.Version)
	case err != nil, n.Version != noteVersion, !workspace.ValidName(n.Workspace):
		return n, fmt.Errorf("%s is damaged", q.path(key, ".json"))
	}
	return n, nil
}

// write replaces a note whole.
func (q notes) write(key string, n note) error {
	data, err := json.Marshal(n)
	if err = cmp.Or(err, os.MkdirAll(q.dir, 0o700)); err != nil {
		return err
	}
	draft := q.path(key, "."+rand.Text())
	if err = os.WriteFile(draft, data, 0o600); err == nil {
		err = os.Rename(draft, q.path(key, ".json"))
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

// lock returns nil if the note is held by another.
func (q notes) lock(key string) (*flock.Flock, error) {
	if err := os.MkdirAll(q.dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(q.path(key, ".lock"))
	if locked, err := lock.TryLock(); !locked {
		return nil, err
	}
	return lock, nil
}

// remove deletes a note and its film, and lets go of its lock.
func (q notes) remove(key string, lock *flock.Flock) error {
	err := errors.Join(ignoreMissing(os.Remove(q.path(key, ".json"))), ignoreMissing(os.Remove(q.path(key, filmExtension))))
	_ = lock.Unlock()
	_ = os.Remove(lock.Path())
	return err
}

// expect notes a video that a Grid will deliver.
func (q notes) expect(workspace, sessionID string) error {
	if _, err := q.read(gridKey(sessionID)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	n := newNote(workspace)
	n.GridSession = sessionID
	return q.write(gridKey(sessionID), n)
}

// markEnded notes that a Grid's session has ended, if it was recorded.
func (q notes) markEnded(sessionID string, discard bool) error {
	n, err := q.read(gridKey(sessionID))
	switch {
	case errors.Is(err, fs.ErrNotExist) && discard:
		// The open failed before Start. The Grid has filmed it all the same.
		n = newNote(workspace.Global)
		n.GridSession = sessionID
	case err != nil, !n.Ended.IsZero() && !discard:
		return ignoreMissing(err)
	}
	n.Ended, n.Discard = time.Now().UTC(), n.Discard || discard
	return q.write(gridKey(sessionID), n)
}

func (q notes) discardAll(workspace string) error {
	keys, err := q.keys()
	for _, key := range keys {
		if n, unreadable := q.read(key); unreadable == nil && n.Workspace == workspace {
			n.Discard = true
			err = errors.Join(err, q.write(key, n))
		}
	}
	return err
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
