package config

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// tokenPrefix carries the version of a token that we made, and lets secret scanners recognise one.
const tokenPrefix = "bf1_"

// TokenFile is where the token is kept when auth.token is not set.
func (c *Config) TokenFile() string { return filepath.Join(c.Data.Dir, "token") }

// Token is the admin's credential: auth.token, or else the one in data.dir, which is made on first use.
func (c *Config) Token() (string, error) {
	if c.Auth.Token != "" {
		return c.Auth.Token, nil
	}
	token, err := readToken(c.TokenFile())
	if errors.Is(err, fs.ErrNotExist) {
		token, err = makeToken(c.TokenFile())
	}
	if err != nil {
		return "", fmt.Errorf("the token cannot be kept in data.dir: %w", err)
	}
	return token, nil
}

func readToken(name string) (string, error) {
	content, err := os.ReadFile(name)
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(strings.TrimPrefix(string(content), "\uFEFF"))
	if token == "" || strings.ContainsFunc(token, func(letter rune) bool { return letter <= ' ' || letter > '~' }) {
		return "", fmt.Errorf("%s must hold one word of ASCII; delete the file to get a new token", name)
	}
	return token, nil
}

// makeToken holds a lock, so that processes which start together agree on one token.
func makeToken(name string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return "", err
	}
	lock := flock.New(name + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if token, err := readToken(name); !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	token := tokenPrefix + rand.Text()
	if err := os.WriteFile(name+".new", []byte(token+"\n"), 0o600); err != nil {
		return "", err
	}
	return token, os.Rename(name+".new", name)
}
