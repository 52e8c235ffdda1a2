package args

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

func check(capability *caps.Capability, text string) (string, error) {
	values, err := Parse(capability, []byte(text))
	if err != nil {
		return "", err
	}
	checked, problems := Check(capability.Args, values, Options{})
	if problems != nil {
		return "", Refusal(problems)
	}
	encoded, err := json.Marshal(checked)
	return string(encoded), err
}

func TestValuesTakeTheirDeclaredTypes(t *testing.T) {
	for _, c := range []struct {
		capability *caps.Capability
		given      string
		want       string
	}{
		{caps.Write, `{"selector":"{\"ref\":\"e3\",\"nth\":\"1\"}","text":12345678901234567890,"clear":"False","wait_timeout":"0.5"}`,
			`{"clear":false,"selector":{"nth":1,"ref":"e3"},"text":"12345678901234567890","wait_timeout":0.5}`},
		{caps.Write, `{"selector":{"css":"a","role":null},"text":"","secret":null,"submit":"","toolCallId":"x"}`,
			`{"clear":true,"selector":{"css":"a"},"text":"","wait_timeout":5}`},
		{caps.Interact, `{"action":"Click","modifiers":"shift"}`, `{"action":"click","modifiers":["Shift"],"wait_timeout":5}`},
		{caps.ExecuteScript, `{"script":"x","args":"[null,\"5\",{\"a\":null}]"}`, `{"args":[null,"5",{"a":null}],"script":"x"}`},
		{caps.Navigate, `{"url":{"a":1},"url":"a\u00e9\ud83d"}`, "{\"url\":\"aé\uFFFD\"}"},
		{caps.Write, `{"selector":"x","selector":{"css":"a"},"text":1e400}`, `{"clear":true,"selector":{"css":"a"},"text":"1e400","wait_timeout":5}`},
		{caps.EndBrowser, ``, `{}`},
		{caps.Navigate, "\uFEFF{\"url\":\"a\"}\r\n", `{"url":"a"}`},
	} {
		if got, err := check(c.capability, c.given); err != nil || got != c.want {
			t.Errorf("%s gave %s, %v; want %s", c.given, got, err, c.want)
		}
	}
}

func TestRefusalsNameTheArgumentAndNeverItsValue(t *testing.T) {
	for _, c := range []struct {
		capability *caps.Capability
		given      string
		want       string
	}{
		{caps.Navigate, `{"ulr":"hunter2"}`, "ulr is not an argument. Use: history, url."},
		{caps.Write, `{"selector":{"css":"a"},"txt":"hunter2"}`, "txt is not an argument. Did you mean text?"},
		{caps.Write, `{"text":"hunter2","clear":"hunter2"}`, "clear must be true or false. selector is required."},
		{caps.Write, `{"selector":"hunter2"}`, "selector must be an object with keys from: css, name, nth, ref, role, text, xpath."},
		{caps.FillForm, `{"fields":[{"selector":{"css":"a","nth":-1}}]}`, "fields.0.selector.nth must be from 0 to 2147483647."},
		{caps.FillForm, `{"fields":[null]}`, "fields.0 must be an object"},
		{caps.FillForm, `{"fields":[]}`, "fields must not be empty."},
		{caps.Interact, `{"action":"hunter2","wait_timeout":301}`, "wait_timeout must be from 0 to 300."},
		{caps.Resize, `{"width":1.5,"height":"NaN"}`, "height must be a whole number. width must be a whole number."},
		{caps.DeleteFlow, `{"name":"../hunter2"}`, "name must match"},
		{caps.Write, `{"text":hunter2}`, "not valid at byte"},
		{caps.Write, `{"text":"hunter2"`, "cut short"},
		{caps.Write, `{} {}`, "text follows"},
		{caps.Write, `["hunter2"]`, "must be a JSON object"},
	} {
		_, err := check(c.capability, c.given)
		if !fault.Is(err, fault.InvalidArgument) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v; want %q", c.given, err, c.want)
		}
	}
}

func TestOnlyAnUploadMayPassTheRequestLimit(t *testing.T) {
	request := `{"selector":{"css":"a"},"text":"` + strings.Repeat("a", MaxRequestBytes) + `"}`
	if _, err := check(caps.Write, request); !fault.Is(err, fault.TooLarge) {
		t.Errorf("write gave %v", err)
	}
	if _, err := check(caps.UploadFile, request); err != nil {
		t.Errorf("upload_file gave %v", err)
	}
}

func TestAPlaceholderPassesForAnyType(t *testing.T) {
	options := Options{Placeholder: func(text string) bool { return text == "${n}" }}
	checked, problems := Check(caps.Resize.Args, map[string]any{"width": "${n}", "height": "wide"}, options)
	if checked["width"] != "${n}" || len(problems) != 1 || problems[0].Path != "height" {
		t.Errorf("got %v, %v", checked, problems)
	}
}
