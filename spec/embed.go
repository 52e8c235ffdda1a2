// Package spec embeds the OpenAPI document.
package spec

import _ "embed"

// YAML is the document as it is written.
//
//go:embed openapi.yaml
var YAML string

// JSON is the same document, generated from YAML.
//
//go:embed openapi.gen.json
var JSON string
