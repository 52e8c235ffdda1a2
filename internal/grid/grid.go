// Package grid starts browsers on a Selenium Grid. The Grid's credentials and
// its sessions' ids appear in none of the package's errors or logs.
package grid

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/webdriver"
)

// Options configures the backend.
type Options struct {
	// URL is the Grid's address, with its credentials and path prefix if it has them.
	URL string
	// QueueWait is how long an open may wait in the queue of a Grid that has no
	// room, as one that adds nodes on demand needs. Zero refuses at once.
	QueueWait time.Duration
	// StockNavigation leaves on Chrome's back/forward cache, at some cost in speed.
	StockNavigation bool
	// Dial, unless it is nil, makes every connection to the Grid.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Backend implements backend.Backend.
type Backend struct {
	opts   Options
	client *webdriver.Client

	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup

	mu       sync.Mutex
	closed   bool
	starting int
}

var _ backend.Backend = (*Backend)(nil)

// New checks the address, and contacts nothing.
func New(opts Options) (*Backend, error) {
	address, err := url.Parse(strings.TrimSpace(opts.URL))
	if err != nil || address.Hostname() == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, fault.New(fault.InvalidArgument, "grid.url must be an http or https address, such as http://grid:4444. Percent-encode special characters in its user and password.")
	}
	address.Path, address.Fragment = cmp.Or(address.Path, "/"), ""
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if opts.Dial != nil {
		transport.DialContext = opts.Dial
	}
	b := &Backend{opts: opts, client: &webdriver.Client{URL: address, HTTP: &http.Client{Transport: transport}}}
	b.life, b.end = context.WithCancel(context.Background())
	return b, nil
}

// Name is "grid".
func (b *Backend) Name() string { return "grid" }

// Resume finds a session in the Grid's status, which does not count as activity.
func (b *Backend) Resume(ctx context.Context, id string) (backend.Browser, error) {
	status, err := b.status(ctx)
	if err != nil {
		return nil, err
	}
	info, listed := status.find(id)
	if !listed {
		return nil, backend.ErrGone
	}
	return &browser{grid: b, info: info}, nil
}

// List reads the Grid's status.
func (b *Backend) List(ctx context.Context) (backend.Listing, error) {
	status, err := b.status(ctx)
	if err != nil {
		return backend.Listing{}, err
	}
	return status.listing(), nil
}

// Close leaves open sessions running, for Resume. Until ctx ends, it waits for
// those that are still starting, in order to end the ones whose callers left.
func (b *Backend) Close(ctx context.Context) error {
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()
	defer b.client.HTTP.CloseIdleConnections()
	defer b.end()
	defer context.AfterFunc(ctx, b.end)()
	b.background.Wait()
	return nil
}

// runsAsRoot guesses that a Grid on this computer runs as we do. Any other
// node's Chrome keeps its sandbox, unless the node or the operator removes it.
func (b *Backend) runsAsRoot() bool {
	host := b.client.URL.Hostname()
	ip, _ := netip.ParseAddr(host)
	return os.Geteuid() == 0 && (host == "localhost" || ip.IsLoopback())
}

// failure codes an error from the Grid. doing completes "The Grid could not".
func (b *Backend) failure(ctx context.Context, doing string, err error) error {
	if ctx.Err() != nil {
		return fault.From(context.Cause(ctx))
	}
	advice := "Check that it is running and that grid.url is right, then try again."
	if refusal, ok := errors.AsType[*webdriver.Error](err); ok {
		if refusal.Status == http.StatusUnauthorized || refusal.Status == http.StatusForbidden {
			return fault.New(fault.BackendUnavailable, "The Grid at %s refused our credentials. Check the user and password in grid.url.", b.client.URL.Host).Retry(false)
		}
		if refusal.Code != "" {
			advice = "Try again, or look at the Grid's log."
		}
	}
	return fault.New(fault.BackendUnavailable, "The Grid at %s could not %s: %v. %s", b.client.URL.Host, doing, err, advice).Because(err)
}
