// Package args reads a call's arguments and checks them against its schema,
// once, for every surface.
package args

import (
	"bytes"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"unicode/utf8"
	"unsafe"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

const (
	// MaxRequestBytes bounds a call's JSON.
	MaxRequestBytes = 1 << 20
	// MaxUploadBytes bounds an uploaded file.
	MaxUploadBytes = 64 << 20
	// MaxUploadRequestBytes leaves room for the largest upload as base64.
	MaxUploadRequestBytes = MaxUploadBytes/3*4 + MaxRequestBytes
)

// ErrRequestTooLarge refuses a request past MaxRequestBytes.
var ErrRequestTooLarge = fault.New(fault.TooLarge, "The request is over %d MiB. Send less in one call.", MaxRequestBytes>>20)

// Limit is the most bytes that a capability's request may have.
func Limit(capability *caps.Capability) int {
	if capability.Upload {
		return MaxUploadRequestBytes
	}
	return MaxRequestBytes
}

// TooLarge is the refusal of a request past Limit.
func TooLarge(capability *caps.Capability) error {
	if capability.Upload {
		return fault.New(fault.TooLarge, "The upload is over %d MiB. Send a smaller file.", MaxUploadBytes>>20)
	}
	return ErrRequestTooLarge
}

// ReadAll reads a request's body, in one allocation if its length is known. The caller bounds both.
func ReadAll(body io.Reader, length int64) ([]byte, error) {
	if length < 0 {
		return io.ReadAll(body)
	}
	text := make([]byte, length)
	_, err := io.ReadFull(body, text)
	return text, err
}

// Parse reads a call's JSON, which must not change afterwards. Nothing, or null, means no arguments.
func Parse(capability *caps.Capability, text []byte) (map[string]any, error) {
	if len(text) > Limit(capability) {
		return nil, TooLarge(capability)
	}
	// Windows tools put a byte order mark before the JSON that they save.
	value, err := Decode(bytes.TrimPrefix(text, []byte("\uFEFF")))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fault.New(fault.InvalidArgument, "The JSON is not valid at byte %d. Send one object of arguments.", syntax.ByteOffset+1)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fault.New(fault.InvalidArgument, "The JSON is not valid: it is cut short, or text follows it. Send one object of arguments.")
	}
	switch object := value.(type) {
	case nil:
		return map[string]any{}, nil
	case map[string]any:
		return object, nil
	default:
		return nil, fault.New(fault.InvalidArgument, `The arguments must be a JSON object, such as {"url": "example.com"}.`)
	}
}

// NewDecoder reads a caller's JSON in place. It takes a repeated name, and half an emoji, as clients' own parsers do.
func NewDecoder(text []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// Decode keeps each number's digits, since a long one may be meant as text.
// An upload's content is not copied out of text, which therefore must not change afterwards.
func Decode(text []byte) (value any, _ error) {
	scalars := json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, into *any) error {
		*into = nil // Of two values with one name, the last counts.
		kind := decoder.PeekKind()
		if kind != '0' && kind != '"' {
			return errors.ErrUnsupported
		}
		raw, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		if kind == '0' {
			*into = jsonv1.Number(raw)
			return nil
		}
		end := int(decoder.InputOffset())
		*into = unquote(text[end-len(raw) : end])
		return nil
	})
	decoder := NewDecoder(text)
	if err := json.UnmarshalDecode(decoder, &value, json.WithUnmarshalers(scalars)); err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return nil, errors.New("text follows the value")
	}
	return value, nil
}

// unquote shares the memory of a long string. A short one is copied, or keeping it would keep the whole request.
func unquote(quoted []byte) string {
	content := quoted[1 : len(quoted)-1]
	if bytes.IndexByte(content, '\\') >= 0 || !utf8.Valid(content) {
		// Its one error, invalid Unicode, comes with the text mended.
		content, _ = jsontext.AppendUnquote(nil, quoted)
	}
	if len(content) > MaxRequestBytes {
		return unsafe.String(&content[0], len(content))
	}
	return string(content)
}
