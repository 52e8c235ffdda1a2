// Gendocs writes the wiki's settings page from the table of settings.
package main

import (
	_ "embed"
	"log"
	"os"
	"strings"
	"text/template"

	"github.com/browserflow/browserflow/internal/config"
)

//go:embed settings.md.tmpl
var layout string

func main() {
	var page strings.Builder
	if err := template.Must(template.New("settings").Parse(layout)).Execute(&page, config.Settings()); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[1], []byte(page.String()), 0o644); err != nil {
		log.Fatal(err)
	}
}
