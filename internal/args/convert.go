package args

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/browserflow/browserflow/gen/caps"
)

// largestInteger keeps a whole number within what every browser and Go int take.
const largestInteger = math.MaxInt32

// convert gives a value its declared type. Clients send "5", "true" and objects
// as JSON text, and a query string has nothing but text.
func convert(schema *caps.Schema, value any) (any, bool) {
	text, isScalar := scalarText(value)
	switch schema.Type {
	case "string":
		for _, choice := range schema.Enum {
			if strings.EqualFold(choice, strings.TrimSpace(text)) {
				return choice, true
			}
		}
		return text, isScalar && schema.Enum == nil
	case "boolean":
		flag, err := strconv.ParseBool(strings.ToLower(strings.TrimSpace(text)))
		return flag, err == nil
	case "number", "integer":
		number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) && (schema.Type == "number" || number == math.Trunc(number))
	}
	if isScalar {
		value, _ = Decode([]byte(text))
	}
	if schema.Type == "object" {
		object, ok := value.(map[string]any)
		return object, ok
	}
	list, ok := value.([]any)
	if !ok && isScalar && schema.Items.Type == "string" {
		return []any{text}, true
	}
	return list, ok
}

func scalarText(value any) (string, bool) {
	switch scalar := value.(type) {
	case string:
		return scalar, true
	case json.Number, bool, int, int64, uint64:
		return fmt.Sprint(scalar), true
	case float64:
		return strconv.FormatFloat(scalar, 'f', -1, 64), true
	}
	return "", false
}

// expectation finishes the sentence "… must be".
func expectation(schema *caps.Schema) string {
	switch {
	case schema.Enum != nil:
		return "one of " + strings.Join(schema.Enum, ", ")
	case schema.Properties != nil:
		return "an object with keys from: " + strings.Join(propertyNames(schema), ", ")
	}
	return map[string]string{
		"string": "text", "boolean": "true or false", "number": "a number",
		"integer": "a whole number", "object": "an object", "array": "a list",
	}[schema.Type]
}

// brokenBound finishes the sentence "… must", or is empty when the value is within bounds.
func brokenBound(schema *caps.Schema, value any) string {
	switch value := value.(type) {
	case float64:
		least, most := float64(-largestInteger), float64(largestInteger)
		if schema.Minimum != nil {
			least = *schema.Minimum
		}
		if schema.Maximum != nil {
			most = *schema.Maximum
		}
		if value < least || value > most {
			return fmt.Sprintf("be from %.10g to %.10g", least, most)
		}
	case string:
		switch {
		case len(value) < schema.MinLength:
			return "not be empty"
		case schema.MaxLength > 0 && utf8.RuneCountInString(value) > schema.MaxLength:
			return fmt.Sprintf("have at most %d characters", schema.MaxLength)
		case schema.Pattern != "" && !compiled(schema.Pattern).MatchString(value):
			return "match " + schema.Pattern
		}
	case []any:
		switch {
		case len(value) < schema.MinItems:
			return "not be empty"
		case schema.MaxItems > 0 && len(value) > schema.MaxItems:
			return fmt.Sprintf("have at most %d items", schema.MaxItems)
		}
	}
	return ""
}

var patterns sync.Map

func compiled(pattern string) *regexp.Regexp {
	expression, ok := patterns.Load(pattern)
	if !ok {
		expression, _ = patterns.LoadOrStore(pattern, regexp.MustCompile(pattern))
	}
	return expression.(*regexp.Regexp)
}
