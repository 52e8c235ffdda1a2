package workspace

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/browserflow/browserflow/internal/fault"
)

// longestSweepGap bounds how long expired data stays on a shelf. Reads hide it at once.
const longestSweepGap = time.Hour

// shelved is the Store over any shelf: formats and expiry are the same on all.
type shelved struct {
	shelf shelf
	ttl   time.Duration

	stopSweeping context.CancelFunc
	sweeper      sync.WaitGroup
}

func newShelved(on shelf, options Options) *shelved {
	ctx, stop := context.WithCancel(context.Background())
	s := &shelved{shelf: on, ttl: options.TTL, stopSweeping: stop}
	if s.ttl > 0 {
		s.sweeper.Go(func() { s.sweepUntil(ctx) })
	}
	return s
}

func (s *shelved) Name() string { return s.shelf.name() }

func (s *shelved) Ping(ctx context.Context) error { return s.shelf.ping(ctx) }

func (s *shelved) Close() error {
	s.stopSweeping()
	s.sweeper.Wait()
	return s.shelf.close()
}

func (s *shelved) Get(ctx context.Context, name string) (Record, error) {
	stored, err := s.shelf.read(ctx, name, recordPart)
	if err != nil {
		return Record{}, err
	}
	record, err := s.decodeRecord(name, stored)
	if err != nil || !s.expired(record) {
		return record, err
	}
	return s.expire(ctx, name)
}

func (s *shelved) Create(ctx context.Context, record Record) (Record, error) {
	if standing, err := s.Get(ctx, record.Name); !errors.Is(err, ErrNotFound) {
		return standing, err
	}
	return s.swapRecord(ctx, record, func(*Record) {})
}

func (s *shelved) Update(ctx context.Context, name string, change func(*Record)) (Record, error) {
	if err := s.dropIfExpired(ctx, name); err != nil {
		return Record{}, err
	}
	return s.swapRecord(ctx, Record{Name: name}, change)
}

// swapRecord changes the stored record, or else the blank one.
func (s *shelved) swapRecord(ctx context.Context, blank Record, change func(*Record)) (Record, error) {
	var record Record
	err := s.shelf.swap(ctx, blank.Name, recordPart, func(stored []byte) (_ []byte, err error) {
		record, err = s.decodeRecord(blank.Name, stored)
		if errors.Is(err, ErrNotFound) {
			record = blank
			record.CreatedAt, record.UsedAt = time.Now(), time.Now()
		} else if err != nil {
			return nil, err
		}
		change(&record)
		return encode(record)
	})
	if err != nil {
		return Record{}, err
	}
	return record, nil
}

func (s *shelved) List(ctx context.Context) ([]Record, error) {
	var records []Record
	err := s.eachRecord(ctx, func(record Record) {
		if !s.expired(record) {
			records = append(records, record)
		} else if claimed(record) {
			records = append(records, ownership(record))
		}
	})
	slices.SortFunc(records, func(a, b Record) int { return strings.Compare(a.Name, b.Name) })
	return records, err
}

func (s *shelved) eachRecord(ctx context.Context, visit func(Record)) error {
	return s.shelf.records(ctx, func(name string, stored []byte, err error) {
		var record Record
		if err == nil {
			record, err = s.decodeRecord(name, stored)
		}
		if err == nil {
			visit(record)
		} else if !errors.Is(err, ErrNotFound) {
			visit(Record{Name: name, Problem: fault.From(err).Message})
		}
	})
}

func (s *shelved) Delete(ctx context.Context, name string) (bool, error) {
	// The login goes first: it must never be there for the name's next owner.
	hadSiteData, err := s.DeleteSiteData(ctx, name)
	if err != nil {
		return false, err
	}
	hadRecord, err := s.remove(ctx, name, recordPart)
	return hadSiteData || hadRecord, err
}

