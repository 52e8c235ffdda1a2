package flow

import (
	"strings"
	"testing"

	"github.com/browserflow/browserflow/gen/api"
)

func fill(tool string, args, params map[string]any) (map[string]any, error) {
	flow, invalid := compile("", document{parameters: anyValues(params), steps: []api.Step{{Tool: tool, Args: args}}})
	if invalid != nil {
		return nil, invalid
	}
	return values(params).substitute(flow.steps[0])
}

func TestSubstitution(t *testing.T) {
	type object = map[string]any
	params := object{"q": `a&b "c"`, "n": 3.0, "again": "${n}", "base": "https://shop.test", "list": []any{"x", "y"}, "big": strings.Repeat("x", maxBytes/2+1),
		"fields": `[{"selector":{"css":"a"},"secret":{"name":"shop","key":"password"}}]`}
	for _, c := range []struct {
		tool string
		args object
		want string
	}{
		{"dialog", object{"text": "${again} $${n} ${ n } ${list.1} ${list}"}, `"text":"${n} ${n} 3 y [\"x\",\"y\"]"`},
		{"resize", object{"width": "${n}"}, `"width":3`},
		{"navigate", object{"url": "${base}/find?q=${q}&n=${n}"}, `"https://shop.test/find?q=a%26b%20%22c%22&n=3"`},
		{"navigate", object{"url": "${base}/copy/${base}"}, `"https://shop.test/copy/https:%2F%2Fshop.test"`},
		{"navigate", object{"url": "http://${q}/${q}"}, `"http://a&b \"c\"/a&b%20%22c%22"`},
		{"extract", object{"selector": object{"css": `a[title="${q}"]:nth-child(${n})`}}, `a[title=\"a&b \\\"c\\\"\"]:nth-child(3)`},
		{"extract", object{"selector": object{"xpath": `//a[.='${q}']`}}, `//a[.='a&b \"c\"']`},
		{"extract", object{"selector": object{"xpath": `//a[.="${q}"]`}}, "XPath cannot escape"},
		{"extract", object{"selector": `{"text":"${q}"}`}, `"selector":{"text":"a&b \"c\""}`},
		{"execute_script", object{"script": "return `${args[0]} ${x}`", "args": []any{"${n}"}}, "\"args\":[3],\"script\":\"return `${args[0]} ${x}`\""},
		{"execute_script", object{"script": "return `${q}`"}, "would become code"},
		{"assert", object{"script": "return '${other}'"}, "would become code"},
		{"write", object{"selector": object{"css": "a"}, "secret": "${q}"}, "names its secrets outright"},
		{"fill_form", object{"fields": "${fields}"}, "names its secrets outright"},
		{"dialog", object{"text": "${big}${big}"}, "over 1 MiB"},
		{"dialog", object{"text": "${list.2}"}, "${list.2} has no value"},
	} {
		filled, err := fill(c.tool, c.args, params)
		got := string(jsonOf(filled))
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%.100v gave %.200s, want %s", c.args, got, c.want)
		}
	}
}

func TestParameters(t *testing.T) {
	flow := parsed(t, `
parameters:
  required: [id]
  properties:
    id: {type: string, pattern: "^\\d+$", default: "1"}
    count: {type: integer, default: 2, enum: [2, 4000000000]}
    gift: {type: boolean}
    note:
steps: [{tool: dialog, args: {text: "${note}"}}]`)
	bound, err := flow.Bind(map[string]any{"id": 17.0, "count": "4000000000", "gift": "False", "note": ""})
	must(t, err)
	equalJSON(t, bound, `{"count":4000000000,"gift":false,"id":"17","note":""}`)

	_, err = flow.Bind(map[string]any{"count": "hunter2", "gfit": true})
	for _, want := range []string{"id is missing", "note is missing", "count must fit", "no parameter gfit"} {
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func FuzzSubstitution(f *testing.F) {
	for _, seed := range []string{"", "$", "${", "$${a}", "$$${a}", "${a}${a}", "${${a}}", "${a.b} ${steps.x.y}", `"${a}"`} {
		f.Add(seed, "${a}")
	}
	f.Fuzz(func(t *testing.T, text, value string) {
		params := map[string]any{"a": value}
		typed := func(template string) (any, error) {
			filled, err := fill("dialog", map[string]any{"text": template}, params)
			return filled["text"], err
		}
		if _, err := typed(text); err != nil && !strings.Contains(text, "${") {
			t.Fatalf("plain text gave %v", err)
		}
		// Escaped text stays as it was, and a value is never read again.
		if got, err := typed("${a}" + escape(text) + " ${a}"); got != value+text+" "+value {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}
