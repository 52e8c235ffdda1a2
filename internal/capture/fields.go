package capture

import (
	"net/url"
	"slices"
	"strings"
)

// These functions hide the values of secret fields, and leave every other byte as it is.

const (
	digits       = "0123456789"
	maxNameBytes = 80
	maxNesting   = 3 // of URLs within URLs
)

var (
	secretNames = []string{
		"pass", "pwd", "pw", "jwt", "otp", "totp", "sid", "sig", "auth", "xauth", "cvv", "cvc", "csrf", "xsrf", "phpsessid",
	}
	secretEndings = []string{
		"password", "passwd", "passphrase", "passcode", "passwordconfirm", "passwordconfirmation", "passwordhash",
		"secret", "token", "authorization", "cookie", "sessionid", "signature", "codeverifier",
		"apikey", "accesskey", "authkey", "privatekey", "secretkey", "subscriptionkey",
	}
)

// isSecretName reports the name of a header or field that holds a credential, such as
// X-Api-Key, newPassword2 or user[password], but not token_type or max_tokens.
func isSecretName(name string) bool {
	if len(name) > maxNameBytes {
		return false
	}
	name = strings.TrimRight(name, "[]")
	last := name[strings.LastIndexAny(name, "[.")+1:]
	if slices.Contains(secretNames, fold(last)) {
		return true
	}
	name = fold(name)
	return !strings.HasSuffix(name, "pagetoken") &&
		slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// fold keeps a name's ASCII letters, in lower case.
func fold(name string) string {
	letters := make([]byte, 0, maxNameBytes)
	for _, c := range []byte(name) {
		if lower := c | 0x20; 'a' <= lower && lower <= 'z' {
			letters = append(letters, lower)
		}
	}
	return string(letters)
}

// looksRandom reports a value that is more likely a token than words.
func looksRandom(value string) bool {
	return len(value) >= 16 && strings.ContainsAny(value, digits) && strings.Trim(value, digits+".-:") != "" &&
		!strings.ContainsAny(value, " ,:{")
}

// maskURL hides a URL's password, and the secret fields of its query and fragment.
func maskURL(address string) string { return maskNestedURL(address, 0) }

func maskNestedURL(address string, depth int) string {
	base := withoutQuery(address)
	rest := address[len(base):]
	if scheme, after, found := strings.Cut(base, "://"); found {
		if from, to := userPassword(after); to > from {
			base = scheme + "://" + after[:from] + hidden + after[to:]
		}
	}
	// Java's servers put a session's id in the path.
	if before, parameters, found := strings.Cut(base, ";"); found {
		base = before + ";" + maskFields(parameters)
	}
	query, fragment, hasFragment := strings.Cut(rest, "#")
	if query != "" {
		base += "?" + maskNestedPairs(query[1:], depth)
	}
	if !hasFragment {
		return base
	}
	if route, pairs, found := strings.Cut(fragment, "?"); found && !strings.Contains(route, "=") {
		return base + "#" + route + "?" + maskNestedPairs(pairs, depth)
	}
	return base + "#" + maskNestedPairs(fragment, depth)
}

// userPassword finds the password in what follows a URL's "://". Its span is empty if there is none.
func userPassword(text string) (from, to int) {
	if end := strings.IndexAny(text, "/?# \"\n"); end >= 0 {
		text = text[:end]
	}
	if at, colon := strings.LastIndexByte(text, '@'), strings.IndexByte(text, ':'); 0 <= colon && colon < at {
		return colon + 1, at
	}
	return 0, 0
}

// maskPairs masks a query string or a form.
func maskPairs(pairs string) string { return maskNestedPairs(pairs, 0) }

func maskNestedPairs(pairs string, depth int) string {
	fields := strings.Split(pairs, "&")
	for i, field := range fields {
		name, value, _ := strings.Cut(field, "=")
		plain := unescape(value)
		switch {
		case value == "":
		// An API key, or an OAuth code. Both names are common for harmless values too.
		case isSecretName(unescape(name)), (name == "key" || name == "code") && looksRandom(plain):
			fields[i] = name + "=" + hidden
		case depth < maxNesting:
			// A value may be a URL to return to, or JSON.
			masked := maskFields(plain)
			if strings.HasPrefix(plain, "/") || strings.HasPrefix(plain, "http") {
				masked = maskNestedURL(plain, depth+1)
			}
			if masked != plain {
				fields[i] = name + "=" + strings.ReplaceAll(url.QueryEscape(masked), url.QueryEscape(hidden), hidden)
			}
		}
	}
	return strings.Join(fields, "&")
}

// unescape decodes a part of a query, and leaves a malformed one as it is.
func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}
