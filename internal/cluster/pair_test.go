package cluster

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/bus"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/telemetry"
	"github.com/browserflow/browserflow/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// fakeClockRedis has a real Redis run registry.lua at the time of a synctest bubble. Its
// channels come from outside the bubble, so that no time passes there while Redis works.
type fakeClockRedis struct {
	steps   chan []any
	replies chan *redis.Cmd
}

func newFakeClockRedis(t *testing.T) fakeClockRedis {
	outside, err := newRegistry(testbed.Redis(t).URL, "")
	if err != nil {
		t.Fatal(err)
	}
	script := strings.Replace(registrySource, "redis.call('TIME')", "{0, tonumber(table.remove(ARGV))}", 1)
	r := fakeClockRedis{make(chan []any), make(chan *redis.Cmd)}
	go func() {
		for step := range r.steps {
			r.replies <- outside.client.Do(context.Background(), append([]any{"eval", script}, step...)...)
		}
	}()
	t.Cleanup(func() { close(r.steps); outside.close() })
	return r
}

func (r fakeClockRedis) ProcessHook(redis.ProcessHook) redis.ProcessHook {
	return func(_ context.Context, command redis.Cmder) error {
		r.steps <- append(command.Args()[2:], time.Now().UnixMicro())
		reply := <-r.replies
		command.(*redis.Cmd).SetVal(reply.Val())
		return reply.Err()
	}
}

func (fakeClockRedis) DialHook(next redis.DialHook) redis.DialHook { return next }

func (fakeClockRedis) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

// node is a replica whose workspaces have no browser, and whose calls answer with the trace that they ran in.
type node struct {
	*Replica
	calls atomic.Int32
	hung  atomic.Bool
}

func (n *node) Adopt(context.Context, string) error   { return nil }
func (n *node) Flush(context.Context, string) error   { return nil }
func (n *node) Release(context.Context, string) error { return nil }
func (n *node) Browser(string) string                 { return "" }

type nodePipeline struct{ *node }

func (p nodePipeline) Invoke(ctx context.Context, _ *caps.Call, _ map[string]any) (jsontext.Value, error) {
	p.calls.Add(1)
	trace := http.Header{}
	p.parts.Tracer.Propagate(ctx, trace)
	return jsontext.AppendQuote(nil, trace.Get("Traceparent"))
}

func startNode(t *testing.T, shared fakeClockRedis) *node {
	replica, err := New(Options{RedisURL: "redis://127.0.0.1", RedisPrefix: t.Name(), URL: "http://example.com", Token: "token"})
	if err != nil {
		t.Fatal(err)
	}
	n := &node{Replica: replica}
	n.registry.client.AddHook(shared)
	n.parts = Parts{Pipeline: nodePipeline{n}, Workspaces: n, Bus: bus.New(), Tracer: new(telemetry.Telemetry)}
	t.Cleanup(n.Close)
	if _, err := n.beginTerm(t.Context()); err != nil {
		t.Fatal(err)
	}
	n.admitted.Store(true)
	n.workers.Go(n.keepTerm)
	n.workers.Go(n.tendLeases)
	return n
}

// startPair gives the holder of the workspace w, and a replica that forwards to it.
func startPair(t *testing.T, shared fakeClockRedis) (holder, other *node) {
	holder, other = startNode(t, shared), startNode(t, shared)
	server := httptest.NewTestServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if holder.hung.Load() {
			<-t.Context().Done()
			return
		}
		holder.ServeHTTP(w, r)
	}))
	transport := server.Client().Transport.(*http.Transport)
	transport.ExpectContinueTimeout = time.Hour
	other.client.Transport = transport
	holder.click(t.Context(), t)
	return holder, other
}

func (n *node) click(ctx context.Context, t *testing.T) string {
	t.Helper()
	result, err := n.Invoke(ctx, &caps.Call{Capability: caps.ByName("interact"), Workspace: "w"}, map[string]any{})
	if err != nil {
		t.Fatal(err)
	}
	return string(result)
}

// twice is a proxy that repeats each request.
type twice struct{ http.RoundTripper }

func (p twice) RoundTrip(request *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(request.Body)
	send := func() (*http.Response, error) {
		copied := request.Clone(request.Context())
		copied.Body = io.NopCloser(bytes.NewReader(body))
		return p.RoundTripper.RoundTrip(copied)
	}
	if first, err := send(); err == nil {
		_, _ = io.Copy(io.Discard, first.Body)
		first.Body.Close()
	}
	return send()
}

func TestTwoReplicas(t *testing.T) {
	shared := newFakeClockRedis(t)
	run := func(name string, test func(t *testing.T, holder, other *node)) {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				holder, other := startPair(t, shared)
				test(t, holder, other)
			})
		})
	}

	run("a forwarded call stays in its trace", func(t *testing.T, holder, other *node) {
		const parent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
		traced := other.parts.Tracer.FromHeader(t.Context(), http.Header{"Traceparent": {parent}})
		if got := other.click(traced, t); got != `"`+parent+`"` || holder.calls.Load() != 2 {
			t.Errorf("the holder ran %d calls, the last in %s", holder.calls.Load(), got)
		}
	})

	run("a forwarded call that arrives twice runs once", func(t *testing.T, holder, other *node) {
		other.client.Transport = twice{other.client.Transport}
		_, err := other.Invoke(t.Context(), &caps.Call{Capability: caps.ByName("interact"), Workspace: "w"}, map[string]any{})
		if !fault.Is(err, fault.OutcomeUnknown) || holder.calls.Load() != 2 {
			t.Errorf("got %v, after %d calls", err, holder.calls.Load())
		}
	})

	// The worst call is the one that is sent to the holder just before its term runs out.
	for _, delay := range []time.Duration{0, termLength - renewEvery} {
		run("a hung holder is replaced within 10 s, for a call after "+delay.String(), func(t *testing.T, holder, other *node) {
			time.Sleep(time.Second)
			synctest.Wait()
			holder.hung.Store(true)
			holder.stop()
			hung := time.Now()
			time.Sleep(delay)
			other.click(t.Context(), t)
			if took := time.Since(hung); took > 10*time.Second || other.calls.Load() != 1 {
				t.Errorf("the other replica ran %d calls, after %v", other.calls.Load(), took)
			}
			if holder.CheckLease("w") == nil || other.CheckLease("w") != nil {
				t.Error("the fence does not follow the lease")
			}
		})
	}
}
