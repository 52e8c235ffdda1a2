package auth

import (
	"context"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"

	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func guardFor(t *testing.T, settings OIDC) *Guard {
	t.Cleanup(http.DefaultClient.CloseIdleConnections)
	settings.Audience = testbed.OIDCAudience
	return New(Options{Token: "the-token", OIDC: settings})
}

func expect(t *testing.T, guard *Guard, what, credential string, want fault.Code) {
	t.Helper()
	_, err := guard.Authenticate(t.Context(), credential)
	if (err == nil) != (want == "") || err != nil && !fault.Is(err, want) {
		t.Errorf("%s gave %v, want %q", what, err, want)
	}
}

func TestAgainstARealIssuer(t *testing.T) {
	issuer := testbed.OIDC(t, map[string][]string{"ada": {"staff", "ops"}, "bob": {"staff"}})
	guard := guardFor(t, OIDC{Issuer: issuer.URL, Roles: []string{"staff"}, AdminRoles: []string{"ops"}})
	bob := issuer.Token(t, "bob")

	t.Run("a sign-in with PKCE names the caller", func(t *testing.T) {
		caller, err := guard.Authenticate(t.Context(), signIn(t, issuer, "ada"))
		if err != nil || caller.Subject != "ada" || caller.Username != "ada" || !caller.Admin || !slices.Equal(caller.Roles, []string{"staff", "ops"}) {
			t.Errorf("got %+v, %v", caller, err)
		}
		if caller, err := guard.Authenticate(t.Context(), bob); err != nil || caller.Admin {
			t.Errorf("got %+v, %v", caller, err)
		}
	})

	t.Run("bad tokens are refused", func(t *testing.T) {
		parts := strings.Split(bob, ".")
		header := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) + "." }
		for what, token := range map[string]string{
			"none":           "",
			"a wrong token":  "the-token2",
			"expired":        issuer.TokenFor(t, "bob", testbed.OIDCAudience, -time.Minute),
			"wrong audience": issuer.TokenFor(t, "bob", "another-service", time.Hour),
			"unsigned":       header(`{"alg":"none"}`) + parts[1] + ".",
			"symmetric":      header(`{"alg":"HS256"}`) + parts[1] + "." + parts[2],
			"altered":        parts[0] + "." + strings.Split(issuer.Token(t, "ada"), ".")[1] + "." + parts[2],
		} {
			expect(t, guard, what, token, fault.Unauthorized)
		}
		expect(t, guard, "no admitted role", issuer.Token(t, "eve"), fault.Forbidden)
		expect(t, guardFor(t, OIDC{Issuer: issuer.URL + "/other", JWKSURI: issuer.URL + "/jwks"}), "the right key with the wrong issuer", bob, fault.Unauthorized)
		expect(t, guardFor(t, OIDC{Issuer: issuer.URL, JWKSURI: issuer.URL + "/jwks"}), "jwks_uri", bob, "")
	})

	t.Run("a resource that the metadata names is an audience", func(t *testing.T) {
		const public = "https://tools.test/browsers"
		published := New(Options{PublicURL: public, OIDC: OIDC{Issuer: issuer.URL, Audience: testbed.OIDCAudience}})
		for audience, want := range map[string]fault.Code{
			testbed.OIDCAudience: "", public: "", public + "/mcp": "", public + "/mcp?workspace=shop": "",
			"https://tools.test": fault.Unauthorized, public + "2/mcp": fault.Unauthorized, "/mcp": fault.Unauthorized,
		} {
			expect(t, published, audience, issuer.TokenFor(t, "bob", audience, time.Hour), want)
		}
		expect(t, guard, "a bare path, with no public URL", issuer.TokenFor(t, "bob", "/mcp", time.Hour), fault.Unauthorized)
	})

	t.Run("an issuer that is down locks out nobody who was let in", func(t *testing.T) {
		issuer.Stop()
		guard.issuer.keys.renewAt = time.Time{}
		expect(t, guard, "a known key that is due for renewal", bob, "")
		if wait := time.Until(guard.issuer.keys.renewAt); wait > renewalPause {
			t.Errorf("the failed renewal is tried again in %v", wait)
		}
		fresh := guardFor(t, OIDC{Issuer: issuer.URL, ClientID: testbed.OIDCClientID})
		if got := fresh.SignIn(); got.Issuer != issuer.URL || got.TokenEndpoint != "" {
			t.Errorf("the admin UI is told %+v", got)
		}
		expect(t, fresh, "the token", "the-token", "")
		expect(t, fresh, "a JWT", bob, fault.BackendUnavailable)
		issuer.Start(t)
		expect(t, fresh, "a JWT once the issuer is back", bob, "")
		if got := fresh.SignIn(); got.AuthorizationEndpoint != issuer.URL+"/auth" || got.TokenEndpoint != issuer.URL+"/token" {
			t.Errorf("the admin UI is told %+v", got)
		}
	})

	t.Run("a new key is picked up, and a withdrawn one dropped", func(t *testing.T) {
		quiet := guardFor(t, OIDC{Issuer: issuer.URL})
		expect(t, quiet, "the old key", bob, "")
		issuer.RotateKey(t)
		expect(t, guard, "the new key", issuer.Token(t, "bob"), "")
		quiet.issuer.keys.renewAt = time.Time{}
		hungUp, hangUp := context.WithCancel(t.Context())
		hangUp()
		_, _ = quiet.Authenticate(hungUp, bob) // the caller whose turn it is to renew
		expect(t, quiet, "the old key after its life", bob, fault.Unauthorized)
	})
}

