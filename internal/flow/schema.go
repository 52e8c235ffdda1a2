package flow

import (
	"context"
	"encoding/json/v2"
	"maps"
	"reflect"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
)

// fileSchema is that of a flow's file: what save_flow takes to describe a flow, and the format's version.
func fileSchema() *caps.Schema {
	properties := maps.Clone(caps.SaveFlow.Args.Properties)
	delete(properties, "name")
	delete(properties, "last_calls")
	properties["version"] = &caps.Schema{Type: "integer", Description: "The format's version. It may be left out.", Minimum: new(1.0), Maximum: new(float64(formatVersion))}
	return &caps.Schema{Type: "object", Required: []string{"steps"}, Properties: properties, AdditionalProperties: new(false)}
}

func stepSchema() *caps.Schema { return caps.SaveFlow.Args.Properties["steps"].Items }

func stepToolNames() (names []string) {
	for _, capability := range caps.All {
		if capability.Step {
			names = append(names, capability.Name)
		}
	}
	return names
}

// ReadFlowSchema describes a flow's file for editors and agents.
func (s *Service) ReadFlowSchema(context.Context, *caps.Call, api.ReadFlowSchemaArgs) (*api.JSONSchema, error) {
	type object = map[string]any
	var cases []any
	for _, name := range stepToolNames() {
		cases = append(cases, object{
			"if":   object{"properties": object{"tool": object{"const": name}}},
			"then": object{"properties": object{"args": withReferences(caps.ByName(name).Args)}},
		})
	}
	step := plainSchema(stepSchema())
	step["allOf"] = cases
	step["properties"].(object)["tool"] = object{"enum": stepToolNames()}

	file := plainSchema(fileSchema())
	file["properties"].(object)["steps"].(object)["items"] = step
	file["$schema"] = "https://json-schema.org/draft/2020-12/schema"
	file["$defs"] = object{"selector": withReferences(selectorSchema()), "reference": object{"type": "string", "pattern": `\$\{`}}
	return &file, nil
}

func selectorSchema() *caps.Schema { return caps.Write.Args.Properties["selector"] }

func plainSchema(schema *caps.Schema) (plain map[string]any) {
	_ = json.Unmarshal(jsonOf(schema), &plain) // jsonOf wrote it
	return plain
}

// withReferences lets each value inside a schema be a reference instead.
func withReferences(schema *caps.Schema) map[string]any {
	orReference := func(inner *caps.Schema) any {
		if inner.Type == "" || inner.Type == "string" && inner.Enum == nil {
			return inner
		}
		either := map[string]any{"$ref": "#/$defs/selector"}
		if !reflect.DeepEqual(inner.Properties, selectorSchema().Properties) {
			either = withReferences(inner)
		}
		return map[string]any{"anyOf": []any{either, map[string]any{"$ref": "#/$defs/reference"}}}
	}
	plain := plainSchema(schema)
	for name, property := range schema.Properties {
		plain["properties"].(map[string]any)[name] = orReference(property)
	}
	if schema.Items != nil {
		plain["items"] = orReference(schema.Items)
	}
	return plain
}
