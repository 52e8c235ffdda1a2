package app

import (
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/browserflow/browserflow/internal/config"
	"golang.org/x/term"
)

// printBanner says how to connect. The token itself goes only to a terminal, never into a log.
func printBanner(settings *config.Config, address, token string) {
	signIn, tokenInShell := address+"/", "$BROWSERFLOW_AUTH_TOKEN"
	if token != os.Getenv("BROWSERFLOW_AUTH_TOKEN") {
		tokenInShell = "'the auth.token that you set'"
	}
	if !settings.IsSet("auth.token") {
		tokenInShell = "$(cat '" + strings.ReplaceAll(settings.TokenFile(), "'", `'\''`) + "')"
	}
	if term.IsTerminal(int(os.Stdout.Fd())) {
		signIn += "#token=" + url.QueryEscape(token)
	}
	fmt.Printf(`browserflow %[1]s is running.

  Admin UI  %[3]s
  MCP       %[2]s/mcp?workspace=NAME
  REST      %[2]s
  Manual    %[2]s/wiki/

Every call needs the token. Try it:

  TOKEN=%[4]s
  curl -H "Authorization: Bearer $TOKEN" -H 'X-Workspace: demo' %[2]s/browser/navigate -d '{"url":"%[2]s/wiki/"}'
  claude mcp add --transport http browserflow '%[2]s/mcp?workspace=demo' --header "Authorization: Bearer $TOKEN"

`, version, address, signIn, tokenInShell)
}
