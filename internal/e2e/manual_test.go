package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/internal/apptest"
	"github.com/browserflow/browserflow/internal/testbed"
)

func textOf(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// shellExample is a shell that runs those of a document's sh blocks that begin with prefix.
func shellExample(t *testing.T, document, prefix string) *exec.Cmd {
	var script string
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(document, -1) {
		if strings.HasPrefix(block[1], prefix) {
			script += block[1]
		}
	}
	if script == "" {
		t.Fatalf("no sh block begins with %q", prefix)
	}
	return exec.CommandContext(t.Context(), "bash", "-euc", script)
}

func TestTheFirstTaskRunsAsWritten(t *testing.T) {
	server := apptest.Serve(t)
	output := outputOf(t, shellExample(t, textOf(t, testbed.Root(), "wiki", "first-task.md"), ""), "SERVER="+server.URL, "TOKEN="+server.Token)
	wantFirstTaskDone(t, server, output)
	if strings.Contains(output, server.Token) {
		t.Errorf("an answer shows the password:\n%s", output)
	}
}

func TestTheReadmesExamplesRunAsWritten(t *testing.T) {
	readme := textOf(t, testbed.Root(), "README.md")
	t.Run("curl", func(t *testing.T) {
		server := apptest.Serve(t)
		output := outputOf(t, shellExample(t, strings.ReplaceAll(readme, "http://127.0.0.1:8000", server.URL), "curl "), "TOKEN="+server.Token)
		if !strings.Contains(output, `heading \"The browserflow manual\"`) {
			t.Errorf("it printed %s", output)
		}
	})
	t.Run("run", func(t *testing.T) {
		program, example := apptest.Command(t), shellExample(t, readme, "./browserflow run ")
		example.Dir = t.TempDir()
		for name, target := range map[string]string{"browserflow": program.Path, "wiki": filepath.Join(testbed.Root(), "wiki")} {
			if err := os.Symlink(target, filepath.Join(example.Dir, name)); err != nil {
				t.Fatal(err)
			}
		}
		example.Env = program.Env
		if output := outputOf(t, example); !strings.Contains(output, "Hello, Grace!") {
			t.Errorf("it printed %s", output)
		}
		if report := textOf(t, example.Dir, "report.xml"); !strings.Contains(report, "<testcase") || strings.Contains(report, "<failure") {
			t.Errorf("it reported %s", report)
		}
	})
}

// Package wiki checks the links within the manual.
func TestTheReadmesLinksLeadSomewhere(t *testing.T) {
	server := apptest.Serve(t)
	links := regexp.MustCompile(`\]\(([^):#]+)(?:#([^)]+))?\)`).FindAllStringSubmatch(textOf(t, testbed.Root(), "README.md"), -1)
	if len(links) == 0 {
		t.Fatal("no links were found")
	}
	for _, link := range links {
		path, anchor := link[1], link[2]
		if _, err := os.Stat(filepath.Join(testbed.Root(), path)); err != nil {
			t.Error(err)
		} else if anchor != "" {
			page, err := server.Request(apptest.Credential{}, http.MethodGet, "/"+path, nil)
			if err != nil || !strings.Contains(page.Raw, `id="`+anchor+`"`) {
				t.Errorf("%s has no heading %s: %v", path, anchor, err)
			}
		}
	}
}

func TestTheReleaseFilesNameThisVersion(t *testing.T) {
	version := strings.Fields(outputOf(t, apptest.Command(t, "version")))[1]
	for name, want := range map[string]string{
		"server.json":     `"version": "` + version + `"`,
		"CHANGELOG.md":    "\n## " + version + "\n",
		"wiki/install.md": "browserflow_" + version + "_",
	} {
		if !strings.Contains(textOf(t, testbed.Root(), name), want) {
			t.Errorf("%s lacks %q", name, want)
		}
	}
}
