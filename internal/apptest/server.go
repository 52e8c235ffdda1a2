package apptest

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"testing"
	"time"
)

// Server is a running `browserflow serve`.
type Server struct {
	*Process
	// URL has the route prefix, and no slash at its end.
	URL     string
	Token   string
	DataDir string
	flags   []string
}

var banner = regexp.MustCompile(`(?m)^ +REST +(http\S+)$`)

// Serve starts a server on a free port. Later flags win, so these may replace --data-dir or --auth-token.
func Serve(t testing.TB, flags ...string) *Server {
	t.Helper()
	s := &Server{Token: rand.Text(), DataDir: t.TempDir()}
	s.flags = slices.Concat([]string{"serve", "--port", "0", "--auth-token", s.Token, "--data-dir", s.DataDir}, flags)
	for i, flag := range s.flags {
		switch flag {
		case "--auth-token":
			s.Token = s.flags[i+1]
		case "--data-dir":
			s.DataDir = s.flags[i+1]
		}
	}
	s.start(t)
	return s
}

func (s *Server) start(t testing.TB) {
	t.Helper()
	s.Process = start(t, Command(t, s.flags...))
	for deadline := time.Now().Add(Patience); time.Now().Before(deadline); {
		if found := banner.FindStringSubmatch(s.Log()); found != nil {
			s.URL = found[1]
			return
		}
		select {
		case <-s.exited:
			t.Fatalf("the server did not start:\n%s", s.Log())
		case <-time.After(5 * time.Millisecond):
		}
	}
	t.Fatalf("the server printed no address:\n%s", s.Log())
}

// Restart starts the server again, on the same port and data, after Kill or Stop.
func (s *Server) Restart() {
	s.t.Helper()
	address, err := url.Parse(s.URL)
	if err != nil {
		s.t.Fatal(err)
	}
	s.flags = append(s.flags, "--port", address.Port())
	s.start(s.t)
}

// Site serves a handler on loopback until the test ends, and returns its URL.
func Site(t testing.TB, handler http.Handler) string {
	site := httptest.NewServer(handler)
	t.Cleanup(func() {
		site.CloseClientConnections()
		site.Close()
	})
	return site.URL
}

// Workspace is a name that nothing else uses.
func Workspace() string { return "w" + rand.Text()[:10] }
