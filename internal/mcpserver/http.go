package mcpserver

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/args"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// statelessSince is the first protocol version that has no sessions.
	statelessSince = "2026-07-28"
	// idleSessionTimeout frees the sessions of older clients that never say goodbye.
	idleSessionTimeout = 24 * time.Hour
	identityField      = "identity"
)

type identityKey struct{}

// HTTP returns the handler of /mcp, for requests that are already authenticated.
func (s *Server) HTTP() func(http.ResponseWriter, *http.Request, caps.Caller, string) {
	stateless, stateful := s.streamable(true), s.streamable(false)
	return func(w http.ResponseWriter, r *http.Request, caller caps.Caller, workspace string) {
		who := identity{caller, workspace}
		r = r.Clone(context.WithValue(r.Context(), identityKey{}, who))
		// The SDK only checks this header's form.
		r.Header.Set("Authorization", "Bearer checked")
		switch {
		case r.Header.Get("Mcp-Protocol-Version") >= statelessSince:
			stateless.ServeHTTP(w, r)
		case s.roaming != nil:
			s.roaming.prepare(w, r, who)
			stateless.ServeHTTP(w, r)
		default:
			stateful.ServeHTTP(w, r)
		}
	}
}

func (s *Server) streamable(stateless bool) http.Handler {
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.mcp }, &mcp.StreamableHTTPOptions{
		Stateless:                    stateless,
		PropagateRequestCancellation: true,
		SessionTimeout:               idleSessionTimeout,
		MaxRequestBodyBytes:          args.MaxUploadRequestBytes,
		DisableLocalhostProtection:   true, // httpapi checks Host and Origin for every route
	})
	// TokenInfo is the only way to give each request of a session its own
	// identity, and its UserID keeps a session to the caller who began it.
	return auth.RequireBearerToken(func(ctx context.Context, _ string, _ *http.Request) (*auth.TokenInfo, error) {
		who := ctx.Value(identityKey{}).(identity)
		return &auth.TokenInfo{UserID: who.user(), Extra: map[string]any{identityField: who}}, nil
	}, &auth.RequireBearerTokenOptions{AllowMissingExpiration: true})(handler)
}

// Close ends the sessions of older clients, with the streams that they hold
// open. Their calls may finish until ctx ends.
func (s *Server) Close(ctx context.Context) {
	defer context.AfterFunc(ctx, s.cancelCalls)()
	var closing sync.WaitGroup
	for session := range s.mcp.Sessions() {
		// A session that fails to close has lost its connection already.
		closing.Go(func() { _ = session.Close() })
	}
	closing.Wait()
	if s.roaming != nil {
		s.roaming.heard.Stop()
	}
}
