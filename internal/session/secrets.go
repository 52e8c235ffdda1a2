package session

import (
	"bytes"
	"context"
	"slices"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/secret"
	"github.com/browserflow/browserflow/internal/workspace"
)

// notedSecrets has the record stored before a secret or a password is typed, so that
// whichever process takes over the page knows to mask it.
type notedSecrets struct {
	Secrets
	seat *seat
}

func (n notedSecrets) Reveal(caller caps.Caller, ref api.SecretRef, origin string) (secret.Revealed, error) {
	sealed := n.Seal()
	revealed, err := n.Secrets.Reveal(caller, ref, origin)
	if used := n.Used(); !slices.Equal(used, n.seat.snapshot().Secrets) || n.mustStoreSince(sealed) {
		n.seat.change(atOnce, func(record *workspace.Record) { record.Secrets = used })
	}
	if err != nil || !n.seat.sessionsOutliveUs() {
		n.seat.saveOrRetry()
		return revealed, err
	}
	ctx, cancel := context.WithTimeout(n.seat.life, saveTimeout)
	defer cancel()
	if err := n.seat.save(ctx); err != nil {
		return secret.Revealed{}, withNote(fault.From(err).Retry(false), "The secret was not typed, since its use must be stored first.")
	}
	return revealed, nil
}

// NotePassword does not hold up the typing when the store is down, since the caller knows the password already.
func (n notedSecrets) NotePassword(value string) {
	sealed := n.Seal()
	n.Secrets.NotePassword(value)
	if n.mustStoreSince(sealed) {
		n.seat.change(atOnce, func(*workspace.Record) {})
		n.seat.saveOrRetry()
	}
}

func (n notedSecrets) mustStoreSince(sealed []byte) bool {
	return n.seat.sessionsOutliveUs() && !bytes.Equal(sealed, n.Seal())
}
