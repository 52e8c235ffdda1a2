// Package ui holds the built admin UI and the MCP App that `show` draws in.
// `npm run build` in this folder makes dist from src.
package ui

import "embed"

//go:embed dist/index.html dist/assets
var dist embed.FS

//go:embed dist/app.html
var app string

// App is the MCP App: one HTML document that loads nothing else.
func App() string { return app }
