package otlp

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"mime"
	"net/http"
	"strings"
	"time"
)

// partialSuccess is what a collector says of a batch that it took, but not whole or not gladly.
type partialSuccess struct {
	Rejected int64
	Message  string
}

// verdict is an error if spans were rejected. A message alone is a warning.
func (p partialSuccess) verdict() error {
	if p.Rejected > 0 {
		return fmt.Errorf("the collector rejected %d of a batch's spans: %.300s", p.Rejected, p.Message)
	}
	if p.Message != "" {
		slog.Warn("the collector of traces gave a warning", "warning", fmt.Sprintf("%.300s", p.Message))
	}
	return nil
}

// readSuccess reads an ExportTraceServiceResponse. One that cannot be read counts as a full success.
func readSuccess(header http.Header, body []byte) partialSuccess {
	switch mediaType, _, _ := mime.ParseMediaType(header.Get("Content-Type")); {
	case mediaType == "application/json":
		var answer struct {
			PartialSuccess struct {
				RejectedSpans json.Number // as a number or as text
				ErrorMessage  string
			}
		}
		_ = json.Unmarshal(body, &answer)
		rejected, _ := answer.PartialSuccess.RejectedSpans.Int64()
		return partialSuccess{rejected, answer.PartialSuccess.ErrorMessage}
	case strings.HasPrefix(mediaType, "application/grpc"):
		body = unframe(body)
	case mediaType != "application/x-protobuf":
		return partialSuccess{}
	}
	partial := encoded(body).field(1)
	return partialSuccess{partial.field(1).integer(), string(partial.field(2))}
}

// unframe takes the message out of a gRPC frame.
func unframe(frame []byte) []byte {
	const headerBytes = 5
	if len(frame) < headerBytes {
		return nil
	}
	payload := frame[headerBytes:]
	if unpacked, err := gzip.NewReader(bytes.NewReader(payload)); frame[0] == 1 && err == nil {
		payload, _ = io.ReadAll(io.LimitReader(unpacked, maxAnswerBytes))
	}
	return payload
}

// retryDelay reads the google.rpc.RetryInfo among the details of a gRPC status.
func retryDelay(details string) (_ time.Duration, given bool) {
	status, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(details, "="))
	for number, detail := range encoded(status).fields() {
		if number == 3 && bytes.HasSuffix(detail.field(1), []byte("/google.rpc.RetryInfo")) {
			delay := detail.field(2).field(1)
			return time.Duration(delay.field(1).integer())*time.Second + time.Duration(delay.field(2).integer()), true
		}
	}
	return 0, false
}

// encoded is a protobuf message, or the value of one of its fields.
type encoded []byte

// fields lists a message's integers and delimited values, the only kinds that answers have, up to anything else.
func (e encoded) fields() iter.Seq2[uint64, encoded] {
	return func(yield func(uint64, encoded) bool) {
		for rest := e; len(rest) > 0; {
			tag, tagBytes := binary.Uvarint(rest)
			rest = rest[max(0, tagBytes):]
			length, end := binary.Uvarint(rest)
			start := 0
			switch {
			case tagBytes <= 0 || end <= 0:
				return
			case tag&7 == delimited && length <= uint64(len(rest)-end):
				start, end = end, end+int(length)
			case tag&7 != varint:
				return
			}
			if !yield(tag>>3, rest[start:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

func (e encoded) field(wanted uint64) encoded {
	for number, value := range e.fields() {
		if number == wanted {
			return value
		}
	}
	return nil
}

func (e encoded) integer() int64 {
	value, _ := binary.Uvarint(e)
	return int64(value)
}
