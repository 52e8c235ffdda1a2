package files

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func linked(t *testing.T) *Store {
	return New(Options{DataDir: t.TempDir(), LinkBase: "http://browserflow.test", Token: "token", LinkTTL: time.Minute})
}

func follow(store *Store, link string, header http.Header) *httptest.ResponseRecorder {
	routes := http.NewServeMux()
	routes.HandleFunc("/links/{key}/{folder}/{name}", store.ServeLink)
	request, response := httptest.NewRequest(http.MethodGet, link, nil), httptest.NewRecorder()
	request.Header = header
	routes.ServeHTTP(response, request)
	return response
}

func TestALinkServesOneFileUntilItExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := linked(t)
		file := save(t, store.In("shop"), Downloads, "a+b 50%.txt", "0123456789")
		save(t, store.In("shop"), Downloads, "other.txt", "other")
		if got := follow(store, file.URL, http.Header{"Range": {"bytes=2-4"}}); got.Code != http.StatusPartialContent || got.Body.String() != "234" || file.Path != "" {
			t.Errorf("%+v gave %d %s", file, got.Code, got.Body)
		}
		for old, changed := range map[string]string{"/shop/": "/Shop/", "/downloads/": "/files/", escape(file.Name): "other.txt", "exp=": "exp=1", "sig=": "sig=1", "&sig=": "&no="} {
			if got := follow(store, strings.Replace(file.URL, old, changed, 1), nil); got.Code != http.StatusForbidden || !strings.Contains(got.Body.String(), `"code":"forbidden"`) {
				t.Errorf("with %s, got %d %s", changed, got.Code, got.Body)
			}
		}
		if got := follow(New(Options{DataDir: store.opts.DataDir, Token: "new token"}), file.URL, nil); got.Code != http.StatusForbidden {
			t.Errorf("with another token, got %d", got.Code)
		}

		time.Sleep(50 * time.Second)
		if got := follow(store, file.URL, nil); got.Code != http.StatusOK {
			t.Errorf("before its end, got %d %s", got.Code, got.Body)
		}
		time.Sleep(11 * time.Second)
		if got := follow(store, file.URL, http.Header{"Accept": {"text/html"}}); got.Code != http.StatusForbidden || !strings.HasPrefix(got.Body.String(), "This link has expired") {
			t.Errorf("after its end, got %d %s", got.Code, got.Body)
		}
	})
}

func TestALinkDoesNotServeALaterFileOfTheSameName(t *testing.T) {
	store := linked(t)
	w := store.In("shop")
	file := save(t, w, Screenshots, "page.png", "the first owner's")
	if err := os.RemoveAll(w.dir); err != nil {
		t.Fatal(err)
	}
	save(t, w, Screenshots, "page.png", "the next owner's")
	if err := os.Chtimes(filepath.Join(w.dir, "screenshots", "page.png"), time.Time{}, file.Created.Add(time.Second)); err != nil {
		t.Fatal(err)
	}
	if got := follow(store, file.URL, nil); got.Code != http.StatusNotFound {
		t.Errorf("got %d %s", got.Code, got.Body)
	}
}

func TestNothingStoredIsServedAsOurCode(t *testing.T) {
	store := linked(t)
	for name, want := range map[string][2]string{
		"a.html": {"text/html; charset=utf-8", documentPolicy},
		"a.SVG":  {"image/svg+xml", documentPolicy},
		"a.js":   {"text/plain; charset=utf-8", documentPolicy},
		"a.css":  {"text/plain; charset=utf-8", documentPolicy},
		"a":      {"application/octet-stream", documentPolicy},
		"a.pdf":  {"application/pdf", viewerPolicy},
	} {
		header := follow(store, save(t, store.In("shop"), Kept, name, "<script>").URL, nil).Header()
		if got := [2]string{header.Get("Content-Type"), header.Get("Content-Security-Policy")}; got != want || header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s gave %v", name, header)
		}
	}
}
