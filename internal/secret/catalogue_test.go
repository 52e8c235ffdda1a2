package secret

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

func folderOf(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, options Options) *Vault {
	vault, err := New(options)
	must(t, err)
	return vault
}

func listed(t *testing.T, vault *Vault, caller caps.Caller) string {
	list, err := vault.ListSecrets(t.Context(), &caps.Call{Caller: caller}, api.ListSecretsArgs{})
	must(t, err)
	text, err := json.Marshal(list.Secrets)
	must(t, err)
	return string(text)
}

var password = api.SecretRef{Name: "shop", Key: "password"}

func TestAKubernetesMountWorksAsItIsAndMayRotate(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"shop/..1/password": "first-value\n", "shop/..1/_allowed_urls": shop, "shop/..1/_description": "The shop\n",
		"shop/..2/password": "second-value", "shop/..2/_allowed_urls": shop,
	})
	link := func(name, target string) { must(t, os.Symlink(target, filepath.Join(dir, "shop", name))) }
	link("..data", "..1")
	for _, name := range []string{"password", "_allowed_urls", "_description"} {
		link(name, "..data/"+name)
	}
	vault := open(t, Options{Dirs: []string{dir, filepath.Join(dir, "absent")}})
	want := `[{"name":"shop","description":"The shop","keys":["password"],"allowed_urls":["https://shop.test"]}]`
	if got := listed(t, vault, admin); got != want {
		t.Errorf("got %s", got)
	}
	first, err := vault.In("w").Reveal(admin, password, shop)
	must(t, err)
	must(t, os.Remove(filepath.Join(dir, "shop/..data")))
	link("..data", "..2")
	second, err := vault.In("w").Reveal(admin, password, shop)
	if masked := vault.In("w").Mask("first-value second-value"); err != nil || first.Value != "first-value" || second.Value != "second-value" || masked != "••• •••" {
		t.Errorf("got %v, %v, %q, %v", first, second, masked, err)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, files := range map[string][2]string{
		"BOM and CRLF": {"\uFEFFpa ss\r\n", "\uFEFF# staging\r\n\r\nhttps://other.test\r\n HTTPS://Shop.Test:443/ \r\n"},
		"UTF-16":       {"\xff\xfep\x00a\x00 \x00s\x00s\x00\r\x00\n\x00", "https://other.test, https://shop.test"},
	} {
		dir := folderOf(t, map[string]string{"shop/password": files[0], "shop/_allowed_urls": files[1], "shop/_allow_scripts": "True\n"})
		got, err := open(t, Options{Dirs: []string{dir}}).In("w").Reveal(admin, password, shop)
		if err != nil || got != (Revealed{"pa ss", true}) {
			t.Errorf("%s gave %v, %v", name, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"shop/password": "hunter2!", "shop/empty": "\n", "shop/totp": "hunter2!", "shop/_allowed_urls": shop, "shop/_roles": "qa\nbuyers",
		"nowhere/password": "hunter2!",
		"sloppy/password":  "hunter2!", "sloppy/_allowed_urls": "shop.test\nhttps://shop.test/login\nhttps://*.test\nhttps://a:hunter2!@shop.test",
	})
	vault := open(t, Options{Dirs: []string{dir}})
	member := func(roles ...string) caps.Caller { return caps.Caller{Kind: "oidc", Roles: roles} }
	for _, c := range []struct {
		caller            caps.Caller
		name, key, origin string
		want              fault.Code
	}{
		{admin, "shop", "password", "http://shop.test", fault.Forbidden},
		{admin, "shop", "password", "https://shop.test:8443", fault.Forbidden},
		{admin, "shop", "password", "https://shop.test.evil.test", fault.Forbidden},
		{admin, "shop", "password", "https://www.shop.test", fault.Forbidden},
		{admin, "shop", "password", "null", fault.Forbidden},
		{admin, "shop", "password", "", fault.Forbidden},
		{admin, "nowhere", "password", shop, fault.Forbidden},
		{admin, "sloppy", "password", shop, fault.Forbidden},
		{member(), "shop", "password", shop, fault.Forbidden},
		{member("QA", "sales"), "shop", "password", shop, fault.Forbidden},
		{admin, "shop", "_roles", shop, fault.NotFound},
		{admin, "shop", "../nowhere/password", shop, fault.NotFound},
		{admin, "shop/../shop", "password", shop, fault.NotFound},
		{admin, "shop", "empty", shop, fault.NotFound},
		{admin, "shop", "totp", shop, fault.NotFound},
	} {
		got, err := vault.In("w").Reveal(c.caller, api.SecretRef{Name: c.name, Key: c.key}, c.origin)
		if !fault.Is(err, c.want) || got.Value != "" || strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), dir) {
			t.Errorf("%+v gave %v, %v", c, got, err)
		}
	}
	_, err := vault.In("w").Reveal(member("buyers"), password, shop)
	must(t, err)

	all, own := listed(t, vault, admin), listed(t, vault, member("qa"))
	for _, want := range []string{"typed nowhere", "must start with https://", "Write https://shop.test", "wildcard", "empty: its file is empty", "not a TOTP seed"} {
		if !strings.Contains(all, want) || strings.Contains(all, "hunter2") {
			t.Errorf("want %q and no value in %s", want, all)
		}
	}
	if !strings.Contains(own, `"shop"`) || strings.Contains(own, `"sloppy"`) || listed(t, vault, member()) != "null" {
		t.Errorf("a member sees %s", own)
	}
}

