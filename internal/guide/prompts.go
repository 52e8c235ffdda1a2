package guide

import (
	"strings"
	"text/template"

	"github.com/browserflow/browserflow/internal/fault"
)

// Prompt is a task that a person can hand to an agent.
type Prompt struct {
	Name, Title, Description string
	Arguments                []Argument
}

// Argument is one blank in a prompt.
type Argument struct {
	Name, Description string
	Required          bool
}

// Prompts are the server's MCP prompts. The text of each is prompts/<name>.md.
var Prompts = []Prompt{
	{"build_flow", "Build a flow", "Work out a task in the browser once, and save it as a flow that replays in one call.", []Argument{
		{"task", "What the flow should do.", true},
		{"url", "Where it starts.", true},
		{"name", "What to call it.", false},
	}},
	{"repair_flow", "Repair a flow", "Find out why a saved flow fails, and fix it.", []Argument{
		{"flow", "The flow's name.", true},
		{"step", "The number of the step that fails.", false},
		{"symptom", "What was seen.", false},
	}},
}

// Render gives the prompt's text, as a message from the user.
func (p Prompt) Render(arguments map[string]string) (string, error) {
	for _, argument := range p.Arguments {
		if argument.Required && strings.TrimSpace(arguments[argument.Name]) == "" {
			return "", fault.New(fault.InvalidArgument, "The prompt %s needs the argument %s.", p.Name, argument.Name)
		}
	}
	parsed, err := template.ParseFS(files, "prompts/"+p.Name+".md")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = parsed.Execute(&text, arguments)
	return text.String(), err
}
