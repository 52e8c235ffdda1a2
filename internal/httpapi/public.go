package httpapi

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/spec"
)

// These are httpgen.Server's routes that need no credential.

func (s *server) Health(w http.ResponseWriter, _ *http.Request) {
	respond(w, http.StatusOK, api.Probe{Status: "ok"})
}

// Started needs no state: the server listens only once it has started.
func (s *server) Started(w http.ResponseWriter, _ *http.Request) {
	respond(w, http.StatusOK, api.Probe{Status: "started"})
}

func (s *server) Ready(w http.ResponseWriter, r *http.Request) {
	readiness, status := s.options.Readiness(r.Context()), http.StatusOK
	if readiness.Status != "ok" {
		status = http.StatusServiceUnavailable
	}
	respond(w, status, readiness)
}

func (s *server) Info(w http.ResponseWriter, r *http.Request) {
	respond(w, http.StatusOK, s.options.Info(r.Context()))
}

func (s *server) Metrics(w http.ResponseWriter, r *http.Request) { s.options.Metrics.ServeHTTP(w, r) }

func (s *server) SignedLink(w http.ResponseWriter, r *http.Request) { s.options.Files.ServeLink(w, r) }

func (s *server) OpenAPIJSON(w http.ResponseWriter, _ *http.Request) {
	write(w, http.StatusOK, "application/json", strings.Replace(spec.JSON, `"url": "/"`, `"url": `+s.quotedMount(), 1))
}

func (s *server) OpenAPIYAML(w http.ResponseWriter, _ *http.Request) {
	write(w, http.StatusOK, "application/yaml", strings.Replace(spec.YAML, "- url: /\n", "- url: "+s.quotedMount()+"\n", 1))
}

// quotedMount is the spec's server URL, so that a generated client finds the routes under a prefix.
func (s *server) quotedMount() string { return strconv.Quote(cmp.Or(s.options.Prefix, "/")) }
