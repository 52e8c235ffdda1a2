package secret

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"slices"
)

// sealVersion is a part of the key, so that no other version's seal opens.
const sealVersion = "browserflow masked values 1"

// ErrSealed means that values were sealed with another token, or are damaged.
var ErrSealed = errors.New("the values were sealed with another token, or are damaged")

func newSealer(token string) cipher.AEAD {
	// These fail only for a key of another length.
	key, _ := hkdf.Key(sha256.New, []byte(token), nil, sealVersion, 32)
	block, _ := aes.NewCipher(key)
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer
}

// Seal encrypts what the workspace masks, for the process that takes over its browser. The catalogue cannot give that
// one a typed password, or the value that a secret had when it was typed. The bytes change only when the values do,
// and are nil while there are none, or the vault has no token.
func (w *Workspace) Seal() []byte {
	m := w.masker()
	if !m.active() || w.vault.options.Token == "" {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sealed == nil {
		plain, _ := json.Marshal(m.values, jsontext.AllowInvalidUTF8(true)) // It holds only strings.
		m.sealed = newSealer(w.vault.options.Token).Seal(nil, nil, plain, []byte(w.name))
	}
	return m.sealed
}

// Unseal masks what Seal gave in the same workspace of another process.
func (w *Workspace) Unseal(sealed []byte) error {
	if len(sealed) == 0 || bytes.Equal(sealed, w.Seal()) {
		return nil
	}
	var earlier values
	plain, err := newSealer(w.vault.options.Token).Open(nil, nil, sealed, []byte(w.name))
	if err != nil || json.Unmarshal(plain, &earlier) != nil {
		return ErrSealed
	}
	for _, masker := range w.maskersToUpdate() {
		masker.addEarlier(earlier)
	}
	return nil
}

// addEarlier adds values as the oldest, so that they push out none that were typed here.
func (m *masker) addEarlier(earlier values) {
	before := func(older, list []string, limit int) []string {
		all := append(slices.DeleteFunc(slices.Clone(older), func(value string) bool { return slices.Contains(list, value) }), list...)
		return all[max(0, len(all)-limit):]
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.set(values{
		Secrets:   before(earlier.Secrets, m.values.Secrets, len(earlier.Secrets)+len(m.values.Secrets)),
		Codes:     before(earlier.Codes, m.values.Codes, maxCodes),
		Passwords: before(earlier.Passwords, m.values.Passwords, maxPasswords),
	})
}
