// Package sitedata saves a browser's cookies and storage, restores them in the next
// one, and shows what is saved. A saved login is a credential: no value is ever shown.
package sitedata

import (
	"net/url"
	"slices"
	"strings"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/workspace"
)

// URI is the resource that lists what is saved.
const URI = "workspace://site-data"

// A site is a host name: a cookie's domain, or an origin without its scheme and port.

func hostOf(cookie api.Cookie) string { return strings.Trim(cookie.Domain, ".[]") }

// siteOfCookie counts an embedded frame's partitioned cookie to the site that embeds it, where alone it is sent.
func siteOfCookie(cookie api.Cookie) string {
	if cookie.CrossSite {
		return siteOfOrigin(cookie.Partition)
	}
	return hostOf(cookie)
}

func siteOfStorage(storage api.OriginStorage) string { return siteOfOrigin(storage.Origin) }

func siteOfOrigin(origin string) string {
	address, err := url.Parse(origin)
	if err != nil {
		return origin
	}
	return address.Hostname()
}

// Sites lists the sites that data covers, in order.
func Sites(data workspace.SiteData) []string {
	var sites []string
	for _, cookie := range data.Cookies {
		sites = append(sites, siteOfCookie(cookie))
	}
	for _, storage := range data.Storage {
		sites = append(sites, siteOfStorage(storage))
	}
	return sorted(sites)
}

// Only returns the part of data whose sites are wanted.
func Only(data workspace.SiteData, wanted func(site string) bool) workspace.SiteData {
	data.Cookies = filter(data.Cookies, func(cookie api.Cookie) bool { return wanted(siteOfCookie(cookie)) })
	data.Storage = filter(data.Storage, func(storage api.OriginStorage) bool { return wanted(siteOfStorage(storage)) })
	data.Insecure = filter(data.Insecure, wanted)
	return data
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

// sorted orders names and drops repeats.
func sorted(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
