package main

import (
	"os"
	"strings"
	"testing"
)

func sources(t *testing.T) (spec, table string) {
	specText, err := os.ReadFile("../../spec/openapi.yaml")
	if err != nil {
		t.Fatal(err)
	}
	tableText, err := os.ReadFile("../../capabilities.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(specText), string(tableText)
}

const (
	waveRoute = `paths:
  /browser/wave:
    post:
      operationId: wave
      tags: [Actions]
      description: Wave at the page.
      responses:
        '200': {description: Done., content: {application/json: {schema: {$ref: '#/components/schemas/ActionResult'}}}}
`
	waveRow = "{name: wave, owner: page, access: workspace, effect: adds, example: {}}"
)

func withWave(t *testing.T, route, row string) (*model, error) {
	spec, table := sources(t)
	return load([]byte(strings.Replace(spec, "paths:\n", route, 1)), []byte(strings.Replace(table, "\ntools:\n", "\ntools:\n"+row+"\n", 1)))
}

func TestARowAndARouteReachEverySurface(t *testing.T) {
	product, err := withWave(t, waveRoute, "  - "+waveRow)
	if err != nil {
		t.Fatal(err)
	}
	files, err := renderAdapters(product)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"gen/caps/owners.gen.go":      "Wave(ctx context.Context, call *Call, args api.WaveArgs) (*api.ActionResult, error)",
		"gen/httpgen/handlers.gen.go": `"POST /browser/wave"`,
		"gen/mcpgen/register.gen.go":  "handlers.Tool(caps.Wave)",
		"gen/parity/cases.gen.go":     "caps.Wave",
	} {
		if !strings.Contains(string(files[path]), want) {
			t.Errorf("%s lacks %s", path, want)
		}
	}
}

func TestAnIncompleteCapabilityIsRefused(t *testing.T) {
	for _, c := range []struct{ route, row, want string }{
		{waveRoute, "", "no row for [wave]"},
		{"paths:\n", "  - " + waveRow, "no free operation wave"},
		{waveRoute, "  - " + strings.Replace(waveRow, "access: workspace, ", "", 1), "needs access"},
		{waveRoute, "  - " + strings.Replace(waveRow, ", example: {}", "", 1), "needs an example"},
		{waveRoute, "  - " + strings.Replace(waveRow, "effect", "affect", 1), "affect"},
	} {
		if _, err := withWave(t, c.route, c.row); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v; want %s", err, c.want)
		}
	}
}

func TestTheReferenceDescribesQueryParameters(t *testing.T) {
	product, err := withWave(t, waveRoute, "  - "+waveRow)
	if err != nil {
		t.Fatal(err)
	}
	files, err := renderWiki(product)
	want := "| `level` | `all`, `warn`, `error` | The least severe level to list. Default `all`. |"
	if page := string(files[referenceDir+"/resources.md"]); err != nil || !strings.Contains(page, want) {
		t.Errorf("got %s, %v", page, err)
	}
}
