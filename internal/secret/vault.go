// Package secret holds the catalogue of secrets that a caller may type but never read, and the one masker that keeps
// their values out of everything a workspace gives back.
package secret

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/workspace"
)

// Options says where secrets come from. The zero value is an empty catalogue.
type Options struct {
	// Dirs hold <secret>/<key> files. The first folder that has a secret supplies all of it.
	Dirs []string
	// Entries define secrets, or overlay those in Dirs.
	Entries map[string]Entry
	// Token is the server's token, from which the key of Seal is derived.
	Token string
}

// Vault is the catalogue, and what each workspace has to mask. Files are read at each use, so a rotated secret needs
// no restart.
type Vault struct {
	options Options
	maskers sync.Map // workspace name to *masker, from its first secret or password on
	logs    masker   // the values of every workspace
}

var _ caps.Secrets = (*Vault)(nil)

// New checks the entries. It reads no file.
func New(options Options) (*Vault, error) {
	for _, name := range slices.Sorted(maps.Keys(options.Entries)) {
		if !workspace.ValidName(name) {
			return nil, fault.New(fault.InvalidArgument, "secrets.entries: %q is no name for a secret. Use %s.", name, workspace.NameRule)
		}
		if err := options.Entries[name].check(); err != nil {
			return nil, fault.New(fault.InvalidArgument, "secrets.entries.%s: %v.", name, err)
		}
	}
	return &Vault{options: options}, nil
}

// In is the vault as one workspace uses it. It costs nothing until a secret or a password is typed there.
func (v *Vault) In(workspace string) *Workspace { return &Workspace{vault: v, name: workspace} }

// Forget drops what a deleted workspace had to mask.
func (v *Vault) Forget(workspace string) { v.maskers.Delete(workspace) }

// ListSecrets lists the secrets that the caller may use. An admin sees them all.
func (v *Vault) ListSecrets(_ context.Context, call *caps.Call, _ api.ListSecretsArgs) (*api.SecretList, error) {
	list := &api.SecretList{}
	for _, name := range v.names() {
		if found, ok := v.find(name); ok && (call.Caller.Admin || found.admits(call.Caller)) {
			list.Secrets = append(list.Secrets, found.summary())
		}
	}
	list.Count = len(list.Secrets)
	return list, nil
}
