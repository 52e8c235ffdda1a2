// Package args reads a call's arguments and checks them against its schema,
// once, for every surface.
package args

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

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
	return fault.New(fault.TooLarge, "The request is over %d MiB. Send less in one call.", MaxRequestBytes>>20)
}

// Parse reads a call's JSON. Nothing, or null, means no arguments.
func Parse(capability *caps.Capability, text []byte) (map[string]any, error) {
	if len(text) > Limit(capability) {
		return nil, TooLarge(capability)
	}
	// Windows tools put a byte order mark before the JSON that they save.
	value, err := decode(bytes.TrimPrefix(text, []byte("\uFEFF")))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fault.New(fault.InvalidArgument, "The JSON is not valid at byte %d. Send one object of arguments.", syntax.Offset)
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

// decode keeps each number's digits, since a long one may be meant as text.
func decode(text []byte) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return nil, errors.New("text follows the value")
	}
	return value, nil
}
