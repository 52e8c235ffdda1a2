package testbed

import (
	"encoding/json/v2"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

// What an Issuer knows the server and its admin UI by.
const (
	OIDCAudience = "browserflow"
	OIDCClientID = "browserflow-ui"
)

// Issuer is a real OpenID Connect issuer: npm's oidc-provider. Its access tokens are JWTs with the claims roles and
// preferred_username. OIDCClientID is a public client that may return to any loopback address. The sign-in page has a
// textbox "Login" and a button "Sign in".
type Issuer struct {
	*Server
	keyFile string
}

// OIDC starts an issuer for the test alone. people gives each person's roles. Its key survives a restart.
func OIDC(t testing.TB, people map[string][]string) *Issuer {
	t.Helper()
	script, port := filepath.Join(NPM(t, "oidc"), "issuer.mjs"), freePort(t)
	issuer := &Issuer{
		Server:  &Server{URL: "http://127.0.0.1:" + port, Addr: "127.0.0.1:" + port, ready: "issuer ready"},
		keyFile: filepath.Join(t.TempDir(), "key.json"),
	}
	settings, err := json.Marshal(map[string]any{
		"port": port, "keyFile": issuer.keyFile, "audience": OIDCAudience, "clientID": OIDCClientID, "people": people,
	})
	must(t, err)
	issuer.command = func(string) *exec.Cmd { return exec.Command("node", script, string(settings)) }
	issuer.Start(t)
	t.Cleanup(issuer.Stop)
	return issuer
}

// Token is a person's access token for OIDCAudience, good for an hour.
func (i *Issuer) Token(t testing.TB, person string) string {
	t.Helper()
	return i.TokenFor(t, person, OIDCAudience, time.Hour)
}

// TokenFor is Token with any audience and lifetime.
func (i *Issuer) TokenFor(t testing.TB, person, audience string, lifetime time.Duration) string {
	t.Helper()
	query := url.Values{"subject": {person}, "audience": {audience}, "seconds": {strconv.Itoa(int(lifetime.Seconds()))}}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, i.URL+"/issue?"+query.Encode(), nil)
	must(t, err)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	token, err := io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode != http.StatusOK {
		t.Fatalf("the issuer answered %s: %s", response.Status, token)
	}
	return string(token)
}

// RotateKey restarts the issuer with a new signing key, and without the old one.
func (i *Issuer) RotateKey(t testing.TB) {
	t.Helper()
	must(t, os.Remove(i.keyFile))
	i.Restart(t)
}
