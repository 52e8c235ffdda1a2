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

// databaseTools opens the database "auth" as db, and gives done, which waits for a request.
const databaseTools = `
	const done = (request) => new Promise((resolve, reject) => { request.onsuccess = () => resolve(request.result); request.onerror = () => reject(request.error) });
	const opening = indexedDB.open('auth', 3);
	opening.onupgradeneeded = () => {
		opening.result.createObjectStore('users', {keyPath: 'id'}).createIndex('mail', ['mail', 'id'], {unique: true});
		opening.result.createObjectStore('loose', {autoIncrement: true});
	};
	const db = await done(opening), store = (name) => db.transaction(name, 'readwrite').objectStore(name);`

func TestALoginInIndexedDBIsRestored(t *testing.T) {
	eachBrowser(t, func(h *host) {
		site := newSite(h.T)
		h.navigate(site.other)
		must(h.script(databaseTools + `await done(store('users').put({id: 'bob', mail: 'b'})); sessionStorage.tab = 'bob'`))
		h.save()
		h.navigate(site.home)
		must(h.script(databaseTools + `
			const key = (extractable) => crypto.subtle.importKey('raw', new Uint8Array(32).fill(7), {name: 'HMAC', hash: 'SHA-256'}, extractable, ['sign']);
			const user = {
				id: 'ada', mail: 'a', ['__proto__']: 'own', token: {text: 's3cret\ud83d', list: [1, [null], undefined, -0, NaN, 2n ** 70n]},
				at: new Date(5), rule: /a/gi, map: new Map([[[1], new Set(['x'])]]), words: new Uint16Array([1, 2, 300]).subarray(1),
				buffer: new Uint8Array([9]).buffer, file: new File(['hi'], 'a.txt', {type: 'text/plain'}), empty: new Blob([]), key: await key(true),
			};
			user.self = user;
			await done(store('users').put(user));
			await done(store('loose').put('dated', [new Date(1), 'k']));
			await done(store('loose').put('counted'));
			await done(store('loose').put(await key(false), 'bound'));
			const cache = indexedDB.open('cache');
			cache.onupgradeneeded = () => cache.result.createObjectStore('all').put(new Blob([new Uint8Array(4 << 20)]), 1);
			await done(cache);
			await caches.open('pages')`))
		skipped := h.save().Skipped
		for _, want := range []string{`"auth" has values that cannot leave`, `"cache" has more than 4 MiB`, "Cache Storage", site.other + ": its sessionStorage"} {
			if len(skipped) != 4 || !strings.Contains(strings.Join(skipped, "\n"), want) {
				h.Errorf("skipped lacks %s: %q", want, skipped)
			}
		}
		detail := must(sitedata.New(h.opts.Store, h).ReadSite(h.Context(), h.call("read_site"), api.ReadSiteArgs{Site: "127.0.0.1"}))
		if shown := detail.Storage[0].IndexedDB; len(shown) != 1 || shown["auth"] != "•••" {
			h.Errorf("showed %q", shown)
		}

		if opened := h.open(api.OpenSessionArgs{URL: site.home}); opened.Warning != "" {
			h.Error(opened.Warning)
		}
		h.expect(databaseTools+`
			const user = await done(store('users').index('mail').get(['a', 'ada'])), [[mapKey, set]] = user.map;
			return [
				user.token.text === 's3cret\ud83d', user.self === user, Object.is(user.token.list[3], -0), user.token.list.map(String), user['__proto__'],
				user.at.getTime(), user.rule, mapKey, ...set, user.words.constructor.name, user.words, new Uint8Array(user.buffer),
				user.file.name, user.file.type, await user.file.text(), user.empty.size, new Uint8Array(await crypto.subtle.exportKey('raw', user.key))[31],
				await done(store('loose').get([new Date(1), 'k'])), await done(store('loose').put('next')),
			].join(' ')`,
			`"true true true 1,,undefined,0,NaN,1180591620717411303424 own 5 /a/gi 1 x Uint16Array 2,300 9 a.txt text/plain hi 0 7 dated 2"`)
		h.navigate(site.other)
		h.expect(databaseTools+`return [await done(store('users').getAllKeys()), sessionStorage.tab]`, `[["bob"],"bob"]`)
	})
}

func TestPartitionedCookiesAndFramesAreSaved(t *testing.T) {
	eachBrowser(t, func(h *host) {
		const partitioned = "; Partitioned; Secure; SameSite=None; Path=/"
		site, sibling := newSite(h.T), newSite(h.T)
		embed := func(url string) {
			must(h.script(`const frame = document.createElement('iframe'); frame.src = '` + url + `';
				await new Promise((loaded) => { frame.onload = loaded; document.body.prepend(frame) })`))
		}
		inFrame := func(script string) string {
			args := api.ExecuteScriptArgs{Script: script, Frame: &api.Selector{CSS: "iframe:first-child"}}
			return string(must(h.use("execute_script", false, caps.Page.ExecuteScript, args)).Result)
		}
		h.navigate(site.other + setting("sid=plain; SameSite=Strict"))
		h.navigate(site.home + setting("top=1"+partitioned, "plain=1"))
		embed(site.other + setting("sid=framed"+partitioned))
		inFrame(`localStorage.widget = 1`)
		embed(sibling.home)
		inFrame(`localStorage.token = 'sibling'`)
		if saved := h.save(); saved.Cookies != 4 || !slices.Equal(saved.Skipped, []string{site.other + ": no save takes the storage of its frame in " + site.home}) {
			h.Errorf("saved %+v", saved)
		}

		if opened := h.open(api.OpenSessionArgs{URL: site.other}); opened.Warning != "" {
			h.Error(opened.Warning)
		}
		h.expect(sentCookies, `"sid=plain"`)
		h.save() // from a browser that has not been to the embedding site
		var cookies []string
		for _, c := range must(h.opts.Store.SiteData(h.Context(), "a")).Cookies {
			cookies = append(cookies, c.Name+"="+c.Value+" "+c.Partition)
		}
		if slices.Sort(cookies); !slices.Equal(cookies, []string{"plain=1 ", "sid=framed http://127.0.0.1", "sid=plain ", "top=1 http://127.0.0.1"}) {
			h.Errorf("stored %q", cookies)
		}
		h.navigate(site.home)
		h.expect(sentCookies, `"plain=1 top=1"`)
		embed(site.other)
		if got := inFrame(sentCookies); got != `"sid=framed"` {
			h.Errorf("the other site's frame sent %s", got)
		}
		embed(sibling.home)
		if got := inFrame(`return localStorage.token`); got != `"sibling"` {
			h.Errorf("the same site's frame holds %s", got)
		}
	})
}
