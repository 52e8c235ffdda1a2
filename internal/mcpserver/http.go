package mcpserver

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// statelessSince is the first protocol version that has no sessions.
	statelessSince = "2026-07-28"
	// idleSessionTimeout frees the sessions of older clients that never say goodbye.
	idleSessionTimeout = 24 * time.Hour
)

type deliveryKey struct{}

// HTTP returns the handler of /mcp, for requests that are already authenticated and read.
func (s *Server) HTTP() func(http.ResponseWriter, *http.Request, []byte, *caps.Call, func(*caps.Capability, error)) {
	stateless, stateful := s.streamable(true), s.streamable(false)
	return func(w http.ResponseWriter, r *http.Request, body []byte, origin *caps.Call, turnedAway func(*caps.Capability, error)) {
		sent, err := unwrap(body)
		if err != nil && r.Method == http.MethodPost {
			turnedAway(nil, err)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(fault.From(err).Code.Status())
			_, _ = w.Write(refusal(err, body)) // A failed write means that the caller left.
			return
		}
		who := identity{origin.Caller, origin.Workspace}
		r = r.Clone(context.WithValue(r.Context(), deliveryKey{}, delivery{who, sent.arguments, turnedAway}))
		r.Body = io.NopCloser(bytes.NewReader(sent.text))
		// The SDK only checks this header's form.
		r.Header.Set("Authorization", "Bearer checked")
		switch {
		case r.Header.Get("Mcp-Protocol-Version") >= statelessSince:
			stateless.ServeHTTP(w, r)
		case s.roaming != nil:
			for _, message := range sent.messages {
				s.roaming.prepare(w, r, who, message)
			}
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
		DisableLocalhostProtection:   true, // httpapi checks Host and Origin for every route
	})
	return auth.RequireBearerToken(func(ctx context.Context, _ string, _ *http.Request) (*auth.TokenInfo, error) {
		return ctx.Value(deliveryKey{}).(delivery).token(), nil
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
