package secret

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// finder replaces needles in text, however each of their characters is escaped.
type finder struct {
	byFirst map[rune][]needle
	opens   [256]bool // the bytes that a match can start with
}

func newFinder(needles []needle) *finder {
	f := &finder{byFirst: map[rune][]needle{}}
	for _, next := range needles {
		first, size := utf8.DecodeRuneInString(next.text)
		covered := slices.ContainsFunc(f.byFirst[first], func(old needle) bool { return old.text == next.text && old.fits == nil })
		if size > 0 && !covered {
			f.byFirst[first] = append(f.byFirst[first], next)
			f.opens[next.text[0]] = true
		}
	}
	for _, lead := range []byte(escapeLeads) {
		f.opens[lead] = true
	}
	return f
}

// replace hides the longest match at each place, from the left.
func (f *finder) replace(text string) string {
	if len(f.byFirst) == 0 {
		return text
	}
	var masked strings.Builder
	copied := 0
	for at := 0; at < len(text); at++ {
		if !f.opens[text[at]] {
			continue
		}
		if end := f.matchAt(text, at); end > at {
			masked.WriteString(text[copied:at])
			masked.WriteString(Hidden)
			copied, at = end, end-1
		}
	}
	if copied == 0 {
		return text
	}
	masked.WriteString(text[copied:])
	return masked.String()
}

// matchAt gives the end of the longest match that starts at start, or 0.
func (f *finder) matchAt(text string, start int) (longest int) {
	var buffer [8]reading
	for _, first := range appendReadings(buffer[:0], text, start, maxNesting) {
		for _, candidate := range f.byFirst[first.char] {
			_, size := utf8.DecodeRuneInString(candidate.text)
			end := follow(text, first.end, candidate.text[size:])
			if end > longest && (candidate.fits == nil || candidate.fits(text[:start], text[start:end], text[end:])) {
				longest = end
			}
		}
	}
	return longest
}

// follow gives the furthest end of a spelling of want that starts at start, or 0. It tracks every reading at once,
// since `\\` may be one backslash or two.
func follow(text string, start int, want string) int {
	for want != "" && start < len(text) && !isEscapeLead(text[start]) {
		if text[start] != want[0] {
			return 0
		}
		start, want = start+1, want[1:]
	}
	ends, readings := []int{start}, make([]reading, 0, 8)
	for _, char := range want {
		readings = readings[:0]
		for _, at := range ends {
			readings = appendReadings(readings, text, at, maxNesting)
		}
		ends = ends[:0]
		for _, next := range readings {
			if next.char == char && !slices.Contains(ends, next.end) {
				ends = append(ends, next.end)
			}
		}
		if len(ends) == 0 {
			return 0
		}
		// A value full of backslashes could be read in very many ways. The most and the least escaped are the real ones.
		if slices.Sort(ends); len(ends) > 2*maxOpenEnds {
			ends = slices.Delete(ends, maxOpenEnds, len(ends)-maxOpenEnds)
		}
	}
	return slices.Max(ends)
}

const maxOpenEnds = 16
