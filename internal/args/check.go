package args

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

// clientKey is added to every call by some MCP clients.
const clientKey = "toolCallId"

// Options tunes Check. The zero value suits a call that is about to run.
type Options struct {
	// Placeholder marks strings that will be replaced later, which pass for any type.
	Placeholder func(string) bool
}

// Problem is one thing wrong with the arguments. It never holds a value.
type Problem struct {
	// Path leads to the argument, such as fields.2.selector.
	Path string
	// Message is a sentence that names the argument.
	Message string
}

// Check converts values to their declared types, drops nulls, fills in
// defaults, and lists every problem. It leaves values unchanged.
func Check(schema *caps.Schema, values map[string]any, options Options) (map[string]any, []Problem) {
	walk := checker{Options: options}
	return walk.object(schema, values, ""), walk.problems
}

// Refusal is the error for a call whose arguments have problems.
func Refusal(problems []Problem) error {
	const mostShown = 10
	var messages []string
	for _, problem := range problems[:min(len(problems), mostShown)] {
		messages = append(messages, problem.Message)
	}
	if len(problems) > mostShown {
		messages = append(messages, fmt.Sprintf("There are %d more problems.", len(problems)-mostShown))
	}
	return fault.New(fault.InvalidArgument, "%s", strings.Join(messages, " "))
}

type checker struct {
	Options
	problems []Problem
}

func (c *checker) report(path, format string, values ...any) {
	c.problems = append(c.problems, Problem{path, fmt.Sprintf("%.80s %s", path, fmt.Sprintf(format, values...))})
}

func (c *checker) object(schema *caps.Schema, values map[string]any, path string) map[string]any {
	if schema.AdditionalProperties == nil {
		return values
	}
	checked := make(map[string]any, len(values))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		property, value := schema.Properties[name], values[name]
		switch {
		case path == "" && name == clientKey:
		case property == nil:
			c.report(join(path, name), "is not an argument. %s", suggest(name, schema))
		case !absent(property, value):
			checked[name] = c.value(property, value, join(path, name))
		}
	}
	for _, name := range schema.Required {
		if _, given := checked[name]; !given {
			c.report(join(path, name), "is required.")
		}
	}
	for name, property := range schema.Properties {
		if _, given := checked[name]; !given && property.Default != nil {
			checked[name] = property.Default
		}
	}
	return checked
}

// absent is true for how clients spell an unset option. Empty free text is a value.
func absent(schema *caps.Schema, value any) bool {
	return value == nil || value == "" && (schema.Type != "string" || schema.Enum != nil)
}

func (c *checker) value(schema *caps.Schema, value any, path string) any {
	if text, ok := value.(string); schema.Type == "" || ok && c.Placeholder != nil && c.Placeholder(text) {
		return value
	}
	converted, ok := convert(schema, value)
	if !ok {
		c.report(path, "must be %s.", expectation(schema))
		return value
	}
	if broken := brokenBound(schema, converted); broken != "" {
		c.report(path, "must %s.", broken)
		return converted
	}
	switch container := converted.(type) {
	case map[string]any:
		return c.object(schema, container, path)
	case []any:
		items := make([]any, len(container))
		for i, item := range container {
			items[i] = c.value(schema.Items, item, join(path, strconv.Itoa(i)))
		}
		return items
	}
	return converted
}

func join(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }

func propertyNames(schema *caps.Schema) []string { return slices.Sorted(maps.Keys(schema.Properties)) }

// suggest names the argument that was probably meant, or else all of them.
func suggest(unknown string, schema *caps.Schema) string {
	const longestName, furthestTypo = 40, 2
	names := propertyNames(schema)
	if len(names) == 0 {
		return "This call takes none."
	}
	if len(unknown) <= longestName {
		distance := func(name string) int {
			return levenshtein.ComputeDistance(strings.ToLower(unknown), strings.ToLower(name))
		}
		nearest := slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
		if distance(nearest) <= min(furthestTypo, len(nearest)/2) {
			return fmt.Sprintf("Did you mean %s?", nearest)
		}
	}
	return fmt.Sprintf("Use: %s.", strings.Join(names, ", "))
}
