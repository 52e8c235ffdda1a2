package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v4"
)

// readFile adds the settings of a YAML file to given. A key may be nested, or written whole as `grid.url`.
func readFile(name string, rows []row, given map[string]input) []error {
	file, err := os.Open(name)
	if err != nil {
		return []error{fmt.Errorf("the settings file cannot be read: %w", err)}
	}
	defer file.Close()
	reader := fileReader{name: name, given: given, lines: map[string]int{}}
	for _, row := range rows {
		reader.keys = append(reader.keys, row.key)
	}
	for decoder := yaml.NewDecoder(file); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return reader.problems
		} else if err != nil {
			return []error{fmt.Errorf("%s is not valid YAML: %s", name, syntaxReason(err))}
		}
		reader.section("", document.Content[0])
	}
}

// syntaxReason names the usual causes. A password that starts with * reads as an alias, which the library would quote.
func syntaxReason(err error) string {
	if place, _, alias := strings.Cut(err.Error(), "unknown anchor"); alias {
		return place + "a value that starts with * must be in quotes"
	}
	return err.Error() + "; look for a tab, a no-break space, or a symbol that needs quotes"
}

type fileReader struct {
	name     string
	keys     []string
	given    map[string]input
	lines    map[string]int // where each key stands
	problems []error
}

func (r *fileReader) where(node *yaml.Node) string { return fmt.Sprintf("%s:%d", r.name, node.Line) }

func (r *fileReader) fail(node *yaml.Node, format string, values ...any) {
	r.problems = append(r.problems, fmt.Errorf("%s: %s", r.where(node), fmt.Sprintf(format, values...)))
}

func (r *fileReader) section(prefix string, node *yaml.Node) {
	if isBlank(node) {
		return
	}
	if node.Kind != yaml.MappingNode {
		r.fail(node, "expected `key: value` lines here, such as %s", r.firstUnder(prefix))
		return
	}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := prefix+pair[0].Value, resolved(pair[1])
		switch {
		case r.lines[key] != 0:
			r.fail(pair[0], "%s is set twice; the first is on line %d", key, r.lines[key])
		case slices.Contains(r.keys, key):
			r.lines[key] = pair[0].Line
			if !isBlank(value) {
				r.given[key] = input{node: value, source: "file", where: r.where(pair[0]), dir: filepath.Dir(r.name)}
			}
		case r.firstUnder(key+".") != "":
			r.section(key+".", value)
		default:
			if value.Kind == yaml.MappingNode && len(value.Content) > 0 { // a misspelt section is told by what it holds
				key += "." + value.Content[0].Value
			}
			key = withoutValue(key)
			r.fail(pair[0], "unknown setting %q; the nearest is %s", key, nearest(key, r.keys))
		}
	}
}

func (r *fileReader) firstUnder(prefix string) string {
	for _, key := range r.keys {
		if strings.HasPrefix(key, prefix) {
			return key
		}
	}
	return ""
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isBlank(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && (node.ShortTag() == "!!null" || strings.TrimSpace(node.Value) == "")
}

// nearest finds the known name that was most likely meant. The right word in the wrong section is a near miss.
func nearest(name string, known []string) string {
	name = strings.ToLower(name)
	word := func(key string) string { return key[strings.LastIndex(key, ".")+1:] }
	distance := func(key string) int {
		return min(levenshtein.ComputeDistance(name, key), 3+levenshtein.ComputeDistance(word(name), word(key)))
	}
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}

// checkShape says where node does not fit the type. The YAML library's own errors quote the value, which may be a
// secret.
func checkShape(node *yaml.Node, shape reflect.Type, at string) error {
	node = resolved(node)
	kind := shape.Kind()
	switch {
	case kind == reflect.Interface || node.ShortTag() == "!!null":
	case kind == reflect.Slice && node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			if err := checkShape(item, shape.Elem(), at); err != nil {
				return err
			}
		}
	case (kind == reflect.Map || kind == reflect.Struct) && node.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			if err := checkMember(pair[0].Value, pair[1], shape, at); err != nil {
				return err
			}
		}
	case node.Kind != yaml.ScalarNode || node.Decode(reflect.New(shape).Interface()) != nil:
		wanted := map[reflect.Kind]string{
			reflect.Slice: "a list, such as [a, b]", reflect.Map: "a mapping", reflect.Struct: "a mapping",
			reflect.Bool: "true or false", reflect.String: "text",
		}
		return fmt.Errorf("%smust be %s", under(at), wanted[kind])
	}
	return nil
}

func checkMember(name string, node *yaml.Node, parent reflect.Type, at string) error {
	inside := strings.TrimPrefix(at+"."+name, ".")
	if parent.Kind() == reflect.Map {
		return checkShape(node, parent.Elem(), inside)
	}
	var known []string
	for field := range parent.Fields() {
		if field.Tag.Get("yaml") == name {
			return checkShape(node, field.Type, inside)
		}
		known = append(known, field.Tag.Get("yaml"))
	}
	return unknownKey(at, name, known)
}

// withoutValue cuts a key that swallowed its value, for want of a space after the colon.
func withoutValue(key string) string {
	if at := strings.IndexAny(key, ":="); at >= 0 {
		return key[:at+1] + "…"
	}
	return key
}

func unknownKey(at, name string, known []string) error {
	name = withoutValue(name)
	return fmt.Errorf("%shas the unknown key %q; the nearest is %s", under(at), name, nearest(name, known))
}

func under(at string) string {
	if at == "" {
		return ""
	}
	return "at " + at + " "
}
