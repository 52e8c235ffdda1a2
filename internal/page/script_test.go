package page

import (
	"bytes"
	"image"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/fault"
)

func TestScriptReturnsPlainJSON(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *testPage) {
		p.html(`<meta http-equiv=Content-Security-Policy content="script-src 'nonce-n'"><p id=x></p>
			<script nonce=n>var job = 'mine'; Array.prototype.toJSON = () => 'broken'; JSON = Map = Promise = null</script>`)
		for expression, want := range map[string]string{
			`{a: [1, undefined, NaN], b: undefined, c: '"\\\n'}`: `{"a":[1,null,null],"c":"\"\\\n"}`,
			`[job, await 2, new Date(0), new Set([1]), 1n]`:      `["mine",2,"1970-01-01T00:00:00.000Z",[1],"1"]`,
			`(o => o.self = o)({})`:                              `{"self":"[circular]"}`,
			`[x, '🌍'.slice(0, 1)]`:                               `["<p id=\"x\">","�"]`,
			`undefined // a comment`:                             ``,
		} {
			p.holds(expression, want)
		}
		p.mentions(string(p.ok(p.ExecuteScript, api.ExecuteScriptArgs{Script: "return args[0] + arguments[1].n", Args: []any{"`${a}\u2028", map[string]any{"n": 1}}}).Result), "`${a}")
		long := p.ok(p.ExecuteScript, api.ExecuteScriptArgs{Script: `return '"'.repeat(1e6)`, MaxChars: 100})
		if !long.Truncated || len(long.Result) > 102 || !long.Result.IsValid() {
			t.Errorf("%+v", long)
		}
		p.fails(p.ExecuteScript, api.ExecuteScriptArgs{Script: "throw new Error('boom' + '🌍'[0])"}, fault.ScriptError, "boom")
		p.fails(p.ExecuteScript, api.ExecuteScriptArgs{Script: "return ("}, fault.ScriptError, "SyntaxError")
		p.mentions(p.ok(p.ExecuteScript, api.ExecuteScriptArgs{Script: "location = args[0]", Args: []any{p.serve("Elsewhere")}}).Changed, "Elsewhere")
	})
}

func TestAssert(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *testPage) {
		p.html(`<p id=state>Working</p><p id=spinner>Wait</p><p id=blink>On</p>
			<script>setTimeout(() => { state.textContent = 'All  DONE'; spinner.hidden = true; window.app = {ready: true} }, 700); setInterval(() => blink.hidden = !blink.hidden, 150)</script>`)
		for _, args := range []api.AssertArgs{
			{Script: "return app.ready"}, {Selector: byCSS("#state"), Text: "all done", StableFor: 0.1},
			{Selector: byCSS("#spinner"), State: api.ElementStateHidden}, {Selector: byCSS("#never"), State: api.ElementStateHidden}, {URL: "/inline/"},
		} {
			args.WaitTimeout = patient
			p.ok(p.Assert, args)
		}
		for says, args := range map[string]api.AssertArgs{
			"returned false": {Script: "return false"}, "returned nothing": {Script: "true"}, "All DONE": {Selector: byCSS("#state"), Text: "Working"},
			"is hidden": {Selector: byCSS("#spinner")}, "still visible": {Selector: byCSS("#state"), State: api.ElementStateHidden},
			"Wrong page. The URL is": {URL: "/cart", Message: "Wrong page"}, "#blink": {Selector: byCSS("#blink"), StableFor: 5, WaitTimeout: 0.3},
		} {
			p.fails(p.Assert, args, fault.AssertionFailed, says)
		}
		p.fails(p.Assert, api.AssertArgs{NoErrors: true}, fault.InvalidArgument, "capture")
		p.opts.Errors = func() (string, bool) { return "GET /api 500", true }
		defer func() { p.opts.Errors = nil }()
		p.fails(p.Assert, api.AssertArgs{NoErrors: true}, fault.AssertionFailed, "GET /api 500")
	})
}

func TestScreenshotAndPrint(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *testPage) {
		framed := p.serve(`<div id=framed style="margin:20px;width:60px;height:30px;background:red"></div>`)
		p.html(`<body style="margin:0;height:3000px"><input type=password value=prefilled><p id=host></p>
			<div id=low style="position:absolute;top:1500px;width:100px;height:1000px;background:red"></div>
			<iframe src="` + p.otherSite + framed + `" style="position:absolute;top:900px;left:300px"></iframe>
			<script>host.attachShadow({mode: 'open'}).innerHTML = '<b>Sha' + 'dow</b>'</script>`)
		for css, size := range map[string]image.Point{"#low": {100, 1000}, "#framed": {60, 30}} {
			picture, _, err := image.Decode(bytes.NewReader(p.ok(p.Screenshot, api.ScreenshotArgs{Selector: byCSS(css)}).Image))
			p.check(err)
			for _, corner := range []image.Point{{1, 1}, size.Sub(image.Pt(2, 2))} {
				if _, green, _, _ := picture.At(corner.X, corner.Y).RGBA(); green != 0 || picture.Bounds().Size() != size {
					t.Errorf("%s: the picture is %v, with %v at %v", css, picture.Bounds(), picture.At(corner.X, corner.Y), corner)
				}
			}
		}
		full := p.ok(p.Screenshot, api.ScreenshotArgs{FullPage: true, Format: api.ImageFormatJpeg, Save: true, Filename: "whole"})
		if full.Height < 3000 || full.File.Name != "whole.jpeg" || p.stored(full.File.URI) != string(full.Image) {
			t.Errorf("%d pixels high, in %+v", full.Height, full.File)
		}
		p.mentions(p.stored(p.ok(p.Print, api.PrintArgs{Paper: api.PaperA5, Landscape: true}).File.URI)[:4], "%PDF")
		html := p.stored(p.ok(p.Print, api.PrintArgs{Format: api.PrintFormatHTML}).File.URI)
		if p.mentions(html, "<!doctype html>", "<b>Shadow</b>", "</html>"); strings.Contains(html, "prefilled") {
			t.Error("the printed page holds a password")
		}
	})
}

func TestAssertShowsAPartialMatchAndWhatCameLate(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *testPage) {
		p.html(`<p id=state>This can be merged now.</p><button onclick="setTimeout(() => state.innerHTML = '<p>Done<p>In 3 steps', 600)">Merge it</button>`)
		p.mentions(p.ok(p.Assert, api.AssertArgs{Text: "Merged"}).Warning, "This can be merged now.")
		p.mentions(p.ok(p.Assert, api.AssertArgs{Selector: &api.Selector{Role: "button", Name: "Merge"}}).Warning, `"Merge it"`)
		clicked := p.click("button")
		done := p.ok(p.Assert, api.AssertArgs{Text: "Done", WaitTimeout: patient})
		if p.mentions(clicked.Changed+done.Changed, "In 3 steps"); done.Warning != "" {
			t.Error(done.Warning)
		}
	})
}
