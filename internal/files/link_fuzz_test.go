package files

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"
)

func FuzzOnlyASignedLinkServesAFile(f *testing.F) {
	store := New(Options{DataDir: f.TempDir(), LinkBase: "http://browserflow.test", Token: "token", LinkTTL: 24 * time.Hour})
	file, err := store.In("shop").Save(Downloads, "a.txt", strings.NewReader("content"))
	if err != nil {
		f.Fatal(err)
	}
	link, _ := url.Parse(file.URL)
	expiry, signature := link.Query().Get("exp"), link.Query().Get("sig")
	f.Add("shop", "downloads", "a.txt", expiry, signature)
	f.Add("shop", "downloads", "./a.txt", expiry, signature)
	f.Add("..", "", "\x00", "-1", "-")
	f.Fuzz(func(t *testing.T, workspace, folder, name, exp, sig string) {
		request, response := httptest.NewRequest(http.MethodGet, "/?"+url.Values{"exp": {exp}, "sig": {sig}}.Encode(), nil), httptest.NewRecorder()
		request.SetPathValue("key", workspace)
		request.SetPathValue("folder", folder)
		request.SetPathValue("name", name)
		store.ServeLink(response, request)
		want := http.StatusForbidden
		if workspace == "shop" && folder == "downloads" && name == "a.txt" && exp == expiry && sig == signature {
			want = http.StatusOK
		}
		if response.Code != want {
			t.Fatalf("got %d %s", response.Code, response.Body)
		}
	})
}
