package guide

import (
	"encoding/json"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/args"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/flow"
	"github.com/browserflow/browserflow/spec"
)

func everyText(t *testing.T) string {
	all := Instructions
	err := fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, err error) error {
		text, _ := files.ReadFile(path)
		all += string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestEveryExampleIsAValidCall(t *testing.T) {
	checked := 0
	for _, block := range regexp.MustCompile("(?s)```call\n(.*?)```").FindAllStringSubmatch(everyText(t), -1) {
		// A call's further lines are indented.
		for example := range strings.Lines(strings.ReplaceAll(block[1], "\n ", " ")) {
			checked++
			name, text, _ := strings.Cut(example, " ")
			capability := caps.ByName(name)
			if capability == nil || capability.Kind != caps.KindTool {
				t.Fatalf("%s is not a tool", name)
			}
			values, err := args.Parse(capability, []byte(text))
			if _, problems := args.Check(capability.Args, values, args.Options{}); err != nil || problems != nil {
				t.Errorf("%s: %v %v", example, err, problems)
			}
			if values["steps"] != nil {
				checkSteps(t, values)
			}
		}
	}
	if checked < 15 {
		t.Errorf("found only %d examples", checked)
	}
}

func checkSteps(t *testing.T, values map[string]any) {
	file := map[string]any{"steps": values["steps"], "parameters": values["parameters"]}
	if params, ok := values["params"].(map[string]any); ok {
		properties := map[string]any{}
		for name := range params {
			properties[name] = nil
		}
		file["parameters"] = map[string]any{"properties": properties}
	}
	text, _ := json.Marshal(file)
	if _, invalid := flow.Parse("example", text); invalid != nil {
		t.Errorf("%s: %v", text, invalid)
	}
}

func TestEveryNameIsInTheSpec(t *testing.T) {
	names := regexp.MustCompile("`([a-z][A-Za-z_]*)`|\\b([a-z]+(?:_[a-z]+)+)\\b")
	for _, match := range names.FindAllStringSubmatch(everyText(t), -1) {
		name := match[1] + match[2]
		if caps.ByName(name) == nil && name != "return" && !strings.Contains(spec.JSON, `"`+name+`"`) {
			t.Errorf("%s is no tool, argument, field or code", name)
		}
	}
}

func TestEveryURIIsAResource(t *testing.T) {
	text := everyText(t)
	for _, uri := range regexp.MustCompile(`(workspace|flow|secret|skill)://[\w/.?=]*\w`).FindAllString(text, -1) {
		path, query, _ := strings.Cut(uri, "?")
		index := slices.IndexFunc(caps.All, func(c *caps.Capability) bool {
			return regexp.MustCompile("^" + regexp.MustCompile(`\{\w+\}`).ReplaceAllString(c.URI, "[^/]+") + "$").MatchString(path)
		})
		if index < 0 {
			t.Fatalf("%s is no resource", uri)
		}
		if name, value, found := strings.Cut(query, "="); found {
			if _, problems := args.Check(caps.All[index].Args, map[string]any{name: value}, args.Options{}); problems != nil {
				t.Errorf("%s: %v", uri, problems)
			}
		}
		if name, found := strings.CutPrefix(uri, "skill://browserflow/references/"); found && !slices.Contains(References(), name) {
			t.Errorf("%s does not exist", uri)
		}
	}
}

func TestTheSkillLinksEachReference(t *testing.T) {
	skill, err := New().ReadSkill(t.Context(), nil, api.ReadSkillArgs{})
	if err != nil || !slices.Contains(References(), "FLOWS.md") {
		t.Fatal(err, References())
	}
	for _, name := range References() {
		page, err := New().ReadSkillReference(t.Context(), nil, api.ReadSkillReferenceArgs{Name: name})
		if err != nil || !strings.HasPrefix(page.Text, "# ") || !strings.Contains(skill.Text, "references/"+name) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := New().ReadSkillReference(t.Context(), nil, api.ReadSkillReferenceArgs{Name: "../SKILL.md"}); !fault.Is(err, fault.NotFound) {
		t.Errorf("a path gave %v", err)
	}
}

func TestInstructionsStayShort(t *testing.T) {
	if len(Instructions) > 900 {
		t.Errorf("every conversation would pay for %d characters", len(Instructions))
	}
}

func TestPromptsUseEachArgumentAsText(t *testing.T) {
	for _, prompt := range Prompts {
		given := map[string]string{}
		if _, err := prompt.Render(given); !fault.Is(err, fault.InvalidArgument) {
			t.Errorf("%s without arguments gave %v", prompt.Name, err)
		}
		for i, argument := range prompt.Arguments {
			given[argument.Name] = "<{{" + argument.Name + "}}>"
			if i+1 < len(prompt.Arguments) && prompt.Arguments[i+1].Required {
				continue
			}
			text, err := prompt.Render(given)
			for _, value := range given {
				if err != nil || !strings.Contains(text, value) || strings.Contains(text, "no value") {
					t.Errorf("%s with %v gave %q, %v", prompt.Name, given, text, err)
				}
			}
		}
	}
}
