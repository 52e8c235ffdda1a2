package sitedata

import (
	"context"
	"encoding/base64"
	"fmt"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/bidi"
)

// wireCookie is a cookie as BiDi spells it.
type wireCookie struct {
	Name  string `json:"name"`
	Value struct {
		Type  string `json:"type"`
		Value string `json:"value"`
	} `json:"value"`
	Domain   string `json:"domain"`
	Path     string `json:"path"`
	Expiry   int64  `json:"expiry,omitzero"`
	HTTPOnly bool   `json:"httpOnly"`
	Secure   bool   `json:"secure"`
	SameSite string `json:"sameSite,omitzero"`
	// Partition is Chrome's addition to the protocol.
	Partition struct {
		Site      string `json:"topLevelSite"`
		CrossSite bool   `json:"hasCrossSiteAncestor"`
	} `json:"goog:partitionKey,omitzero"`
	// Transient is set for a partition that ends with its page.
	Transient bool `json:"goog:partitionKeyOpaque,omitzero"`
}

// inPartition is a command's parameters for the cookies under a top-level site, or with none, for all.
func inPartition(site string) map[string]any {
	if site == "" {
		return map[string]any{}
	}
	return map[string]any{"partition": map[string]string{"type": "storageKey", "sourceOrigin": site}}
}

func readCookies(ctx context.Context, conn *bidi.Conn, partition string) ([]api.Cookie, error) {
	jar, err := conn.Call[struct {
		Cookies []wireCookie `json:"cookies"`
	}](ctx, "storage.getCookies", inPartition(partition))
	var cookies []api.Cookie
	for _, c := range filter(jar.Cookies, func(c wireCookie) bool { return !c.Transient }) {
		value := c.Value.Value
		if c.Value.Type == "base64" {
			decoded, _ := base64.StdEncoding.DecodeString(value)
			value = string(decoded)
		}
		// Browsers report a cookie without the attribute as one of these, and would refuse it back.
		if c.SameSite == "default" || (c.SameSite == "none" && !c.Secure) {
			c.SameSite = ""
		}
		cookies = append(cookies, api.Cookie{
			Name: c.Name, Value: value, Domain: c.Domain, Path: c.Path,
			Expiry: max(c.Expiry, 0), HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: c.SameSite,
			Partition: c.Partition.Site, CrossSite: c.Partition.CrossSite,
		})
	}
	return cookies, err
}

// writeCookies sets those that have not expired, in one round trip, and names the ones refused.
func writeCookies(ctx context.Context, conn *bidi.Conn, cookies []api.Cookie) (refused []string, err error) {
	cookies = filter(cookies, func(c api.Cookie) bool { return c.Expiry == 0 || c.Expiry > time.Now().Unix() })
	var sent []*bidi.Pending
	for _, c := range cookies {
		wire := wireCookie{Name: c.Name, Domain: c.Domain, Path: c.Path, Expiry: c.Expiry, HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: c.SameSite}
		wire.Value.Type, wire.Value.Value = "string", c.Value
		wire.Partition.Site, wire.Partition.CrossSite = c.Partition, c.CrossSite
		params := inPartition(c.Partition)
		params["cookie"] = wire
		sent = append(sent, conn.Send(ctx, "storage.setCookie", params))
	}
	for i, pending := range sent {
		if err := pending.Err(ctx); bidi.Code(err) != "" {
			refused = append(refused, fmt.Sprintf("%s: the browser refused the cookie %q", siteOfCookie(cookies[i]), cookies[i].Name))
		} else if err != nil {
			return nil, err
		}
	}
	return refused, nil
}
