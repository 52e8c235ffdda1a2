package page

import (
	"bytes"
	"encoding/json/v2"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/fault"
)

func writeSecret(css, name string) api.WriteArgs {
	return api.WriteArgs{Selector: *byCSS(css), Secret: &api.SecretRef{Name: name, Key: "password"}, Clear: true}
}

func TestSecretIsTypedOnlyWhereItIsAllowedAndNeverShown(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *testPage) {
		p.html(`<style>input { caret-color: transparent; outline: 0; border: 0; display: block; height: 20px } p { height: 20px }</style>
			<input id=token oninput="copy.value = value; setAttribute('value', value); echo.textContent = 'Got ' + value"><input id=copy><p id=echo></p>
			<input id=model style="-webkit-text-security:disc" value="` + strings.Repeat("x", len(testSecret)) + `">
			<iframe src="` + p.otherSite + p.serve(`<input id=foreign>`) + `"></iframe>`)
		p.fails(p.Write, writeSecret("#foreign", "bank"), fault.Forbidden, p.otherSite)

		result := p.ok(p.Write, writeSecret("#token", "bank"))
		text, _ := json.Marshal(result)
		printed := p.stored(p.ok(p.Print, api.PrintArgs{Format: api.PrintFormatHTML}).File.URI)
		if p.mentions(result.Changed, "Got "); result.Value != nil || result.Warning != "" || strings.Contains(string(text)+printed, "heron") {
			t.Errorf("%s\n%s", text, printed)
		}
		picture := func(css string) []byte { return p.ok(p.Screenshot, api.ScreenshotArgs{Selector: byCSS(css)}).Image }
		for _, css := range []string{"#token", "#copy"} {
			if !bytes.Equal(picture(css), picture("#model")) {
				t.Errorf("%s is not drawn as dots", css)
			}
		}
		if jpeg, err := p.Peek(p.ctx); err != nil || !bytes.HasPrefix(jpeg, []byte("\xff\xd8")) {
			t.Errorf("Peek gave %d bytes and %v", len(jpeg), err)
		}
	})
}

func TestScriptsAndSecretsNeverShareAPage(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *testPage) {
		page := p.serve(`<input><iframe srcdoc="<p>Frame"></iframe>`)
		script := api.ExecuteScriptArgs{Script: "return document.querySelector('input')?.value.length"}
		p.open(page)
		p.ok(p.ExecuteScript, api.ExecuteScriptArgs{Frame: byCSS("iframe"), Script: "frameElement.hidden = true"})
		p.fails(p.Write, writeSecret("input", "bank"), fault.Forbidden, "Reload")
		p.ok(p.Tab, api.TabArgs{Action: api.TabActionOpen, URL: p.site + page})
		p.fails(p.Write, writeSecret("input", "bank"), fault.Forbidden, "tab 0")
		p.ok(p.Write, writeSecret("input", "lax"))
		p.mentions(string(p.ok(p.ExecuteScript, script).Result), "12")

		p.ok(p.Tab, api.TabArgs{Action: api.TabActionClose, Index: new(0)})
		p.ok(p.Navigate, api.NavigateArgs{History: api.HistoryMoveReload})
		p.ok(p.Write, writeSecret("input", "bank"))
		p.fails(p.ExecuteScript, script, fault.Forbidden, "holds a secret")
		p.fails(p.Assert, api.AssertArgs{Script: "return true"}, fault.Forbidden)
		p.write("input", "")
		p.ok(p.ExecuteScript, script)
	})
}
