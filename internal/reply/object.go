// Package reply shapes a result's JSON on its way out: it masks, pages and
// shrinks it, and keeps the order of its fields.
package reply

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
)

// Page data may hold half a surrogate pair, which becomes U+FFFD, and masking can make two names one.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Member is one field of an object, or one item of an array.
type Member struct {
	Name  string
	Value jsontext.Value
}

// Object is a JSON object in the order that it was written.
type Object []Member

// Encode writes a value as compact JSON.
func Encode(value any) (jsontext.Value, error) {
	return json.Marshal(value, lenient, json.Deterministic(true))
}

// Split lists the members of a valid JSON object or array.
func Split(container jsontext.Value) Object {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(container), lenient)
	_, _ = decoder.ReadToken()
	var members Object
	for {
		var member Member
		if container.Kind() == '{' {
			name, err := decoder.ReadToken()
			if err != nil || name.Kind() != '"' {
				return members
			}
			member.Name = name.String()
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return members
		}
		end := int(decoder.InputOffset())
		member.Value = container[end-len(value) : end : end]
		members = append(members, member)
	}
}

// JSON writes the object on one line.
func (o Object) JSON() jsontext.Value { return o.join('{') }

func (o Object) join(kind jsontext.Kind) jsontext.Value {
	text := []byte{byte(kind)}
	for i, member := range o {
		if i > 0 {
			text = append(text, ',')
		}
		if kind == '{' {
			text = append(append(text, quote(member.Name)...), ':')
		}
		text = append(text, member.Value...)
	}
	if kind == '{' {
		return append(text, '}')
	}
	return append(text, ']')
}

// Take removes a field and returns its value, or nil.
func (o *Object) Take(name string) jsontext.Value {
	at := slices.IndexFunc(*o, func(member Member) bool { return member.Name == name })
	if at < 0 {
		return nil
	}
	value := (*o)[at].Value
	*o = slices.Delete(*o, at, at+1)
	return value
}

// Set puts a field last, in place of any of that name.
func (o *Object) Set(name string, value jsontext.Value) {
	o.Take(name)
	*o = append(*o, Member{name, value})
}

// Text is the content of a JSON string.
func Text(value jsontext.Value) string {
	// The error only reports invalid UTF-8, which has been replaced.
	text, _ := jsontext.AppendUnquote(nil, value)
	return string(text)
}

func quote(text string) jsontext.Value {
	quoted, _ := jsontext.AppendQuote(nil, text)
	return quoted
}
