package reply

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"strings"
)

// ImageField holds base64, which is neither masked nor counted as text.
const ImageField = "image"

// Mask passes each string of a result through mask. Inside a script's result,
// where the page chose them, so go the names and numbers.
func Mask(result jsontext.Value, mask func(string) string) (jsontext.Value, error) {
	var masked bytes.Buffer
	decoder, encoder := jsontext.NewDecoder(bytes.NewBuffer(result), lenient), jsontext.NewEncoder(&masked, lenient)
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return bytes.TrimSpace(masked.Bytes()), nil
		}
		if err != nil {
			return nil, err
		}
		if kind := token.Kind(); kind == '"' || kind == '0' {
			text := token.String()
			if hidden := mask(text); hidden != text && maskable(decoder, kind) {
				token = jsontext.String(hidden)
			}
		}
		if err := encoder.WriteToken(token); err != nil {
			return nil, err
		}
	}
}

// maskable is false for the token just read if it belongs to our own structure.
func maskable(decoder *jsontext.Decoder, kind jsontext.Kind) bool {
	pointer := string(decoder.StackPointer())
	container, tokens := decoder.StackIndex(decoder.StackDepth())
	switch {
	case container == '{' && tokens%2 == 1:
		return strings.Contains(pointer, "/result/")
	case kind == '0':
		return strings.Contains(pointer+"/", "/result/")
	}
	return pointer != "/"+ImageField
}
