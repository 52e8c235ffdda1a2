package otlp

import (
	"compress/gzip"
	"context"
	"encoding/json/v2"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/sdk/instrumentation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"
	collect "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	official "go.opentelemetry.io/proto/otlp/trace/v1"
	"go.uber.org/goleak"
	"google.golang.org/grpc"
	grpccodes "google.golang.org/grpc/codes"
	_ "google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func sample() []sdk.ReadOnlySpan {
	in := func(id byte) trace.SpanContext {
		return trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{0xab}, SpanID: trace.SpanID{id}})
	}
	return tracetest.SpanStubs{{
		Name: "navigate", SpanContext: in(2), Parent: in(1), SpanKind: trace.SpanKindServer,
		StartTime: time.Unix(1_800_000_000, 1), EndTime: time.Unix(1_800_000_000, 2),
		Attributes:           []attribute.KeyValue{attribute.String("long", strings.Repeat("é", 100)+"\xff")},
		Status:               sdk.Status{Code: codes.Error, Description: "timeout"},
		Resource:             resource.NewSchemaless(attribute.String("service.name", "browserflow")),
		InstrumentationScope: instrumentation.Scope{Name: "scope"},
	}}.Snapshots()
}

var sampleJSON = `{"resourceSpans": [{
	"resource": {"attributes": [{"key": "service.name", "value": {"stringValue": "browserflow"}}]},
	"scopeSpans": [{"scope": {"name": "scope"}, "spans": [{
		"traceId": "ab000000000000000000000000000000", "spanId": "0200000000000000", "parentSpanId": "0100000000000000",
		"name": "navigate", "kind": 2, "startTimeUnixNano": "1800000000000000001", "endTimeUnixNano": "1800000000000000002",
		"attributes": [{"key": "long", "value": {"stringValue": "` + strings.Repeat("é", 100) + `\ufffd"}}],
		"status": {"code": 2, "message": "timeout"}
	}]}]
}]}`

