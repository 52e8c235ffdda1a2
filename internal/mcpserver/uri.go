package mcpserver

import (
	"net/url"
	"strings"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

var errNoResource = fault.New(fault.NotFound, "No resource has that URI. list_resources lists them.")

// resolve finds the resource that a URI names, and the arguments in its path and query.
// The table lists fixed URIs before the templates that would also match them.
func resolve(uri string) (*caps.Capability, map[string]any, error) {
	path, rawQuery, _ := strings.Cut(strings.TrimSpace(uri), "?")
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return nil, nil, fault.New(fault.InvalidArgument, "The URI's query is not valid. Percent-encode its values.")
	}
	segments := strings.Split(strings.TrimSuffix(path, "/"), "/")
	for _, capability := range caps.All {
		if capability.Kind != caps.KindResource {
			continue
		}
		if given, ok := match(strings.Split(capability.URI, "/"), segments); ok {
			for name := range query {
				if given[name] == nil {
					given[name] = query.Get(name)
				}
			}
			return capability, given, nil
		}
	}
	return nil, nil, errNoResource
}

func match(template, segments []string) (map[string]any, bool) {
	if len(template) != len(segments) {
		return nil, false
	}
	given := map[string]any{}
	for i, part := range template {
		value, err := url.PathUnescape(segments[i])
		if name, variable := strings.CutPrefix(part, "{"); variable && err == nil && value != "" {
			given[strings.TrimSuffix(name, "}")] = value
		} else if part != segments[i] || variable {
			return nil, false
		}
	}
	return given, true
}
