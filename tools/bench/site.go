package main

import (
	"embed"
	"html/template"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"sync"
	"time"
)

//go:embed pages
var pageFiles embed.FS

const (
	failureBody = "ledger service unavailable"
	failureLog  = "Could not load the invoice"
)

// field is something to type, by its label. The form's name for it is the same.
type field struct{ label, text string }

var (
	signInFields = []field{{"Username", "ada"}, {"Password", "correct-horse-9"}}
	orderFields  = []field{
		{"Recipient", "Ada Lovelace"}, {"Email", "ada@shop.test"}, {"Street", "12 Engine Row"},
		{"City", "London"}, {"Postcode", "N1 9GU"}, {"Quantity", "3"},
	}
)

// site serves the pages, and counts each effect, so that no time counts for work that was not done.
type site struct {
	*httptest.Server
	mu      sync.Mutex
	effects map[string]int
}

func newSite() *site {
	s := &site{effects: map[string]int{}}
	pages := template.Must(template.ParseFS(pageFiles, "pages/*.html"))
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{page}", func(w http.ResponseWriter, r *http.Request) {
		page := pages.Lookup(r.PathValue("page") + ".html")
		if page == nil {
			w.WriteHeader(http.StatusNoContent)
			return
		}
		s.count(r.PathValue("page"))
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		rows, _ := strconv.Atoi(r.FormValue("rows"))
		_ = page.Execute(w, rows)
	})
	routes.HandleFunc("POST /login", s.accept(signInFields, "/order"))
	routes.HandleFunc("POST /order", s.accept(orderFields, "/confirmation"))
	routes.HandleFunc("GET /api/invoice", func(w http.ResponseWriter, _ *http.Request) {
		s.count("invoice")
		w.Header().Set("Cache-Control", "no-store")
		http.Error(w, failureBody, http.StatusInternalServerError)
	})
	routes.HandleFunc("GET /api/wait", func(_ http.ResponseWriter, r *http.Request) {
		milliseconds, _ := strconv.Atoi(r.FormValue("ms"))
		time.Sleep(time.Duration(milliseconds) * time.Millisecond)
	})
	s.Server = httptest.NewServer(routes)
	return s
}

// accept redirects only when every field holds what it should.
func (s *site) accept(fields []field, next string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for _, field := range fields {
			if r.PostFormValue(field.label) != field.text {
				http.Error(w, "wrong "+field.label, http.StatusBadRequest)
				return
			}
		}
		http.Redirect(w, r, next, http.StatusSeeOther)
	}
}

func (s *site) count(effect string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.effects[effect]++
}

// take returns how often an effect has happened since the last take.
func (s *site) take(effect string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer delete(s.effects, effect)
	return s.effects[effect]
}

// table is a page of five elements a row.
func (s *site) table(rows int) string {
	return s.URL + "/table?" + url.Values{"rows": {strconv.Itoa(rows)}}.Encode()
}
