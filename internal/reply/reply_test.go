package reply

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func awkwardText(most int) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		unit := rapid.StringOfN(rapid.RuneFrom([]rune("ab \n\"\x01é🎉")), 0, 12, -1).Draw(t, "unit")
		return strings.Repeat(unit, rapid.IntRange(1, most).Draw(t, "times"))
	})
}

func anyJSON(depth int) *rapid.Generator[any] {
	leaves := rapid.OneOf(awkwardText(200).AsAny(), rapid.Int().AsAny())
	if depth == 0 {
		return leaves
	}
	inner := anyJSON(depth - 1)
	return rapid.OneOf(leaves, rapid.SliceOfN(inner, 0, 12).AsAny(), rapid.MapOfN(awkwardText(3), inner, 0, 12).AsAny())
}

type paged struct {
	Title     string   `json:"title"`
	Text      string   `json:"text,omitzero"`
	Items     []string `json:"items,omitzero"`
	Truncated bool     `json:"truncated,omitzero"`
	Next      int      `json:"next_offset,omitzero"`
}

func readPages(t *rapid.T, whole paged, field string, maxChars int) (pages []paged) {
	result, _ := Encode(whole)
	for offset := 0; ; {
		var page paged
		if err := json.Unmarshal(Page(result, field, offset, maxChars), &page); err != nil {
			t.Fatal(err)
		}
		if pages = append(pages, page); !page.Truncated {
			return pages
		}
		if page.Next <= offset {
			t.Fatalf("next_offset went from %d to %d", offset, page.Next)
		}
		offset = page.Next
	}
}

func TestPagesJoinUpToTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole, maxChars := awkwardText(40).Draw(t, "text"), rapid.IntRange(1, 200).Draw(t, "max")
		var joined strings.Builder
		for _, page := range readPages(t, paged{Text: whole}, "text", maxChars) {
			if joined.WriteString(page.Text); Chars(page.Text) > max(maxChars, 2) {
				t.Fatalf("a page has %d characters", Chars(page.Text))
			}
		}
		if joined.String() != whole {
			t.Fatalf("joined %q", joined.String())
		}
	})
}

func TestPagesOfItemsLoseNone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := rapid.SliceOfN(awkwardText(2), 1, 60).Draw(t, "items")
		var joined []string
		for _, page := range readPages(t, paged{Items: whole}, "items", 200) {
			joined = append(joined, page.Items...)
		}
		if !slices.Equal(joined, whole) {
			t.Fatalf("joined %q", joined)
		}
	})
}

func TestAPageLeavesRoomForTheRestOfTheResult(t *testing.T) {
	result, _ := Encode(paged{Title: strings.Repeat("t", 50_000), Text: strings.Repeat("x", 50_000)})
	if size := Chars(Page(result, "text", 0, DefaultMaxChars)); size > DefaultMaxChars || size < DefaultMaxChars-100 {
		t.Errorf("the result has %d characters", size)
	}
}

func TestFitKeepsValidJSONWithinTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(300, 5000).Draw(t, "limit")
		result, _ := Encode(struct {
			URL    string `json:"url"`
			Result any    `json:"result"`
		}{"http://shop.test/", anyJSON(2).Draw(t, "result")})
		fitted := Fit(result, limit, "Ask for more.")
		var read struct {
			URL       string `json:"url"`
			Truncated bool   `json:"truncated"`
		}
		if err := json.Unmarshal(fitted, &read); err != nil || Chars(fitted) > limit {
			t.Fatalf("%d characters, %v: %s", Chars(fitted), err, fitted)
		}
		if read.URL != "http://shop.test/" || read.Truncated != (Chars(result) > limit) {
			t.Fatalf("got %s", fitted)
		}
	})
}

func TestFitSaysTruncatedOnceAndOnlyIfItCut(t *testing.T) {
	if got := Fit(jsontext.Value(`{"result":1}`), 5, "More."); string(got) != `{"result":1}` {
		t.Errorf("got %s", got)
	}
	cutBefore := `{"result":"` + strings.Repeat("a", 1000) + `","truncated":true}`
	if got := Fit(jsontext.Value(cutBefore), 1000, "More."); !got.IsValid() || !strings.HasSuffix(string(got), `…","truncated":true,"note":"More."}`) {
		t.Errorf("got %s", got)
	}
}

func TestFitCutsDeepNestingAndLeavesTheImage(t *testing.T) {
	image := strings.Repeat("A", 1000)
	result := `{"image":"` + image + `","result":` + strings.Repeat("[", 5000) + strings.Repeat("]", 5000) + `}`
	fitted := Fit(jsontext.Value(result), 500, "")
	if !fitted.IsValid() || !strings.Contains(string(fitted), image) || len(fitted) > 1520 {
		t.Errorf("got %s", fitted)
	}
}

type typed struct{}

func (typed) MaskSecrets(text string) string {
	return strings.NewReplacer("1234", "•", "title", "•").Replace(text)
}
func (m typed) Mask(text string) string {
	return strings.ReplaceAll(m.MaskSecrets(text), "password", "•")
}

func TestMaskHidesPageDataAndKeepsOurStructure(t *testing.T) {
	for given, want := range map[string]string{
		`{"title":"a 1234 password","total":1234,"image":"1234"}`: `{"title":"a • •","total":1234,"image":"1234"}`,
		`{"result":{"title":[1234,"\u0031234","password"]}}`:      `{"result":{"•":["•","•","password"]}}`,
		`{"storage":[{"local_storage":{"1234":"x"}}]}`:            `{"storage":[{"local_storage":{"•":"x"}}]}`,
	} {
		if masked, err := Mask(jsontext.Value(given), typed{}); err != nil || string(masked) != want {
			t.Errorf("%s gave %s, %v", given, masked, err)
		}
	}
}
