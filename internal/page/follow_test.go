package page

import (
	"testing"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/fault"
)

// A follower that its call leaves behind must take nothing from the next call.
func TestACallThatIsCutShortLeavesTheNextItsNews(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *testPage) {
		p.settlePatiently()
		script := func(text string) api.ExecuteScriptArgs { return api.ExecuteScriptArgs{Script: text} }
		next := p.serve("<title>Next</title>")

		p.html(`<input oninput="alert(1); out.textContent = 'Typed'"><p id=out>Old</p><button onclick="out.textContent = 'Sent'">Go</button>`)
		field := api.FormField{Selector: api.Selector{CSS: "input"}, Text: new("a")}
		p.fails(p.FillForm, api.FillFormArgs{Fields: []api.FormField{field}, Click: &api.Selector{CSS: "button"}}, fault.DialogOpen)
		p.mentions(p.ok(p.Dialog, api.DialogArgs{}).Changed, "Typed")
		p.mentions(p.click("button").Changed, "Sent")

		p.fails(p.ExecuteScript, script("setTimeout(() => {}, 400); throw 1"), fault.ScriptError)
		p.ok(p.ExecuteScript, script("if (confirm('One') && confirm('Two')) location = '"+next+"'"))
		p.fails(p.Interact, clickOn("button"), fault.DialogOpen)
		p.mentions(p.ok(p.Dialog, api.DialogArgs{}).Dialog.Message, "Two")
		p.mentions(p.ok(p.Dialog, api.DialogArgs{}).Title, "Next")

		p.ok(p.ExecuteScript, script("onpopstate = () => document.body.append('Back again'); history.pushState(0, '', '#on')"))
		p.mentions(p.ok(p.ExecuteScript, script("history.back()")).Changed, "Back again")
	})
}
