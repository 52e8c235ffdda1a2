// Command browserflow gives agents and scripts real browsers, over MCP and HTTP.
package main

import (
	"os"

	"github.com/browserflow/browserflow/internal/app"
)

func main() { os.Exit(app.Main(os.Args[1:])) }
