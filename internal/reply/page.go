package reply

import (
	"encoding/json/jsontext"
	"strconv"
	"strings"
	"unicode/utf8"
)

// pagingChars is room for a paged field's name, truncated and next_offset.
const pagingChars = 64

// Page cuts one field of a result, a text or a list, to the window that the
// caller asked for. The whole result stays within the larger of maxChars and
// DefaultMaxChars, and the pages of a text join up to that text.
func Page(result jsontext.Value, field string, offset, maxChars int) jsontext.Value {
	object := Split(result)
	whole, image := object.Take(field), object.Take(ImageField)
	limit := max(maxChars, DefaultMaxChars)
	if whole == nil {
		return result
	}
	rest := shrink(object.JSON(), limit/2, 0)
	budget := min(maxChars, limit-Chars(rest)-pagingChars)

	cut := pageOfText
	if whole.Kind() == '[' {
		cut = pageOfItems
	}
	part, next, truncated := cut(whole, offset, budget)
	object = Split(rest)
	if truncated {
		object.Set("truncated", jsontext.Value("true"))
		object.Set("next_offset", jsontext.Value(strconv.Itoa(next)))
	}
	object.Set(field, part)
	if image != nil {
		object.Set(ImageField, image)
	}
	return object.JSON()
}

func pageOfText(whole jsontext.Value, offset, budget int) (part jsontext.Value, next int, truncated bool) {
	if offset == 0 && len(whole) <= budget {
		return whole, 0, false
	}
	text := Text(whole)
	skipped := Prefix(text, offset)
	text = text[len(skipped):]
	page := Prefix(text, budget)
	if len(page) < len(text) {
		if lineEnd := strings.LastIndexByte(page, '\n'); lineEnd >= len(page)/2 {
			page = page[:lineEnd+1]
		} else if page == "" {
			// A page must move the reader on, even if one character is over its budget.
			_, size := utf8.DecodeRuneInString(text)
			page = text[:size]
		}
	}
	return quote(page), Chars(skipped) + Chars(page), len(page) < len(text)
}

func pageOfItems(whole jsontext.Value, offset, budget int) (part jsontext.Value, next int, truncated bool) {
	items := Split(whole)
	items = items[min(offset, len(items)):]
	page := leading(items, '[', budget)
	if len(page) == 0 && len(items) > 0 {
		return Object{{Value: shrink(items[0].Value, budget, 0)}}.join('['), offset + 1, true
	}
	return page.join('['), offset + len(page), len(page) < len(items)
}