func (s *shelved) SiteData(ctx context.Context, name string) (SiteData, error) {
	if err := s.dropIfExpired(ctx, name); err != nil {
		return SiteData{}, err
	}
	stored, err := s.shelf.read(ctx, name, siteDataPart)
	if err != nil {
		return SiteData{}, err
	}
	return s.decodeSiteData(name, stored)
}

func (s *shelved) UpdateSiteData(ctx context.Context, name string, change func(*SiteData)) error {
	// Site data expires with its record, so it needs one that is in use.
	if _, err := s.Update(ctx, name, func(record *Record) { record.UsedAt = time.Now() }); err != nil {
		return err
	}
	return s.shelf.swap(ctx, name, siteDataPart, func(stored []byte) ([]byte, error) {
		data, err := s.decodeSiteData(name, stored)
		if err != nil {
			return nil, err
		}
		if change(&data); data.Empty() {
			return nil, nil
		}
		return encode(data)
	})
}

func (s *shelved) DeleteSiteData(ctx context.Context, name string) (bool, error) {
	return s.remove(ctx, name, siteDataPart)
}

func (s *shelved) remove(ctx context.Context, name string, part part) (existed bool, err error) {
	if stored, err := s.shelf.read(ctx, name, part); stored == nil {
		return false, err
	}
	err = s.shelf.swap(ctx, name, part, func(stored []byte) ([]byte, error) {
		existed = stored != nil
		return nil, nil
	})
	return existed, err
}

func (s *shelved) decodeRecord(name string, stored []byte) (Record, error) {
	if stored == nil {
		return Record{}, ErrNotFound
	}
	record, err := decode[Record](s.shelf, name, recordPart, stored)
	record.Name = name
	return record, err
}

func (s *shelved) decodeSiteData(name string, stored []byte) (SiteData, error) {
	if stored == nil {
		return SiteData{}, nil
	}
	return decode[SiteData](s.shelf, name, siteDataPart, stored)
}

// expired reports whether a record holds more than its age allows.
func (s *shelved) expired(record Record) bool {
	return s.ttl > 0 && !record.UsedAt.IsZero() && time.Since(record.UsedAt) > s.ttl
}

func claimed(r Record) bool { return r.Owner != "" || r.OwnerName != "" }

// ownership is what remains of an expired record.
func ownership(r Record) Record {
	return Record{Name: r.Name, Owner: r.Owner, OwnerName: r.OwnerName, TeamRoles: r.TeamRoles, CreatedAt: r.CreatedAt}
}

func (s *shelved) dropIfExpired(ctx context.Context, name string) error {
	if s.ttl == 0 {
		return nil
	}
	if _, err := s.Get(ctx, name); !errors.Is(err, ErrNotFound) {
		return err
	}
	return nil
}

// expire drops an expired workspace's data, and returns what remains of its record.
func (s *shelved) expire(ctx context.Context, name string) (Record, error) {
	var remains []byte
	err := s.shelf.swap(ctx, name, recordPart, func(stored []byte) (_ []byte, err error) {
		remains = stored
		record, err := s.decodeRecord(name, stored)
		if err != nil || !s.expired(record) { // another process came first
			return stored, nil
		}
		if _, err := s.DeleteSiteData(ctx, name); err != nil {
			return nil, err
		}
		if remains = nil; claimed(record) {
			remains, err = encode(ownership(record))
		}
		return remains, err
	})
	if err != nil {
		return Record{}, err
	}
	return s.decodeRecord(name, remains)
}

func (s *shelved) sweepUntil(ctx context.Context) {
	ticker := time.NewTicker(min(s.ttl, longestSweepGap))
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		var due []string
		err := s.eachRecord(ctx, func(record Record) {
			if s.expired(record) {
				due = append(due, record.Name)
			}
		})
		for _, name := range due {
			err = errors.Join(err, s.dropIfExpired(ctx, name))
		}
		if err != nil && ctx.Err() == nil {
			slog.Warn("expired workspaces could not be removed", "error", err)
		}
	}
}
