package webdriver

import (
	"encoding/json/v2"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/internal/backend"
)

func encode(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestHostDecidesTheSandboxAndTheCache(t *testing.T) {
	for _, c := range []struct {
		host Host
		flag string
		want bool
	}{
		{Host{}, "--no-sandbox", false},
		{Host{Root: true}, "--no-sandbox", true},
		{Host{}, "BackForwardCache", true},
		{Host{StockNavigation: true}, "BackForwardCache", false},
	} {
		if got := strings.Contains(encode(t, For(backend.Spec{}, c.host)), c.flag); got != c.want {
			t.Errorf("%+v: has %s = %t", c.host, c.flag, got)
		}
	}
}

func TestTheOperatorsCapabilitiesAreMergedAndLeftUnchanged(t *testing.T) {
	spec := backend.Spec{Headless: true, Capabilities: map[string]any{
		ChromeOptions:             map[string]any{"args": []any{"--mute-audio"}, "prefs": map[string]any{"translate.enabled": true}},
		"se:name":                 "shop",
		"webSocketUrl":            false,
		"unhandledPromptBehavior": "accept",
	}}
	before := encode(t, spec.Capabilities)
	got := encode(t, For(spec, Host{}))
	for _, want := range []string{`"--headless","--mute-audio"]`, `"translate.enabled":true`, `"credentials_enable_service":false`, `"se:name":"shop"`, `"webSocketUrl":true`, `"default":"ignore"`} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in %s", want, got)
		}
	}
	if encode(t, spec.Capabilities) != before {
		t.Error("the operator's capabilities were changed")
	}
}

func TestFirefoxWithAWindowShowsNoFilePicker(t *testing.T) {
	if got := encode(t, For(backend.Spec{Browser: backend.Firefox}, Host{})); !strings.Contains(got, `"remote.bidi.dismiss_file_pickers.enabled":true`) {
		t.Errorf("got %s", got)
	}
}
