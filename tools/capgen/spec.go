package main

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/getkin/kin-openapi/openapi3"
	"go.yaml.in/yaml/v4"
)

const orderKey = "x-order"

// loadSpec parses and validates the spec. Each property gains an x-order, since
// the loader's maps forget the order that results and pages should keep.
func loadSpec(text []byte) (*openapi3.T, error) {
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		return nil, fmt.Errorf("spec/openapi.yaml: %w", err)
	}
	numberProperties(&root)
	numbered, err := yaml.Marshal(&root)
	if err != nil {
		return nil, err
	}
	loader := openapi3.NewLoader()
	doc, err := loader.LoadFromData(numbered)
	if err == nil {
		err = doc.Validate(loader.Context)
	}
	if err != nil {
		return nil, fmt.Errorf("spec/openapi.yaml: %w", err)
	}
	return doc, nil
}

func numberProperties(node *yaml.Node) {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 && node.Content[i-1].Value == "properties" {
			for at := 1; at < len(child.Content); at += 2 {
				child.Content[at].Content = append(child.Content[at].Content,
					&yaml.Node{Kind: yaml.ScalarNode, Value: orderKey},
					&yaml.Node{Kind: yaml.ScalarNode, Value: strconv.Itoa(at)})
			}
		}
		numberProperties(child)
	}
}

// inOrder lists property names as the spec does. Parameters have no number and come first.
func inOrder(properties openapi3.Schemas) []string {
	order := func(name string) float64 {
		property := properties[name]
		extensions := property.Extensions
		if property.Ref == "" {
			extensions = property.Value.Extensions
		}
		position, _ := extensions[orderKey].(float64)
		return position
	}
	names := slices.Sorted(maps.Keys(properties))
	slices.SortStableFunc(names, func(a, b string) int { return int(order(a) - order(b)) })
	return names
}

// renderJSONSpec lets the server answer /openapi.json without parsing YAML.
func renderJSONSpec(product *model) (output, error) {
	var doc any
	if err := yaml.Unmarshal(product.specText, &doc); err != nil {
		return nil, err
	}
	text, err := json.Marshal(doc, json.Deterministic(true), jsontext.WithIndent(" "))
	return output{"spec/openapi.gen.json": append(text, '\n')}, err
}
