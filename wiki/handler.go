package wiki

import (
	"bytes"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
)

const policy = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'"

// Handler serves the manual, to be mounted at /wiki/ with that prefix stripped. A page keeps the name of its
// Markdown file, so that a link is right both here and in the repository. The look comes from the admin UI's
// style sheet, one folder up.
func Handler() http.Handler { return handler(content) }

func handler(files fs.FS) http.Handler {
	layout := sync.OnceValue(func() *template.Template {
		return template.Must(template.ParseFS(content, "layout.html"))
	})
	manual := sync.OnceValues(func() (*manual, error) { return read(files) })

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		name := strings.TrimPrefix(r.URL.Path, "/")
		switch {
		case name == "wiki.css":
			w.Header().Set("Content-Type", "text/css; charset=utf-8")
			http.ServeFileFS(w, r, content, name)
			return
		case path.Dir(name) == "images" && path.Ext(name) != "":
			http.ServeFileFS(w, r, files, name)
			return
		}

		manual, err := manual()
		if err != nil {
			http.Error(w, "The manual could not be rendered: "+err.Error(), http.StatusInternalServerError)
			return
		}
		shown, status := manual.find(name), http.StatusOK
		if shown == nil {
			shown, status = &missing, http.StatusNotFound
		}
		var body bytes.Buffer
		root := "./" + strings.Repeat("../", strings.Count(name, "/"))
		if err := layout().Execute(&body, map[string]any{"Root": root, "Page": shown, "Manual": manual}); err != nil {
			http.Error(w, "The page could not be rendered: "+err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = body.WriteTo(w)
	})
}

var missing = page{Title: "No such page", Body: "<h1>No such page</h1><p>Choose one from the contents.</p>"}
