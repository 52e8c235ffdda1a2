package secret

import (
	"cmp"
	"slices"
	"strings"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

// recentCodes is how many of a seed's latest codes Remask takes to be still on a page and still accepted by a site.
const recentCodes = 3

// Workspace is the vault as one workspace uses it. It is safe for concurrent use.
type Workspace struct {
	vault *Vault
	name  string
}

// Revealed is a value to type, and never to return, log or store.
type Revealed struct {
	Value string
	// AllowScripts lets the value share a page with a caller's script.
	AllowScripts bool
}

// Reveal gives the value to type into a frame of that origin, if the secret allows both the caller and the origin.
// The workspace masks the value from then on. For a TOTP seed, the value is the current code.
func (w *Workspace) Reveal(caller caps.Caller, ref api.SecretRef, origin string) (Revealed, error) {
	found, ok := w.vault.find(ref.Name)
	if !ok {
		return Revealed{}, fault.New(fault.NotFound, "There is no secret named %q. secret://secrets lists those that you may use.", ref.Name)
	}
	if !found.admits(caller) {
		return Revealed{}, fault.New(fault.Forbidden, "The secret %q names none of your roles. Ask the server's operator to add one to its roles.", ref.Name)
	}
	if _, ok := found.keys[ref.Key]; !ok {
		return Revealed{}, fault.New(fault.NotFound, "The secret %q has no key %q. Its keys: %s.", ref.Name, ref.Key, cmp.Or(strings.Join(found.keyNames(), ", "), "none"))
	}
	if len(found.origins) == 0 {
		return Revealed{}, fault.New(fault.Forbidden, "The secret %q allows no origin, so it can be typed nowhere. Its owner must list the site in its _allowed_urls.", ref.Name)
	}
	if spelled, err := parseOrigin(origin); err != nil || !slices.Contains(found.origins, spelled) {
		return Revealed{}, fault.New(fault.Forbidden, "The secret %q may be typed only on %s, and this field is on %s. Go to an allowed origin, or ask the secret's owner to allow this one.",
			ref.Name, strings.Join(found.origins, ", "), cmp.Or(origin, "no origin"))
	}
	held, err := found.read(ref.Key)
	if err != nil {
		return Revealed{}, fault.New(fault.NotFound, "The key %q of the secret %q has no value: %v. Its owner must fix that.", ref.Key, ref.Name, err)
	}
	if held.seed != nil {
		held.value = held.seed.code(0)
	}
	w.remember(ref, held)
	return Revealed{Value: held.value, AllowScripts: found.allowScripts}, nil
}

// Used names the secrets that the workspace masks, for its stored record.
func (w *Workspace) Used() []api.SecretRef { return w.masker().used() }

// Remask masks the secrets that an earlier process typed. One that has left the catalogue stays in Used, and is masked
// by a later Remask once it is back.
func (w *Workspace) Remask(refs []api.SecretRef) {
	for _, ref := range refs {
		var held content
		if found, ok := w.vault.find(ref.Name); ok {
			held, _ = found.read(ref.Key)
		}
		w.remember(ref, held)
		if held.seed != nil {
			for periodsAgo := range recentCodes {
				w.remember(ref, content{value: held.seed.code(periodsAgo), seed: held.seed})
			}
		}
	}
}

func (w *Workspace) remember(ref api.SecretRef, held content) {
	for _, masker := range w.maskersToUpdate() {
		masker.addSecret(ref, held)
	}
}

// NotePassword masks, from now on, plain text that was typed into a password field. A password that could be ordinary
// text is masked only where it stands as a value: see passwordNeedles.
func (w *Workspace) NotePassword(value string) {
	for _, masker := range w.maskersToUpdate() {
		masker.addPassword(value)
	}
}

// Active reports whether Mask could change anything.
func (w *Workspace) Active() bool { return w.masker().active() }

// Mask puts Hidden in the place of each secret and password that was typed in the workspace. Whatever cuts text must
// mask it first. Masking JSON text can leave it invalid: mask its strings instead.
func (w *Workspace) Mask(text string) string { return w.masker().mask(text) }

// MaskSecrets is Mask without the passwords, for what a caller's own script returns: the caller typed those, and a
// test may need to see that one arrived.
func (w *Workspace) MaskSecrets(text string) string { return w.masker().maskSecrets(text) }

// Spellings lists the parts of text that MaskSecrets would hide, each once.
func (w *Workspace) Spellings(text string) []string { return w.masker().spellings(text) }

// masker is nil until something is typed.
func (w *Workspace) masker() *masker {
	stored, _ := w.vault.maskers.Load(w.name)
	found, _ := stored.(*masker)
	return found
}

func (w *Workspace) maskersToUpdate() []*masker {
	own, _ := w.vault.maskers.LoadOrStore(w.name, &masker{})
	return []*masker{own.(*masker), &w.vault.logs}
}
