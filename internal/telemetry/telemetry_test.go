package telemetry

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/trace"
	"go.uber.org/goleak"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bus"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func scrape(t *Telemetry) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	t.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return response
}

func TestWhatIsOffDoesNothing(t *testing.T) {
	t.Setenv("OTEL_TRACES_EXPORTER", "none")
	off := New(Options{})
	ctx, finish := off.StartCall(t.Context(), &caps.Call{Capability: caps.Navigate})
	finish(nil)
	if hooks := off.BiDi(); ctx != t.Context() || hooks.Finished != nil || hooks.Drained != nil || scrape(off).Code != http.StatusNotFound {
		t.Errorf("got %v and %+v", ctx, hooks)
	}
}

func TestMetaOutranksTheHeaderUnlessItIsMalformed(t *testing.T) {
	parent := func(digit string) string { return "00-" + strings.Repeat(digit, 32) + "-1111111111111111-01" }
	var tel Telemetry
	fromHeader := tel.FromHeader(t.Context(), http.Header{"Traceparent": {parent("a")}})
	for given, want := range map[any]string{parent("b"): "b", "nonsense": "a", 5: "a", nil: "a"} {
		if got := trace.SpanContextFromContext(tel.FromMeta(fromHeader, map[string]any{"traceparent": given})).TraceID(); got.String()[:1] != want {
			t.Errorf("%v gave %s", given, got)
		}
	}
}

func TestScrapesOutliveABackendThatIsDownAndSpareIt(t *testing.T) {
	asked := 0
	tel := New(Options{
		Metrics: true, Bus: bus.New(), Live: func() int { return 2 }, Waiting: func() int { return 3 },
		Listing: func(context.Context) (backend.Listing, error) {
			asked++
			return backend.Listing{}, errors.New("down")
		},
	})
	defer tel.Close(t.Context())
	tel.BiDi().Drained("capture", 40, 5)
	tel.BiDi().Drained("capture", 7, 1)
	for range 10 {
		scrape(tel)
	}
	body := scrape(tel).Body.String()
	for _, line := range []string{
		"backend_ready 0", "browsers_live 2", "queue_depth 3", `bidi_queue_peak{listener="capture"} 40`, `bidi_dropped_total{listener="capture"} 6`,
	} {
		if !strings.Contains(body, "\nbrowserflow_"+line+"\n") {
			t.Errorf("no %s in\n%s", line, body)
		}
	}
	if asked > 5 {
		t.Errorf("11 scrapes asked the backend %d times", asked)
	}
}
