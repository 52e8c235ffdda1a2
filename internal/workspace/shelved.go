package workspace

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/browserflow/browserflow/internal/fault"
)

// shelved is the Store over any shelf: formats and expiry are the same on all.
type shelved struct {
	shelf shelf
	ttl   time.Duration
	fence Fence

	stopSweeping func()
}

func newShelved(on shelf, options Options) *shelved {
	ctx, stop := context.WithCancel(context.Background())
	var sweeper sync.WaitGroup
	s := &shelved{shelf: on, ttl: options.TTL, stopSweeping: func() { stop(); sweeper.Wait() }}
	if s.ttl > 0 {
		sweeper.Go(func() { s.sweepUntil(ctx) })
	}
	return s
}

func (s *shelved) Fenced(fence Fence) Store {
	fenced := *s
	fenced.fence = fence
	return &fenced
}

// swap asks the fence within the shelf's transaction, so that a refusal writes nothing.
func (s *shelved) swap(ctx context.Context, name string, part part, change func([]byte) ([]byte, error)) error {
	if err := s.fence.Check(name); err != nil { // spares the wait for a shelf that is away
		return err
	}
	return s.shelf.swap(ctx, name, part, func(stored []byte) ([]byte, error) {
		if err := s.fence.Check(name); err != nil {
			return nil, err
		}
		return change(stored)
	})
}

func (s *shelved) Name() string { return s.shelf.name() }

func (s *shelved) Ping(ctx context.Context) error { return s.shelf.ping(ctx) }

func (s *shelved) Close() error {
	s.stopSweeping()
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
	err := s.swap(ctx, blank.Name, recordPart, func(stored []byte) (_ []byte, err error) {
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
	return s.swap(ctx, name, siteDataPart, func(stored []byte) ([]byte, error) {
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
	err = s.swap(ctx, name, part, func(stored []byte) ([]byte, error) {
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
