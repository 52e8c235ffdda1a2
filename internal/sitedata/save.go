package sitedata

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/workspace"
)

// StorageLimit bounds the bytes of storage that one save takes from a browser.
const StorageLimit = 16 << 20

// Source is a live browser to save from.
type Source struct {
	Conn *bidi.Conn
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

// Snapshot is what a browser held.
type Snapshot struct {
	Data workspace.SiteData
	// Skipped names the origins that were not read, and why.
	Skipped []string
	// Replaced lists the sites that MergeInto took whole from this browser.
	Replaced []string

	source Source
	read   []string // origins, including those that held nothing
	size   int
}

// Read takes every cookie, the localStorage of each origin that the session has been
// to, and the current page's sessionStorage.
func Read(ctx context.Context, source Source) (*Snapshot, error) {
	cookies, err := readCookies(ctx, source.Conn)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Data: workspace.SiteData{Cookies: cookies}, source: source}
	if source.Origin != "" {
		bounded, stop := context.WithTimeout(ctx, originWait)
		defer stop()
		// A page may be an error page or sandboxed. The spare tab then reads its origin.
		if held, err := (tab{source.Conn, source.Tab}).exchange(bounded, api.OriginStorage{Origin: source.Origin}); err == nil {
			s.add(held)
			source.Origins = filter(source.Origins, func(origin string) bool { return origin != source.Origin })
		}
	}
	if len(source.Origins) == 0 {
		return s, nil
	}

	id, release, err := source.Spare(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	spare := tab{source.Conn, id}
	return s, spare.standingIn(ctx, func() error {
		for _, origin := range source.Origins {
			switch held, err := spare.exchangeAt(ctx, api.OriginStorage{Origin: origin}); {
			case err == nil:
				held.SessionStorage = nil // the spare tab's, if a service worker let the site run there
				s.add(held)
			case onlyThisOrigin(ctx, err):
				s.Skipped = append(s.Skipped, origin+": its storage could not be read")
			default:
				return err
			}
		}
		return nil
	})
}

func (s *Snapshot) add(held api.OriginStorage) {
	size := 0
	for _, items := range []map[string]string{held.LocalStorage, held.SessionStorage} {
		for key, value := range items {
			size += len(key) + len(value)
		}
	}
	if s.size+size > StorageLimit {
		s.Skipped = append(s.Skipped, fmt.Sprintf("%s: its storage would take the save past %d MiB", held.Origin, StorageLimit>>20))
		return
	}
	s.size += size
	s.read = append(s.read, held.Origin)
	if len(held.LocalStorage)+len(held.SessionStorage) > 0 {
		s.Data.Storage = append(s.Data.Storage, held)
	}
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
		Storage: filter(saved.Storage, func(o api.OriginStorage) bool { return !slices.Contains(s.read, o.Origin) }),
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
		Cookies: append(kept.Cookies, s.Data.Cookies...), Storage: append(kept.Storage, s.Data.Storage...),
	}
}

// known is the sites whose cookies the browser speaks for: those it restored, visited or
// is the first to save. An embedded frame's cookie says nothing of its site's saved login.
func (s *Snapshot) known(savedSites []string) map[string]bool {
	known, visited := map[string]bool{}, []string{}
	for _, origin := range s.source.Origins {
		visited = append(visited, siteOfOrigin(origin))
	}
	for _, site := range slices.Concat(visited, s.source.Sites) {
		known[site] = true
	}
	for _, site := range Sites(s.Data) {
		aboveVisited := slices.ContainsFunc(visited, func(host string) bool { return strings.HasSuffix(host, "."+site) })
		known[site] = known[site] || aboveVisited || !slices.Contains(savedSites, site)
	}
	return known
}

type cookieKey struct{ domain, path, name string }

func keyOf(c api.Cookie) cookieKey { return cookieKey{c.Domain, c.Path, c.Name} }
