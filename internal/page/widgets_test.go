package page

import (
	"encoding/json/v2"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/testbed"
)

// TestWidgets drives real widget libraries by role and name, and checks the state that each application ends with.
func TestWidgets(t *testing.T) {
	bundles := t.TempDir()
	runWidgetTool(t, "bundle.ts", bundles)
	site := httptest.NewServer(http.FileServer(http.Dir(bundles)))
	defer site.Close()

	for name, drive := range map[string]func(*testPage){
		"material":   driveMaterial,
		"pickers":    drivePickers,
		"components": driveComponents,
		"editors":    driveEditors,
		"sortable":   driveSortable,
	} {
		t.Run(name, func(t *testing.T) {
			eachBrowser(t, func(_ *testing.T, p *testPage) {
				p.ok(p.Navigate, api.NavigateArgs{URL: site.URL + "/" + name + ".html"})
				drive(p)
			})
		})
	}
	t.Run("roles and names agree with Playwright", func(t *testing.T) { compareWithPlaywright(t, site.URL) })
}

func driveMaterial(p *testPage) {
	p.enter("textbox", "Full name", "Mira Holt")
	p.enter("textbox", "Voucher", "spring")
	p.enter("textbox", "Notes", "Late\nQuiet")
	p.mentions(p.pressNamed("combobox", "Plan"), `option "Enterprise"`)
	p.pressNamed("option", "Enterprise")
	p.enter("combobox", "Plan", "Team")
	p.enter("combobox", "City", "Lis")
	p.pressNamed("option", "Lisbon")
	p.use("check", &api.Selector{Role: "checkbox", Name: "Send me news"})
	p.use("check", &api.Selector{Role: "switch", Name: "Dark mode"})
	p.use("check", &api.Selector{Role: "radio", Name: "Invoice"})
	p.enter("slider", "Volume", "70")
	p.pressNamed("radio", "4 Stars")
	p.pressNamed("tab", "Billing")
	p.mentions(p.pressNamed("button", "Advanced"), `link "Export my data"`)
	p.pressNamed("button", "Sort")
	p.pressNamed("menuitem", "Oldest")
	p.mentions(p.pressNamed("button", "Delete"), `dialog "Delete the account?" modal`)
	p.mentions(p.pressNamed("button", "Delete"), `gone: dialog "Delete the account?"`)
	p.wantState(`{"name": "Mira Holt", "code": "SPRING", "notes": "Late\nQuiet", "plan": "Team", "city": "Lisbon", "news": true,
		"dark": true, "pay": "invoice", "volume": 70, "stars": 4, "tab": 1, "sorted": "Oldest", "deleted": true}`)
}

func drivePickers(p *testPage) {
	p.mentions(p.pressNamed("combobox", "Flavour"), `option "Almond"`)
	p.pressNamed("option", "Vanilla")
	p.enter("combobox", "Toppings", "syr")
	p.pressNamed("option", "Syrup")
	p.pressNamed("combobox", "Toppings")
	p.pressNamed("option", "Nuts")
	p.pressNamed("textbox", "Arrival")
	p.mentions(p.pressNamed("button", "Next Month"), "April 2031")
	p.pressNamed("gridcell", "April 14th")
	p.enter("textbox", "Departure", "04/20/2031")
	p.wantState(`{"flavour": "Vanilla", "toppings": ["Syrup", "Nuts"], "arrival": "Mon Apr 14 2031", "departure": "Sun Apr 20 2031"}`)
}

