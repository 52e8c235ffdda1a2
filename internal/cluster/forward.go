package cluster

import (
	"bytes"
	"context"
	"crypto/sha256"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

// acceptWait is how long a holder has to ask for a call's arguments. Until it does, trying again is safe.
const acceptWait = 2 * time.Second

// newPeerClient uses no proxy, and follows no redirect.
func newPeerClient() *http.Client {
	return &http.Client{
		Transport:     &http.Transport{ExpectContinueTimeout: time.Hour, MaxIdleConnsPerHost: 256, IdleConnTimeout: time.Minute, DisableCompression: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// forward runs a call on another replica. The arguments are held back until that replica asks
// for them, which tells a call that never arrived from one whose outcome is unknown.
func (r *Replica) forward(caller context.Context, holder member, call *caps.Call, given map[string]any) (jsontext.Value, error) {
	var arguments bytes.Buffer
	encoder := jsonv1.NewEncoder(&arguments) // the version that writes a json.Number as it came
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(given); err != nil {
		return nil, err
	}

	ctx, hangUp := context.WithCancel(caller)
	defer hangUp()
	silence := time.AfterFunc(acceptWait, hangUp)
	defer silence.Stop()
	body := &heldBack{content: &arguments, silence: silence}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, holder.URL+Path, body)
	if err != nil {
		return nil, errNotRun
	}
	request.ContentLength = int64(arguments.Len())
	request.Header.Set("Expect", "100-continue")
	r.parts.Tracer.Propagate(ctx, request.Header)
	if err := r.key.seal(envelope{
		Term: holder.Term, Sender: r.self.Process, Number: r.forwards.Add(1),
		Capability: call.Capability.Name, Workspace: call.Workspace, Caller: call.Caller,
		Surface: call.Surface, Door: call.Door, Progress: call.Progress != nil, Digest: sha256.Sum256(arguments.Bytes()),
	}, request.Header); err != nil {
		return nil, err
	}

	if response, err := r.client.Do(request); err == nil {
		defer response.Body.Close()
		if response.Header.Get(processHeader) == holder.Process {
			if result, ended, err := follow(response.Body, call, silence); ended {
				return result, err
			}
		}
	}
	switch {
	case caller.Err() != nil:
		return nil, caller.Err()
	case body.withdraw():
		return nil, errNotRun
	}
	return nil, errUnknown
}

// follow passes an answer's frames on to the caller, and reports whether the last one came.
func follow(answer io.Reader, call *caps.Call, silence *time.Timer) (result jsontext.Value, ended bool, err error) {
	lenient := jsontext.AllowInvalidUTF8(true)
	frames := jsontext.NewDecoder(answer, lenient, jsontext.AllowDuplicateNames(true))
	for {
		silence.Reset(termLength)
		var kind string
		if json.UnmarshalDecode(frames, &kind) != nil {
			return nil, false, nil
		}
		content, err := frames.ReadValue()
		if err != nil {
			return nil, false, nil //nolint:nilerr // an answer that breaks off has no outcome
		}
		silence.Stop() // A slow caller is not a silent holder.
		content = content.Clone()
		switch kind {
		case frameProgress:
			var step progress
			if json.Unmarshal(content, &step, lenient) == nil && call.Progress != nil {
				call.Progress(step.Done, step.Total, step.Message)
			}
		case frameEvent:
			if err := call.Emit(content); err != nil {
				return nil, true, err
			}
		case frameResult, frameFailure, frameNotRun:
			// Reading to the end lets the connection be used again.
			silence.Reset(acceptWait)
			_, _ = io.Copy(io.Discard, answer)
			result, err = outcome(kind, content)
			return result, true, err
		}
	}
}

func outcome(kind string, content jsontext.Value) (jsontext.Value, error) {
	switch kind {
	case frameNotRun:
		return nil, errNotRun
	case frameFailure:
		failure := &fault.Error{}
		if json.Unmarshal(content, failure, jsontext.AllowInvalidUTF8(true)) != nil || failure.Code == fault.OutcomeUnknown {
			return nil, errUnknown
		}
		return nil, failure
	}
	return content, nil
}

// heldBack is a request's body that knows whether any of it has left.
type heldBack struct {
	content io.Reader
	silence *time.Timer

	mu              sync.Mutex
	sent, withdrawn bool
}

func (b *heldBack) Read(into []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.withdrawn {
		return 0, errNotRun
	}
	b.sent = true
	b.silence.Reset(termLength)
	return b.content.Read(into)
}

// withdraw reports whether nothing was sent. Nothing more will be.
func (b *heldBack) withdraw() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.withdrawn = true
	return !b.sent
}
