package sitedata

import (
	"context"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/browserflow/browserflow/gen/api"
)

// partitionOf is the top-level site under which a browser files the partitioned cookies of an origin's pages.
func partitionOf(origin string) string {
	scheme, _, _ := strings.Cut(origin, "://")
	return scheme + "://" + registrable(siteOfOrigin(origin))
}

// registrable is the part of a host that its owner registered, as a URL spells it.
func registrable(host string) string {
	if address, err := netip.ParseAddr(host); err == nil && address.Is6() {
		return "[" + host + "]"
	} else if domain, unlisted := publicsuffix.EffectiveTLDPlusOne(host); err != nil && unlisted == nil {
		return domain
	}
	return host
}

// placeCookies finds the partition of each cookie, which Firefox does not tell. Asked for a top-level site, it gives
// that partition's cookies and the site's unpartitioned ones. No page has the scheme wss, so that gives only the latter.
func (s *Snapshot) placeCookies(ctx context.Context) error {
	var sites []string
	for _, host := range slices.Concat(Sites(s.Data), s.source.Sites, s.source.visited()) {
		sites = append(sites, registrable(host))
	}
	unplaced, placed := s.Data.Cookies, []api.Cookie{}
	for _, site := range sorted(sites) {
		plain, err := readCookies(ctx, s.source.Conn, "wss://"+site)
		if err != nil {
			return err
		}
		placed = append(placed, take(&unplaced, plain)...)
	}
	unpartitioned := slices.Clone(placed)
	for _, site := range sorted(sites) {
		for _, partition := range []string{"https://" + site, "http://" + site} {
			if len(unplaced) == 0 {
				break
			}
			found, err := readCookies(ctx, s.source.Conn, partition)
			if err != nil {
				return err
			}
			take(&found, filter(unpartitioned, func(c api.Cookie) bool { return registrable(hostOf(c)) == site }))
			for _, cookie := range take(&unplaced, found) {
				cookie.Partition, cookie.CrossSite = partition, registrable(hostOf(cookie)) != site
				placed = append(placed, cookie)
			}
		}
	}
	// Restored without its partition, a cookie would be sent from every site.
	for _, cookie := range unplaced {
		s.skip(hostOf(cookie), "the browser does not tell the partition of its cookie %.80q", cookie.Name)
	}
	s.Data.Cookies = placed
	return nil
}

// take removes one of each wanted cookie from a list, and returns those that were there. A page may renew a cookie meanwhile.
func take(from *[]api.Cookie, wanted []api.Cookie) (taken []api.Cookie) {
	for _, cookie := range wanted {
		at := slices.Index(*from, cookie)
		if at < 0 {
			at = slices.IndexFunc(*from, func(c api.Cookie) bool { return keyOf(c) == keyOf(cookie) })
		}
		if at >= 0 {
			*from, taken = slices.Delete(*from, at, at+1), append(taken, cookie)
		}
	}
	return taken
}