func driveComponents(p *testPage) {
	p.enter("textbox", "Email", "mira@example.test")
	p.pressNamed("button", "Show password")
	if shown := p.outline(api.OutlineArgs{}).Outline + p.extract(api.ExtractArgs{Format: "html"}); strings.Contains(shown, "walrus") {
		p.t.Errorf("the password shows in\n%s", shown)
	}
	p.enter("textbox", "Password", "second-pelican")
	p.enter("textbox", "About you", "Gardener")
	p.mentions(p.pressNamed("combobox", "Size"), `option "Medium"`)
	p.pressNamed("option", "Medium")
	p.enter("combobox", "Size", "Large")
	p.use("check", &api.Selector{Role: "checkbox", Name: "I accept the terms"})
	p.use("check", &api.Selector{Role: "switch", Name: "Alerts"})
	p.use("check", &api.Selector{Role: "radio", Name: "Express"})
	p.ok(p.PressKey, api.PressKeyArgs{Key: "ArrowRight", Selector: &api.Selector{Role: "slider", Name: "Tip"}, WaitTimeout: patient})
	p.mentions(p.pressNamed("button", "Returns"), "Within thirty days.")
	p.mentions(p.pressNamed("tab", "Files"), `treeitem "March"`)
	p.pressNamed("button", "More")
	p.pressNamed("menuitem", "Share")
	p.mentions(p.pressNamed("button", "Order"), `dialog "Place the order?" modal`)
	p.pressNamed("button", "Confirm")
	p.wantState(`{"email": "mira@example.test", "password": "second-pelican", "bio": "Gardener", "size": "l", "terms": "yes",
		"alerts": "yes", "post": "fast", "tip": "3", "chosen": "share"}`)
}

func driveEditors(p *testPage) {
	p.enter("textbox", "Story", "Once 🎉\nTwice")
	p.enter("textbox", "Reply", "Thanks")
	p.pressNamed("button", "bold")
	p.ok(p.Write, api.WriteArgs{Selector: api.Selector{Role: "textbox", Name: "Reply"}, Text: new("!"), WaitTimeout: patient})
	p.wantState(`{"story": "Once 🎉\nTwice", "reply": [{"insert": "Thanks"}, {"insert": "!", "attributes": {"bold": true}}, {"insert": "\n"}]}`)
}

func driveSortable(p *testPage) {
	for from, to := range map[string]string{"Sweep": "Mop", "Finale": "Intro"} {
		result := p.ok(p.Drag, api.DragArgs{
			Selector: api.Selector{Role: "option", Name: from}, To: &api.Selector{Role: "option", Name: to}, WaitTimeout: patient,
		})
		p.mentions(result.Changed, from)
	}
	p.wantState(`{"chores": ["Dust", "Mop", "Sweep"], "songs": ["Finale", "Intro", "Ballad"]}`)
}

func compareWithPlaywright(t *testing.T, site string) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	var found struct {
		Controls      int      `json:"controls"`
		Disagreements []string `json:"disagreements"`
	}
	library := filepath.Join(testbed.Root(), "internal/page/script/read/index.ts")
	if err := json.Unmarshal(runWidgetTool(t, "agreement.ts", site, chromium, library), &found); err != nil {
		t.Fatal(err)
	}
	agreed := found.Controls - len(found.Disagreements)
	t.Logf("%d of %d controls agree; not %q", agreed, found.Controls, found.Disagreements)
	if found.Controls < 100 || agreed*100 < found.Controls*98 {
		t.Error("want at least 98% of at least 100")
	}
}

func runWidgetTool(t *testing.T, args ...string) []byte {
	t.Helper()
	var problems strings.Builder
	node := exec.CommandContext(t.Context(), "node", args...)
	node.Dir, node.Stderr = testbed.NPM(t, "widgets"), &problems
	output, err := node.Output()
	if err != nil {
		t.Fatalf("node %s: %v\n%s", args[0], err, &problems)
	}
	return output
}

func (p *testPage) enter(role, name, text string) {
	p.t.Helper()
	p.ok(p.Write, api.WriteArgs{Selector: api.Selector{Role: role, Name: name}, Text: &text, Clear: true, WaitTimeout: patient})
}

func (p *testPage) wantState(want string) {
	p.t.Helper()
	got := p.eval("return window.state")
	var gotValue, wantValue any
	p.check(json.Unmarshal([]byte(got), &gotValue))
	p.check(json.Unmarshal([]byte(want), &wantValue))
	if !reflect.DeepEqual(gotValue, wantValue) {
		p.t.Errorf("the application's state is\n%s\nwant\n%s", got, want)
	}
}
