// Package otlp exports spans by OTLP: over HTTP, as protobuf or JSON, or over gRPC.
//
// OpenTelemetry's own exporter links gRPC and the protobuf runtime, whose initialisation costs every process 5 MB of
// memory, with traces off too. The tests read this one's output with the official message types and gRPC server.
package otlp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	sdk "go.opentelemetry.io/otel/sdk/trace"
)

const (
	firstPause     = 250 * time.Millisecond
	maxAnswerBytes = 4 << 20
)

// Exporter implements the SDK's SpanExporter.
type Exporter struct {
	endpoint string
	header   http.Header
	encode   func(message) []byte
	grpc     bool
	timeout  time.Duration // for one batch, with all its attempts
	client   *http.Client
}

// ExportSpans sends one batch. While the collector is absent or busy it tries again, until the timeout.
func (e *Exporter) ExportSpans(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	if len(spans) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, e.timeout)
	defer cancel()
	body := e.encode(request(spans))
	for pause := firstPause; ; pause *= 2 {
		again, asked, err := e.post(ctx, body)
		if !again {
			return err
		}
		// The jitter keeps replicas from coming back together.
		select {
		case <-ctx.Done():
			return err
		case <-time.After(max(asked, pause/2+rand.N(pause))):
		}
	}
}

// post makes one attempt. asked is the pause that the collector wants before the next.
func (e *Exporter) post(ctx context.Context, body []byte) (again bool, asked time.Duration, _ error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.endpoint, bytes.NewReader(body))
	if err != nil {
		return false, 0, err
	}
	request.Header = e.header.Clone()
	response, err := e.client.Do(request)
	if err != nil {
		return true, 0, errors.Unwrap(err) // without the URL, which may hold a credential
	}
	defer response.Body.Close()
	// The trailer comes after the body. An answer that breaks off has none, and so fails below.
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	asked = retryAfter(response.Header.Get("Retry-After"))
	if again, err = httpVerdict(response); err == nil && e.grpc {
		again, asked, err = grpcVerdict(response)
	}
	if err != nil {
		return again, asked, err
	}
	// A batch that was taken in part must not be sent again.
	return false, 0, readSuccess(response.Header, answer).verdict()
}

func retryAfter(header string) time.Duration {
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.Atoi(header)
	return time.Duration(seconds) * time.Second
}

// Shutdown closes the connection to the collector.
func (e *Exporter) Shutdown(context.Context) error {
	e.client.CloseIdleConnections()
	return nil
}
