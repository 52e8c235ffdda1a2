package workspace

import (
	"context"
	"errors"
	"time"
)

// ErrNotFound means that a workspace has no record.
var ErrNotFound = errors.New("the workspace has no record")

// Store keeps records and site data. Every change is atomic, also between processes
// that share the store. What is damaged, or from a newer release, is left in place
// and reported. Apart from ErrNotFound, errors are coded.
type Store interface {
	// Name is "memory", "file" or "redis".
	Name() string
	// Get returns a workspace's record, or ErrNotFound.
	Get(ctx context.Context, name string) (Record, error)
	// Create stores the record unless its name has one, and returns the record that stands.
	Create(ctx context.Context, record Record) (Record, error)
	// Update changes a record, starting from a blank one without an owner if there is none.
	// It may call change more than once.
	Update(ctx context.Context, name string, change func(*Record)) (Record, error)
	// List returns every record in order of name. One that cannot be read has only Name and Problem.
	List(ctx context.Context) ([]Record, error)
	// Delete removes a record and its site data, even damaged ones, and reports whether there were any.
	Delete(ctx context.Context, name string) (bool, error)

	// SiteData returns what is saved, which may be nothing.
	SiteData(ctx context.Context, name string) (SiteData, error)
	// UpdateSiteData changes what is saved. It may call change more than once.
	UpdateSiteData(ctx context.Context, name string, change func(*SiteData)) error
	// DeleteSiteData removes what is saved, even if damaged, and reports whether there was any.
	DeleteSiteData(ctx context.Context, name string) (bool, error)

	// Fenced is the same store, whose changes fail with the fence's error while it refuses them.
	Fenced(Fence) Store

	// Ping reports whether the store can be reached.
	Ping(ctx context.Context) error
	Close() error
}

// Options configures a store.
type Options struct {
	// TTL is how long an unused workspace keeps its settings, history and site data.
	// Zero is for ever. Ownership never expires, since it also guards files and flows.
	TTL time.Duration
	// RedisPrefix starts every key of the Redis store. Empty means "browserflow:".
	RedisPrefix string
}
