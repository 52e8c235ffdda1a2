// Command capgen turns capabilities.yaml and spec/openapi.yaml into gen/, the
// wiki's reference pages and the spec's JSON form. It runs at the module's root
// and imports nothing from the module, so it works while gen/ is broken.
package main

import (
	"bytes"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
)

// output maps each generated file's path to its content.
type output map[string][]byte

func main() {
	log.SetFlags(0)
	if err := generate(); err != nil {
		log.Fatal("capgen: ", err)
	}
}

func generate() error {
	specText, err := os.ReadFile("spec/openapi.yaml")
	if err != nil {
		return err
	}
	tableText, err := os.ReadFile("capabilities.yaml")
	if err != nil {
		return err
	}
	product, err := load(specText, tableText)
	if err != nil {
		return err
	}
	files := output{}
	for _, render := range []func(*model) (output, error){renderAdapters, renderWiki, renderJSONSpec, renderClient, renderModels} {
		rendered, err := render(product)
		if err != nil {
			return err
		}
		maps.Copy(files, rendered)
	}
	return files.write()
}

// write stores what differs, and removes the pages of capabilities that are gone.
func (files output) write() error {
	pages, err := filepath.Glob(referenceDir + "/*.md")
	if err != nil {
		return err
	}
	for _, page := range pages {
		if files[filepath.ToSlash(page)] == nil {
			if err := os.Remove(page); err != nil {
				return err
			}
		}
	}
	for path, content := range files {
		if current, err := os.ReadFile(path); err == nil && bytes.Equal(current, content) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return fmt.Errorf("writing %s: %w", path, err)
		}
	}
	return nil
}
