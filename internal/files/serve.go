package files

import (
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"os"
	"strings"
)

const (
	// A stored page gets an origin of its own, runs no script and fetches nothing.
	documentPolicy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"
	// Browsers' own PDF viewers and players do not work in a sandbox. These types are never parsed as a page.
	viewerPolicy = "script-src 'none'"
)

// Serve sends the file at a URI to a caller who may read the workspace. On an error, nothing has been written.
func (s *Store) Serve(w http.ResponseWriter, r *http.Request, workspace, uri string) error {
	at, err := parseURI(uri)
	if err != nil {
		return err
	}
	file, info, err := s.In(workspace).open(at)
	if err != nil {
		return err
	}
	defer file.Close()
	w.Header().Set("Cache-Control", "no-store") // the URL is the same in every workspace
	send(w, r, file, info)
	return nil
}

func send(w http.ResponseWriter, r *http.Request, file *os.File, info fs.FileInfo) {
	kind, policy := contentType(info.Name()), documentPolicy
	switch {
	case kind == "application/pdf", strings.HasPrefix(kind, "video/"), strings.HasPrefix(kind, "audio/"):
		policy = viewerPolicy
	case strings.Contains(kind, "script"), strings.HasPrefix(kind, "text/css"):
		kind = "text/plain; charset=utf-8" // the admin UI's policy trusts scripts and styles from this origin
	}
	header := w.Header()
	header.Set("Content-Type", kind)
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Content-Disposition", mime.FormatMediaType("inline", map[string]string{"filename": info.Name()}))
	header.Set("ETag", fmt.Sprintf(`"%s-%d"`, stampOf(info), info.Size()))
	http.ServeContent(w, r, "", info.ModTime(), file)
}
