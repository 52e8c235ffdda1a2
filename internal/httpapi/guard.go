package httpapi

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/browserflow/browserflow/internal/fault"
)

// guard refuses what a foreign web page could send: a request by a name that was
// rebound to this address, and one that names a foreign origin.
func guard(allowedHosts []string, prefix string, next http.Handler) http.Handler {
	known := func(name string) bool {
		address, err := netip.ParseAddr(name)
		return name == "localhost" || strings.HasSuffix(name, ".localhost") || err == nil && address.IsLoopback() ||
			slices.ContainsFunc(allowedHosts, func(allowed string) bool { return allowed == "*" || hostname(allowed) == name })
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		// An address cannot be rebound, and probes reach a replica by its own.
		host := hostname(r.Host)
		if _, err := netip.ParseAddr(host); err != nil && !known(host) {
			fail(w, fault.New(fault.Forbidden, "The host %.100q is not allowed. Add it to the allowed_hosts setting.", host))
			return
		}
		// A signed link is its own credential, and an MCP App loads it from its host's sandbox.
		if origin := r.Header.Get("Origin"); origin != "" && !strings.HasPrefix(r.URL.EscapedPath(), prefix+"/links/") {
			_, authority, _ := strings.Cut(origin, "://")
			if authority != r.Host && !known(hostname(authority)) {
				fail(w, fault.New(fault.Forbidden, "The origin %.100q is not allowed. Add its host to the allowed_hosts setting.", origin))
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

func hostname(authority string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: authority}).Hostname()), ".")
}
