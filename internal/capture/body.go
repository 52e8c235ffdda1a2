package capture

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/fault"
)

const (
	bodyTimeout = 10 * time.Second
	// arrivalPatience is how long a body may take to follow its headers.
	arrivalPatience = 500 * time.Millisecond
	arrivalPoll     = 20 * time.Millisecond
)

// snapshot is a copy of a row, with which its bodies are fetched outside the buffer's lock.
type snapshot struct {
	request
	mask *mask
	conn *bidi.Conn // nil once the connection that captured it has closed
}

// body is a masked body, or just the size of one that is not text.
type body struct {
	text   string
	binary bool
	size   int
}

func (b *buffer) snapshot(r *request) *snapshot {
	s := &snapshot{request: *r, mask: b.mask}
	s.RequestDetail = r.detail(b)
	if !r.tap.closed {
		s.conn = r.tap.conn
	}
	return s
}

// NetworkBody fetches a request's body from the browser, which is where bodies stay.
func (s *Service) NetworkBody(ctx context.Context, call *caps.Call, args api.NetworkBodyArgs) (*api.BodyResult, error) {
	b, err := s.require(call.Workspace)
	if err != nil {
		return nil, err
	}
	r, err := b.choose(args.ID)
	if err != nil {
		return nil, err
	}
	fetch, mime := r.responseBody, r.Mime
	if args.Part == api.BodyPartRequest {
		fetch, mime = r.requestBody, r.sentType()
	}
	got, err := fetch(ctx)
	if err != nil {
		return nil, err
	}
	result := &api.BodyResult{ID: r.ID, Method: r.Method, URL: r.URL, Status: r.Status}
	if got.binary {
		result.Binary, result.Mime, result.Size = true, mime, got.size
	} else {
		result.Text = &got.text
	}
	return result, nil
}

// choose finds a request by its id, or else the newest that failed.
func (b *buffer) choose(id string) (*snapshot, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if id != "" {
		r, err := b.requestByID(id)
		if err != nil {
			return nil, err
		}
		return b.snapshot(r), nil
	}
	// A broken image gives way to the failure that a hint would count.
	for _, anyType := range []bool{false, true} {
		for _, r := range slices.Backward(b.requests) {
			if r.Failed && (anyType || r.countsInHint()) {
				return b.snapshot(r), nil
			}
		}
	}
	return nil, fault.New(fault.NotFound, "No kept request has failed. Pass the id of one from %s.", networkURI)
}

func (s *snapshot) requestBody(ctx context.Context) (body, error) {
	if s.posted != "" {
		return body{text: s.mask.known(s.posted)}, nil
	}
	if s.sentSize == 0 && s.sentType() == "" || s.Method == http.MethodGet || s.Method == http.MethodHead {
		return body{}, nil
	}
	return s.fetch(ctx, api.BodyPartRequest, s.sentType(), s.sentSize)
}

func (s *snapshot) responseBody(ctx context.Context) (body, error) {
	switch {
	case s.Pending:
		return body{}, fault.New(fault.NotFound, "Request %s has had no response yet.", s.ID).Retry(true)
	case s.Status == 0:
		return body{}, fault.New(fault.NotFound, "Request %s (%s %s) got no response: %s.", s.ID, s.Method, s.URL, s.Error)
	// For a redirect, the browser would give the body of the last hop.
	case s.redirected(), s.Status == http.StatusNoContent, s.Method == http.MethodHead:
		return body{}, nil
	}
	return s.fetch(ctx, api.BodyPartResponse, s.Mime, s.Size)
}

func (s *snapshot) fetch(ctx context.Context, part api.BodyPart, contentType string, size int) (body, error) {
	switch {
	case isBinaryType(contentType):
		return body{binary: true, size: size}, nil
	case size > maxBodyBytes:
		return body{}, s.tooLarge()
	case s.conn == nil:
		return body{}, s.browserGone()
	}
	data, err := s.ask(ctx, part)
	switch {
	case errors.Is(err, bidi.ErrClosed):
		return body{}, s.browserGone()
	case errors.Is(err, bidi.ErrTooLarge), len(data) > maxBodyBytes:
		return body{}, s.tooLarge()
	case ctx.Err() != nil:
		return body{}, ctx.Err()
	case err != nil && !s.done:
		return body{}, fault.New(fault.NotFound, "The browser does not have the body of request %s (status %d): "+
			"it is still arriving, or it is large and the page never read it.", s.ID, s.Status).Because(err)
	case err != nil:
		return body{}, fault.New(fault.NotFound, "The browser no longer has the %s body of request %s (status %d). "+
			"Repeat the request to read it.", part, s.ID, s.Status).Because(err)
	case strings.Contains(data, "\x00"), !utf8.ValidString(data) && !strings.HasPrefix(contentType, "text/"):
		return body{binary: true, size: len(data)}, nil
	}
	return body{text: s.mask.body(strings.ToValidUTF8(data, "\uFFFD"), contentType)}, nil
}

// ask gets a body from the browser. While one is arriving, Chrome refuses and Firefox does not answer.
func (s *snapshot) ask(ctx context.Context, part api.BodyPart) (string, error) {
	arriving := !s.done && part == api.BodyPartResponse
	patience := bodyTimeout
	if arriving {
		patience = arrivalPatience
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		data, err := s.conn.Call[struct {
			Bytes wireBytes `json:"bytes"`
		}](ctx, "network.getData", map[string]any{"request": s.hop.id, "dataType": part})
		if !arriving || bidi.Code(err) == "" {
			return data.Bytes.String(), err
		}
		select {
		case <-time.After(arrivalPoll):
		case <-ctx.Done():
			return "", err
		}
	}
}

func (s *snapshot) tooLarge() error {
	return fault.New(fault.TooLarge, "The body of request %s is over %d MB, which is more than the browser keeps.", s.ID, maxBodyBytes/1_000_000)
}

func (s *snapshot) browserGone() error {
	return fault.New(fault.NotFound, "The body of request %s is gone: its browser has ended, or sat idle until capture paused. "+
		"Repeat the request to read it.", s.ID)
}

func isBinaryType(contentType string) bool {
	return !strings.Contains(contentType, "+xml") && slices.ContainsFunc(
		[]string{"image/", "audio/", "video/", "font/", "application/pdf", "application/zip", "application/wasm"},
		func(prefix string) bool { return strings.HasPrefix(contentType, prefix) })
}
