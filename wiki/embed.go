// Package wiki holds the manual, and serves it as web pages.
package wiki

import "embed"

//go:embed *
var content embed.FS
