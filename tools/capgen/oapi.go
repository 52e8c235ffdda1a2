package main

import (
	"fmt"
	"maps"
	"regexp"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/oapi-codegen/oapi-codegen/v2/pkg/codegen"
)

func oapiConfiguration(packageName string) codegen.Configuration {
	return codegen.Configuration{
		PackageName:   packageName,
		Generate:      codegen.GenerateOptions{Models: true},
		Compatibility: codegen.CompatibilityOptions{AlwaysPrefixEnumValues: true},
		OutputOptions: codegen.OutputOptions{
			NameNormalizer: string(codegen.NameNormalizerFunctionToCamelCaseWithInitialisms),
			TypeMapping:    &codegen.TypeMapping{Number: codegen.FormatMapping{Default: codegen.SimpleTypeSpec{Type: "float64"}}},
			StructTags: codegen.StructTagsConfig{Tags: []codegen.StructTagTemplate{
				{Name: "json", Template: "{{.FieldName}}{{if .IsOptional}},omitzero{{end}}"},
			}},
		},
	}
}

// renderClient emits a client that stands alone. Its optional fields are
// pointers, so that a program can send false where the default is true.
func renderClient(product *model) (output, error) {
	doc, err := loadSpec(product.specText)
	if err != nil {
		return nil, err
	}
	configuration := oapiConfiguration("client")
	configuration.Generate.Client = true
	return runOapi(doc, configuration, "gen/client/client.gen.go", "is a Go client for browserflow's REST API")
}

// renderModels emits the server's types: the spec's schemas, and one struct for
// each capability's arguments. An allOf embeds, which gives every page result
// the same Report.
func renderModels(product *model) (output, error) {
	components := &openapi3.Components{Schemas: maps.Clone(product.doc.Components.Schemas)}
	for _, entry := range product.Capabilities {
		args := *entry.Args
		if len(args.Properties) == 0 {
			args.Extensions = map[string]any{"x-go-type": "struct{}"}
		}
		components.Schemas[entry.ArgsName] = args.NewRef()
	}
	doc := &openapi3.T{OpenAPI: product.doc.OpenAPI, Info: product.doc.Info, Paths: openapi3.NewPaths(), Components: components}
	configuration := oapiConfiguration("api")
	configuration.Compatibility.SchemaMergingBehavior = "v1"
	configuration.OutputOptions.SkipPrune = true
	configuration.OutputOptions.PreferSkipOptionalPointer = true
	return runOapi(doc, configuration, "gen/api/models.gen.go", "holds the arguments and results of every capability")
}

// oapiHeader names a version that depends on how this program was built.
var oapiHeader = regexp.MustCompile(`(?s)^.*?\npackage `)

func runOapi(doc *openapi3.T, configuration codegen.Configuration, path, purpose string) (output, error) {
	code, err := codegen.Generate(doc, configuration.UpdateDefaults())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	header := fmt.Sprintf("%s// Package %s %s.\npackage ", goHeader, configuration.PackageName, purpose)
	return output{path: []byte(oapiHeader.ReplaceAllLiteralString(code, header))}, nil
}
