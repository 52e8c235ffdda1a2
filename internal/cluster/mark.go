package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// mark is an empty file in data.dir that a process keeps locked. That the others can see it
// shows that the folder is shared, and that they can lock it shows that the process has died.
type mark struct{ lock *flock.Flock }

func markDir(dataDir string) string { return filepath.Join(dataDir, "replicas") }

func markPath(dataDir, process string) string {
	return filepath.Join(markDir(dataDir), filepath.Base(process))
}

func newMark(dataDir, process string) (mark, error) {
	lock := flock.New(markPath(dataDir, process))
	err := os.MkdirAll(markDir(dataDir), 0o700)
	if err == nil {
		err = lock.Lock()
	}
	if err != nil {
		return mark{}, fmt.Errorf("data.dir must be a folder that can be written to, with file locks: %w", err)
	}
	return mark{lock}, nil
}

// remove may fail, since a later start removes what is left.
func (m mark) remove() {
	_ = m.lock.Close()
	_ = os.Remove(m.lock.Path())
}

func hasMark(dataDir, process string) bool {
	_, err := os.Stat(markPath(dataDir, process))
	return err == nil
}

func markIsAbandoned(dataDir, process string) bool {
	lock := flock.New(markPath(dataDir, process), flock.SetFlag(os.O_RDWR))
	defer lock.Close()
	locked, _ := lock.TryLock()
	return locked
}

// removeOldMarks spares a new mark, which its process may be about to lock.
func removeOldMarks(dataDir string) {
	entries, _ := os.ReadDir(markDir(dataDir))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Minute && markIsAbandoned(dataDir, entry.Name()) {
			_ = os.Remove(markPath(dataDir, entry.Name()))
		}
	}
}
