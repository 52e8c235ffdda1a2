package main

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// route is one operation of the spec.
type route struct {
	*openapi3.Operation
	Method, Path string
}

// routes is keyed by operationId.
type routes map[string]*route

// workspaceParameters name the workspace, and are no capability's arguments.
var workspaceParameters = []string{"X-Workspace", "workspace", "key"}

func routesOf(doc *openapi3.T) routes {
	all := routes{}
	for path, item := range doc.Paths.Map() {
		for method, operation := range item.Operations() {
			all[operation.OperationID] = &route{operation, method, path}
		}
	}
	return all
}

// claim takes the named routes out, so that each serves one capability.
func (unclaimed routes) claim(ids ...string) ([]*route, error) {
	var claimed []*route
	for _, id := range ids {
		if unclaimed[id] == nil {
			return nil, fmt.Errorf("the spec has no free operation %s", id)
		}
		claimed = append(claimed, unclaimed[id])
		delete(unclaimed, id)
	}
	return claimed, nil
}

// Console reports whether the route belongs to the admin API.
func (r *route) Console() bool { return strings.HasPrefix(r.Path, "/admin/") }

// Keyed reports whether the route's path names the workspace.
func (r *route) Keyed() bool { return strings.Contains(r.Path, "{key}") }

// Streams reports whether the route answers with server-sent events.
func (r *route) Streams() bool { return r.response("text/event-stream").Value != nil }

// Multipart reports whether the route also takes a form with a file.
func (r *route) Multipart() bool { return r.body("multipart/form-data") != nil }

func (r *route) response(mediaType string) *openapi3.SchemaRef {
	if media := r.Responses.Status(200).Value.Content[mediaType]; media != nil {
		return media.Schema
	}
	return &openapi3.SchemaRef{}
}

func (r *route) body(mediaType string) *openapi3.Schema {
	if r.RequestBody == nil || r.RequestBody.Value.Content[mediaType] == nil {
		return nil
	}
	return r.RequestBody.Value.Content[mediaType].Schema.Value
}

func (r *route) parameterNames(in string) []string {
	var names []string
	for _, parameter := range r.Parameters {
		if parameter.Value.In == in && !slices.Contains(workspaceParameters, parameter.Value.Name) {
			names = append(names, parameter.Value.Name)
		}
	}
	return names
}

// PathArguments maps each argument that the path carries to a template of path
// parameters. That is the parameter itself, unless x-arguments says otherwise.
func (r *route) PathArguments() map[string]string {
	arguments := map[string]string{}
	if composed, ok := r.Extensions["x-arguments"].(map[string]any); ok {
		for name, template := range composed {
			arguments[name] = fmt.Sprint(template)
		}
		return arguments
	}
	for _, name := range r.parameterNames(openapi3.ParameterInPath) {
		arguments[name] = "{" + name + "}"
	}
	return arguments
}

var placeholder = regexp.MustCompile(`\{(\w+)\}`)

// pathExpression is Go code that fills a template from a request's path. A
// parameter that becomes part of a URI is escaped again.
func pathExpression(template string) string {
	if placeholder.FindString(template) == template {
		return placeholder.ReplaceAllString(template, `r.PathValue("$1")`)
	}
	code := placeholder.ReplaceAllString(strconv.Quote(template), `" + url.PathEscape(r.PathValue("$1")) + "`)
	return strings.TrimSuffix(code, ` + ""`)
}

// args merges the route's path, query and body into one object, which is what
// the capability takes on every surface.
func (r *route) args() *openapi3.Schema {
	args := openapi3.NewObjectSchema().WithoutAdditionalProperties()
	fromPath := r.PathArguments()
	for name := range fromPath {
		if r.Parameters.GetByInAndName(openapi3.ParameterInPath, name) == nil {
			args.Properties[name] = openapi3.NewStringSchema().NewRef()
			args.Required = append(args.Required, name)
		}
	}
	for _, reference := range r.Parameters {
		parameter := reference.Value
		if slices.Contains(workspaceParameters, parameter.Name) || parameter.In == openapi3.ParameterInPath && fromPath[parameter.Name] == "" {
			continue
		}
		args.Properties[parameter.Name] = described(parameter)
		if parameter.Required && parameter.Extensions["x-optional-argument"] == nil {
			args.Required = append(args.Required, parameter.Name)
		}
	}
	if body := r.body("application/json"); body != nil {
		maps.Copy(args.Properties, body.Properties)
		args.Required = append(args.Required, body.Required...)
	}
	return args
}

// described is a parameter's schema with the parameter's own description, which a shared schema cannot hold.
func described(parameter *openapi3.Parameter) *openapi3.SchemaRef {
	reference, schema := *parameter.Schema, *parameter.Schema.Value
	schema.Description = cmp.Or(parameter.Description, schema.Description)
	reference.Value = &schema
	return &reference
}
