package sitedata

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/workspace"
)

// Source is a live browser to save from.
type Source struct {
	Conn    *bidi.Conn
	Browser api.BrowserKind
	// Tab is the current tab, and Origin that of its page, or empty if it is blank.
	Tab, Origin string
	// Spare opens a tab that the caller never sees.
	Spare func(context.Context) (tab string, release func(), err error)
	// Origins are those that the session has been to, newest first.
	Origins []string
	// Sites are those whose saved data the session has restored or saved.
	Sites    []string
	Insecure bool
}

// visited gives the hosts of the origins.
func (s Source) visited() (hosts []string) {
	for _, origin := range s.Origins {
		hosts = append(hosts, siteOfOrigin(origin))
	}
	return hosts
}

// Snapshot is what a browser held.
type Snapshot struct {
	Data workspace.SiteData
	// Replaced lists the sites that MergeInto took whole from this browser.
	Replaced []string

	source Source
	// read has the origins that were read, including those that held nothing.
	read    map[string]coverage
	skipped []string
	// stale has the origins whose saved sessionStorage MergeInto could not renew.
	stale                      []string
	storageSize, databasesSize int
}

// Skipped names what was not saved, and why.
func (s *Snapshot) Skipped() []string {
	skipped := slices.Clone(s.skipped)
	for _, origin := range s.stale {
		skipped = append(skipped, origin+": its sessionStorage can be read only on its own page, so what was saved before is kept")
	}
	return sorted(skipped)
}

func (s *Snapshot) skip(where, format string, values ...any) {
	s.skipped = append(s.skipped, where+": "+fmt.Sprintf(format, values...))
}

// Read takes every cookie, the localStorage and IndexedDB of each origin that the session
// has been to, and the current page's sessionStorage.
func Read(ctx context.Context, source Source) (*Snapshot, error) {
	cookies, err := readCookies(ctx, source.Conn, "")
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Data: workspace.SiteData{Cookies: cookies}, source: source, read: map[string]coverage{}}
	if source.Browser == api.BrowserKindFirefox {
		if err := s.placeCookies(ctx); err != nil {
			return nil, err
		}
	}
	if source.Origin != "" {
		bounded, stop := context.WithTimeout(ctx, originWait)
		defer stop()
		// A page may be an error page or sandboxed. The spare tab then reads its origin.
		_ = s.readOrigin(bounded, tab{source.Conn, source.Tab}, source.Origin, true)
		if err := s.readFrames(ctx); err != nil {
			return nil, err
		}
	}
	return s, cmp.Or(s.readEarlierOrigins(ctx), ctx.Err())
}

func (s *Snapshot) readEarlierOrigins(ctx context.Context) error {
	origins := filter(s.source.Origins, func(origin string) bool { _, read := s.read[origin]; return !read })
	if len(origins) == 0 {
		return nil
	}
	id, release, err := s.source.Spare(ctx)
	if err != nil {
		return err
	}
	defer release()
	spare := tab{s.source.Conn, id}
	return spare.standingIn(ctx, func() error {
		for _, origin := range origins {
			switch err := spare.at(ctx, origin, func(ctx context.Context) error { return s.readOrigin(ctx, spare, origin, false) }); {
			case err == nil:
			case onlyThisOrigin(ctx, err):
				s.skip(origin, "its storage could not be read")
			default:
				return err
			}
		}
		return nil
	})
}

// MergeInto replaces what is saved for the sites that the browser knows, so that a
// sign-out is saved too. Other sites keep theirs: the browser may have skipped the
// restore, and another process may have saved since.
func (s *Snapshot) MergeInto(saved *workspace.SiteData) {
	held, known := Sites(s.Data), s.known(Sites(*saved))
	s.Replaced = filter(held, func(site string) bool { return known[site] })
	fresh := map[cookieKey]bool{}
	for _, cookie := range s.Data.Cookies {
		fresh[keyOf(cookie)] = true
	}
	kept := workspace.SiteData{
		Cookies: filter(saved.Cookies, func(c api.Cookie) bool { return !known[siteOfCookie(c)] && !fresh[keyOf(c)] }),
	}
	s.stale = nil
	for _, storage := range saved.Storage {
		if covered, read := s.read[storage.Origin]; read {
			if storage = covered.rest(storage); hasSessionStorage(storage) {
				s.stale = append(s.stale, storage.Origin)
			}
		}
		if holdsAny(storage) {
			kept.Storage = append(kept.Storage, storage)
		}
	}

	// A site is insecure only while no part of it comes from a secure session.
	keptSites := Sites(kept)
	insecure := filter(saved.Insecure, func(site string) bool { return slices.Contains(keptSites, site) })
	if s.source.Insecure {
		insecure = append(insecure, filter(held, func(site string) bool { return !slices.Contains(keptSites, site) })...)
	} else {
		insecure = filter(insecure, func(site string) bool { return !slices.Contains(held, site) })
	}
	*saved = workspace.SiteData{
		SavedAt: time.Now(), Insecure: insecure,
		Cookies: append(kept.Cookies, s.Data.Cookies...), Storage: joined(kept.Storage, s.Data.Storage),
	}
}

// known is the sites whose cookies the browser speaks for: those it restored, visited or
// is the first to save. An embedded frame's cookie says nothing of its site's saved login.
func (s *Snapshot) known(savedSites []string) map[string]bool {
	known, visited := map[string]bool{}, s.source.visited()
	for _, site := range slices.Concat(visited, s.source.Sites) {
		known[site] = true
	}
	for _, site := range Sites(s.Data) {
		aboveVisited := slices.ContainsFunc(visited, func(host string) bool { return strings.HasSuffix(host, "."+site) })
		known[site] = known[site] || aboveVisited || !slices.Contains(savedSites, site)
	}
	return known
}

type cookieKey struct {
	domain, path, name, partition string
	crossSite                     bool
}

func keyOf(c api.Cookie) cookieKey {
	return cookieKey{c.Domain, c.Path, c.Name, c.Partition, c.CrossSite}
}
