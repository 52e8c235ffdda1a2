package secret

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/browserflow/browserflow/gen/api"
)

// Hidden stands in for a masked value.
const Hidden = "•••"

// Callers decide how many passwords and codes are typed, so only the newest are kept. Nothing evicts a secret.
const (
	maxPasswords     = 64
	maxPasswordBytes = 4096
	maxCodes         = 32
)

// masker is the values to mask. A nil masker has none.
type masker struct {
	mu     sync.Mutex
	refs   []api.SecretRef
	values values
	// sealed is the values as Seal last gave them, and nil once they have changed.
	sealed []byte

	// finders is nil while there are no values. Each is built at its first use.
	finders atomic.Pointer[finders]
}

// values are lists, oldest first, that are replaced and never changed.
type values struct {
	Secrets   []string `json:"secrets"`
	Codes     []string `json:"codes"`
	Passwords []string `json:"passwords"`
}

// Secrets are found in a pass of their own, before passwords. A caller chooses the passwords, and one that overlapped
// the start of a secret would otherwise leave the rest of it to be read.
type finders struct{ secrets, passwords func() *finder }

func (m *masker) addSecret(ref api.SecretRef, held content) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.Contains(m.refs, ref) {
		m.refs = append(m.refs, ref)
	}
	next := m.values
	switch {
	case held.value == "":
	case held.seed != nil:
		next.Codes = withNewest(next.Codes, held.value, maxCodes)
	case !slices.Contains(next.Secrets, held.value):
		next.Secrets = append(slices.Clip(next.Secrets), held.value)
	}
	m.set(next)
}

func (m *masker) addPassword(value string) {
	if value == "" {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	next := m.values
	next.Passwords = withNewest(next.Passwords, strings.Clone(strings.ToValidUTF8(value[:min(len(value), maxPasswordBytes)], "")), maxPasswords)
	m.set(next)
}

// withNewest returns a new list that ends with value.
func withNewest(list []string, value string, limit int) []string {
	list = append(slices.DeleteFunc(slices.Clone(list), func(old string) bool { return old == value }), value)
	return list[max(0, len(list)-limit):]
}

// set needs m.mu.
func (m *masker) set(next values) {
	secrets, codes, passwords := next.Secrets, next.Codes, next.Passwords
	if slices.Equal(secrets, m.values.Secrets) && slices.Equal(codes, m.values.Codes) && slices.Equal(passwords, m.values.Passwords) {
		return
	}
	m.values, m.sealed = next, nil
	m.finders.Store(&finders{
		secrets: sync.OnceValue(func() *finder {
			needles := append(needlesOf(secrets, secretNeedles), needlesOf(codes, codeNeedles)...)
			return newFinder(needles, func(start string) bool { return len(start) >= shortestWord })
		}),
		passwords: sync.OnceValue(func() *finder {
			return newFinder(needlesOf(passwords, passwordNeedles), func(start string) bool { return !couldBeOrdinary(start) })
		}),
	})
}

func (m *masker) used() []api.SecretRef {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.refs)
}

func (m *masker) active() bool { return m != nil && m.finders.Load() != nil }

func (m *masker) mask(text string) string {
	if !m.active() {
		return text
	}
	return m.finders.Load().passwords().replace(m.maskSecrets(text))
}

func (m *masker) maskSecrets(text string) string {
	if !m.active() {
		return text
	}
	return m.finders.Load().secrets().replace(text)
}

func (m *masker) spellings(text string) (found []string) {
	if !m.active() {
		return nil
	}
	for start, end := range m.finders.Load().secrets().matches(text) {
		found = append(found, text[start:end])
	}
	slices.Sort(found)
	return slices.Compact(found)
}
