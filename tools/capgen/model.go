package main

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

const (
	kindTool     = "tool"
	kindResource = "resource"
	kindConsole  = "console"
	kindInternal = "internal"
)

// model is the two source files, joined.
type model struct {
	specText     []byte
	doc          *openapi3.T
	Capabilities []*capability
	Public       []*route
}

type capability struct {
	row
	Kind        string
	Summary     string
	Description string
	Args        *openapi3.Schema
	Result      *openapi3.Schema // nil for a stream
	Routes      []*route         // the main one first
}

// load joins each row to its routes, and fails for a row or a route that has no partner.
func load(specText, tableText []byte) (*model, error) {
	doc, err := loadSpec(specText)
	if err != nil {
		return nil, err
	}
	rows, err := parseTable(tableText)
	if err != nil {
		return nil, err
	}
	product := &model{specText: specText, doc: doc}
	unclaimed := routesOf(doc)
	for _, section := range []struct {
		kind string
		rows []row
	}{{kindTool, rows.Tools}, {kindResource, rows.Resources}, {kindConsole, rows.Console}, {kindInternal, rows.Internal}} {
		for _, entry := range section.rows {
			joined, err := join(doc, entry, section.kind, unclaimed)
			if err != nil {
				return nil, fmt.Errorf("capabilities.yaml: %s: %w", entry.Name, err)
			}
			product.Capabilities = append(product.Capabilities, joined)
		}
	}
	if product.Public, err = unclaimed.claim(rows.Public...); err != nil {
		return nil, fmt.Errorf("capabilities.yaml: public: %w", err)
	}
	if len(unclaimed) > 0 {
		return nil, fmt.Errorf("capabilities.yaml has no row for %v", slices.Sorted(maps.Keys(unclaimed)))
	}
	return product, nil
}

func join(doc *openapi3.T, entry row, kind string, unclaimed routes) (*capability, error) {
	if err := entry.check(kind); err != nil {
		return nil, err
	}
	joined := &capability{row: entry, Kind: kind}
	if entry.NoRoute != "" {
		args := doc.Components.Schemas[entry.ArgsName]
		if args == nil {
			return nil, fmt.Errorf("args must name a schema")
		}
		joined.Args, joined.Description = args.Value, args.Value.Description
	} else {
		var err error
		if joined.Routes, err = unclaimed.claim(append([]string{entry.Name}, entry.Also...)...); err != nil {
			return nil, err
		}
		main := joined.Routes[0]
		joined.Args, joined.Summary, joined.Description = main.args(), main.Summary, main.Description
		joined.ArgsName = goName(entry.Name) + "Args"
		switch {
		case main.Streams():
			joined.ResultName = ""
			return joined, nil
		case entry.ResultName == "":
			joined.ResultName = path.Base(main.response("application/json").Ref)
		}
	}
	result := doc.Components.Schemas[joined.ResultName]
	if result == nil {
		return nil, fmt.Errorf("its result must be a named schema")
	}
	joined.Result = result.Value
	return joined, nil
}

// Of lists the capabilities of one kind.
func (m *model) Of(kind string) []*capability {
	return slices.DeleteFunc(slices.Clone(m.Capabilities), func(c *capability) bool { return c.Kind != kind })
}

// Owners groups the capabilities by the interface that holds their methods.
func (m *model) Owners() map[string][]*capability {
	owners := map[string][]*capability{}
	for _, entry := range m.Capabilities {
		owners[entry.Owner] = append(owners[entry.Owner], entry)
	}
	return owners
}

// Template is a resource's URI with its route's query parameters.
func (c *capability) Template() string {
	if query := c.Routes[0].parameterNames(openapi3.ParameterInQuery); len(query) > 0 {
		return c.URI + "{?" + strings.Join(query, ",") + "}"
	}
	return c.URI
}

// MIMEType is what a resource is served as, or empty when it varies by file.
func (c *capability) MIMEType() string {
	return map[string]string{"": "application/json", "document": "text/markdown"}[c.Content]
}

// NeedsWorkspace reports whether a call must name a workspace.
func (c *capability) NeedsWorkspace() bool {
	return c.Access == "workspace" || len(c.Routes) > 0 && c.Routes[0].Keyed()
}
