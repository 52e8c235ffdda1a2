package httpapi

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/reply"
)

const (
	// keepAliveInterval is shorter than the idle timeout of the usual proxies.
	keepAliveInterval = 15 * time.Second
	// stalledReader is how long one write may wait before the reader counts as gone.
	stalledReader = 30 * time.Second
)

// stream answers with server-sent events. The headers wait for the first event,
// so that a refusal still gets its status.
func (s *server) stream(ctx context.Context, w http.ResponseWriter, call *caps.Call, given map[string]any) error {
	ctx, cancel := context.WithCancel(ctx)
	defer context.AfterFunc(s.options.Stopping, cancel)()
	if expires := call.Caller.Expires; !expires.IsZero() {
		defer time.AfterFunc(time.Until(expires), cancel).Stop()
	}
	events := &eventStream{w: w}
	call.Emit = events.emit

	var keepAlive sync.WaitGroup
	keepAlive.Go(func() { events.keepAlive(ctx) })
	_, err := s.options.Invoker.Invoke(ctx, call, given)
	cancel()
	keepAlive.Wait()
	if events.begun {
		return nil
	}
	return err
}

type eventStream struct {
	mu    sync.Mutex
	w     http.ResponseWriter
	begun bool
}

func (e *eventStream) emit(event any) error {
	text, err := reply.Encode(event)
	if err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.begun {
		e.begun = true
		e.w.Header().Set("X-Accel-Buffering", "no")
		write(e.w, http.StatusOK, "text/event-stream", "")
	}
	return e.send("data: " + string(text) + "\n\n")
}

func (e *eventStream) keepAlive(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(keepAliveInterval):
		}
		e.mu.Lock()
		if e.begun {
			// A broken connection ends the request's context.
			_ = e.send(":\n\n")
		}
		e.mu.Unlock()
	}
}

func (e *eventStream) send(frame string) error {
	controller := http.NewResponseController(e.w)
	if err := controller.SetWriteDeadline(time.Now().Add(stalledReader)); err != nil {
		return err
	}
	if _, err := io.WriteString(e.w, frame); err != nil {
		return err
	}
	return controller.Flush()
}
