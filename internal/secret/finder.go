package secret

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// finder replaces needles in text, however each of their characters is escaped.
type finder struct {
	byFirst map[rune][]needle
	opens   [256]bool // the bytes that a match can start with
	// telling says whether so much of a needle's start gives it away.
	telling func(start string) bool
}

func newFinder(needles []needle, telling func(start string) bool) *finder {
	f := &finder{byFirst: map[rune][]needle{}, telling: telling}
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

// matches yields the start and end of the longest match at each place, from the left.
func (f *finder) matches(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		if len(f.byFirst) == 0 {
			return
		}
		search := search{finder: f, text: text, effort: baseEffort + effortPerByte*len(text)}
		for at := 0; at < len(text); at++ {
			if !f.opens[text[at]] {
				continue
			}
			end := search.matchAt(at)
			if search.effort < 0 {
				end = len(text)
			}
			if end > at {
				if !yield(at, end) {
					return
				}
				at = end - 1
			}
		}
	}
}

// replace hides each match.
func (f *finder) replace(text string) string {
	var masked strings.Builder
	copied := 0
	for start, end := range f.matches(text) {
		masked.WriteString(text[copied:start])
		masked.WriteString(Hidden)
		copied = end
	}
	if copied == 0 {
		return text
	}
	masked.WriteString(text[copied:])
	return masked.String()
}

// A value that repeats itself, in text that repeats it too, nearly matches everywhere. So that time stays linear, a
// search has a budget of compared bytes, far above what other text needs, and hides whatever is left when it runs out.
const (
	baseEffort    = 1 << 20
	effortPerByte = 256
	readingEffort = 32
)

// search is a finder at work on one text.
type search struct {
	*finder
	text   string
	effort int
}

// matchAt gives the end of the longest match that starts at start, or 0.
func (s *search) matchAt(start int) (longest int) {
	var firsts readings
	firsts.read(s.text, start, maxNesting)
	for _, first := range firsts.all() {
		candidates := s.byFirst[first.char]
		if candidates == nil {
			continue
		}
		// The next character rules out most of them, and is read once for all.
		var seconds readings
		seconds.read(s.text, first.end, maxNesting)
		for _, candidate := range candidates {
			_, size := utf8.DecodeRuneInString(candidate.text)
			if second, secondSize := utf8.DecodeRuneInString(candidate.text[size:]); secondSize > 0 && !seconds.has(second) {
				continue
			}
			switch end, missing := s.follow(first.end, candidate.text[size:]); {
			case missing == "":
				if candidate.fits == nil || candidate.fits(s.text[:start], s.text[start:end], s.text[end:]) {
					longest = max(longest, end)
				}
			case candidate.fits == nil:
				if cut := s.cutAt(end); cut > longest && s.telling(strings.TrimSuffix(candidate.text, missing)) {
					longest = cut
				}
			}
		}
	}
	return longest
}

// cutAt gives the place of an ellipsis that stands there, or in the middle of the escape there, or else 0. Page-side
// code and pages shorten text without knowing what it holds.
func (s *search) cutAt(at int) int {
	const ellipsis = "…"
	rest := s.text[at:min(len(s.text), at+longestEscape+len(ellipsis))]
	if offset := strings.Index(rest, ellipsis); offset == 0 || offset > 0 && (isEscapeLead(rest[0]) || isEscapeLead(s.text[at-1])) {
		return at + offset
	}
	return 0
}

// follow reads as much of want as the text spells from start on, and gives the furthest end of that and what is
// missing. It tracks every reading at once, since `\\` may be one backslash or two.
func (s *search) follow(start int, want string) (end int, missing string) {
	for want != "" && start < len(s.text) && !isEscapeLead(s.text[start]) {
		_, size := utf8.DecodeRuneInString(want)
		if s.effort--; !strings.HasPrefix(s.text[start:], want[:size]) {
			return start, want
		}
		start, want = start+size, want[size:]
	}
	ends, further := append(make([]int, 0, 8), start), make([]int, 0, 8)
	for done, char := range want {
		for _, at := range ends {
			var next readings
			next.read(s.text, at, maxNesting)
			for _, found := range next.all() {
				if found.char == char {
					further = append(further, found.end)
				}
			}
		}
		if s.effort -= readingEffort * len(ends); len(further) == 0 || s.effort < 0 {
			return ends[len(ends)-1], want[done:]
		}
		slices.Sort(further)
		ends, further = slices.Compact(further), ends[:0]
	}
	return ends[len(ends)-1], ""
}
