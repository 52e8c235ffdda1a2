package capture

import "strings"

// maskFields masks any text: JSON, whole or not, JSON within JSON, a log line or a page.
// It hides the value in name=value, "name": "value", ://user:value@, Bearer value and a
// multipart form, and takes time in proportion to the text.
func maskFields(text string) string {
	var out strings.Builder
	copied := 0
	for at := 0; at < len(text); at++ {
		var value secretSpan
		switch text[at] {
		case '=':
			value = afterEquals(text, at)
		case ':':
			value = afterColon(text, at)
		case 'B':
			value = afterBearer(text, at)
		}
		if value.to > value.from {
			out.WriteString(text[copied:value.from])
			out.WriteString(value.quote + hidden + value.quote)
			copied, at = value.to, value.to-1
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// secretSpan is a value to hide. quote is put around the mask where JSON had a number.
type secretSpan struct {
	from, to int
	quote    string
}

func afterEquals(text string, at int) secretSpan {
	if strings.HasSuffix(text[:at], "form-data; name") {
		return formPart(text, at+1)
	}
	name := nameBefore(text, at)
	if !isSecretName(strings.ReplaceAll(name, "%5D", "]")) {
		return secretSpan{}
	}
	from := at + 1
	if quote := quoteAt(text, from); quote != "" {
		// In href="?token=" the quote closes what came before.
		if before := at - len(name); before > 0 && strings.ContainsRune(`?&"'`, rune(text[before-1])) {
			return secretSpan{}
		}
		return quoted(text, from, quote)
	}
	if strings.HasPrefix(text[from:], "=") || strings.HasPrefix(text[from:], ">") {
		return secretSpan{} // A comparison, or an arrow function.
	}
	return secretSpan{from: from, to: endOf(text, from, "&;#\"'\\<> \t\r\n")}
}

// formPart spans the content of the part of a multipart form whose quoted name is at a place.
func formPart(text string, at int) secretSpan {
	const maxHead = 500
	head, _, found := strings.Cut(text[at:min(at+maxHead, len(text))], "\r\n\r\n")
	if name, _, _ := strings.Cut(strings.TrimPrefix(head, `"`), `"`); !found || !isSecretName(name) {
		return secretSpan{}
	}
	from := at + len(head) + len("\r\n\r\n")
	content, _, _ := strings.Cut(text[from:], "\r\n--")
	return secretSpan{from: from, to: from + len(content)}
}

func afterColon(text string, at int) secretSpan {
	if strings.HasPrefix(text[at:], "://") {
		from, to := userPassword(text[at+3:])
		return secretSpan{from: at + 3 + from, to: at + 3 + to}
	}
	lead := strings.TrimRight(text[:at], " ")
	nameEnd := len(strings.TrimRight(lead, `\"'`))
	name, nameQuote := nameBefore(text, nameEnd), lead[nameEnd:]
	if !isSecretName(name) {
		return secretSpan{}
	}
	// A key is quoted, or else within braces: "Unexpected token: '<'" is prose.
	before := text[:nameEnd-len(name)]
	if nameQuote == "" {
		if before = strings.TrimRight(before, " \t\r\n"); !strings.HasSuffix(before, "{") && !strings.HasSuffix(before, ",") {
			return secretSpan{}
		}
	} else if !strings.HasSuffix(before, nameQuote) {
		return secretSpan{}
	}
	from := len(text) - len(strings.TrimLeft(text[at+1:], " \t\r\n["))
	if quote := quoteAt(text, from); quote != "" {
		return quoted(text, from, quote)
	}
	if nameQuote == "" {
		return secretSpan{}
	}
	number := strings.TrimLeft(text[from:], digits+"-+.eE")
	return secretSpan{from, len(text) - len(number), nameQuote}
}

func afterBearer(text string, at int) secretSpan {
	const scheme = "Bearer "
	if !strings.HasPrefix(text[at:], scheme) {
		return secretSpan{}
	}
	from := at + len(scheme)
	to := endOf(text, from, ",;)\"'\\<> \t\r\n")
	// "Bearer authentication" and "Bearer realm=" are prose.
	if token := text[from:to]; len(token) < minCredential || len(token) < 20 && !strings.ContainsAny(token, digits) {
		return secretSpan{}
	}
	return secretSpan{from: from, to: to}
}

// nameBefore returns the field name that ends at end.
func nameBefore(text string, end int) string {
	start := end
	for start > 0 && end-start <= maxNameBytes && isNameByte(text[start-1]) {
		start--
	}
	return text[start:end]
}

func isNameByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || strings.IndexByte(digits+"_-.[]%", c) >= 0
}

// quoteAt returns the opening quote at a place, with the backslashes that escape it.
func quoteAt(text string, at int) string {
	rest := strings.TrimLeft(text[at:], `\`)
	if rest == "" || rest[0] != '"' && rest[0] != '\'' {
		return ""
	}
	return text[at : len(text)-len(rest)+1]
}

// quoted spans the inside of the string that opens at a place. One that never closes ends with its line.
func quoted(text string, at int, quote string) secretSpan {
	from, escapes := at+len(quote), len(quote)-1
	backslashes := 0
	for to := from; to < len(text); to++ {
		switch c := text[to]; {
		case c == '\\':
			backslashes++
			continue
		case c == '\n':
			return secretSpan{from: from, to: to}
		// Each level of nesting doubles the backslashes that stand for one.
		case c == quote[escapes] && backslashes%(2*(escapes+1)) == escapes:
			return secretSpan{from: from, to: to - escapes}
		}
		backslashes = 0
	}
	return secretSpan{from: from, to: len(text)}
}

func endOf(text string, from int, stops string) int {
	if length := strings.IndexAny(text[from:], stops); length >= 0 {
		return from + length
	}
	return len(text)
}