func TestTheOfficialTypesReadBothEncodings(t *testing.T) {
	var want, fromJSON, fromProtobuf official.TracesData
	// OTLP's JSON is protobuf's, but for ids in hex.
	asBase64 := strings.NewReplacer("ab"+strings.Repeat("0", 30), "qwAAAAAAAAAAAAAAAAAAAA==", "0200000000000000", "AgAAAAAAAAA=", "0100000000000000", "AQAAAAAAAAA=")
	for _, err := range []error{
		protojson.Unmarshal([]byte(asBase64.Replace(sampleJSON)), &want),
		protojson.Unmarshal([]byte(asBase64.Replace(string(request(sample()).json()))), &fromJSON),
		proto.Unmarshal(request(sample()).protobuf(), &fromProtobuf),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if !proto.Equal(&fromJSON, &want) || !proto.Equal(&fromProtobuf, &want) {
		t.Errorf("JSON gave %v\nprotobuf gave %v\nwant %v", &fromJSON, &fromProtobuf, &want)
	}
}

func fromEnv(variables map[string]string) (*Exporter, error) {
	return FromEnv(func(name string) string { return variables[strings.TrimPrefix(name, "OTEL_")] }, "browserflow/1")
}

func TestTheEnvironmentSaysWhereTracesGo(t *testing.T) {
	for _, test := range []struct {
		variables map[string]string
		want      string
	}{
		{nil, "off"},
		{map[string]string{"TRACES_EXPORTER": "otlp"}, "http://localhost:4318/v1/traces"},
		{map[string]string{"EXPORTER_OTLP_ENDPOINT": "http://a.test/otlp/"}, "http://a.test/otlp/v1/traces"},
		{map[string]string{"EXPORTER_OTLP_ENDPOINT": "http://a.test", "EXPORTER_OTLP_TRACES_ENDPOINT": "http://b.test/in"}, "http://b.test/in"},
		{map[string]string{"EXPORTER_OTLP_ENDPOINT": "http://a.test", "SDK_DISABLED": "TRUE"}, "off"},
		{map[string]string{"EXPORTER_OTLP_ENDPOINT": "http://a.test", "TRACES_EXPORTER": "none"}, "off"},
		{map[string]string{"EXPORTER_OTLP_ENDPOINT": "http://a.test", "EXPORTER_OTLP_PROTOCOL": "thrift"}, "must be http/protobuf, http/json or grpc"},
		{map[string]string{"TRACES_EXPORTER": "otlp", "EXPORTER_OTLP_PROTOCOL": "grpc"}, "http://localhost:4317" + grpcMethod},
		{map[string]string{"EXPORTER_OTLP_ENDPOINT": "a.test:4317", "EXPORTER_OTLP_PROTOCOL": "grpc"}, "https://a.test:4317" + grpcMethod},
		{map[string]string{"EXPORTER_OTLP_ENDPOINT": "a.test:4318"}, "must start with http://"},
	} {
		got := "off"
		if exporter, err := fromEnv(test.variables); err != nil {
			got = err.Error()
		} else if exporter != nil {
			got = exporter.endpoint
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%v gave %s, want %s", test.variables, got, test.want)
		}
	}
}

func TestABusyCollectorGetsTheBatchAgain(t *testing.T) {
	seen := make(chan string, 10)
	collector := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if seen <- r.Header.Get("Authorization"); len(seen) == 1 || json.Unmarshal(body, new(any)) != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer collector.Close()
	certificate := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: collector.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	exporter, err := fromEnv(map[string]string{
		"EXPORTER_OTLP_ENDPOINT": collector.URL, "EXPORTER_OTLP_CERTIFICATE": certificate, "EXPORTER_OTLP_PROTOCOL": "http/json",
		"EXPORTER_OTLP_HEADERS": "a=b, Authorization=Basic%20YQ==",
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := exporter.ExportSpans(t.Context(), sample()); err != nil || len(seen) != 2 || <-seen != "Basic YQ==" {
		t.Errorf("got %v after %d requests", err, len(seen))
	}
}

func exportWith(t *testing.T, variables map[string]string) error {
	t.Helper()
	exporter, err := fromEnv(variables)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = exporter.Shutdown(t.Context()) }()
	return exporter.ExportSpans(t.Context(), sample())
}

func TestARefusedBatchIsNotSentAgainTooSoonOrAtAll(t *testing.T) {
	for code, retryAfter := range map[int]string{
		http.StatusBadRequest:         "",
		http.StatusFound:              "",
		http.StatusTooManyRequests:    "60",
		http.StatusServiceUnavailable: time.Now().Add(time.Minute).UTC().Format(http.TimeFormat),
	} {
		t.Run(http.StatusText(code), func(t *testing.T) {
			t.Parallel()
			var requests atomic.Int32
			collector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				requests.Add(1)
				w.Header().Set("Retry-After", retryAfter)
				w.Header().Set("Location", "/sign-in")
				w.WriteHeader(code)
			}))
			defer collector.Close()
			err := exportWith(t, map[string]string{"EXPORTER_OTLP_ENDPOINT": collector.URL, "EXPORTER_OTLP_TIMEOUT": "2000"})
			if err == nil || !strings.Contains(err.Error(), http.StatusText(code)) || requests.Load() != 1 {
				t.Errorf("got %v after %d requests", err, requests.Load())
			}
		})
	}
}

func TestABatchIsCompressedWhenAsked(t *testing.T) {
	var got official.TracesData
	var header http.Header
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		header = r.Header
		if unpacked, err := gzip.NewReader(r.Body); err == nil {
			body, _ := io.ReadAll(unpacked)
			_ = proto.Unmarshal(body, &got)
		}
	}))
	err := exportWith(t, map[string]string{"EXPORTER_OTLP_ENDPOINT": collector.URL, "EXPORTER_OTLP_COMPRESSION": "gzip"})
	collector.Close()
	if err != nil || len(got.ResourceSpans) != 1 || header.Get("Content-Encoding") != "gzip" || header.Get("User-Agent") != "browserflow/1" {
		t.Errorf("got %v under %v, %v", &got, header, err)
	}
}

// grpcCollector is unavailable at first, and takes only batches that come with its key.
type grpcCollector struct {
	collect.UnimplementedTraceServiceServer
	requests atomic.Int32
	taken    chan string
}