func TestTheFirstFolderWinsAndAnEntryOverlaysIt(t *testing.T) {
	t.Setenv("SHOP_PIN", "from-env")
	first := folderOf(t, map[string]string{"shop/password": "from-first", "shop/_allowed_urls": "https://old.test"})
	second := folderOf(t, map[string]string{"shop/password": "from-second", "shop/extra": "x"})
	vault := open(t, Options{Dirs: []string{first, second}, Entries: map[string]Entry{"shop": {
		AllowedURLs: []string{shop},
		Keys:        map[string]Source{"pin": {Env: "SHOP_PIN"}, "other": {File: filepath.Join(second, "shop/password")}},
	}}})
	for key, want := range map[string]string{"password": "from-first", "pin": "from-env", "other": "from-second", "extra": ""} {
		if got, _ := vault.In("w").Reveal(admin, api.SecretRef{Name: "shop", Key: key}, shop); got.Value != want {
			t.Errorf("%s gave %q", key, got.Value)
		}
	}
	if _, err := vault.In("w").Reveal(admin, password, "https://old.test"); !fault.Is(err, fault.Forbidden) {
		t.Errorf("the replaced origin gave %v", err)
	}
}

func TestABadEntryStopsTheStart(t *testing.T) {
	for want, entries := range map[string]map[string]Entry{
		"is no name":  {"../x": {}},
		"exactly one": {"shop": {Keys: map[string]Source{"password": {Env: "A", Value: "b"}}}},
		"must start":  {"shop": {AllowedURLs: []string{"shop.test"}}},
	} {
		if _, err := New(Options{Entries: entries}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

// The codes are the test vectors of RFC 6238 for the time 1111111109.
func TestASeedTypesTheCurrentCode(t *testing.T) {
	const seed = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"
	options := Options{Entries: map[string]Entry{"shop": {AllowedURLs: []string{shop}, Keys: map[string]Source{
		"totp":   {Value: "gezd gnbv gy3t qojq gezd gnbv gy3t qojq"},
		"marked": {Value: seed, TOTP: true},
		"uri":    {Value: "otpauth://totp/Shop:ada?digits=8&algorithm=SHA256&secret=" + seed + "GEZDGNBVGY3TQOJQGEZA"},
	}}}}
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Unix(1111111109, 0)))
		before := open(t, options).In("w")
		for key, want := range map[string]string{"totp": "081804", "marked": "081804", "uri": "68084774"} {
			if got, err := before.Reveal(admin, api.SecretRef{Name: "shop", Key: key}, shop); got.Value != want {
				t.Errorf("%s gave %v, %v", key, got, err)
			}
		}
		time.Sleep(45 * time.Second)
		after := open(t, options).In("w")
		after.Remask(before.Used())
		for _, workspace := range []*Workspace{before, after} {
			if got := workspace.Mask("code 081804 at 17081804123"); got != "code ••• at 17081804123" {
				t.Errorf("got %q", got)
			}
		}
	})
}

func TestMaskingSurvivesARestart(t *testing.T) {
	options := Options{Dirs: []string{folderOf(t, map[string]string{"shop/password": "hunter2!"})}}
	used := []api.SecretRef{password, {Name: "shop", Key: "gone"}, {Name: "gone", Key: "password"}}
	workspace := open(t, options).In("w")
	workspace.Remask(used)
	if got := workspace.Mask("a hunter2!"); got != "a •••" || !slices.Equal(workspace.Used(), used) {
		t.Errorf("got %q, %v", got, workspace.Used())
	}
}

func TestASealKeepsPasswordsAndOldValuesMasked(t *testing.T) {
	withValue := func(token, value string) *Vault {
		return open(t, Options{Token: token, Entries: map[string]Entry{"shop": {AllowedURLs: []string{shop}, Keys: map[string]Source{"password": {Value: value}}}}})
	}
	first := withValue("token", "old-value-1").In("w")
	_, err := first.Reveal(caps.Caller{Kind: "admin", Admin: true}, api.SecretRef{Name: "shop", Key: "password"}, shop)
	must(t, err)
	first.NotePassword("typed-as-text-2")
	sealed := first.Seal()
	if strings.Contains(string(sealed), "old-value") || string(first.Seal()) != string(sealed) {
		t.Errorf("sealed as %q, then as %q", sealed, first.Seal())
	}

	second := withValue("token", "new-value-3")
	second.In("w").Remask(first.Used())
	must(t, second.In("w").Unseal(sealed))
	const text = "old-value-1 typed-as-text-2 new-value-3"
	if got := second.In("w").Mask(text); got != "••• ••• •••" || second.MaskLog(text) != got {
		t.Errorf("got %s, and in the log %s", got, second.MaskLog(text))
	}
	if second.In("other").Unseal(sealed) == nil || withValue("another token", "x").In("w").Unseal(sealed) == nil {
		t.Error("it opens in another workspace, or with another token")
	}
}
