package page

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/fault"
)

// writeSecret types a secret into the field that has just been readied in a document of the origin.
func (t *turn) writeSecret(ctx context.Context, ref api.SecretRef, origin string, last bool) error {
	if t.opts.Secrets == nil {
		return fault.New(fault.NotFound, "No secrets are configured. Set secrets.dirs or secrets.entries.")
	}
	revealed, err := t.opts.Secrets.Reveal(t.call.Caller, ref, origin)
	if err != nil {
		return err
	}
	if !revealed.AllowScripts {
		if err := t.refuseAfterScripts(ctx, origin); err != nil {
			return err
		}
	}
	t.update(func() {
		t.memory.Secret = true
		if !slices.Contains(t.secrets, revealed) {
			t.secrets = append(t.secrets, revealed)
		}
	})
	t.finished = last
	// The command fails in any other document, so the origin that was checked is the one that gets the secret.
	err = t.tell(ctx, t.target.id, "writeSecret", object{"text": revealed.Value, "origin": origin, "strict": !revealed.AllowScripts})
	if p, refused := errors.AsType[*problem](err); refused && p.Message == "" {
		return fault.New(fault.NotFound, "The field left the page before the secret was typed. Try again.")
	}
	return err
}

// refuseAfterScripts fails while a document is open in which a caller's script could be listening to the origin.
func (b *Browser) refuseAfterScripts(ctx context.Context, origin string) error {
	if !b.Memory().Scripted {
		return nil
	}
	for i, tab := range b.openTabs() {
		origins, err := b.ask[[]string](ctx, tab.id, "scriptedOrigins", nil)
		if err != nil && !errors.Is(err, errGone) {
			return err
		}
		if slices.Contains(origins, origin) {
			return fault.New(fault.Forbidden, "A script of yours has run on %s in tab %d, and could read the secret. "+
				"Reload or close that tab first, or have the secret's owner set allow_scripts.", origin, i)
		}
	}
	return nil
}

type fieldValues struct {
	Values         []string `json:"values"`
	ForbidsScripts bool     `json:"forbidsScripts"`
}

// askEachFrame gives visit the answer of every frame of the tabs to a command.
func (b *Browser) askEachFrame[T any](ctx context.Context, tabs []*frame, command string, visit func(*frame, T) error) error {
	for _, tab := range tabs {
		for _, f := range b.locked(tab.tree) {
			answer, err := b.ask[T](ctx, f.id, command, nil)
			if err == nil {
				err = visit(f, answer)
			}
			if err != nil && !errors.Is(err, errGone) {
				return err
			}
		}
	}
	return nil
}

// refuseBesideSecrets fails while a field holds a secret that forbids scripts.
func (b *Browser) refuseBesideSecrets(ctx context.Context) error {
	if !b.Memory().Secret {
		return nil
	}
	return b.askEachFrame(ctx, b.openTabs(), "fieldValues", func(_ *frame, fields fieldValues) error {
		if fields.ForbidsScripts || slices.ContainsFunc(fields.Values, b.holdsStrictSecret) {
			return fault.New(fault.Forbidden, "A field holds a secret, so scripts may not run. "+
				"Submit the form, clear the field or leave the page first. assert with a selector or url needs no script.")
		}
		return nil
	})
}

func (b *Browser) holdsStrictSecret(value string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, typed := range b.secrets {
		if !typed.AllowScripts && strings.Contains(value, typed.Value) {
			return true
		}
	}
	return false
}

// shown is what a frame's picture or print could give away.
type shown struct {
	// Values are its fields', Texts its text nodes in order, and Labels what is drawn or printed from an attribute or a style.
	Values []string `json:"values"`
	Texts  []string `json:"texts"`
	Labels []string `json:"labels"`
}

// obscureSecrets hides, ahead of a picture, the fields and the text to which the page has copied a secret. That may
// be one from an earlier session. A frame is told only what it has shown, so no secret reaches another origin.
func (b *Browser) obscureSecrets(ctx context.Context, tab *frame) error {
	if b.opts.Secrets == nil || len(b.opts.Secrets.Used()) == 0 {
		return nil
	}
	return b.askEachFrame(ctx, []*frame{tab}, "shown", func(f *frame, content shown) error {
		values := slices.DeleteFunc(content.Values, func(value string) bool { return b.mask(value) == value })
		// A secret may span nodes, and a short one counts only where it stands alone.
		spellings := b.opts.Secrets.Spellings(strings.Join(slices.Concat(content.Texts, content.Labels, []string{strings.Join(content.Texts, "")}), "\x00"))
		if len(values)+len(spellings) == 0 {
			return nil
		}
		return b.tell(ctx, f.id, "obscureCopies", object{"values": values, "spellings": spellings})
	})
}
