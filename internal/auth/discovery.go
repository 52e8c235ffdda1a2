package auth

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
)

const (
	issuerTimeout = 10 * time.Second
	// pageWait is how long the admin UI's first load waits for the issuer. The token must still get its sign-in page.
	pageWait = 2 * time.Second
)

// endpoints is what the issuer's discovery document says.
type endpoints struct {
	Keys          string `json:"jwks_uri"`
	Authorization string `json:"authorization_endpoint"`
	Token         string `json:"token_endpoint"`

	fetched time.Time
}

// discovery reads the issuer's discovery document. Callers that come together share one request.
type discovery struct {
	issuer string
	client *http.Client
	flight singleflight.Group
	last   atomic.Pointer[endpoints]
}

func newDiscovery(issuer string) *discovery {
	paced := pacedTransport{rate.NewLimiter(rate.Every(time.Second), 4), http.DefaultTransport}
	return &discovery{issuer: issuer, client: &http.Client{Transport: paced, Timeout: issuerTimeout}}
}

// context carries the client to go-oidc.
func (d *discovery) context() context.Context {
	return oidc.ClientContext(context.Background(), d.client)
}

// refresh starts a request, whose answer becomes d.last.
func (d *discovery) refresh() <-chan singleflight.Result {
	return d.flight.DoChan("", func() (any, error) {
		found := endpoints{fetched: time.Now()}
		provider, err := oidc.NewProvider(d.context(), d.issuer)
		if err == nil {
			err = provider.Claims(&found)
		}
		if err == nil {
			d.last.Store(&found)
		}
		return nil, err
	})
}

// known returns the endpoints last seen, which are empty if the issuer has never answered.
func (d *discovery) known() endpoints {
	if last := d.last.Load(); last == nil {
		select {
		case <-d.refresh():
		case <-time.After(pageWait):
		}
	} else if time.Since(last.fetched) > keyLife {
		d.refresh()
	}
	if last := d.last.Load(); last != nil {
		return *last
	}
	return endpoints{}
}

// pacedTransport keeps forged JWTs from becoming a flood at the issuer. It delays a fetch rather than refusing it, so
// that a new key works the first time.
type pacedTransport struct {
	pace *rate.Limiter
	next http.RoundTripper
}

func (t pacedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.pace.Wait(request.Context()); err != nil {
		return nil, err
	}
	return t.next.RoundTrip(request)
}
