package auth

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/sync/singleflight"
)

const (
	// keyLife bounds how long a key that the issuer has withdrawn is still trusted, while the issuer answers.
	keyLife = 5 * time.Minute
	// renewalPause is the time from a renewal that failed to the next.
	renewalPause = 30 * time.Second
)

var errUnreachable = errors.New("the issuer gave no usable answer")

// keys holds the issuer's signing keys. A key that it has not seen makes it fetch them again.
type keys struct {
	jwksURI   string // empty to discover it
	discovery *discovery
	renewal   singleflight.Group

	mu      sync.Mutex
	set     *oidc.RemoteKeySet
	renewAt time.Time
}

// verify checks a JWT's signature and returns its payload. While the issuer is down, the keys that it last gave serve.
func (k *keys) verify(ctx context.Context, jwt string) ([]byte, error) {
	set, due := k.current()
	if set != nil && !due {
		return verifyWith(ctx, set, jwt)
	}
	fresh, err := k.discover()
	if err == nil {
		var payload []byte
		// A renewal outlasts its caller, or one who hung up each time could keep a withdrawn key in use.
		if payload, err = verifyWith(context.WithoutCancel(ctx), fresh, jwt); !errors.Is(err, errUnreachable) {
			k.replace(fresh)
			return payload, err
		}
	}
	if set == nil {
		return nil, err
	}
	return verifyWith(ctx, set, jwt)
}

// verifyWith tells a failed fetch from a bad signature: go-oidc wraps the cause of the first, and only of that.
func verifyWith(ctx context.Context, set *oidc.RemoteKeySet, jwt string) ([]byte, error) {
	payload, err := set.VerifySignature(ctx, jwt)
	if errors.Unwrap(err) != nil {
		return nil, fmt.Errorf("%w: %w", errUnreachable, err)
	}
	return payload, err
}

// current returns the keys, and tells one caller to renew them when that is due.
func (k *keys) current() (set *oidc.RemoteKeySet, due bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if due = time.Now().After(k.renewAt); due {
		k.renewAt = time.Now().Add(renewalPause)
	}
	return k.set, due
}

func (k *keys) replace(set *oidc.RemoteKeySet) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.set, k.renewAt = set, time.Now().Add(keyLife)
}

// discover makes an empty key set, which fetches at its first use. Callers that come together share one.
func (k *keys) discover() (*oidc.RemoteKeySet, error) {
	set, err, _ := k.renewal.Do("", func() (any, error) {
		address := k.jwksURI
		if address == "" {
			if answer := <-k.discovery.refresh(); answer.Err != nil {
				return nil, answer.Err
			}
			address = k.discovery.known().Keys
		}
		return oidc.NewRemoteKeySet(k.discovery.context(), address), nil
	})
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnreachable, err)
	}
	return set.(*oidc.RemoteKeySet), nil
}
