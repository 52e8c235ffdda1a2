package main

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

func typeOf(schema *openapi3.Schema) string { return strings.Join(schema.Type.Slice(), " or ") }

func isClosed(schema *openapi3.Schema) bool {
	return schema.AdditionalProperties.Has != nil && !*schema.AdditionalProperties.Has
}

// schemaLiteral is a schema as a caps.Schema in Go, so that the server checks
// arguments without loading the spec.
func schemaLiteral(schema *openapi3.Schema) string {
	var code strings.Builder
	field := func(present bool, format string, values ...any) {
		if present {
			fmt.Fprintf(&code, format+", ", values...)
		}
	}
	field(typeOf(schema) != "", "Type: %q", typeOf(schema))
	field(schema.Description != "", "Description: %q", schema.Description)
	if len(schema.Enum) > 0 {
		choices := make([]string, len(schema.Enum))
		for i, choice := range schema.Enum {
			choices[i] = fmt.Sprint(choice)
		}
		field(true, "Enum: %#v", choices)
	}
	if number, ok := schema.Default.(float64); ok {
		field(true, "Default: float64(%v)", number)
	} else {
		field(schema.Default != nil, "Default: %#v", schema.Default)
	}
	for _, bound := range []struct {
		name  string
		value *float64
	}{{"Minimum", schema.Min}, {"Maximum", schema.Max}} {
		if bound.value != nil {
			field(true, "%s: new(float64(%v))", bound.name, *bound.value)
		}
	}
	field(schema.MinLength > 0, "MinLength: %d", schema.MinLength)
	if schema.MaxLength != nil {
		field(true, "MaxLength: %d", *schema.MaxLength)
	}
	field(schema.Pattern != "", "Pattern: %q", schema.Pattern)
	field(schema.MinItems > 0, "MinItems: %d", schema.MinItems)
	if schema.MaxItems != nil {
		field(true, "MaxItems: %d", *schema.MaxItems)
	}
	if schema.Items != nil {
		field(true, "Items: &Schema%s", schemaLiteral(schema.Items.Value))
	}
	field(len(schema.Required) > 0, "Required: %#v", schema.Required)
	field(isClosed(schema), "AdditionalProperties: new(false)")
	if len(schema.Properties) > 0 {
		code.WriteString("Properties: map[string]*Schema{\n")
		for _, name := range inOrder(schema.Properties) {
			fmt.Fprintf(&code, "%q: %s,\n", name, schemaLiteral(schema.Properties[name].Value))
		}
		code.WriteString("}")
	}
	return "{" + code.String() + "}"
}

// toolSchema is an input schema in the plain form that every MCP client takes:
// no references and no combinators. A model reads it on every turn, so bounds
// are left to the pipeline, and only the top level's own fields are described.
type toolSchema struct {
	Type        string         `json:"type,omitzero"`
	Description string         `json:"description,omitzero"`
	Enum        []any          `json:"enum,omitzero"`
	Default     any            `json:"default,omitzero"`
	Items       *toolSchema    `json:"items,omitzero"`
	Properties  jsontext.Value `json:"properties,omitzero"`
	Required    []string       `json:"required,omitzero"`
}

func plainSchema(schema *openapi3.Schema, depth int) *toolSchema {
	plain := &toolSchema{Type: typeOf(schema), Enum: schema.Enum, Default: schema.Default, Required: schema.Required}
	if depth == 1 && len(schema.Properties) == 0 {
		plain.Description = schema.Description
	}
	if schema.Items != nil {
		plain.Items = plainSchema(schema.Items.Value, depth+1)
	}
	if len(schema.Properties) > 0 || depth == 0 {
		var members []string
		for _, name := range inOrder(schema.Properties) {
			members = append(members, compactJSON(name)+":"+compactJSON(plainSchema(schema.Properties[name].Value, depth+1)))
		}
		plain.Properties = jsontext.Value("{" + strings.Join(members, ",") + "}")
	}
	return plain
}

// compactJSON is only given values that were read from YAML or built from them.
func compactJSON(value any) string {
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return string(text)
}
