package secret

import (
	"encoding/hex"
	"encoding/json/jsontext"
	"html"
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

// readings is a set that needs no allocation. With two escapes nested, no place has more than it holds.
type readings struct {
	items [12]reading
	count int
}

func (r *readings) all() []reading { return r.items[:r.count] }

func (r *readings) has(char rune) bool {
	return slices.ContainsFunc(r.all(), func(found reading) bool { return found.char == char })
}

func (r *readings) add(found reading) {
	if r.count < len(r.items) && !slices.Contains(r.all(), found) {
		r.items[r.count] = found
		r.count++
	}
}

// read adds each character that text could spell at that place, with escapes nested up to depth.
func (r *readings) read(text string, at, depth int) {
	if at >= len(text) {
		return
	}
	if depth == 0 || !isEscapeLead(text[at]) {
		char, size := utf8.DecodeRuneInString(text[at:])
		r.add(reading{char, at + size})
		return
	}
	r.read(text, at, depth-1)
	for _, lead := range r.all() {
		switch lead.char {
		case '+':
			r.add(reading{' ', lead.end})
		case '%', '\\', '&':
			r.readEscape([longestEscape]byte{byte(lead.char)}, 1, text, lead.end, depth-1)
		}
	}
}

// readEscape reads on from at, until the escape whose first bytes have been read is whole.
func (r *readings) readEscape(escape [longestEscape]byte, length int, text string, at, depth int) {
	var following readings
	following.read(text, at, depth)
	for _, next := range following.all() {
		if next.char >= utf8.RuneSelf {
			continue
		}
		escape[length] = byte(next.char)
		if char, state := unescape(escape[:length+1]); state == whole {
			r.add(reading{char, next.end})
		} else if state == unfinished && length+1 < longestEscape {
			r.readEscape(escape, length+1, text, next.end, depth)
		}
	}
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
	decoded := make([]byte, 0, utf8.UTFMax)
	for triple := range slices.Chunk(escape, 3) {
		decoded, _ = hex.AppendDecode(decoded, triple[1:])
	}
	if !utf8.FullRune(decoded) {
		return 0, unfinished
	}
	return only(string(decoded))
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
