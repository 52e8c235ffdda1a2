// Package otlp exports spans by OTLP over HTTP, as protobuf or JSON.
//
// OpenTelemetry's own exporter links gRPC and the protobuf runtime, whose initialisation costs every process 5 MB of
// memory, with traces off too. The tests read this one's output with the official message types.
package otlp

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	sdk "go.opentelemetry.io/otel/sdk/trace"
)

const (
	attempts   = 3
	firstPause = 250 * time.Millisecond
)

// Exporter implements the SDK's SpanExporter.
type Exporter struct {
	endpoint string
	header   http.Header
	encode   func(message) []byte
	client   *http.Client
}

// FromEnv follows the standard OTEL_ variables. It returns nil if they ask for no traces.
func FromEnv(getenv func(string) string) (*Exporter, error) {
	setting := func(name string) string {
		return cmp.Or(getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), getenv("OTEL_EXPORTER_OTLP_"+name))
	}
	wanted := strings.ToLower(getenv("OTEL_TRACES_EXPORTER"))
	switch {
	case strings.EqualFold(getenv("OTEL_SDK_DISABLED"), "true"), wanted == "none", wanted == "" && setting("ENDPOINT") == "":
		return nil, nil
	case wanted != "" && !strings.Contains(wanted, "otlp"):
		return nil, errors.New("OTEL_TRACES_EXPORTER must be otlp or none")
	}

	base := strings.TrimRight(cmp.Or(setting("ENDPOINT"), "http://localhost:4318"), "/")
	e := &Exporter{endpoint: cmp.Or(getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"), base+"/v1/traces"), header: http.Header{}}
	if parsed, err := url.Parse(e.endpoint); err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("OTEL_EXPORTER_OTLP_ENDPOINT must start with http:// or https://")
	}
	for pair := range strings.SplitSeq(setting("HEADERS"), ",") {
		name, escaped, _ := strings.Cut(pair, "=")
		if value, err := url.PathUnescape(strings.TrimSpace(escaped)); err == nil && value != "" {
			e.header.Set(strings.TrimSpace(name), value)
		}
	}
	switch strings.ToLower(setting("PROTOCOL")) {
	case "", "http/protobuf":
		e.encode = message.protobuf
		e.header.Set("Content-Type", "application/x-protobuf")
	case "http/json":
		e.encode = message.json
		e.header.Set("Content-Type", "application/json")
	default:
		return nil, errors.New("OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf or http/json, usually on port 4318")
	}

	security, err := tlsConfig(setting)
	if err != nil {
		return nil, err
	}
	milliseconds, _ := strconv.Atoi(setting("TIMEOUT"))
	e.client = &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: security},
		Timeout:   cmp.Or(time.Duration(milliseconds)*time.Millisecond, 10*time.Second),
	}
	return e, nil
}

func tlsConfig(setting func(string) string) (*tls.Config, error) {
	config := &tls.Config{}
	if file := setting("CERTIFICATE"); file != "" {
		config.RootCAs = x509.NewCertPool()
		if pem, _ := os.ReadFile(file); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_CERTIFICATE: no certificate can be read from %s", file)
		}
	}
	if file := setting("CLIENT_CERTIFICATE"); file != "" {
		certificate, err := tls.LoadX509KeyPair(file, setting("CLIENT_KEY"))
		if err != nil {
			return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

// ExportSpans sends one batch, and tries again if the collector is absent or busy.
func (e *Exporter) ExportSpans(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	if len(spans) == 0 {
		return nil
	}
	body := e.encode(request(spans))
	for attempt := 1; ; attempt++ {
		again, err := e.post(ctx, body)
		if !again || attempt == attempts {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(firstPause << (attempt - 1)):
		}
	}
}

func (e *Exporter) post(ctx context.Context, body []byte) (again bool, _ error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.endpoint, bytes.NewReader(body))
	if err != nil {
		return false, err
	}
	request.Header = e.header.Clone()
	response, err := e.client.Do(request)
	if err != nil {
		return true, errors.Unwrap(err) // without the URL, which may hold a credential
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusMultipleChoices {
		return false, nil
	}
	busy := []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}
	return slices.Contains(busy, response.StatusCode), fmt.Errorf("the collector answered %s", response.Status)
}

// Shutdown closes the connection to the collector.
func (e *Exporter) Shutdown(context.Context) error {
	e.client.CloseIdleConnections()
	return nil
}
