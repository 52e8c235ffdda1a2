package bidi

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
)

const maxFrameBytes = 256 << 20

// lenient reads what a page can produce, such as a string cut in the middle of an emoji.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// frame is a reply, if it has an id, or an event.
type frame struct {
	id      uint64
	method  string
	payload jsontext.Value // "result" or "params", sharing the frame's memory
	failure Error
}

// readFrame reads one message. Past limit it skips the rest, and returns the
// start, which names the command that it answers, with ErrTooLarge.
func readFrame(message io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(message, limit+1))
	if err != nil || int64(len(data)) <= limit {
		return data, err
	}
	if _, err := io.Copy(io.Discard, message); err != nil {
		return nil, err
	}
	return data, ErrTooLarge
}

// parseFrame reads a frame's envelope in one pass, without copying its payload.
// With an error it returns the fields that came before the damage.
func parseFrame(data []byte) (frame, error) {
	var f frame
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), lenient)
	if opening, err := decoder.ReadToken(); err != nil || opening.Kind() != '{' {
		return f, ErrUnreadable
	}
	for decoder.PeekKind() != '}' {
		name, err := decoder.ReadToken()
		if err != nil {
			return f, ErrUnreadable
		}
		switch name.String() {
		case "id":
			err = json.UnmarshalDecode(decoder, &f.id)
		case "method":
			err = json.UnmarshalDecode(decoder, &f.method)
		case "error":
			err = json.UnmarshalDecode(decoder, &f.failure.Code)
		case "message":
			err = json.UnmarshalDecode(decoder, &f.failure.Message)
		case "result", "params":
			var value jsontext.Value
			if value, err = decoder.ReadValue(); err == nil {
				end := int(decoder.InputOffset())
				f.payload = data[end-len(value) : end : end]
			}
		default:
			err = decoder.SkipValue()
		}
		if err != nil {
			return f, ErrUnreadable
		}
	}
	return f, nil
}
