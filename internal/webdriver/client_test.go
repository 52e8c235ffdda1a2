package webdriver

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
)

func TestASessionThatDoesNotStartHasACause(t *testing.T) {
	for _, answer := range []struct {
		status     int
		body, want string
	}{
		{500, `{"value":{"error":"session not created","message":"","stacktrace":""}}`, "session not created"},
		{500, "{\"value\":{\"message\":\"caf\xe9\",\"error\":\"unknown error\"}}", "caf\uFFFD"},
		{502, `<html>`, "HTTP 502 Bad Gateway"},
		{200, `{"status":33,"value":{"message":"the protocol before W3C's"}}`, "the answer is not WebDriver's: it names no session"},
	} {
		driver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(answer.status)
			_, _ = io.WriteString(w, answer.body)
		}))
		client := Client{URL: &url.URL{Scheme: "http", Host: driver.Listener.Addr().String(), Path: "/"}, HTTP: driver.Client()}
		if _, err := client.NewSession(t.Context(), Capabilities{}); err == nil || err.Error() != answer.want {
			t.Errorf("%s gave %v, want %s", answer.body, err, answer.want)
		}
		driver.Close()
	}
}
