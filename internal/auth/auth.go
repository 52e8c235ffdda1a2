// Package auth turns a credential into a caller, and decides what a caller may do.
// The token is the admin's credential. With an OIDC issuer, its JWTs name everyone else.
package auth

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"strings"
	"sync"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/workspace"
)

// Options configures a Guard. Without OIDC.Issuer, only Token matters.
type Options struct {
	// Token is the admin's credential. If it is empty, no credential is the admin's.
	Token  string
	OIDC   OIDC
	Access Access

	// Store holds each workspace's owner, and DataDir its files.
	Store   workspace.Store
	DataDir string
	// Live reports whether this process holds the workspace's browser. It may be nil.
	Live func(workspace string) bool

	// PublicURL is where clients reach the routes, prefix included. If it is empty, a request's own host and Prefix
	// stand in.
	PublicURL string
	Prefix    string
}

// OIDC names the issuer whose JWTs are accepted.
type OIDC struct {
	Issuer, Audience, JWKSURI, RolesClaim, ClientID string
	// Roles, if any, are those of which every caller but an admin needs one.
	Roles, AdminRoles []string
	// Scopes are told to clients, for an issuer that picks a token's audience by scope.
	Scopes []string
}

// Access grants by role. What Surfaces and Tools leave out is open to all who are signed in.
type Access struct {
	// TeamRoles are patterns, in which * matches any text.
	TeamRoles []string
	// Surfaces is keyed by door, and Tools by capability or BindSecret.
	Surfaces, Tools map[string][]string
}

// Guard authenticates and authorises. Its errors are coded.
type Guard struct {
	opts   Options
	issuer *issuer  // nil without OIDC
	owners sync.Map // of remembered, by workspace
}

// New makes a guard. The issuer is first contacted when it is needed.
func New(opts Options) *Guard {
	guard := &Guard{opts: opts}
	if opts.OIDC.Issuer != "" {
		guard.issuer = newIssuer(opts.OIDC, opts.PublicURL)
	}
	return guard
}

// Admin is whoever holds the token, or runs the program on their own computer.
func Admin() caps.Caller { return caps.Caller{Kind: "admin", Admin: true} }

// Authenticate finds who holds a credential. The token never waits for the issuer.
func (g *Guard) Authenticate(ctx context.Context, bearer string) (caps.Caller, error) {
	switch {
	case bearer == "":
		return caps.Caller{}, fault.New(fault.Unauthorized, "This call needs a credential. %s", g.howToSignIn())
	case sameSecret(bearer, g.opts.Token):
		return Admin(), nil
	case g.issuer != nil && strings.Count(bearer, ".") == 2:
		return g.issuer.authenticate(ctx, bearer)
	default:
		return caps.Caller{}, fault.New(fault.Unauthorized, "The credential is not valid. %s", g.howToSignIn())
	}
}

func (g *Guard) howToSignIn() string {
	if g.issuer != nil {
		return "Send the header Authorization: Bearer TOKEN, with a JWT from " + g.opts.OIDC.Issuer + " or the server's token."
	}
	return "Send the header Authorization: Bearer TOKEN, with the auth.token setting or the file named token in data.dir."
}

// sameSecret compares digests, so that the time taken tells nothing, not even the length.
func sameSecret(a, b string) bool {
	first, second := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(first[:], second[:]) == 1
}

// SignIn is what the admin UI needs to sign people in, or nil if it cannot. The endpoints are empty until the issuer
// has answered once.
func (g *Guard) SignIn() *api.SignIn {
	if g.issuer == nil || g.opts.OIDC.ClientID == "" {
		return nil
	}
	found := g.issuer.keys.discovery.known()
	return &api.SignIn{
		Issuer: g.opts.OIDC.Issuer, ClientID: g.opts.OIDC.ClientID, Audience: g.opts.OIDC.Audience, Scopes: g.opts.OIDC.Scopes,
		AuthorizationEndpoint: found.Authorization, TokenEndpoint: found.Token,
	}
}
