package session

import (
	"encoding/json/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/sitedata"
	"github.com/browserflow/browserflow/internal/workspace"
)

func setting(cookies ...string) string { return "/?" + url.Values{"set": cookies}.Encode() }

func (h *host) openClean(url string) {
	must(h.OpenSession(h.Context(), h.call("open_session"), api.OpenSessionArgs{URL: url}))
}

func TestASavedLoginIsRestoredBeforeTheFirstPage(t *testing.T) {
	eachBrowser(t, func(h *host) {
		site := newSite(h.T)
		h.navigate(site.other + setting("__Host-o=1; Secure; Path=/", "wide=2; SameSite=None; Secure"))
		must(h.script(`localStorage.there = 'x'`))
		h.navigate(site.home + setting("sid=s3cret; HttpOnly", "kept=1; Max-Age=3600; SameSite=Strict", `odd="a%20b=c"; SameSite=Lax`, "deep=1; Path=/deep"))
		must(h.script(`localStorage.setItem('__proto__', 'é"\n😀'); localStorage.setItem('getItem', ''); sessionStorage.token = 's3cret'`))
		saved := h.save()
		if saved.Cookies != 6 || !slices.Equal(saved.Sites, []string{"127.0.0.1", "localhost"}) || len(saved.Skipped) != 0 || len(h.current().Tabs) != 1 {
			h.Errorf("saved %+v", saved)
		}
		before := must(h.opts.Store.SiteData(h.Context(), "a"))

		opened := h.open(api.OpenSessionArgs{URL: site.home + "/cookies", Capture: true})
		if !strings.Contains(opened.Changed, "sid=s3cret") || !slices.Equal(opened.Restored, saved.Sites) || opened.Warning != "" || opened.Page != nil || len(h.current().Tabs) != 1 {
			h.Errorf("opened %+v", opened)
		}
		h.expect(sentCookies, `"kept=1 odd=\"a%20b=c\" sid=s3cret"`)
		h.expect(`return [document.cookie.includes('sid'), localStorage.getItem('__proto__'), localStorage.length, sessionStorage.token]`, `[false,"é\"\n😀",2,"s3cret"]`)
		h.save()
		after := must(h.opts.Store.SiteData(h.Context(), "a"))
		if len(after.Storage) != 2 || len(after.Cookies) != 6 || slices.ContainsFunc(before.Cookies, func(c api.Cookie) bool { return !slices.Contains(after.Cookies, c) }) {
			h.Errorf("a restore and a save changed\n%+v to\n%+v", before, after)
		}

		// Going back as far as the history allows must not reach the page that stood in for the site.
		for range 3 {
			_, _ = h.use("navigate", false, caps.Page.Navigate, api.NavigateArgs{History: "back"})
		}
		h.navigate(site.other)
		h.expect(`return [localStorage.there, sessionStorage.length]`, `["x",0]`)
		h.expect(sentCookies, `"__Host-o=1 wide=2"`)
		if slices.ContainsFunc(site.requests.all(), func(path string) bool { return strings.Contains(path, "browserflow") }) {
			h.Errorf("the site was asked for %q", site.requests.all())
		}
		h.expect(`return (await fetch('/__browserflow__')).status`, `200`) // No intercept is left to hang it.
	})
}

