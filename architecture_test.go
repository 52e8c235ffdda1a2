package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/browserflow/browserflow/"

// layers lists the packages from the top down. A package imports only those after it.
var layers = strings.Fields(`
	internal/e2e internal/apptest internal/app
	internal/httpapi internal/mcpserver internal/runner internal/doctor
	internal/cluster internal/call
	internal/console internal/flow internal/guide internal/session internal/capture internal/sitedata internal/recording
	internal/page internal/monitor
	internal/testbed internal/grid internal/local internal/child internal/webdriver
	internal/telemetry internal/backend internal/bidi
	internal/auth internal/files internal/secret internal/config internal/workspace
	internal/args internal/reply internal/bus internal/fault internal/wait
	gen/parity gen/httpgen gen/mcpgen gen/client gen/caps gen/api
	spec ui wiki
`)

func TestImportsPointOneWay(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./internal/...", "./gen/...", "./tools/capgen").Output()
	if err != nil {
		t.Fatal(err)
	}
	// A package's own sub-packages share its place.
	place := func(path string) int {
		return slices.IndexFunc(layers, func(layer string) bool { return strings.HasPrefix(path+"/", module+layer+"/") })
	}
	for line := range strings.Lines(string(listing)) {
		importer, imports, _ := strings.Cut(line, " ")
		generator := importer == module+"tools/capgen"
		if place(importer) < 0 && !generator {
			t.Errorf("%s has no place in the layers", importer)
		}
		for imported := range strings.FieldsSeq(imports) {
			if strings.HasPrefix(imported, module) && (generator || place(imported) < place(importer)) {
				t.Errorf("%s imports %s, which is above it", importer, imported)
			}
		}
	}
}
