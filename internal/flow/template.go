package flow

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/args"
	"github.com/browserflow/browserflow/internal/fault"
)

const (
	// stepsName starts a reference to an earlier result.
	stepsName = "steps"
	nameRule  = "letters, digits, dashes and underscores"
)

func isName(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
	})
}

// part is a run of literal text, or one reference.
type part struct {
	text      string   // for a reference, as it was written
	reference []string // such as [steps state text]; a malformed one has an empty name
}

func partsOf(text string) (parts []part) {
	for text != "" {
		before, after, found := strings.Cut(text, "${")
		if literal, escaped := strings.CutSuffix(before, "$"); found && escaped {
			parts, text = append(parts, part{text: literal + "${"}), after
			continue
		}
		if before != "" {
			parts = append(parts, part{text: before})
		}
		if !found {
			break
		}
		if end := strings.IndexAny(after, "${}"); end >= 0 && after[end] == '}' {
			parts, text = append(parts, part{"${" + after[:end+1], strings.Split(strings.TrimSpace(after[:end]), ".")}), after[end+1:]
		} else {
			parts, text = append(parts, part{"${", []string{""}}), after
		}
	}
	return parts
}

// escape makes text that substitution turns back into the original.
func escape(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// isPlaceholder is true of text whose type is known only after substitution. JSON text is not: it is decoded first, so
// that a value cannot change its structure.
func isPlaceholder(text string) bool {
	isReference := func(p part) bool { return p.reference != nil }
	return strings.Contains(text, "${") && !jsontext.Value(text).IsValid() && slices.ContainsFunc(partsOf(text), isReference)
}

func isSecretPath(path string) bool {
	return !strings.HasPrefix(path, "args.") && strings.Contains("."+path+".", ".secret.")
}

// mapText copies a tree of values, with change applied to each string in a stable order.
func mapText(value any, path string, change func(path, text string) any) any {
	below := func(name string) string { return strings.TrimPrefix(path+"."+name[:min(len(name), 80)], ".") }
	switch value := value.(type) {
	case string:
		return change(path, value)
	case map[string]any:
		copied := make(map[string]any, len(value))
		for _, name := range slices.Sorted(maps.Keys(value)) {
			copied[name] = mapText(value[name], below(name), change)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for index, item := range value {
			copied[index] = mapText(item, below(strconv.Itoa(index)), change)
		}
		return copied
	default:
		return value
	}
}

// values is what references name: the parameters, and under stepsName the earlier results.
type values map[string]any

// substitution fills in one step's arguments, in one pass: what a value holds is never read as a reference.
type substitution struct {
	values     values
	capability *caps.Capability
	room       int // bytes that values may still add
	err        error
}

func (v values) substitute(step *step) (map[string]any, error) {
	fill := substitution{values: v, capability: step.capability, room: args.Limit(step.capability)}
	filled := mapText(step.template, "", fill.text).(map[string]any)
	if fill.err != nil {
		return nil, fill.err
	}
	// A value that stands for a whole list of fields could bring a secret with it.
	if checked, _ := args.Check(step.capability.Args, filled, args.Options{}); countSecrets(checked) != countSecrets(step.template) {
		return nil, fault.New(fault.InvalidArgument, "A substituted value names a secret. A flow names its secrets outright.")
	}
	return filled, nil
}

func countSecrets(values map[string]any) (count int) {
	mapText(values, "", func(path, text string) any {
		if isSecretPath(path) {
			count++
		}
		return text
	})
	return count
}

func (s *substitution) text(path, text string) any {
	if !strings.Contains(text, "${") {
		return text
	}
	var filled strings.Builder
	var around surroundings
	parts := partsOf(text)
	for _, part := range parts {
		if part.reference == nil || path == "script" {
			filled.WriteString(part.text)
			around.read(part.text)
			continue
		}
		value := s.lookUp(part)
		if s.err != nil {
			return nil
		}
		spelled := asText(value)
		if s.room -= len(spelled); s.room < 0 {
			s.err = args.TooLarge(s.capability)
			return nil
		}
		if len(parts) == 1 {
			return value
		}
		filled.WriteString(s.quote(path, around, spelled))
	}
	return filled.String()
}

func (s *substitution) lookUp(part part) any {
	var value any = map[string]any(s.values)
	for depth, name := range part.reference {
		holder, inResults := as[map[string]any](value), part.reference[0] == stepsName
		switch value = member(value, name); {
		case inResults && depth == 2 && holder["truncated"] == true:
			s.fail("%.80s was cut short. Give that step a larger max_chars.", part.text)
		case value != nil:
		case inResults && depth == 1:
			s.fail("%.80s has no value, since that step failed.", part.text)
		case holder != nil:
			s.fail("%.80s has no value. There are: %.300s.", part.text, strings.Join(slices.Sorted(maps.Keys(holder)), ", "))
		default:
			s.fail("%.80s has no value.", part.text)
		}
	}
	return value
}

// fail keeps the first error.
func (s *substitution) fail(format string, values ...any) {
	if s.err == nil {
		s.err = fault.New(fault.InvalidArgument, format, values...)
	}
}

// surroundings is what the literal text before a reference has opened.
type surroundings struct {
	slashes int  // in a URL, after its scheme's two
	query   bool // a URL's query
	assigns bool // the value of one of its parameters
	quote   rune
}

func (s *surroundings) read(literal string) {
	s.slashes += strings.Count(literal, "/") - 2*strings.Count(literal, "://")
	for _, char := range literal {
		switch {
		case char == '?':
			s.query = true
		case char == '=' || char == '&':
			s.assigns = s.query && char == '='
		case char == s.quote:
			s.quote = 0
		case s.quote == 0 && (char == '"' || char == '\''):
			s.quote = char
		}
	}
}

// quote keeps a value text where it lands in a URL's path or query, or between a selector's quotes.
func (s *substitution) quote(path string, around surroundings, value string) string {
	switch {
	case strings.HasPrefix(path, "args."):
		return value
	case path == "url" && s.capability.Opens && around.assigns:
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	case path == "url" && s.capability.Opens && around.slashes > 0 && !around.query:
		if value == "." || value == ".." {
			s.fail("A value for %s is only dots, which would lead to another path. Give another.", path)
		}
		return url.PathEscape(value)
	case strings.HasSuffix(path, ".css") && around.quote != 0:
		return strings.NewReplacer(`\`, `\\`, `"`, `\"`, `'`, `\'`, "\n", `\a `, "\r", `\d `, "\f", `\c `).Replace(value)
	case strings.HasSuffix(path, ".xpath") && around.quote != 0 && strings.ContainsRune(value, around.quote):
		s.fail("A value for %s holds the quote that surrounds it, and XPath cannot escape one. Use the other quote, or a text or css selector.", path)
	}
	return value
}

// asText spells a value inside other text.
func asText(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return string(jsonOf(value))
}

// jsonOf encodes values that came from JSON or from Parse, which cannot fail.
func jsonOf(value any) jsontext.Value {
	encoded, _ := json.Marshal(value, json.Deterministic(true), lenient)
	return encoded
}
