package ui

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"
)

// Options widens the shell's Content-Security-Policy. The zero value admits only the server itself.
// The functions are asked each time that the shell is served, and may be nil.
type Options struct {
	// FrameAncestors gives the origins that may frame the UI.
	FrameAncestors func() []string
	// ConnectOrigins gives the other origins that the UI may call, such as the OIDC token endpoint's.
	ConnectOrigins func() []string
}

// Handler serves the shell at "/" and its files under "/assets/". Every URL in
// them is relative, so it works under any prefix that ends in a slash.
func Handler(options Options) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := strings.TrimPrefix(r.URL.Path, "/")
		file, found := files()[name]
		if !found {
			http.NotFound(w, r)
			return
		}
		if name == "" {
			w.Header().Set("Content-Security-Policy", options.policy())
			w.Header().Set("Referrer-Policy", "no-referrer")
		}
		file.serve(w, r)
	})
}

func (o Options) policy() string {
	return strings.Join([]string{
		"default-src 'none'",
		"script-src 'self'",
		"style-src 'self'",
		"img-src 'self' data:",
		"media-src 'self'",
		"connect-src 'self' " + sources(o.ConnectOrigins, ""),
		"frame-ancestors " + sources(o.FrameAncestors, "'none'"),
		"base-uri 'none'",
		"form-action 'none'",
		"require-trusted-types-for 'script'",
		"trusted-types svelte-trusted-html",
	}, "; ")
}

// sources lists origins for a directive. One that holds a separator would add to the policy, so it is left out.
func sources(origins func() []string, otherwise string) string {
	var listed []string
	if origins != nil {
		for _, origin := range origins() {
			if origin != "" && !strings.ContainsAny(origin, ";, \t\r\n") {
				listed = append(listed, origin)
			}
		}
	}
	if len(listed) == 0 {
		return otherwise
	}
	return strings.Join(listed, " ")
}

// The system's MIME table is not asked: on Windows it may call a script plain text, which browsers then refuse.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".svg":  "image/svg+xml",
}

type file struct {
	contentType, tag string
	plain, gzipped   []byte
}

// files holds what is served, by path, compressed at the first request.
var files = sync.OnceValue(func() map[string]file {
	served := map[string]file{"": load("dist/index.html")}
	assets, _ := fs.Glob(dist, "dist/assets/*")
	for _, name := range assets {
		served[strings.TrimPrefix(name, "dist/")] = load(name)
	}
	return served
})

// load reads and writes only memory, which cannot fail.
func load(name string) file {
	plain, _ := dist.ReadFile(name)
	var gzipped bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&gzipped, gzip.BestCompression)
	_, _ = writer.Write(plain)
	_ = writer.Close()
	sum := sha256.Sum256(plain)
	return file{contentTypes[path.Ext(name)], fmt.Sprintf(`W/"%x"`, sum[:12]), plain, gzipped.Bytes()}
}

func (f file) serve(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Type", f.contentType)
	header.Set("X-Content-Type-Options", "nosniff")
	// Names stay the same from one release to the next, so a cached copy is checked by its tag.
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", f.tag)
	header.Add("Vary", "Accept-Encoding")
	body := f.plain
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		header.Set("Content-Encoding", "gzip")
		body = f.gzipped
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}
