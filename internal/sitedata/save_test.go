package sitedata

import (
	"maps"
	"slices"
	"testing"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/workspace"
)

func cookie(domain, name, value string) api.Cookie {
	return api.Cookie{Domain: domain, Path: "/", Name: name, Value: value}
}

func TestAFramesCookieDoesNotReplaceItsSitesLogin(t *testing.T) {
	saved := workspace.SiteData{Cookies: []api.Cookie{
		cookie(".video.test", "sid", "ada"), cookie(".video.test", "visitor", "old"), cookie(".news.test", "sid", "ada"),
	}}
	held := []api.Cookie{cookie(".video.test", "visitor", "new"), cookie(".news.test", "guest", "1"), cookie("sso.test", "sid", "bob")}
	snapshot := Snapshot{Data: workspace.SiteData{Cookies: held}, source: Source{Origins: []string{"https://www.news.test"}}}
	snapshot.MergeInto(&saved)
	if want := append([]api.Cookie{cookie(".video.test", "sid", "ada")}, held...); !slices.Equal(saved.Cookies, want) {
		t.Errorf("saved %+v", saved.Cookies)
	}
	if !slices.Equal(snapshot.Replaced, []string{"news.test", "sso.test"}) {
		t.Errorf("replaced %q", snapshot.Replaced)
	}
}

func TestAnInsecureSaveDoesNotUnlockWhatASecureOneLeft(t *testing.T) {
	saved := workspace.SiteData{Storage: []api.OriginStorage{{Origin: "https://shop.test", LocalStorage: map[string]string{"token": "1"}}}}
	origins := []string{"https://shop.test:8443", "https://dev.test"}
	snapshot := Snapshot{
		Data:   workspace.SiteData{Cookies: []api.Cookie{cookie("shop.test", "a", "1"), cookie("dev.test", "a", "1")}},
		source: Source{Origins: origins, Insecure: true}, read: map[string]coverage{origins[0]: {}, origins[1]: {}},
	}
	for _, step := range []struct {
		insecure bool
		want     []string
	}{{true, []string{"dev.test"}}, {true, []string{"dev.test"}}, {false, nil}} {
		snapshot.source.Insecure = step.insecure
		if snapshot.MergeInto(&saved); !slices.Equal(saved.Insecure, step.want) || len(saved.Storage) != 1 {
			t.Errorf("with insecure=%v: %+v", step.insecure, saved)
		}
	}
}

func TestADatabaseThatWasNotReadKeepsItsSavedCopy(t *testing.T) {
	const origin = "https://shop.test"
	for _, test := range []struct {
		covered coverage
		want    []string
	}{{coverage{}, []string{"deleted", "grown"}}, {coverage{databases: true, unread: []string{"grown"}}, []string{"grown"}}} {
		saved := workspace.SiteData{Storage: []api.OriginStorage{{Origin: origin, IndexedDB: map[string]string{"grown": "1", "deleted": "1"}}}}
		held := workspace.SiteData{Storage: []api.OriginStorage{{Origin: origin, LocalStorage: map[string]string{"token": "1"}}}}
		(&Snapshot{Data: held, read: map[string]coverage{origin: test.covered}}).MergeInto(&saved)
		if got := saved.Storage; len(got) != 1 || len(got[0].LocalStorage) != 1 || !slices.Equal(slices.Sorted(maps.Keys(got[0].IndexedDB)), test.want) {
			t.Errorf("with %+v: %+v", test.covered, got)
		}
	}
}
