package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/args"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/reply"
	"github.com/browserflow/browserflow/internal/wait"
)

const (
	// stalledReader is how long one write may wait before the forwarding replica counts as gone.
	stalledReader = 30 * time.Second
	// maxBodyBytes allows for the escapes that a form's fields gain as JSON.
	maxBodyBytes = 6 * args.MaxUploadRequestBytes
)

// ServeHTTP runs a call that another replica has forwarded. It never forwards one again.
func (r *Replica) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	sealed, genuine := r.key.open(request.Header)
	if !genuine {
		refusal, _ := reply.Encode(fault.New(fault.Unauthorized, "Only the replicas of this server may use this route."))
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusUnauthorized)
		_, _ = w.Write(refusal)
		return
	}
	w.Header().Set(processHeader, r.self.Process)
	capability := caps.ByName(sealed.Capability)
	if capability == nil {
		return
	}
	answer := &answer{w: w}
	call := &caps.Call{Capability: capability, Workspace: sealed.Workspace, Caller: sealed.Caller, Surface: sealed.Surface, Door: sealed.Door}
	call.Emit = func(event any) error { return answer.send(frameEvent, event) }
	if sealed.Progress {
		call.Progress = func(done, total int, message string) { _ = answer.send(frameProgress, progress{done, total, message}) }
	}

	// A write fails only when the other replica has left.
	switch result, err := r.answer(request, sealed, call, answer); {
	case errors.Is(err, errNotRun):
		_ = answer.end(frameNotRun, true)
	case err != nil:
		_ = answer.end(frameFailure, fault.From(err))
	default:
		_ = answer.end(frameResult, result)
	}
}

func (r *Replica) answer(request *http.Request, sealed envelope, call *caps.Call, answer *answer) (jsontext.Value, error) {
	if !r.admitted.Load() {
		return nil, errNotRun
	}
	ctx, cancel := context.WithCancel(r.parts.Tracer.FromHeader(request.Context(), request.Header))
	var alive sync.WaitGroup
	defer alive.Wait()
	defer cancel()

	l, exit, err := r.enter(ctx, call.Workspace, call.Capability.Streams)
	if err != nil || !l.held {
		return nil, errNotRun
	}
	defer exit()
	if l.term.id != sealed.Term {
		return nil, errNotRun
	}
	if !l.term.forwarded.first(sealed.Sender, sealed.Number) {
		return nil, errUnknown // Its copy may have run.
	}
	// The first read asks the other replica for the body. One that then falls silent must not hold the lease.
	deadlines := http.NewResponseController(answer.w)
	_ = deadlines.SetReadDeadline(time.Now().Add(termLength + time.Duration(request.ContentLength/(1<<20))*time.Second))
	body, err := args.ReadAll(io.LimitReader(request.Body, maxBodyBytes), min(request.ContentLength, maxBodyBytes))
	if err != nil || sha256.Sum256(body) != sealed.Digest {
		return nil, errNotRun
	}
	_ = deadlines.SetReadDeadline(time.Time{})
	alive.Go(func() {
		for wait.Sleep(ctx, aliveEvery) && answer.send(frameAlive, true) == nil { //nolint:revive // the condition is the work
		}
	})

	decoded, err := args.Decode(body)
	if err != nil {
		return nil, err
	}
	given, _ := decoded.(map[string]any) // A call without arguments has null.
	return r.run(ctx, l, call, given)
}

// answer writes frames, from any goroutine.
type answer struct {
	mu    sync.Mutex
	w     http.ResponseWriter
	ended bool
}

func (a *answer) send(kind string, content any) error { return a.write(kind, content, false) }

// end leaves the flush to the server, which can then send a short answer in one piece.
func (a *answer) end(kind string, content any) error { return a.write(kind, content, true) }

func (a *answer) write(kind string, content any, last bool) (err error) {
	text, encoded := content.(jsontext.Value)
	if !encoded {
		if text, err = reply.Encode(content); err != nil {
			return err
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ended {
		return http.ErrHandlerTimeout
	}
	a.ended = last
	controller := http.NewResponseController(a.w)
	if err := controller.SetWriteDeadline(time.Now().Add(stalledReader)); err != nil {
		return err
	}
	if _, err := fmt.Fprintf(a.w, "%q %s\n", kind, []byte(text)); err != nil || last {
		return err
	}
	return controller.Flush()
}
