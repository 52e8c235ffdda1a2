package reply

import "unicode/utf16"

// DefaultMaxChars bounds a result over MCP, unless max_chars asks for more.
const DefaultMaxChars = 20_000

// Chars counts UTF-16 code units, as JavaScript does. That is the largest of
// the usual counts, so a limit holds by any of them.
func Chars[T ~string | ~[]byte](text T) int {
	count := 0
	for i := range len(text) {
		switch leading := text[i]; {
		case leading >= 0xF0:
			count += 2
		case leading < 0x80 || leading >= 0xC0:
			count++
		}
	}
	return count
}

// Prefix is the longest start of text with at most chars characters. It never splits one.
func Prefix(text string, chars int) string {
	for at, character := range text {
		if chars -= utf16.RuneLen(character); chars < 0 {
			return text[:at]
		}
	}
	return text
}
