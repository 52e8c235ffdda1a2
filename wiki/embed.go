// Package wiki holds the manual, and serves it as web pages.
package wiki

import "embed"

//go:embed *.md reference/*.md images layout.html wiki.css
var content embed.FS
