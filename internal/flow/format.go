package flow

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
)

// keyOrder is how a person would write the keys of a file, a step and its arguments. Others follow by name.
var keyOrder = []string{
	"version", "type", "description", "timeout", "parameters", "required", "properties", "steps",
	"tool", "id", "note", "onError", "retries", "return", "args", "action", "selector", "fields", "role", "name", "text",
}

// format writes a flow as YAML that is pleasant to edit, and that Parse reads back unchanged.
func (d document) format() ([]byte, error) {
	steps := make([]any, len(d.steps))
	for i, step := range d.steps {
		steps[i] = withoutZeros(map[string]any{
			"tool": step.Tool, "args": step.Args, "id": step.ID, "note": step.Note,
			"onError": string(step.OnError), "retries": float64(step.Retries), "return": step.Return,
		})
	}
	top := withoutZeros(map[string]any{
		"version": float64(formatVersion), "description": d.description, "timeout": d.timeout, "parameters": d.parameters, "steps": steps,
	})
	return yaml.Dump(nodeOf(top, 0), yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
}

func withoutZeros(fields map[string]any) map[string]any {
	maps.DeleteFunc(fields, func(_ string, value any) bool {
		mapping, isMapping := value.(map[string]any)
		return isMapping && len(mapping) == 0 || value == "" || value == false || value == 0.0
	})
	return fields
}

func nodeOf(value any, depth int) *yaml.Node {
	// A step's arguments and a parameter's schema are at this depth, and each of those reads best on one line.
	const oneLineDepth = 3
	node := &yaml.Node{Kind: yaml.ScalarNode}
	switch value := value.(type) {
	case string:
		return textNode(value)
	case map[string]any:
		node.Kind = yaml.MappingNode
		for _, key := range slices.SortedFunc(maps.Keys(value), inKeyOrder) {
			node.Content = append(node.Content, textNode(key), nodeOf(value[key], depth+1))
		}
	case []any:
		node.Kind = yaml.SequenceNode
		for _, item := range value {
			node.Content = append(node.Content, nodeOf(item, depth+1))
		}
	default:
		node.Value = string(jsonOf(value))
		return node
	}
	listsMappings := node.Kind == yaml.SequenceNode && len(node.Content) > 0 && node.Content[0].Kind == yaml.MappingNode
	if depth >= oneLineDepth && !listsMappings && !slices.ContainsFunc(node.Content, spansLines) {
		node.Style = yaml.FlowStyle
	}
	return node
}

// spansLines is true of a script, of a list of mappings such as a form's fields, and of what holds one.
func spansLines(node *yaml.Node) bool {
	return node.Style == yaml.LiteralStyle || node.Kind != yaml.ScalarNode && node.Style != yaml.FlowStyle
}

func textNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	switch unusual := strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }); {
	case unusual || text == "<<" || text != strings.TrimLeft(text, " \n"):
		node.Style = yaml.DoubleQuotedStyle
	case strings.Contains(text, "\n"):
		node.Style = yaml.LiteralStyle
	}
	return node
}

func inKeyOrder(a, b string) int {
	rank := func(key string) uint { return uint(slices.Index(keyOrder, key)) } // not found ranks last
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}
