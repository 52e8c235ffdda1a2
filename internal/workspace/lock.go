package workspace

import (
	"context"
	"encoding/hex"
	"hash/crc32"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/browserflow/browserflow/internal/fault"
)

const (
	lockPoll = 2 * time.Millisecond
	lockWait = 10 * time.Second
)

// Fence fails unless this process may change what is stored for a workspace. A nil one allows all.
// It is checked under the change's lock: a process that is paused after that keeps its successor
// waiting, and so cannot finish an older change over a newer one.
type Fence func(workspace string) error

// Check asks the fence.
func (f Fence) Check(workspace string) error {
	if f == nil {
		return nil
	}
	return f(workspace)
}

// LockFolder excludes the other writers of a workspace's files and flows, in any process.
func LockFolder(ctx context.Context, dataDir, workspace string) (unlock func(), err error) {
	return lock(ctx, dataDir, workspace, "folder")
}

// lock keeps its files outside the workspace's folder, because deleting a held one would let a second writer in.
func lock(ctx context.Context, dataDir, workspace, what string) (unlock func(), err error) {
	dir := filepath.Join(dataDir, "locks")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, diskFault(err)
	}
	file := flock.New(filepath.Join(dir, stripeOf(workspace)+"."+what), flock.SetPermissions(0o600))
	waiting, stop := context.WithTimeout(ctx, lockWait)
	defer stop()
	switch _, err := file.TryLockContext(waiting, lockPoll); {
	case err == nil:
		return func() { file.Close() }, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case waiting.Err() != nil:
		return nil, fault.New(fault.Busy, "Another browserflow process is holding a lock in data.dir. Try again.")
	default:
		return nil, diskFault(err)
	}
}

// stripeOf spreads workspaces over 256 lock files, so that these do not pile up.
func stripeOf(workspace string) string {
	return hex.EncodeToString([]byte{byte(crc32.ChecksumIEEE([]byte(workspace)))})
}