// signIn goes through the authorization code flow, as a browser would.
func signIn(t *testing.T, issuer *testbed.Issuer, person string) string {
	provider, err := oidc.NewProvider(t.Context(), issuer.URL)
	if err != nil {
		t.Fatal(err)
	}
	client := oauth2.Config{ClientID: testbed.OIDCClientID, Endpoint: provider.Endpoint(), RedirectURL: "http://127.0.0.1:1/", Scopes: []string{"openid", "profile"}}
	jar, _ := cookiejar.New(nil)
	var code string
	browser := &http.Client{Jar: jar, CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		if code = next.URL.Query().Get("code"); next.URL.Host != issuer.Addr {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	verifier := oauth2.GenerateVerifier()
	page, err := browser.Get(client.AuthCodeURL("state", oauth2.S256ChallengeOption(verifier)))
	if err != nil {
		t.Fatal(err)
	}
	page.Body.Close()
	back, err := browser.PostForm(page.Request.URL.String(), url.Values{"login": {person}})
	if err != nil {
		t.Fatal(err)
	}
	back.Body.Close()
	token, err := client.Exchange(t.Context(), code, oauth2.VerifierOption(verifier))
	if err != nil {
		t.Fatal(err, back.Status, back.Header.Get("Location"))
	}
	return token.AccessToken
}

func TestAJWTOfAnotherTypeIsNoCredential(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	keys := httptest.NewServer(&oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "k", Algorithm: oidc.RS256}}})
	defer keys.Close()
	guard := guardFor(t, OIDC{Issuer: "https://id.test", JWKSURI: keys.URL + "/keys"})
	encode := base64.RawURLEncoding.EncodeToString
	claims := fmt.Appendf(nil, `{"iss":"https://id.test","sub":"ada","aud":%q,"exp":%d}`, testbed.OIDCAudience, time.Now().Add(time.Hour).Unix())
	for kind, want := range map[string]fault.Code{
		"": "", "JWT": "", "at+JWT": "", "application/at+jwt": "", "logout+jwt": fault.Unauthorized, "application/secevent+JWT": fault.Unauthorized,
	} {
		signed := encode(fmt.Appendf(nil, `{"alg":"RS256","kid":"k","typ":%q}`, kind)) + "." + encode(claims)
		digest := sha256.Sum256([]byte(signed))
		signature, err := key.Sign(rand.Reader, digest[:], crypto.SHA256)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, guard, "typ "+kind, signed+"."+encode(signature), want)
	}
}

func TestRolesAreReadAsIssuersWriteThem(t *testing.T) {
	var claims map[string]any
	if err := json.Unmarshal([]byte(`{
		"roles": ["a", 5, ""], "group": "Domain Admins", "scope": "read write", "https://shop.test/roles": ["b"],
		"realm_access": {"roles": ["c"]}, "resource_access": {"shop.test": {"roles": ["d"]}}
	}`), &claims); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string][]string{
		"roles": {"a"}, "group": {"Domain Admins"}, "scope": {"read", "write"}, "https://shop.test/roles": {"b"},
		"realm_access.roles": {"c"}, "resource_access.shop.test.roles": {"d"}, "realm_access": nil, "missing.roles": nil,
	} {
		if got := rolesAt(claims, path); !slices.Equal(got, want) {
			t.Errorf("%s gave %q, want %q", path, got, want)
		}
	}
}

func TestAnEmptyTokenAdmitsNobody(t *testing.T) {
	expect(t, New(Options{}), "no credential", "", fault.Unauthorized)
}
