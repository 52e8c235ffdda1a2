// Package guide holds what teaches an agent to use browserflow: the server's instructions, the skill and the prompts.
package guide

import (
	"context"
	"embed"
	"io/fs"
	"strings"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

// Instructions is sent at the start of every conversation, which pays for each word.
//
//go:embed instructions.md
var Instructions string

//go:embed skill prompts
var files embed.FS

const referencesDir = "skill/references"

// Guide serves the skill.
type Guide struct{}

var _ caps.Guide = Guide{}

// New makes the guide.
func New() Guide { return Guide{} }

// References names the pages under skill://browserflow/references/.
func References() (names []string) {
	entries, _ := fs.ReadDir(files, referencesDir) // embedded
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// ReadSkill gives SKILL.md.
func (Guide) ReadSkill(context.Context, *caps.Call, api.ReadSkillArgs) (*api.Document, error) {
	return document("skill/SKILL.md")
}

// ReadSkillReference gives one of the pages that the skill links to.
func (Guide) ReadSkillReference(_ context.Context, _ *caps.Call, args api.ReadSkillReferenceArgs) (*api.Document, error) {
	for _, name := range References() {
		if strings.EqualFold(name, args.Name) {
			return document(referencesDir + "/" + name)
		}
	}
	return nil, fault.New(fault.NotFound, "The skill has no such reference. Use: %s.", strings.Join(References(), ", "))
}

func document(path string) (*api.Document, error) {
	text, err := files.ReadFile(path)
	return &api.Document{Text: string(text)}, err
}
