// Package httpapi serves everything that `browserflow serve` offers: the REST
// and admin APIs, the door to MCP, the probes, the UI and the wiki.
package httpapi

import (
	"context"
	"net/http"
	"strings"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/gen/httpgen"
	"github.com/browserflow/browserflow/internal/fault"
)

// Authenticator turns a credential into a caller.
type Authenticator interface {
	Authenticate(ctx context.Context, bearer string) (caps.Caller, error)
	// Enter refuses a caller whose roles do not open the door.
	Enter(caller caps.Caller, door caps.Door) error
	// Challenge is the WWW-Authenticate header of a refusal.
	Challenge(r *http.Request) string
}

// Files serves stored files.
type Files interface {
	Serve(w http.ResponseWriter, r *http.Request, workspace, uri string) error
	ServeLink(w http.ResponseWriter, r *http.Request)
}

// Options is what the server needs.
type Options struct {
	// Prefix is the path that everything is served under, such as /browsers, or empty.
	Prefix string
	// AllowedHosts are the names, besides localhost, by which the server may be reached.
	AllowedHosts []string
	Invoker      caps.Invoker
	Auth         Authenticator
	Files        Files
	// Stopping ends the event streams, which would otherwise hold up a graceful stop.
	Stopping context.Context
	// TurnedAway is told of each request that is refused before the pipeline: for who sent it, or as unreadable.
	TurnedAway func(ctx context.Context, attempt *caps.Call, from string, err error)
	// Trace joins a request to its caller's trace.
	Trace     func(ctx context.Context, header http.Header) context.Context
	Readiness func(ctx context.Context) api.Readiness
	Info      func(ctx context.Context) api.Info
	// MCP answers an authenticated request to /mcp, whose body has been read. It tells turnedAway of what it cannot
	// read, with the tool if that is known.
	MCP               func(w http.ResponseWriter, r *http.Request, body []byte, origin *caps.Call, turnedAway func(*caps.Capability, error))
	Metrics, UI, Wiki http.Handler
	// WellKnown serves OAuth metadata under /.well-known/.
	WellKnown http.Handler
	// Extra are further routes, by pattern. They authenticate their own callers.
	Extra map[string]http.Handler
}

type server struct{ options Options }

// New makes the handler of the whole server.
func New(options Options) http.Handler {
	s := &server{options}
	routes := http.NewServeMux()
	httpgen.Register(routes, s)
	routes.HandleFunc("/mcp", s.mcp)
	routes.Handle("GET /{$}", options.UI)
	routes.Handle("GET /assets/", options.UI)
	routes.Handle("GET /wiki/", http.StripPrefix("/wiki", options.Wiki))
	routes.Handle("GET /wiki", http.RedirectHandler(options.Prefix+"/wiki/", http.StatusFound))
	routes.Handle("GET /admin", http.RedirectHandler(options.Prefix+"/", http.StatusFound))
	routes.Handle("GET /admin/{$}", http.RedirectHandler(options.Prefix+"/", http.StatusFound))
	routes.Handle("/.well-known/", options.WellKnown)
	for pattern, handler := range options.Extra {
		routes.Handle(pattern, handler)
	}
	routes.HandleFunc("/", noRoute(routes))

	root := http.NewServeMux()
	root.Handle(options.Prefix+"/", http.StripPrefix(options.Prefix, routes))
	if options.Prefix != "" {
		// Probes, scrapers and OAuth clients look at the root.
		for _, path := range []string{"/health", "/started", "/ready", "/info", "/metrics", "/.well-known/"} {
			root.Handle(path, routes)
		}
	}
	return guard(options.AllowedHosts, options.Prefix, root)
}

// noRoute answers in JSON, and names the methods that the path does have.
func noRoute(routes *http.ServeMux) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var allowed []string
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
			if _, pattern := routes.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "/" {
				allowed = append(allowed, method)
			}
		}
		if allowed == nil {
			fail(w, fault.New(fault.NotFound, "There is no such route. /openapi.json lists them."))
			return
		}
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		respond(w, http.StatusMethodNotAllowed, fault.New(fault.InvalidArgument, "This route takes %s.", strings.Join(allowed, " or ")))
	}
}

func (s *server) mcp(w http.ResponseWriter, r *http.Request) {
	origin := &caps.Call{Door: caps.DoorMCP}
	turnedAway := func(capability *caps.Capability, err error) {
		s.options.TurnedAway(r.Context(), origin.Inner(capability), r.RemoteAddr, err)
	}
	var body []byte
	err := s.identify(w, r, origin)
	if err == nil {
		// Any message may be an upload.
		body, err = readBody(w, r, caps.UploadFile)
	}
	if err != nil {
		turnedAway(nil, err)
		fail(w, err)
		return
	}
	s.options.MCP(w, r, body, origin, turnedAway)
}