func TestASaveReplacesOnlyWhatItsBrowserKnows(t *testing.T) {
	h, site := newHost(t, Options{}), newSite(t)
	service := sitedata.New(h.opts.Store, h)
	sites := func() []string { return sitedata.Sites(must(h.opts.Store.SiteData(t.Context(), "a"))) }
	h.navigate(site.home + setting("sid=s3cret"))
	must(h.script(`localStorage.token = sessionStorage.token = 's3cret'`))
	h.save()

	list := must(service.ListSites(t.Context(), h.call("list_sites"), api.ListSitesArgs{}))
	if want := (api.SiteCounts{Site: "127.0.0.1", URI: "workspace://site-data/127.0.0.1", Cookies: 1, LocalStorage: 1, SessionStorage: 1}); !slices.Equal(list.Sites, []api.SiteCounts{want}) {
		t.Errorf("listed %+v", list)
	}
	detail := string(must(json.Marshal(must(service.ReadSite(t.Context(), h.call("read_site"), api.ReadSiteArgs{Site: "127.0.0.1"})))))
	if strings.Contains(detail, "s3cret") || strings.Count(detail, "•••") != 3 {
		t.Errorf("showed %s", detail)
	}
	_, err := service.ReadSite(t.Context(), h.in("b").call("read_site"), api.ReadSiteArgs{Site: "127.0.0.1"})
	h.wantFault(err, fault.NotFound)

	h.openClean(site.other + setting("other=1"))
	h.save()
	if !slices.Equal(sites(), []string{"127.0.0.1", "localhost"}) {
		t.Errorf("a save from a clean session left %q", sites())
	}
	h.crash()
	h.expect(sentCookies, `"other=1"`)
	h.navigate(site.home)
	h.expect(sentCookies, `""`)

	if opened := h.open(api.OpenSessionArgs{URL: site.home + "/cookies", Insecure: true}); len(opened.Restored) != 0 || !strings.Contains(opened.Warning, "insecure") {
		t.Errorf("an insecure session reported %+v", opened)
	}
	h.navigate(site.home + setting("dev=1"))
	h.save()
	if opened := h.open(api.OpenSessionArgs{URL: site.home, Insecure: true}); !slices.Equal(opened.Restored, []string{"127.0.0.1"}) {
		t.Errorf("the next insecure session restored %q", opened.Restored)
	}

	h.navigate(site.home + setting("dev=; Max-Age=0"))
	h.save()
	if !slices.Equal(sites(), []string{"localhost"}) {
		t.Errorf("a sign-out left %q", sites())
	}
	if !must(service.ForgetSite(t.Context(), h.call("forget_site"), api.ForgetSiteArgs{Site: "LocalHost"})).Deleted || len(sites()) != 0 {
		t.Errorf("forgetting left %q", sites())
	}

	history := func() []api.Visit {
		return must(service.ListHistory(t.Context(), h.call("list_history"), api.ListHistoryArgs{})).Entries
	}
	if visits := history(); len(visits) != 2 || visits[0].Origin != site.home || visits[1].URL != site.other+"/" {
		t.Errorf("history = %+v", visits)
	}
	must(service.ClearHistory(t.Context(), h.call("clear_history"), api.ClearHistoryArgs{}))
	if visits := history(); len(visits) != 1 || visits[0].Origin != site.home {
		t.Errorf("cleared history = %+v", visits)
	}

	must(h.script(`setTimeout(() => alert('Wait'))`))
	_, err = h.SaveSiteData(t.Context(), h.call("save_site_data"), api.SaveSiteDataArgs{})
	h.wantFault(err, fault.DialogOpen)
}

func TestWhatCannotBeRestoredIsNamedAndTheRestIs(t *testing.T) {
	eachBrowser(t, func(h *host) {
		site, tooMuch := newSite(h.T), map[string]string{"big": strings.Repeat("x", 6<<20)}
		check(h.opts.Store.UpdateSiteData(h.Context(), "a", func(data *workspace.SiteData) {
			data.Cookies = []api.Cookie{
				{Name: "old", Value: "1", Domain: "127.0.0.1", Path: "/", Expiry: 1},
				{Name: "sid", Value: "1", Domain: "127.0.0.1", Path: "/"},
			}
			data.Storage = []api.OriginStorage{
				{Origin: site.other, LocalStorage: tooMuch, SessionStorage: tooMuch},
				{Origin: site.home, LocalStorage: map[string]string{"token": "1"}},
			}
		}))
		if opened := h.open(api.OpenSessionArgs{}); opened.URL != blank || !strings.Contains(opened.Warning, site.other+": its storage could not be written") {
			h.Errorf("opened %+v", opened)
		}
		h.navigate(site.home)
		h.expect(`return [document.cookie, localStorage.token]`, `["sid=1","1"]`)
	})
}
