// Package e2e tests browserflow through its real surfaces, on real browsers.
package e2e

import (
	"net/http"
	"testing"

	"github.com/browserflow/browserflow/internal/apptest"
)

type args = apptest.Args

func TestMain(m *testing.M) { apptest.Main(m) }

// shop serves the site that the examples in capabilities.yaml act on, and returns its URL.
func shop(t testing.TB) string {
	site := http.NewServeMux()
	site.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "basket", Value: "b-1", Path: "/"})
		w.Header().Set("Cache-Control", "no-store")
		http.ServeFile(w, r, "testdata/shop/home.html")
	})
	site.HandleFunc("/help", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "testdata/shop/help.html") })
	site.HandleFunc("/stock", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "the warehouse is closed", http.StatusInternalServerError)
	})
	return apptest.Site(t, site)
}
