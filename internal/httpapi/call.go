package httpapi

import (
	"cmp"
	"encoding/json/v2"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/gen/httpgen"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/reply"
)

// Call implements httpgen.Server.
func (s *server) Call(w http.ResponseWriter, r *http.Request, operation httpgen.Operation) {
	if err := s.call(w, r, operation); err != nil {
		fail(w, err)
	}
}

func (s *server) call(w http.ResponseWriter, r *http.Request, operation httpgen.Operation) error {
	call := &caps.Call{Capability: operation.Capability, Workspace: operation.Key, Surface: caps.SurfaceHTTP, Door: operation.Door}
	var given map[string]any
	err := s.identify(w, r, call)
	if err == nil {
		given, err = arguments(w, r, operation)
	}
	if err != nil {
		s.options.TurnedAway(r.Context(), call, r.RemoteAddr, err)
		return err
	}
	ctx := s.options.Trace(r.Context(), r.Header)
	if call.Capability.Streams {
		return s.stream(ctx, w, call, given)
	}
	result, err := s.options.Invoker.Invoke(ctx, call, given)
	if err != nil {
		return err
	}

	switch call.Capability.Content {
	case caps.ContentFile:
		var file api.File
		if err := json.Unmarshal(result, &file); err != nil {
			return err
		}
		return s.options.Files.Serve(w, r, call.Workspace, file.URI)
	case caps.ContentDocument:
		document := reply.Split(result)
		write(w, http.StatusOK, "text/markdown; charset=utf-8", reply.Text(document.Take("text")))
	default:
		write(w, http.StatusOK, "application/json", string(result)+"\n")
	}
	return nil
}

// identify fills in who makes a call and, unless an admin route's path has named it, the workspace.
func (s *server) identify(w http.ResponseWriter, r *http.Request, call *caps.Call) (err error) {
	credential := strings.TrimSpace(r.Header.Get("Authorization"))
	if scheme, token, ok := strings.Cut(credential, " "); ok && strings.EqualFold(scheme, "Bearer") {
		credential = strings.TrimSpace(token)
	}
	call.Caller, err = s.options.Auth.Authenticate(r.Context(), credential)
	// The pipeline checks the door of each call, but MCP has requests that are not calls.
	if err == nil && call.Door == caps.DoorMCP {
		err = s.options.Auth.Enter(call.Caller, call.Door)
	}
	if fault.Is(err, fault.Unauthorized) {
		w.Header().Set("WWW-Authenticate", s.options.Auth.Challenge(r))
	}
	if err != nil || call.Workspace != "" {
		return err
	}

	for _, name := range slices.Concat(r.Header.Values("X-Workspace"), r.URL.Query()["workspace"]) {
		if call.Workspace = cmp.Or(call.Workspace, name); name != "" && name != call.Workspace {
			return fault.New(fault.InvalidArgument,
				"The request names two workspaces. Name one, with the header X-Workspace: NAME or with ?workspace=NAME in the URL.")
		}
	}
	return nil
}

func fail(w http.ResponseWriter, err error) {
	coded := fault.From(err)
	if coded.Retryable {
		w.Header().Set("Retry-After", "1")
	}
	respond(w, coded.Code.Status(), coded)
}

// respond is only given this program's own types, which always encode.
func respond(w http.ResponseWriter, status int, body any) {
	text, _ := reply.Encode(body)
	write(w, status, "application/json", string(text)+"\n")
}

func write(w http.ResponseWriter, status int, contentType, body string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	// A failed write means that the caller left.
	_, _ = io.WriteString(w, body)
}
