package flow

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/args"
	"github.com/browserflow/browserflow/internal/fault"
)

// largestExact is the largest whole number that JSON carries exactly.
const largestExact float64 = 1 << 53

// parameter is one property of a flow's parameters.
type parameter struct {
	name     string
	written  map[string]any
	schema   *jsonschema.Resolved
	required bool
	used     bool
}

var parametersSchema = &caps.Schema{Type: "object", AdditionalProperties: new(false), Properties: map[string]*caps.Schema{
	"type":       {Type: "string", Enum: []string{"object"}},
	"required":   {Type: "array", Items: &caps.Schema{Type: "string"}},
	"properties": {Type: "object"},
	// JSON Schema's usual companions change nothing here.
	"$schema": {}, "title": {}, "description": {}, "additionalProperties": {},
}}

func (c *checker) parameters(written map[string]any) map[string]*parameter {
	where := place{"parameters", "parameters: "}
	written = c.against(parametersSchema, written, where)
	properties, declared := as[map[string]any](written["properties"]), map[string]*parameter{}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		declared[name] = &parameter{name: name}
		if problem := declared[name].define(properties[name]); problem != "" {
			c.report(where.at("properties").at(name), "%.80s %s", name, problem)
		}
	}
	for _, item := range as[[]any](written["required"]) {
		if name := asText(item); declared[name] == nil {
			c.report(where.at("required"), "%.80s is required but is not among the properties.", name)
		} else {
			declared[name].required = true
		}
	}
	return declared
}

func (p *parameter) define(written any) (problem string) {
	var isMapping bool
	if p.written, isMapping = written.(map[string]any); !isMapping && written != nil {
		return "must be a JSON Schema, such as {type: string}."
	}
	if !isName(p.name) || p.name == stepsName {
		return fmt.Sprintf("cannot name a parameter. Use %s, other than %q.", nameRule, stepsName)
	}
	text := jsonOf(p.written)
	if bytes.Contains(text, []byte(`"$ref":`)) || bytes.Contains(text, []byte(`"$dynamicRef":`)) {
		return "uses $ref. Write its schema out." // a schema that refers to itself never finishes
	}
	var schema jsonschema.Schema
	err := json.Unmarshal(text, &schema)
	if err == nil {
		p.schema, err = schema.Resolve(nil)
	}
	if err != nil {
		return fmt.Sprintf("is not a valid JSON Schema: %.200s.", err.Error())
	}
	if !slices.Contains([]string{"", "string", "number", "integer", "boolean", "array", "object"}, schema.Type) {
		return "must have one of the types string, number, integer, boolean, array and object."
	}
	if fallback := p.written["default"]; fallback != nil {
		if _, fits := p.convert(fallback); !fits {
			return "has a default that does not fit its schema."
		}
	}
	return ""
}

// convert gives a value its declared type, as the pipeline does for an argument, and checks it.
func (p *parameter) convert(value any) (converted any, fits bool) {
	declared := &caps.Schema{Type: p.schema.Schema().Type, Items: &caps.Schema{}, Minimum: new(-largestExact), Maximum: new(largestExact)}
	holder := &caps.Schema{AdditionalProperties: new(false), Required: []string{"value"}, Properties: map[string]*caps.Schema{"value": declared}}
	checked, problems := args.Check(holder, map[string]any{"value": value}, args.Options{})
	if value == "" && declared.Type == "" {
		checked, problems = map[string]any{"value": ""}, nil
	}
	// The validator takes numbers only in their plain form.
	var plain any
	return checked["value"], problems == nil && json.Unmarshal(jsonOf(checked["value"]), &plain) == nil && p.schema.Validate(plain) == nil
}

// Takes reports whether the flow has a parameter of that name.
func (f *Flow) Takes(name string) bool { return f.parameters[name] != nil }

// Bind checks the values for a run and adds the defaults. Its error lists every problem, and holds no value.
func (f *Flow) Bind(given map[string]any) (map[string]any, error) {
	var problems []args.Problem
	refuse := func(format string, values ...any) {
		problems = append(problems, args.Problem{Message: fmt.Sprintf(format, values...)})
	}
	names := slices.Sorted(maps.Keys(f.parameters))
	bound := map[string]any{}
	for _, name := range names {
		parameter, value := f.parameters[name], given[name]
		if value == nil && !parameter.required {
			value = parameter.written["default"]
		}
		if value == nil {
			if parameter.required || parameter.used {
				refuse("The parameter %s is missing.", name)
			}
			continue
		}
		var fits bool
		if bound[name], fits = parameter.convert(value); !fits {
			refuse("The parameter %s must fit %.300s.", name, jsonOf(parameter.written))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !f.Takes(name) {
			refuse("There is no parameter %.80s. The flow takes: %.300s.", name, cmp.Or(strings.Join(names, ", "), "none"))
		}
	}
	if problems != nil {
		return nil, fault.New(fault.InvalidArgument, "%v No step has run.", args.Refusal(problems))
	}
	return bound, nil
}

// anyValues declares the parameters of a batch, which are whatever it was given.
func anyValues(given map[string]any) map[string]any {
	properties := map[string]any{}
	for name := range given {
		properties[name] = nil
	}
	return map[string]any{"properties": properties}
}
