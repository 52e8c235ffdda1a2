package secret

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize bounds a key's file. Anything longer is not meant for a form field.
const maxFileSize = 64 << 10

// Entry is a secret in the settings. Each field that is set replaces that of a folder with the same name.
type Entry struct {
	Description  string
	AllowedURLs  []string
	Roles        []string
	AllowScripts *bool
	Keys         map[string]Source
}

// Source says where one key's value is: exactly one of a file, an environment variable and the value itself.
type Source struct {
	File  string
	Env   string
	Value string
	// TOTP marks the value as a seed of one-time codes, whatever the key's name.
	TOTP bool
}

func (e Entry) check() error {
	for _, allowed := range e.AllowedURLs {
		if _, err := parseOrigin(allowed); err != nil {
			return fmt.Errorf("allowed_urls: %w", err)
		}
	}
	for key, source := range e.Keys {
		if given := slices.DeleteFunc([]string{source.File, source.Env, source.Value}, func(s string) bool { return s == "" }); len(given) != 1 {
			return fmt.Errorf("the key %q needs exactly one of file, env and value", key)
		}
	}
	return nil
}

// read gives the value. Callers see its error, which names neither a path nor a value.
func (s Source) read() (string, error) {
	switch {
	case s.Env != "":
		if value := strings.TrimSpace(os.Getenv(s.Env)); value != "" {
			return value, nil
		}
		return "", fmt.Errorf("the environment variable %s is not set", s.Env)
	case s.File != "":
		value, err := readText(s.File)
		if err == nil && value == "" {
			return "", errors.New("its file is empty")
		}
		return value, err
	default:
		return s.Value, nil
	}
}

// readText reads a small file, without its byte order mark and the space around its text.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", unreadable(err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if err != nil {
		return "", unreadable(err)
	}
	if len(text) > maxFileSize {
		return "", fmt.Errorf("its file is larger than %d KiB", maxFileSize>>10)
	}
	return strings.TrimSpace(string(text)), nil
}

func unreadable(err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	return fmt.Errorf("its file cannot be read: %w", err)
}
