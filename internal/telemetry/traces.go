package telemetry

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"os"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/telemetry/otlp"
)

const (
	workspaceKey = attribute.Key("browserflow.workspace")
	errorKey     = attribute.Key("error.type")
)

type tracer struct {
	trace.Tracer
	provider *sdk.TracerProvider
}

// newTracer returns nil unless the environment asks for traces. An MCP host hands its own OTEL_ variables down, so
// those that cannot be followed do not stop the start.
func newTracer(version string) *tracer {
	exporter, err := otlp.FromEnv(os.Getenv, "browserflow/"+version)
	if err != nil {
		slog.Warn("traces are off", "cause", err)
	}
	if exporter == nil {
		return nil
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { slog.Warn("traces were lost", "cause", err) }))
	// A malformed OTEL_RESOURCE_ATTRIBUTES still gives the rest.
	service, _ := resource.New(context.Background(), resource.WithTelemetrySDK(),
		resource.WithAttributes(attribute.String("service.name", "browserflow"), attribute.String("service.version", version)),
		resource.WithFromEnv())
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(service))
	return &tracer{provider.Tracer("browserflow"), provider}
}

// FromHeader joins ctx to the trace that a request's traceparent names, if it has one.
func (*Telemetry) FromHeader(ctx context.Context, header http.Header) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.HeaderCarrier(header))
}

// FromMeta is FromHeader for the _meta of an MCP request.
func (*Telemetry) FromMeta(ctx context.Context, meta map[string]any) context.Context {
	parent, given := meta["traceparent"].(string)
	if !given {
		return ctx
	}
	state, _ := meta["tracestate"].(string)
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": parent, "tracestate": state})
}

// Propagate names ctx's trace in the header of a request to another replica.
func (*Telemetry) Propagate(ctx context.Context, header http.Header) {
	propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(header))
}

// inCall is the context key of the running call's workspace.
type inCall struct{}

func (t *tracer) startCall(ctx context.Context, call *caps.Call) context.Context {
	kind := trace.SpanKindServer
	if ctx.Value(inCall{}) != nil {
		kind = trace.SpanKindInternal
	}
	ctx, _ = t.Start(ctx, call.Capability.Name, trace.WithSpanKind(kind), trace.WithAttributes(
		workspaceKey.String(call.Workspace),
		attribute.String("browserflow.tool", call.Capability.Name),
		attribute.String("browserflow.surface", string(call.Surface)),
		attribute.String("enduser.id", cmp.Or(call.Caller.Subject, call.Caller.Kind)),
	))
	return context.WithValue(ctx, inCall{}, call.Workspace)
}

func (*tracer) endCall(ctx context.Context, err error) {
	end(trace.SpanFromContext(ctx), codeOf(err))
}

// command records a BiDi command that a call waited for. Those of background work would each be a trace of one span.
func (t *tracer) command(ctx context.Context, method string, sent time.Time, err error) {
	workspace, called := ctx.Value(inCall{}).(string)
	if !called {
		return
	}
	_, span := t.Start(ctx, method, trace.WithSpanKind(trace.SpanKindClient), trace.WithTimestamp(sent),
		trace.WithAttributes(workspaceKey.String(workspace), attribute.String("rpc.method", method)))
	end(span, cmp.Or(bidi.Code(err), codeOf(err)))
}

// end gives a failure only its code, since a message may quote the page.
func end(span trace.Span, code string) {
	if code != "" {
		span.SetAttributes(errorKey.String(code))
		span.SetStatus(codes.Error, code)
	}
	span.End()
}
