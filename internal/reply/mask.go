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

// Masker hides what a workspace has typed.
type Masker interface {
	// Mask hides secrets and passwords.
	Mask(text string) string
	// MaskSecrets hides secrets alone.
	MaskSecrets(text string) string
}

// Mask masks each string of a result. Where a page chose them, it masks names and numbers too.
func Mask(result jsontext.Value, masker Masker) (jsontext.Value, error) {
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
			if text := token.String(); masker.Mask(text) != text {
				if hidden := maskAt(decoder, kind, masker)(text); hidden != text {
					token = jsontext.String(hidden)
				}
			}
		}
		if err := encoder.WriteToken(token); err != nil {
			return nil, err
		}
	}
}

// maskAt chooses how to mask the token just read, by where it stands.
func maskAt(decoder *jsontext.Decoder, kind jsontext.Kind, masker Masker) func(string) string {
	pointer := decoder.StackPointer()
	container, tokens := decoder.StackIndex(decoder.StackDepth())
	isName := container == '{' && tokens%2 == 1
	if isName {
		pointer = pointer.Parent()
	}
	path := string(pointer) + "/"
	switch {
	case strings.HasPrefix(path, "/result/"):
		// A script may read back a password, which its caller typed and so knows.
		return masker.MaskSecrets
	case strings.Contains(path, "/result/") || strings.Contains(path, "_storage/") && kind == '"':
		return masker.Mask
	case isName || kind == '0' || pointer == "/"+ImageField:
		return func(ours string) string { return ours }
	}
	return masker.Mask
}
