package sitedata

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/browserflow/browserflow/gen/api"
)

const (
	// StorageLimit bounds the bytes that one save takes from a browser's web storage, and again from its IndexedDB,
	// so that a site's cache there cannot crowd out another's login.
	StorageLimit = 16 << 20
	// Every open writes each database again, which must stay quick.
	databaseBytes   = 4 << 20
	databaseRecords = 10_000
)

// coverage says how much of an origin's storage was read, beside its localStorage.
type coverage struct {
	session, databases bool
	// unread names the databases that are there, and were not taken.
	unread []string
}

// rest is the part of what was saved for the origin that the reading says nothing about.
func (c coverage) rest(saved api.OriginStorage) api.OriginStorage {
	saved.LocalStorage = nil
	if c.session {
		saved.SessionStorage = nil
	}
	if c.databases {
		saved.IndexedDB = maps.Clone(saved.IndexedDB)
		maps.DeleteFunc(saved.IndexedDB, func(name, _ string) bool { return !slices.Contains(c.unread, name) })
	}
	return saved
}

func holdsAny(storage api.OriginStorage) bool {
	return len(storage.LocalStorage)+len(storage.SessionStorage)+len(storage.IndexedDB) > 0
}

// database is what the page-side code read of one. Its text is for that code alone to understand.
type database struct {
	Name     string `json:"name"`
	Text     string `json:"text"`
	TooLarge bool   `json:"too_large"`
	LeftOut  int    `json:"left_out"`
}

// readOrigin adds what a document's origin holds. sessionStorage counts only in the caller's own tab.
func (s *Snapshot) readOrigin(ctx context.Context, in tab, origin string, ownTab bool) error {
	held, err := in.run[api.OriginStorage](ctx, "readStorage", origin, nil)
	if err != nil {
		return err
	}
	if held.Origin = origin; !ownTab {
		held.SessionStorage = nil
	}
	size := 0
	for _, items := range []map[string]string{held.LocalStorage, held.SessionStorage} {
		for key, value := range items {
			size += len(key) + len(value)
		}
	}
	if s.storageSize+size > StorageLimit {
		s.skip(origin, "its storage would take the save past %d MiB", StorageLimit>>20)
		return nil
	}
	s.storageSize += size

	covered := coverage{session: ownTab}
	databases, err := in.run[[]database](ctx, "readDatabases", origin, map[string]int{"size": databaseBytes, "records": databaseRecords})
	if covered.databases = err == nil; covered.databases {
		held.IndexedDB, covered.unread = s.admit(origin, databases)
	} else {
		s.skip(origin, "its IndexedDB could not be read")
	}
	if others, _ := in.run[[]string](ctx, "otherStorage", origin, nil); len(others) > 0 {
		s.skip(origin, "no save takes its %s", strings.Join(others, " or "))
	}
	s.read[origin] = covered
	if holdsAny(held) {
		s.Data.Storage = append(s.Data.Storage, held)
	}
	return nil
}

// admit takes the databases that fit, and names the others.
func (s *Snapshot) admit(origin string, databases []database) (taken map[string]string, unread []string) {
	taken = map[string]string{}
	for _, db := range databases {
		what := fmt.Sprintf("its IndexedDB database %.80q", db.Name)
		switch {
		case db.TooLarge:
			s.skip(origin, "%s has more than %d MiB or %d records", what, databaseBytes>>20, databaseRecords)
		case db.Text == "":
			s.skip(origin, "%s could not be read", what)
		case s.databasesSize+len(db.Text) > StorageLimit:
			s.skip(origin, "%s would take the save past %d MiB", what, StorageLimit>>20)
		default:
			s.databasesSize += len(db.Text)
			if taken[db.Name] = db.Text; db.LeftOut > 0 {
				s.skip(origin, "%s has values that cannot leave the browser, such as a key that is not extractable, in %d of its records", what, db.LeftOut)
			}
			continue
		}
		unread = append(unread, db.Name)
	}
	return taken, unread
}

// joined gives each origin one entry, with all that the lists hold for it.
func joined(lists ...[]api.OriginStorage) (all []api.OriginStorage) {
	for _, part := range slices.Concat(lists...) {
		at := slices.IndexFunc(all, func(o api.OriginStorage) bool { return o.Origin == part.Origin })
		if at < 0 {
			all = append(all, part)
			continue
		}
		all[at].LocalStorage = union(all[at].LocalStorage, part.LocalStorage)
		all[at].SessionStorage = union(all[at].SessionStorage, part.SessionStorage)
		all[at].IndexedDB = union(all[at].IndexedDB, part.IndexedDB)
	}
	return all
}

func union(a, b map[string]string) map[string]string {
	both := map[string]string{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}
