package capture

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The bounds of a logged object's preview.
const (
	maxDepth   = 3
	maxMembers = 20
)

var pageJSON = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// remoteValue is a JavaScript value as BiDi serialises it.
type remoteValue struct {
	Type  string         `json:"type"`
	Value jsontext.Value `json:"value"`
}

// inside returns the value in an object of console.ts that has only the given key.
func (v remoteValue) inside(key string) (inner remoteValue, found bool) {
	if v.Type != "object" || !bytes.Contains(v.Value[:min(len(v.Value), 2*len(key))], []byte(`"`+key+`"`)) {
		return v, false
	}
	pairs := decode[[][2]jsontext.Value](v.Value)
	if len(pairs) != 1 || decode[string](pairs[0][0]) != key {
		return v, false
	}
	return decode[remoteValue](pairs[0][1]), true
}

// decode reads a part of a value. A part that is missing or malformed reads as empty.
func decode[T any](part jsontext.Value) T {
	var value T
	_ = json.Unmarshal(part, &value, pageJSON)
	return value
}

// consoleText writes a console call's arguments as DevTools does. summary is the browser's
// own text, which names objects only by their size. Firefox applies format specifiers itself.
func consoleText(args []remoteValue, summary string, applyFormat bool) string {
	if !applyFormat && slices.ContainsFunc(args, func(arg remoteValue) bool { return arg.Type == "error" }) {
		return expandSummary(summary, args)
	}
	// console.ts puts an empty string before a format.
	if len(args) > 1 && string(args[0].Value) == `""` {
		args = args[1:]
	}
	parts, rest := []string{args[0].text()}, args[1:]
	if applyFormat && args[0].Type == "string" && len(rest) > 0 {
		parts[0], rest = format(parts[0], rest)
	}
	for _, arg := range rest {
		parts = append(parts, arg.text())
	}
	return strings.Join(parts, " ")
}

// format fills a template's specifiers, and returns the values that are left.
func format(template string, values []remoteValue) (string, []remoteValue) {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(template, "%")
		out.WriteString(before)
		switch {
		case !found:
			return out.String(), values
		case strings.HasPrefix(after, "%"):
			out.WriteByte('%')
			template = after[1:]
		case after == "" || len(values) == 0 || !strings.Contains("sdifoOc", after[:1]):
			out.WriteByte('%')
			template = after
		default:
			out.WriteString(values[0].formatted(after[0]))
			template, values = after[1:], values[1:]
		}
	}
}

func (v remoteValue) formatted(specifier byte) string {
	switch specifier {
	case 'c':
		return ""
	case 'd', 'i':
		if number, err := strconv.ParseFloat(v.text(), 64); err == nil {
			return strconv.FormatFloat(math.Trunc(number), 'f', -1, 64)
		}
	}
	return v.text()
}

// expandSummary serves Firefox, which has an Error's message only in the summary.
func expandSummary(summary string, args []remoteValue) string {
	var out strings.Builder
	for _, arg := range args {
		name, named := map[string]string{"object": "Object", "array": "Array", "map": "Map", "set": "Set"}[arg.Type]
		if !named {
			continue
		}
		placeholder := fmt.Sprintf("%s(%d)", name, len(decode[[]jsontext.Value](arg.Value)))
		if before, after, found := strings.Cut(summary, placeholder); found {
			out.WriteString(before + arg.text())
			summary = after
		}
	}
	return out.String() + summary
}

// text is a value as a whole argument, where a string has no quotes.
func (v remoteValue) text() string {
	if v.Type == "string" {
		return withoutOwnFrames(decode[string](v.Value))
	}
	v, _ = v.inside("browserflowValue")
	return v.preview(0)
}

// withoutOwnFrames takes browserflow's scripts out of a logged stack.
func withoutOwnFrames(text string) string {
	if !strings.Contains(text, "\n    at ") {
		return text
	}
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		return strings.HasPrefix(line, "    at ") && (strings.Contains(line, " "+ownScript+":") || strings.Contains(line, "("+ownScript+":"))
	}), "\n")
}

func (v remoteValue) preview(depth int) string {
	switch v.Type {
	case "string":
		return strconv.Quote(decode[string](v.Value))
	case "number", "boolean", "date":
		return strings.Trim(string(v.Value), `"`)
	case "bigint":
		return decode[string](v.Value) + "n"
	case "regexp":
		parts := decode[map[string]string](v.Value)
		return "/" + parts["pattern"] + "/" + parts["flags"]
	case "node":
		return previewNode(v.Value)
	case "array", "nodelist", "htmlcollection":
		return "[" + previewMembers(v.Value, depth, previewItem) + "]"
	case "set":
		return "Set {" + previewMembers(v.Value, depth, previewItem) + "}"
	case "object":
		if headline, isError := v.inside("browserflowError"); isError {
			return headline.text()
		}
		return "{" + previewMembers(v.Value, depth, previewPair(": ")) + "}"
	case "map":
		return "Map {" + previewMembers(v.Value, depth, previewPair(" => ")) + "}"
	case "null", "undefined", "":
		return v.Type
	default: // Error, Function, Promise and the like come with no detail.
		return strings.ToUpper(v.Type[:1]) + v.Type[1:]
	}
}

func previewMembers(list jsontext.Value, depth int, previewOne func(jsontext.Value, int) string) string {
	// A value that appears twice, as in a cycle, has its members only once.
	if len(list) == 0 || depth >= maxDepth {
		return "…"
	}
	members := decode[[]jsontext.Value](list)
	var parts []string
	for _, member := range members[:min(len(members), maxMembers)] {
		parts = append(parts, previewOne(member, depth+1))
	}
	if len(members) > maxMembers {
		parts = append(parts, fmt.Sprintf("… %d more", len(members)-maxMembers))
	}
	return strings.Join(parts, ", ")
}

func previewItem(item jsontext.Value, depth int) string {
	return decode[remoteValue](item).preview(depth)
}

func previewPair(separator string) func(jsontext.Value, int) string {
	return func(member jsontext.Value, depth int) string {
		pair := decode[[2]jsontext.Value](member)
		key, value := decode[string](pair[0]), decode[remoteValue](pair[1])
		if pair[0].Kind() == '{' {
			key = previewItem(pair[0], depth)
		}
		if isSecretName(key) && (value.Type == "number" || value.Type == "string" && string(value.Value) != `""`) {
			return key + separator + hidden
		}
		return key + separator + value.preview(depth)
	}
}

func previewNode(properties jsontext.Value) string {
	node := decode[struct {
		LocalName  string            `json:"localName"`
		Attributes map[string]string `json:"attributes"`
	}](properties)
	tag := []string{cmp.Or(node.LocalName, "node")}
	for _, name := range slices.Sorted(maps.Keys(node.Attributes)) {
		// A field's value attribute may hold a password.
		if name != "value" {
			tag = append(tag, fmt.Sprintf("%s=%q", name, node.Attributes[name]))
		}
	}
	return "<" + strings.Join(tag, " ") + ">"
}
