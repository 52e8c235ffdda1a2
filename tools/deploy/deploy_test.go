// Package deploy holds the files for containers. Its tests lint them, and start no container.
package deploy

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/internal/config"
	"github.com/browserflow/browserflow/internal/testbed"
	"github.com/browserflow/browserflow/spec"
)

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestEachFilePassesItsLinterAndASpoiltOneDoesNot(t *testing.T) {
	lint := filepath.Join(t.TempDir(), "lint")
	if output, err := exec.Command("go", "build", "-C", "../testdeps/deploy", "-o", lint).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, file := range []struct {
		name          string
		linter        []string
		right, spoilt string
	}{
		{"Dockerfile", []string{lint, "dockerfile"}, " AS build", " as build"},
		{"compose.yaml", []string{testbed.Conda(t, "docker-compose"), "--file", "-", "config", "--quiet"}, "[storage]", "[store]"},
		{"kubernetes.yaml", []string{lint, "kubernetes"}, "readinessProbe", "readinessprobe"},
	} {
		run := func(content string) ([]byte, error) {
			command := exec.Command(file.linter[0], file.linter[1:]...)
			command.Stdin = strings.NewReader(content)
			return command.CombinedOutput()
		}
		if output, err := run(read(t, file.name)); err != nil || len(output) > 0 {
			t.Errorf("%s: %v\n%s", file.name, err, output)
		}
		if _, err := run(strings.Replace(read(t, file.name), file.right, file.spoilt, 1)); err == nil {
			t.Errorf("%s passes with %q too", file.name, file.spoilt)
		}
	}
}

func TestTheFilesNameRealSettingsRoutesAndVersions(t *testing.T) {
	all := read(t, "Dockerfile") + read(t, "compose.yaml") + read(t, "kubernetes.yaml")
	for _, name := range regexp.MustCompile(`BROWSERFLOW_\w+`).FindAllString(all, -1) {
		if !slices.ContainsFunc(config.Settings(), func(setting config.Setting) bool { return setting.Env == name }) {
			t.Errorf("%s is no setting", name)
		}
	}
	probes := regexp.MustCompile(`httpGet: \{ path: (/\w+)`).FindAllStringSubmatch(all, -1)
	for _, probe := range probes {
		if !strings.Contains(spec.YAML, "\n  "+probe[1]+":") {
			t.Errorf("%s is no route", probe[1])
		}
	}
	if len(probes) != 3 {
		t.Errorf("there are %d probes", len(probes))
	}
	if version := regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindStringSubmatch(read(t, "../../go.mod")); !strings.Contains(all, "FROM golang:"+version[1]) {
		t.Errorf("the image is not built with Go %s", version[1])
	}
}
