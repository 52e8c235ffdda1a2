package ui

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func get(options Options, path string, header http.Header) *httptest.ResponseRecorder {
	request, answer := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	request.Header = header
	Handler(options).ServeHTTP(answer, request)
	return answer
}

func TestEverythingServedFitsTheBudget(t *testing.T) {
	const budget = 50_000
	sent := 0
	for name := range files() {
		answer := get(Options{}, "/"+name, http.Header{"Accept-Encoding": {"gzip, br"}})
		if answer.Code != http.StatusOK || answer.Header().Get("Content-Type") == "" {
			t.Errorf("/%s: %d %v", name, answer.Code, answer.Header())
		}
		sent += answer.Body.Len()
	}
	t.Logf("%d bytes", sent)
	if sent > budget {
		t.Errorf("the first load is %d bytes, past its budget of %d", sent, budget)
	}
}

func TestUnchangedFileIsNotSentAgain(t *testing.T) {
	tag := get(Options{}, "/assets/admin.js", nil).Header().Get("ETag")
	if status := get(Options{}, "/assets/admin.js", http.Header{"If-None-Match": {tag}}).Code; status != http.StatusNotModified {
		t.Errorf("status %d", status)
	}
}

func TestOnlyTheShellAndItsAssetsAreServed(t *testing.T) {
	for _, path := range []string{"/assets/", "/app.html", "/missing"} {
		if status := get(Options{}, path, nil).Code; status != http.StatusNotFound {
			t.Errorf("%s: status %d", path, status)
		}
	}
}

func TestPolicy(t *testing.T) {
	widened := Options{
		FrameAncestors: func() []string { return []string{"https://portal.test"} },
		ConnectOrigins: func() []string { return []string{"https://id.test", "https://typo.test; script-src *"} },
	}
	for want, options := range map[string]Options{
		"; frame-ancestors 'none';":              {},
		"; frame-ancestors https://portal.test;": widened,
		"; connect-src 'self' https://id.test;":  widened,
	} {
		policy := get(options, "/", nil).Header().Get("Content-Security-Policy")
		if !strings.Contains(policy, want) || strings.Contains(policy, "unsafe") {
			t.Errorf("want %q and nothing unsafe in %q", want, policy)
		}
	}
}
