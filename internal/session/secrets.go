package session

import (
	"slices"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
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
		n.seat.saveOrRetry()
	}
	return revealed, err
}
