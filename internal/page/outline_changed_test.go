package page

import (
	"slices"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/testbed"
)

func TestChangedHoldsWhatTheCallChanged(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *testPage) {
		p.open("read/changes.html")
		for _, step := range []struct{ role, name, want string }{
			{"button", "Fold", "Folded text"},
			{"button", "Fold", "gone: Folded text"},
			{"button", "Fold", "Folded text"},
			{"checkbox", "More", "@ checkbox \"More\" checked\nChecked text"},
			{"button", "Compute", "@ textbox \"Total\" value=\"42\"\n@ checkbox \"Agree\" checked"},
			{"button", "Widen", "Far text"},
			{"button", "Redraw", ""},
			{"button", "Rotate", "Plum\n @ button \"Eat\""},
			{"button", "Drop", "gone: Plum (2 lines)"},
			{"button", "Ask", "@ dialog \"Question\" modal\n Sure?\n @ button \"No\""},
			{"button", "No", `gone: dialog "Question"`},
			{"button", "Reveal", ""},
			{"button", "Count", "1 click"},
		} {
			p.wantLines("after "+step.name+", changed", p.pressNamed(step.role, step.name), step.want)
		}
		if changed := p.pressNamed("button", "Join"); !strings.Contains(changed, `textbox "Nickname" required invalid="`) {
			t.Errorf("a form that the browser refused changed %q", changed)
		}
		p.wantLines("after a hover, changed", p.use("hover", &api.Selector{Role: "button", Name: "Help"}).Changed, "Hovered text")
	})
}

func TestChangedSeesAScriptSetEveryRow(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *testPage) {
		p.open("read/large.html?elements=5000")
		p.eval(`document.querySelector('button').onclick = () => document.querySelectorAll('input').forEach(box => box.checked = true)`)
		result := p.use("click", &api.Selector{Text: "Count"})
		if lines := strings.Count(result.Changed, "checked") + result.More; lines != 500 {
			t.Errorf("%d lines changed, want 500", lines)
		}
	})
}

// The page makes seeded edits of many kinds. Whatever a whole outline gains must be in changed, and nothing else may.
func TestChangedAgreesWithTheOutline(t *testing.T) {
	eachBrowser(t, func(t *testing.T, p *testPage) {
		linesOf := func(outline string) []string {
			lines := strings.Split(refAtLineStart.ReplaceAllString(outline, ""), "\n")
			for i, line := range lines {
				lines[i] = strings.TrimSpace(line)
			}
			return slices.DeleteFunc(lines, func(line string) bool { return line == "" || strings.HasPrefix(line, "gone: ") })
		}
		p.open("read/edits.html")
		before, gained := linesOf(p.outline(api.OutlineArgs{}).Outline), 0
		for round := range testbed.Repeats(25, 300) {
			result := p.use("click", byCSS("#edit"))
			changed, after := linesOf(result.Changed), linesOf(p.outline(api.OutlineArgs{}).Outline)
			for _, line := range after {
				if !slices.Contains(before, line) {
					gained++
					if result.More == 0 && !slices.Contains(changed, line) {
						t.Fatalf("round %d (%s): changed lacks %q", round, p.eval("return edits"), line)
					}
				}
			}
			for _, line := range changed {
				if !slices.Contains(after, line) {
					t.Fatalf("round %d (%s): changed has %q, which the outline lacks", round, p.eval("return edits"), line)
				}
			}
			before = after
		}
		if gained == 0 {
			t.Error("the page never changed")
		}
	})
}
