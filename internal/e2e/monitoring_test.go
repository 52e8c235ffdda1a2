package e2e

import (
	"bytes"
	"encoding/hex"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/browserflow/browserflow/internal/apptest"
	"github.com/browserflow/browserflow/internal/testbed"
)

// pollJSON reads a URL into an answer until that is complete.
func pollJSON[Answer any](t *testing.T, address string, complete func(Answer) bool) Answer {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		var answer Answer
		response, err := http.Get(address)
		if err == nil {
			err = json.UnmarshalRead(response.Body, &answer, json.MatchCaseInsensitiveNames(true))
			response.Body.Close()
		}
		if err == nil && complete(answer) {
			return answer
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s gave %+v, %v", address, answer, err)
		}
	}
}

func payrollFlow(t *testing.T) apptest.Args {
	site := apptest.Site(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><title>Payroll</title><h1>Payroll</h1>`)
	}))
	return apptest.Args{"steps": []any{
		apptest.Args{"tool": "navigate", "args": apptest.Args{"url": site + "/payroll"}},
		apptest.Args{"tool": "interact", "onError": "continue", "args": apptest.Args{"action": "click", "selector": apptest.Args{"css": "#payroll"}, "wait_timeout": 0}},
		apptest.Args{"tool": "extract"},
	}}
}

func TestPrometheusReadsTheMetrics(t *testing.T) {
	server := apptest.Serve(t, "--session-browser", "chrome")
	prometheus := testbed.Prometheus(t, strings.TrimPrefix(server.URL, "http://"))
	await := func(query string, holds func(float64) bool) {
		t.Helper()
		type answer struct {
			Data struct{ Result []struct{ Value [2]any } }
		}
		pollJSON(t, prometheus.URL+"/api/v1/query?query="+url.QueryEscape(query), func(got answer) bool {
			if len(got.Data.Result) != 1 {
				return false
			}
			value, err := strconv.ParseFloat(fmt.Sprint(got.Data.Result[0].Value[1]), 64)
			return err == nil && holds(value)
		})
	}
	equals := func(want float64) func(float64) bool { return func(got float64) bool { return got == want } }
	positive := func(got float64) bool { return got > 0 }

	rest := server.REST(t, "merger-plans")
	server.MCP(t, "merger-plans").Must("run_flow", payrollFlow(t))
	sleep := apptest.Args{"script": "await new Promise(done => setTimeout(done, 260))"}
	rest.Must("execute_script", sleep)
	await(`browserflow_calls_total{tool="execute_script",surface="http",outcome="ok",browser="chrome"}`, equals(1))
	await(`browserflow_browsers_live`, equals(1))
	await(`browserflow_backend_slots_used`, positive)
	rest.Must("execute_script", sleep)
	rest.Must("end_browser", nil)

	await(`histogram_quantile(0.95, sum by (le) (rate(browserflow_call_duration_seconds_bucket{tool="execute_script"}[5m])))`,
		func(p95 float64) bool { return p95 > 0.25 })
	await(`browserflow_calls_total{tool="run_flow",surface="mcp",outcome="ok"}`, equals(1))
	await(`browserflow_calls_total{tool="interact",surface="flow",outcome="4xx"}`, equals(1))
	await(`browserflow_sessions_ended_total{cause="ended",browser="chrome"}`, equals(1))
	await(`browserflow_browsers_live + browserflow_queue_depth + sum by (job, instance) (browserflow_bus_dropped_total)`, equals(0))
	await(`browserflow_backend_slots`, positive)
	await(`browserflow_bus_queue_peak{subscriber="metrics"}`, positive)
	await(`max(browserflow_bidi_queue_peak)`, positive)
	await(`sum(browserflow_bidi_command_duration_seconds_count)`, positive)

	scraped, err := server.Request(apptest.Credential{}, http.MethodGet, "/metrics", nil)
	if err != nil || strings.Contains(scraped.Raw, "merger-plans") {
		t.Fatalf("got %s, %v", scraped, err)
	}
	check := exec.Command(testbed.Promtool(t), "check", "metrics")
	check.Stdin = strings.NewReader(scraped.Raw)
	if output, err := check.CombinedOutput(); err != nil || len(bytes.TrimSpace(output)) > 0 {
		t.Errorf("promtool: %v\n%s", err, output)
	}
}

// toZipkin reads OTLP with the official types, and hands the spans on in the form that conda-forge's Jaeger takes.
func toZipkin(t *testing.T, zipkinURL string) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) {
		var traces otlp.TracesData
		body, _ := io.ReadAll(r.Body)
		if err := proto.Unmarshal(body, &traces); err != nil || r.URL.Path != "/v1/traces" || bytes.Contains(bytes.ToLower(body), []byte("payroll")) {
			t.Errorf("%s got %q, %v", r.URL, body, err)
			return
		}
		var spans []map[string]any
		for _, span := range traces.ResourceSpans[0].ScopeSpans[0].Spans {
			tags := map[string]string{}
			for _, attribute := range slices.Concat(traces.ResourceSpans[0].Resource.Attributes, span.Attributes) {
				tags[attribute.Key] = attribute.Value.GetStringValue()
			}
			spans = append(spans, map[string]any{
				"traceId": hex.EncodeToString(span.TraceId), "id": hex.EncodeToString(span.SpanId), "parentId": hex.EncodeToString(span.ParentSpanId),
				"name": span.Name, "timestamp": span.StartTimeUnixNano / 1000, "duration": 1 + (span.EndTimeUnixNano-span.StartTimeUnixNano)/1000,
				"localEndpoint": map[string]string{"serviceName": tags["service.name"]}, "tags": tags,
			})
		}
		body, _ = json.Marshal(spans)
		if response, err := http.Post(zipkinURL, "application/json", bytes.NewReader(body)); err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusAccepted {
			t.Errorf("Jaeger answered %v, %v", response, err)
		}
	}
}

func TestJaegerShowsAFlowsTrace(t *testing.T) {
	const flowTrace, restTrace, callersSpan = "4bf92f3577b34da6a3ce929d0e0e4736", "5bf92f3577b34da6a3ce929d0e0e4736", "10f067aa0ba902b7"
	jaeger, zipkinURL := testbed.Jaeger(t)
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", apptest.Site(t, toZipkin(t, zipkinURL)))
	server := apptest.Serve(t, "--log-format", "json")

	run := &mcp.CallToolParams{Name: "run_flow", Arguments: payrollFlow(t), Meta: mcp.Meta{"traceparent": "00-" + flowTrace + "-" + callersSpan + "-01"}}
	if result, err := server.MCP(t, "traced").Session.CallTool(t.Context(), run); err != nil || result.IsError {
		t.Fatalf("got %v, %v", result, err)
	}
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodDelete, server.URL+"/browser", nil)
	request.Header.Set("Traceparent", "00-"+restTrace+"-"+callersSpan+"-01")
	response, err := apptest.Credential{Token: server.Token, Workspace: "traced"}.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	server.Stop() // which sends the last batch

	type span struct {
		SpanID, OperationName string
		References            []struct{ SpanID string }
		Tags                  []struct{ Key, Value any }
	}
	type answer struct{ Data []struct{ Spans []span } }
	// edges lists each span as "parent > name", with its error.
	edges := func(got answer) (edges []string) {
		for _, trace := range got.Data {
			names := map[string]string{callersSpan: "caller"}
			for _, span := range trace.Spans {
				names[span.SpanID] = span.OperationName
			}
			for _, span := range trace.Spans {
				tags := map[any]any{"error.type": ""}
				for _, tag := range span.Tags {
					tags[tag.Key] = tag.Value
				}
				edges = append(edges, fmt.Sprintf("%s > %s in %v %v", names[span.References[0].SpanID], span.OperationName, tags["browserflow.workspace"], tags["error.type"]))
			}
		}
		return edges
	}
	for trace, want := range map[string][]string{
		flowTrace: {
			"caller > run_flow in traced ", "run_flow > navigate in traced ", "run_flow > interact in traced not_found", "run_flow > extract in traced ",
			"navigate > browsingContext.navigate in traced ", "extract > script.callFunction in traced ",
		},
		restTrace: {"caller > end_browser in traced "},
	} {
		pollJSON(t, jaeger.URL+"/api/traces/"+trace, func(got answer) bool {
			return !slices.ContainsFunc(want, func(edge string) bool { return !slices.Contains(edges(got), edge) })
		})
		if !strings.Contains(server.Log(), `"trace_id":"`+trace+`"`) {
			t.Errorf("no log line has the trace %s:\n%s", trace, server.Log())
		}
	}
}
