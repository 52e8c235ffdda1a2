package secret

import (
	"encoding/json/jsontext"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	escapeLeads = `%\&+`
	// maxNesting covers an escape of an escape, as with JSON in a URL or HTML in JSON.
	maxNesting = 2
	// longestEscape is that of a character beyond the basic plane: %F0%9F%94%91 or \ud83d\udd11. Few entities are longer.
	longestEscape = 12
)

func isEscapeLead(b byte) bool { return b == '%' || b == '\\' || b == '&' || b == '+' }

// reading is one way to read a character: as itself, or from an escape.
type reading struct {
	char rune
	end  int
}

// appendReadings adds each character that text could spell at that place, with escapes nested up to depth.
func appendReadings(readings []reading, text string, at, depth int) []reading {
	if at >= len(text) {
		return readings
	}
	if depth == 0 || !isEscapeLead(text[at]) {
		char, size := utf8.DecodeRuneInString(text[at:])
		return append(readings, reading{char, at + size})
	}
	from := len(readings)
	readings = appendReadings(readings, text, at, depth-1)
	for _, lead := range readings[from:] {
		switch lead.char {
		case '+':
			readings = append(readings, reading{' ', lead.end})
		case '%', '\\', '&':
			readings = appendUnescaped(readings, []byte{byte(lead.char)}, text, lead.end, depth-1)
		}
	}
	return readings
}

// appendUnescaped reads on from at until the escape that has begun is whole.
func appendUnescaped(readings []reading, begun []byte, text string, at, depth int) []reading {
	var buffer [8]reading
	for _, next := range appendReadings(buffer[:0], text, at, depth) {
		if next.char >= utf8.RuneSelf {
			continue
		}
		escape := append(begun, byte(next.char))
		char, state := unescape(escape)
		if found := (reading{char, next.end}); state == whole && !slices.Contains(readings, found) {
			readings = append(readings, found)
		} else if state == unfinished && len(escape) < longestEscape {
			readings = appendUnescaped(readings, escape, text, next.end, depth)
		}
	}
	return readings
}

type escapeState int

const (
	invalid escapeState = iota
	unfinished
	whole
)

// unescape decodes one escape, of which all but the last byte is known to be an unfinished one.
func unescape(escape []byte) (rune, escapeState) {
	switch escape[0] {
	case '%':
		return unescapeURL(escape)
	case '&':
		return unescapeHTML(escape)
	default:
		return unescapeString(escape)
	}
}

func unescapeURL(escape []byte) (rune, escapeState) {
	last := escape[len(escape)-1]
	if place := len(escape) % 3; place == 1 {
		return 0, unfinishedIf(last == '%')
	} else if place == 2 || !isHex(last) {
		return 0, unfinishedIf(isHex(last))
	}
	decoded, _ := url.PathUnescape(string(escape))
	if !utf8.FullRuneInString(decoded) {
		return 0, unfinished
	}
	return only(decoded)
}

func unescapeHTML(escape []byte) (rune, escapeState) {
	last := escape[len(escape)-1]
	if last != ';' {
		return 0, unfinishedIf(last == '#' || isHex(last) || 'a' <= last|0x20 && last|0x20 <= 'z')
	}
	return only(html.UnescapeString(string(escape)))
}

// unescapeString decodes JSON's escapes, and the \' and \xe9 that JavaScript adds.
func unescapeString(escape []byte) (rune, escapeState) {
	last := escape[len(escape)-1]
	switch kind := escape[1]; {
	case kind != 'u' && kind != 'x':
		if index := strings.IndexByte(`"'/\bfnrt`, kind); index >= 0 {
			return rune("\"'/\\\b\f\n\r\t"[index]), whole
		}
		return 0, invalid
	case kind == 'x' && len(escape) == 4:
		if code, err := strconv.ParseUint(string(escape[2:]), 16, 8); err == nil {
			return rune(code), whole
		}
		return 0, invalid
	case len(escape)%6 != 0:
		return 0, unfinishedIf(len(escape) == 2 || isHex(last) || last == 'u' || last == '\\')
	}
	decoded, err := jsontext.AppendUnquote(nil, `"`+string(escape)+`"`)
	if err != nil {
		return 0, unfinished // perhaps the first half of a surrogate pair
	}
	return only(string(decoded))
}

func only(decoded string) (rune, escapeState) {
	if char, size := utf8.DecodeRuneInString(decoded); size == len(decoded) {
		return char, whole
	}
	return 0, invalid
}

func unfinishedIf(possible bool) escapeState {
	if possible {
		return unfinished
	}
	return invalid
}

func isHex(b byte) bool { return '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'f' }
