package local

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/browserflow/browserflow/internal/backend"
)

// Firefox spends much of its first start in a profile compiling its own scripts.
// The template is a zip of what it then keeps, taken from a Firefox that was
// started for the purpose and saw no page. The zip's comment names the build.
const templateFormat = 1

// templateFiles holds no cookies, storage, history, keys or preferences.
var templateFiles = []string{"compatibility.ini", "startupCache/*"}

func (b *Backend) templatePath(firefox program) string {
	if b.opts.CacheDir == "" {
		return ""
	}
	return filepath.Join(b.opts.CacheDir, "firefox", fmt.Sprintf("v%d-%.8x.zip", templateFormat, sha256.Sum256([]byte(firefox.path))))
}

// unpackTemplate fills an empty profile, and returns the build that the template is of.
// Without a sound template it leaves the profile empty, and returns "".
func unpackTemplate(path, profile string) string {
	template, err := zip.OpenReader(path)
	if err != nil {
		return ""
	}
	defer template.Close()
	if os.CopyFS(profile, template) != nil {
		_ = os.RemoveAll(profile)
		_ = os.Mkdir(profile, 0o700)
		return ""
	}
	return template.Comment
}

// warmFirefox makes the template, unless that is under way. After a failure it does not try again.
func (b *Backend) warmFirefox(firefox program, build string) {
	path := b.templatePath(firefox)
	if path == "" || b.life.Err() != nil || b.warmingFirefox.Swap(true) {
		return
	}
	if err := b.makeTemplate(firefox, path, build); err != nil {
		slog.Debug("Firefox's start-up cache was not made", "cause", err)
		return
	}
	b.warmingFirefox.Store(false)
}

func (b *Backend) makeTemplate(firefox program, path, build string) error {
	ctx, cancel := context.WithTimeout(b.life, 2*startTimeout)
	defer cancel()
	model, err := b.newBrowser(firefox)
	if err != nil {
		return err
	}
	defer model.discard()
	if _, err := model.runFirefox(ctx, backend.Spec{Browser: backend.Firefox, Headless: true}); err != nil {
		return err
	}
	// Firefox writes its caches as it quits, and may hang up before it answers.
	model.lifeline.Send(ctx, "browser.close", nil)
	select {
	case <-model.process.Exited():
	case <-ctx.Done():
		return ctx.Err()
	}
	return writeFile(path, 0o600, func(w io.Writer) error { return packTemplate(w, os.DirFS(model.profile()), build) })
}

func packTemplate(w io.Writer, profile fs.FS, build string) error {
	template := zip.NewWriter(w)
	for _, pattern := range templateFiles {
		names, _ := fs.Glob(profile, pattern)
		for _, name := range names {
			content, err := fs.ReadFile(profile, name)
			if err != nil {
				return err
			}
			// Stored as it is: inflating would cost much of the time that it saves.
			entry, err := template.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
			if err != nil {
				return err
			}
			if _, err := entry.Write(content); err != nil {
				return err
			}
		}
	}
	return errors.Join(template.SetComment(build), template.Close())
}
