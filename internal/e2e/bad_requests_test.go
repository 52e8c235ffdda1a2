package e2e

import (
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/apptest"
	"github.com/browserflow/browserflow/internal/testbed"
)

// oddTexts could trip whatever parses, stores or quotes a string. None is an address.
var oddTexts = []string{" ", ".", "..", "../x", "a/b", `a\b`, "\x00", "%zz", "${x}", `"'<&>`, "\u202e🎉", "a\nb", strings.Repeat("é", 5000)}

// plausible is the least value that a schema allows.
func plausible(schema *caps.Schema) any {
	switch {
	case schema.Enum != nil:
		return schema.Enum[0]
	case schema.Properties["css"] != nil:
		return args{"css": "#name"}
	case schema.Type == "object":
		object := args{}
		for _, name := range schema.Required {
			object[name] = plausible(schema.Properties[name])
		}
		return object
	case schema.Type == "array" && schema.Items != nil:
		return []any{plausible(schema.Items)}
	case schema.Minimum != nil:
		return *schema.Minimum
	}
	return map[string]any{"string": "x", "boolean": true, "integer": 1, "number": 1}[schema.Type]
}

// spoilt lists values that break a schema or lie at its edges, each in one place.
func spoilt(schema *caps.Schema) []any {
	values := []any{nil, true, -1, 0.5, 1e300, "", []any{}, []any{nil, []any{}}, args{}, args{"unknown": 1}}
	if schema.Minimum != nil {
		values = append(values, *schema.Minimum-1, *schema.Minimum)
	}
	if schema.Maximum != nil {
		values = append(values, *schema.Maximum+1)
	}
	if schema.Type == "string" {
		for _, text := range slices.Concat(oddTexts, schema.Enum) {
			values = append(values, text)
		}
	}
	if schema.Items != nil {
		for _, item := range spoilt(schema.Items) {
			values = append(values, []any{item})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		for _, value := range spoilt(schema.Properties[name]) {
			object := plausible(schema).(args)
			object[name] = value
			values = append(values, object)
		}
	}
	return values
}

// harmless keeps a call short, and its browser away from any address.
func harmless(capability *caps.Capability, given args) args {
	if url, isText := given["url"].(string); isText && url != "" || given["url"] != nil && !isText {
		given["url"] = "about:" + strings.Repeat("\x00", len(url)%2) + url
	}
	for name, brief := range map[string]any{"wait_timeout": 0, "selector": args{"css": "#name"}} {
		if capability.Args.Properties[name] != nil && given[name] == nil && capability != caps.Assert {
			given[name] = brief
		}
	}
	if capability == caps.Assert && given["wait_timeout"] == nil {
		given["wait_timeout"] = 0
	}
	return given
}

func TestNoBadRequestBreaksTheServer(t *testing.T) {
	server, site := apptest.Serve(t, "--telemetry-audit=false"), shop(t)
	admin, random := apptest.Credential{Token: server.Token, Workspace: "w"}, rand.New(rand.NewPCG(1, 2))
	client, overMCP, sent := server.REST(t, "w"), server.MCP(t, "w"), 0
	for _, capability := range caps.All {
		if capability.Kind == caps.KindInternal {
			continue
		}
		if client.Must("read_current", nil).Fields["capture"] != true || client.Call("navigate", args{"url": site}).Code != "" {
			client.Must("open_session", args{"url": site, "capture": true})
		}
		check := func(way string, given any, result apptest.Result, err error) {
			sent++
			if err != nil || result.Code == "internal" || result.Status == http.StatusInternalServerError || result.Status >= http.StatusBadRequest && result.Fields["code"] == nil {
				t.Errorf("%s by %s with %.200q gave %d %.300s, %v", capability.Name, way, given, result.Status, result, err)
			}
		}
		requests := spoilt(capability.Args)
		random.Shuffle(len(requests), func(i, j int) { requests[i], requests[j] = requests[j], requests[i] })
		most := testbed.Repeats(12, len(requests))
		if capability == caps.OpenSession { // Each that is valid starts a browser.
			most /= 12
		}
		for _, request := range requests[:min(most, len(requests))] {
			given, isObject := request.(args)
			// A stream that is asked for rightly never ends.
			if !isObject || capability.Streams && given["unknown"] == nil {
				continue
			}
			given = harmless(capability, given)
			for _, route := range capability.Routes {
				result, err := server.Send(admin, capability, route, given)
				check(route.Path, given, result, err)
			}
			if capability.Kind == caps.KindResource || capability.Kind == caps.KindTool && (capability.Routes == nil || random.IntN(4) == 0) {
				result, err := overMCP.Try(capability.Name, given)
				check("MCP", given, result, err)
			}
		}
		for _, route := range capability.Routes {
			for _, body := range []string{"{", "[]", "7", "{}{}", "\xff", strings.Repeat("[", 20_000), `{"a":` + strings.Repeat("[", 9000) + strings.Repeat("]", 9000) + "}"} {
				result, err := server.Request(admin, route.Method, pathFiller.Replace(strings.Replace(route.Path, "{key}", "w", 1)), []byte(body))
				if check(route.Path, body, result, err); result.Status != http.StatusBadRequest {
					t.Errorf("%s %s took the body %.20q: %d", route.Method, route.Path, body, result.Status)
				}
			}
		}
	}
	t.Logf("%d requests", sent)
	if _, failures, failed := strings.Cut(server.Log(), "call failed"); failed {
		t.Errorf("the server logged a failure: %.2000s", failures)
	}
}

// Selectors are parsed in the page, so this needs a browser.
func FuzzSelectors(f *testing.F) {
	client := apptest.Serve(f, "--telemetry-audit=false").REST(f, "w")
	client.Must("navigate", args{"url": shop(f)})
	for _, text := range append(oddTexts, "h1", "a[[", "p >", `[id="a,b"], :is(p`, `#\`, "/* */", "count(//p)", "//p/text()", "//@id", "/", "//x:y", "e1", "e99999999999999999999", "(?", "constructor") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, selector := range []args{{"css": text}, {"xpath": text}, {"text": text}, {"ref": text}, {"role": text}, {"role": "button", "name": text}} {
			result, err := client.Try("extract", args{"selector": selector, "wait_timeout": 0})
			if err != nil || !slices.Contains([]string{"", "invalid_argument", "not_found", "ambiguous", "stale_ref", "too_large"}, result.Code) {
				t.Errorf("%.200q gave %.300s, %v", selector, result, err)
			}
		}
	})
}
