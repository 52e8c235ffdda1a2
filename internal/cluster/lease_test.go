package cluster

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"testing"
	"time"

	"github.com/browserflow/browserflow/gen/caps"
)

type countingPipeline struct{ calls int }

func (p *countingPipeline) Invoke(context.Context, *caps.Call, map[string]any) (jsontext.Value, error) {
	p.calls++
	return jsontext.Value("{}"), nil
}

func TestNoCallStartsUnderALostLease(t *testing.T) {
	over := newTerm("over", time.Now().Add(-termLength))
	pipeline := &countingPipeline{}
	r := &Replica{parts: Parts{Pipeline: pipeline}}
	_, err := r.run(t.Context(), &lease{term: over, life: over.life}, &caps.Call{Capability: caps.SaveFlow, Workspace: "w"}, nil)
	if !errors.Is(err, errNotRun) || pipeline.calls != 0 {
		t.Errorf("got %v, after %d calls", err, pipeline.calls)
	}
}

func TestALeaseIsNotHeldWhileRedisIsAsked(t *testing.T) {
	asked := &lease{term: newTerm("live", time.Now().Add(time.Hour))}
	r := &Replica{leases: map[string]*lease{"w": asked}}
	if r.holds("w") {
		t.Error("it is held before it is granted")
	}
	if asked.granted = true; !r.holds("w") {
		t.Error("it is not held once it is granted")
	}
}
