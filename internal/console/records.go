package console

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/workspace"
)

// A workspace can have a folder and no record: it has only saved flows, or its record was in a memory store.
// People still need to see and delete it, so it gets a blank record here. That has no owner, so it is the admin's.

// records gives every workspace, in order of name.
func (c *Console) records(ctx context.Context) ([]workspace.Record, error) {
	records, err := c.opts.Store.List(ctx)
	if err != nil {
		return nil, err
	}
	folders, err := os.ReadDir(filepath.Dir(workspace.Dir(c.opts.DataDir, "any")))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.StorageFailed, "The workspaces' folders could not be listed. The server's log has the cause.").Because(err)
	}
	for _, folder := range folders {
		if name := workspace.NameFromDisk(folder.Name()); folder.IsDir() && workspace.ValidName(name) && name != workspace.Global {
			records = append(records, workspace.Record{Name: name})
		}
	}
	slices.SortStableFunc(records, func(a, b workspace.Record) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(records, func(a, b workspace.Record) bool { return a.Name == b.Name }), nil
}

// record gives one workspace, or workspace.ErrNotFound.
func (c *Console) record(ctx context.Context, name string) (workspace.Record, error) {
	record, err := c.opts.Store.Get(ctx, name)
	if errors.Is(err, workspace.ErrNotFound) && c.hasFolder(name) {
		return workspace.Record{Name: name}, nil
	}
	return record, err
}

func (c *Console) hasFolder(name string) bool {
	_, err := os.Lstat(workspace.Dir(c.opts.DataDir, name))
	return !errors.Is(err, fs.ErrNotExist)
}