func (c *grpcCollector) Export(ctx context.Context, batch *collect.ExportTraceServiceRequest) (*collect.ExportTraceServiceResponse, error) {
	switch {
	case c.requests.Add(1) == 1:
		return nil, status.Error(grpccodes.Unavailable, "starting")
	case len(metadata.ValueFromIncomingContext(ctx, "key")) == 0:
		return nil, status.Error(grpccodes.Unauthenticated, "no key")
	}
	c.taken <- batch.ResourceSpans[0].ScopeSpans[0].Spans[0].Name
	return &collect.ExportTraceServiceResponse{}, nil
}

func TestTheOfficialGRPCServerTakesABatch(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server, collector := grpc.NewServer(), &grpcCollector{taken: make(chan string, 1)}
	collect.RegisterTraceServiceServer(server, collector)
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()

	variables := map[string]string{
		"EXPORTER_OTLP_ENDPOINT": listener.Addr().String(), "EXPORTER_OTLP_INSECURE": "true", "EXPORTER_OTLP_PROTOCOL": "grpc",
	}
	if err := exportWith(t, variables); err == nil || !strings.HasSuffix(err.Error(), "status 16") || collector.requests.Load() != 2 {
		t.Errorf("without the key: %v after %d requests", err, collector.requests.Load())
	}
	variables["EXPORTER_OTLP_HEADERS"] = "key=1"
	for _, compression := range []string{"none", "gzip"} {
		variables["EXPORTER_OTLP_COMPRESSION"] = compression
		if err := exportWith(t, variables); err != nil || <-collector.taken != "navigate" {
			t.Errorf("with %s: %v", compression, err)
		}
	}
}

// thriftyCollector asks for a pause at first, and then takes only part of a batch.
type thriftyCollector struct {
	collect.UnimplementedTraceServiceServer
	requests atomic.Int32
}

var tookPart = &collect.ExportTraceServiceResponse{PartialSuccess: &collect.ExportTracePartialSuccess{RejectedSpans: 300, ErrorMessage: "too old"}}

func (c *thriftyCollector) Export(context.Context, *collect.ExportTraceServiceRequest) (*collect.ExportTraceServiceResponse, error) {
	if c.requests.Add(1) > 1 {
		return tookPart, nil
	}
	// A RetryInfo has one field, the delay.
	delay, _ := proto.Marshal(durationpb.New(time.Millisecond))
	throttled := status.New(grpccodes.ResourceExhausted, "busy").Proto()
	throttled.Details = []*anypb.Any{{TypeUrl: "type.googleapis.com/google.rpc.RetryInfo", Value: message{{number: 1, value: delay}}.protobuf()}}
	return nil, status.ErrorProto(throttled)
}

func TestSpansThatAreRejectedAreReportedAndNotSentAgain(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server, collector := grpc.NewServer(), &thriftyCollector{}
	collect.RegisterTraceServiceServer(server, collector)
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	overHTTP := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		collector.requests.Add(1)
		answer, _ := proto.Marshal(tookPart)
		if r.Header.Get("Content-Type") == "application/json" {
			answer, _ = protojson.Marshal(tookPart)
		}
		w.Header().Set("Content-Type", r.Header.Get("Content-Type"))
		_, _ = w.Write(answer)
	}))
	defer overHTTP.Close()

	overGRPC := "http://" + listener.Addr().String()
	for n, way := range [][3]string{{overGRPC, "grpc"}, {overGRPC, "grpc", "gzip"}, {overHTTP.URL, "http/protobuf"}, {overHTTP.URL, "http/json"}} {
		err := exportWith(t, map[string]string{"EXPORTER_OTLP_ENDPOINT": way[0], "EXPORTER_OTLP_PROTOCOL": way[1], "EXPORTER_OTLP_COMPRESSION": way[2]})
		if err == nil || !strings.HasSuffix(err.Error(), "rejected 300 of a batch's spans: too old") || int(collector.requests.Load()) != n+2 {
			t.Errorf("%q gave %v after %d requests", way, err, collector.requests.Load())
		}
	}
}
