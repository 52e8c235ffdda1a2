// Package capture keeps what a workspace's pages log and fetch, masked and within
// fixed bounds, and tells each call which errors it caused.
//
// A Tap turns one connection's events into rows. The rows live in the workspace's
// buffer, which outlasts connections and browsers.
package capture

import (
	"cmp"
	"io"
	"sync"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

const (
	defaultTTL = 3 * time.Hour
	howToStart = "open_session(capture=true)"
)

// Masker hides the secrets and passwords that were typed in a workspace.
type Masker interface {
	Mask(text string) string
}

// Options configures a Service. Mask and Keep are required.
type Options struct {
	// TTL is how long rows are kept after the newest one. Zero means three hours.
	TTL time.Duration
	// Mask returns a workspace's masker.
	Mask func(workspace string) Masker
	// Keep stores an exported HAR among a workspace's kept files.
	Keep func(workspace, name string, content io.Reader) (api.File, error)
}

// Service holds every workspace's buffer.
type Service struct {
	opts  Options
	tails tails

	mu      sync.Mutex
	buffers map[string]*buffer
}

var _ caps.Capture = (*Service)(nil)

// New makes a Service. It holds nothing until a workspace is attached.
func New(opts Options) *Service {
	opts.TTL = cmp.Or(opts.TTL, defaultTTL)
	return &Service{opts: opts, buffers: map[string]*buffer{}}
}

// Discard forgets what was captured in a workspace, and turns its capture off until the next Attach.
func (s *Service) Discard(workspace string) {
	s.mu.Lock()
	b := s.buffers[workspace]
	delete(s.buffers, workspace)
	s.mu.Unlock()
	if b != nil {
		b.expiry.Stop()
	}
}

// Delete is Discard for a workspace that is being deleted. It also ends the
// workspace's tails, since its name may get another owner.
func (s *Service) Delete(workspace string) {
	s.Discard(workspace)
	s.tails.end(workspace)
}

// find returns a workspace's buffer, or nil when its capture is off.
func (s *Service) find(workspace string) *buffer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.buffers[workspace]
}

// require is find for a call that makes no sense without capture.
func (s *Service) require(workspace string) (*buffer, error) {
	if b := s.find(workspace); b != nil {
		return b, nil
	}
	return nil, fault.New(fault.NotFound, "Capture is off, so no requests were kept. Call %s and repeat the steps.", howToStart)
}

func (s *Service) findOrMake(workspace string) *buffer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.buffers[workspace] == nil {
		s.buffers[workspace] = newBuffer(s.opts.TTL, &mask{typed: s.opts.Mask(workspace)})
	}
	return s.buffers[workspace]
}
