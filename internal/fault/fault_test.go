package fault

import (
	"encoding/json/v2"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/spec"
)

func TestTheCodesAreThoseOfTheSpec(t *testing.T) {
	var doc struct {
		Components struct {
			Schemas struct{ ErrorCode struct{ Enum []Code } }
		}
	}
	if err := json.Unmarshal([]byte(spec.JSON), &doc, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatal(err)
	}
	want := slices.Sorted(slices.Values(doc.Components.Schemas.ErrorCode.Enum))
	if got := slices.Sorted(maps.Keys(statuses)); !slices.Equal(got, want) {
		t.Errorf("got %v; the spec has %v", got, want)
	}
}

func TestAnUncodedErrorKeepsItsTextFromTheCaller(t *testing.T) {
	cause := errors.New("open /private/path")
	if coded := From(cause); coded.Code != Internal || strings.Contains(coded.Message, "private") || !errors.Is(coded, cause) {
		t.Errorf("got %+v", coded)
	}
}
