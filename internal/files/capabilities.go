package files

import (
	"context"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
)

var _ caps.Files = (*Store)(nil)

// KeepFile moves a file to the kept ones. One that is there already stays as it is.
func (s *Store) KeepFile(_ context.Context, call *caps.Call, args api.KeepFileArgs) (*api.FileResult, error) {
	at, err := parseURI(args.URI)
	if err != nil {
		return nil, err
	}
	file, err := s.In(call.Workspace).keep(at)
	if err != nil {
		return nil, err
	}
	return &api.FileResult{File: file}, nil
}

// ListFiles lists the kept files and counts the other folders.
func (s *Store) ListFiles(_ context.Context, call *caps.Call, _ api.ListFilesArgs) (*api.FileList, error) {
	in := s.In(call.Workspace)
	list, err := in.list(Kept)
	if err != nil {
		return nil, err
	}
	for _, folder := range subfolders {
		count, err := in.Count(folder)
		if err != nil {
			return nil, err
		}
		list.Folders = append(list.Folders, api.FolderCount{Name: folder, URI: folderURI(folder), Count: count})
	}
	return list, nil
}

// ListScreenshots lists that folder.
func (s *Store) ListScreenshots(_ context.Context, call *caps.Call, _ api.ListScreenshotsArgs) (*api.FileList, error) {
	return s.In(call.Workspace).list(Screenshots)
}

// ListRecordings lists that folder.
func (s *Store) ListRecordings(_ context.Context, call *caps.Call, _ api.ListRecordingsArgs) (*api.FileList, error) {
	return s.In(call.Workspace).list(Recordings)
}

// ListDownloads lists that folder.
func (s *Store) ListDownloads(_ context.Context, call *caps.Call, _ api.ListDownloadsArgs) (*api.FileList, error) {
	return s.In(call.Workspace).list(Downloads)
}

func (w *Workspace) list(folder Folder) (*api.FileList, error) {
	infos, err := w.infos(folder)
	if err != nil {
		return nil, err
	}
	list := &api.FileList{URI: folderURI(folder), Count: len(infos)}
	for _, info := range infos {
		list.Files = append(list.Files, w.describe(folder, info))
	}
	return list, nil
}

// ReadKeptFile describes a kept file. The transport sends its bytes.
func (s *Store) ReadKeptFile(_ context.Context, call *caps.Call, args api.ReadKeptFileArgs) (*api.File, error) {
	return s.In(call.Workspace).stat(place{Kept, args.Name})
}

// ReadFile describes a file in a folder. The transport sends its bytes.
func (s *Store) ReadFile(_ context.Context, call *caps.Call, args api.ReadFileArgs) (*api.File, error) {
	return s.In(call.Workspace).stat(place{args.Folder, args.Name})
}

// DeleteKeptFile deletes a kept file, or empties the folder of that name.
func (s *Store) DeleteKeptFile(_ context.Context, call *caps.Call, args api.DeleteKeptFileArgs) (*api.Deleted, error) {
	in := s.In(call.Workspace)
	if !isSubfolder(args.Name) {
		return deleted(in.remove(Kept, args.Name))
	}
	entries, err := in.entries(Folder(args.Name))
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return deleted(in.remove(Folder(args.Name), names...))
}

// DeleteFile deletes a file in a folder.
func (s *Store) DeleteFile(_ context.Context, call *caps.Call, args api.DeleteFileArgs) (*api.Deleted, error) {
	return deleted(s.In(call.Workspace).remove(args.Folder, args.Name))
}

func deleted(removed bool, err error) (*api.Deleted, error) {
	if err != nil {
		return nil, err
	}
	return &api.Deleted{Deleted: removed}, nil
}
