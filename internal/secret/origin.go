package secret

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"
)

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// parseOrigin spells an origin as a browser does. It refuses a path rather than drop it, since the secret would then
// be allowed on more pages than its owner wrote down.
func parseOrigin(text string) (string, error) {
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil || parsed.User != nil {
		// The text may hold a password.
		return "", errors.New("an item is not an origin such as https://shop.test")
	}
	defaultPort, web := defaultPorts[parsed.Scheme]
	origin := parsed.Scheme + "://" + strings.TrimSuffix(strings.ToLower(parsed.Host), defaultPort)
	switch {
	case !web || parsed.Host == "":
		return "", fmt.Errorf("%q must start with https:// or http://", text)
	case strings.Contains(parsed.Host, "*"):
		return "", fmt.Errorf("%q has a wildcard. List each origin", text)
	case strings.ContainsFunc(parsed.Host, func(r rune) bool { return r > unicode.MaxASCII }):
		return "", fmt.Errorf("%q must be written in its xn-- form", text)
	case strings.Trim(parsed.Path, "/") != "" || parsed.RawQuery != "" || parsed.Fragment != "":
		return "", fmt.Errorf("a secret is allowed on a whole origin, not on one page. Write %s", origin)
	}
	return origin, nil
}
