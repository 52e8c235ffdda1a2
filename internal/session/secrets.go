package session

import (
	"context"
	"slices"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/secret"
	"github.com/browserflow/browserflow/internal/workspace"
)

// notedSecrets stores a secret's name before its value is typed, so that whichever
// process takes over the page knows to mask it.
type notedSecrets struct {
	Secrets
	seat *seat
}

func (n notedSecrets) Reveal(caller caps.Caller, ref api.SecretRef, origin string) (secret.Revealed, error) {
	revealed, err := n.Secrets.Reveal(caller, ref, origin)
	if used := n.Used(); !slices.Equal(used, n.seat.snapshot().Secrets) {
		n.seat.change(atOnce, func(record *workspace.Record) { record.Secrets = used })
	}
	if err != nil || !n.seat.sessionsOutliveUs() {
		n.seat.saveOrRetry()
		return revealed, err
	}
	ctx, cancel := context.WithTimeout(n.seat.life, saveTimeout)
	defer cancel()
	if err := n.seat.save(ctx); err != nil {
		return secret.Revealed{}, withNote(fault.From(err).Retry(false), "The secret was not typed, since its name must be stored first.")
	}
	return revealed, nil
}
