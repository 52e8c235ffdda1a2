package capture

import (
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/browserflow/browserflow/gen/api"
)

const (
	hidden = "•••"

	maxCredentials = 64
	// A shorter value is too likely to be ordinary text as well.
	minCredential = 8
)

// mask hides what could sign someone in: by the name of the header or field that holds
// it, and by its value wherever that was typed or has been seen in such a header.
type mask struct {
	typed Masker
	// guesses are cookies that only look random. They are kept apart, since
	// trackers renew theirs so often that they would push the credentials out.
	credentials, guesses learned
}

// learned holds the latest values, oldest first. It is written only under the buffer's lock.
type learned struct{ values atomic.Pointer[[]string] }

func (l *learned) all() []string {
	if values := l.values.Load(); values != nil {
		return *values
	}
	return nil
}

// known hides known values. Rows get it again on the way out, since more may be known by then.
func (m *mask) known(text string) string {
	text = m.typed.Mask(text)
	var present []string
	for _, values := range [...][]string{m.credentials.all(), m.guesses.all()} {
		for _, value := range values {
			if strings.Contains(text, value) {
				present = append(present, value)
			}
		}
	}
	// One may be part of another.
	slices.SortFunc(present, func(a, b string) int { return len(b) - len(a) })
	for _, value := range present {
		text = strings.ReplaceAll(text, value, hidden)
	}
	return text
}

func (m *mask) text(text string) string { return maskFields(m.known(text)) }

func (m *mask) url(address string) string { return maskURL(m.known(address)) }

func (m *mask) body(text, contentType string) string {
	text, contentType = m.known(text), strings.ToLower(contentType)
	switch {
	// Code is full of assignments to names like token.
	case strings.Contains(contentType, "javascript"), strings.Contains(contentType, "css"):
		return text
	// Many a client labels its JSON as a form.
	case strings.Contains(contentType, "x-www-form-urlencoded") && !strings.HasPrefix(text, "{"):
		return maskPairs(text)
	default:
		return maskFields(text)
	}
}

// headers masks one side's headers, and counts those that are past its bounds.
func (m *mask) headers(sent []wireHeader) (kept []api.Header, dropped int) {
	for _, header := range sent {
		if isSecretName(header.Name) {
			m.learnHeader(strings.ToLower(header.Name), header.Value.String())
		}
	}
	room := maxHeadersBytes
	for at, header := range sent {
		value := hidden
		if !isSecretName(header.Name) {
			value = clip(m.headerValue(header.Value.String()), maxHeaderBytes)
		}
		masked := api.Header{Name: clip(header.Name, maxLabelBytes), Value: value}
		// Chrome lists a header twice, once as the page spelled it.
		if slices.ContainsFunc(kept, func(h api.Header) bool { return h.Value == value && strings.EqualFold(h.Name, masked.Name) }) {
			continue
		}
		if room -= len(masked.Name) + len(masked.Value); room < 0 || len(kept) == maxHeaders {
			return kept, len(sent) - at
		}
		kept = append(kept, masked)
	}
	return kept, 0
}

func (m *mask) headerValue(value string) string {
	if (strings.HasPrefix(value, "http") || strings.HasPrefix(value, "/")) && !strings.Contains(value, " ") {
		return m.url(value)
	}
	return m.text(value)
}

// learnHeader remembers the credentials in a header, so that their echoes are hidden too.
func (m *mask) learnHeader(name, value string) {
	switch name {
	case "cookie":
		for cookie := range strings.SplitSeq(value, ";") {
			m.learnCookie(cookie, false)
		}
	case "set-cookie":
		for line := range strings.Lines(value) {
			cookie, attributes, _ := strings.Cut(line, ";")
			m.learnCookie(cookie, strings.Contains(strings.ToLower(attributes), "httponly"))
		}
	default: // After a scheme such as Bearer, if there is one.
		m.credentials.learn(value[strings.LastIndexByte(value, ' ')+1:])
	}
}

// learnCookie passes over the likes of theme=midnight, whose values are also ordinary text.
func (m *mask) learnCookie(cookie string, httpOnly bool) {
	name, value, _ := strings.Cut(strings.TrimSpace(cookie), "=")
	lower := strings.ToLower(name)
	if httpOnly || isSecretName(name) || strings.Contains(lower, "sess") || strings.Contains(lower, "auth") {
		m.credentials.learn(strings.Trim(value, `"`))
	} else if looksRandom(value) {
		m.guesses.learn(strings.Trim(value, `"`))
	}
}

func (l *learned) learn(value string) {
	isWord := len(value) < 12 && !strings.ContainsFunc(value, func(c rune) bool { return !unicode.IsLetter(c) })
	if len(value) < minCredential || len(value) > maxHeaderBytes || isWord {
		return
	}
	unescaped, _ := url.PathUnescape(value)
	for _, spelling := range []string{value, unescaped, url.QueryEscape(value)} {
		if known := l.all(); len(spelling) >= minCredential && !slices.Contains(known, spelling) {
			known, _ = push(slices.Clone(known), strings.Clone(spelling), maxCredentials)
			l.values.Store(&known)
		}
	}
}
