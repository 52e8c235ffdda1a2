package otlp

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json/v2"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdk "go.opentelemetry.io/otel/sdk/trace"
)

// The kinds of value on protobuf's wire.
const varint, fixed64, delimited = 0, 1, 2

// message is a protobuf message that knows its fields' numbers and their names in JSON.
type message []field

type field struct {
	number uint64
	name   string
	value  any // a string, an id as []byte, an enum as int, a time.Time, a message or a []message
}

// request is an ExportTraceServiceRequest, as in opentelemetry/proto/trace/v1/trace.proto. Our spans share one resource
// and scope, and have text attributes but no events or links.
func request(spans []sdk.ReadOnlySpan) message {
	var encoded []message
	for _, each := range spans {
		encoded = append(encoded, span(each))
	}
	return message{{1, "resourceSpans", []message{{
		{1, "resource", message{{1, "attributes", attributes(spans[0].Resource().Attributes())}}},
		{2, "scopeSpans", []message{{
			{1, "scope", message{{1, "name", spans[0].InstrumentationScope().Name}}},
			{2, "spans", encoded},
		}}},
	}}}}
}

func span(span sdk.ReadOnlySpan) message {
	const statusError = 2
	traceID, spanID, parentID := span.SpanContext().TraceID(), span.SpanContext().SpanID(), span.Parent().SpanID()
	encoded := message{
		{1, "traceId", traceID[:]},
		{2, "spanId", spanID[:]},
		{3, "traceState", span.SpanContext().TraceState().String()},
		{5, "name", span.Name()},
		{6, "kind", int(span.SpanKind())},
		{7, "startTimeUnixNano", span.StartTime()},
		{8, "endTimeUnixNano", span.EndTime()},
		{9, "attributes", attributes(span.Attributes())},
	}
	if parentID.IsValid() {
		encoded = append(encoded, field{4, "parentSpanId", parentID[:]})
	}
	if span.Status().Code == codes.Error {
		encoded = append(encoded, field{15, "status", message{{2, "message", span.Status().Description}, {3, "code", statusError}}})
	}
	return encoded
}

func attributes(pairs []attribute.KeyValue) (encoded []message) {
	valid := func(text string) string { return strings.ToValidUTF8(text, "\uFFFD") } // or the whole batch is refused
	for _, pair := range pairs {
		encoded = append(encoded, message{{1, "key", valid(string(pair.Key))}, {2, "value", message{{1, "stringValue", valid(pair.Value.AsString())}}}})
	}
	return encoded
}

func (m message) protobuf() (wire []byte) {
	for _, field := range m {
		tag := func(kind uint64) []byte { return binary.AppendUvarint(wire, field.number<<3|kind) }
		addBytes := func(content []byte) {
			wire = append(binary.AppendUvarint(tag(delimited), uint64(len(content))), content...)
		}
		switch value := field.value.(type) {
		case int:
			wire = binary.AppendUvarint(tag(varint), uint64(value))
		case time.Time:
			wire = binary.LittleEndian.AppendUint64(tag(fixed64), uint64(value.UnixNano()))
		case string:
			addBytes([]byte(value))
		case []byte:
			addBytes(value)
		case message:
			addBytes(value.protobuf())
		case []message:
			for _, item := range value {
				addBytes(item.protobuf())
			}
		}
	}
	return wire
}

func (m message) json() []byte {
	text, _ := json.Marshal(m) // every kind of value encodes
	return text
}

// MarshalJSON spells ids in hex and times as decimal text, as OTLP does.
func (m message) MarshalJSON() ([]byte, error) {
	object := map[string]any{}
	for _, field := range m {
		switch value := field.value.(type) {
		case []byte:
			object[field.name] = hex.EncodeToString(value)
		case time.Time:
			object[field.name] = strconv.FormatInt(value.UnixNano(), 10)
		default:
			object[field.name] = value
		}
	}
	return json.Marshal(object)
}
