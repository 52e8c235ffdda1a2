package capture

import (
	"bytes"
	"encoding/json/jsontext"
	"flag"
	"mime/multipart"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMaskingText(t *testing.T) {
	for text, want := range map[string]string{
		`{"password": "a\"b\\", "user": "ada"}`:        `{"password": "•••", "user": "ada"}`,
		`{"body":"{\"apiKey\":\"a\\\"b\",\"n\":1}"}`:   `{"body":"{\"apiKey\":\"•••\",\"n\":1}"}`,
		`{"otp":123456,"token":null,"secret":false}`:   `{"otp":"•••","token":null,"secret":false}`,
		`{"user":{"password":["x"]}}`:                  `{"user":{"password":["•••"]}}`,
		`{"password":"cut off`:                         `{"password":"•••`,
		`{ user: 'ada', password: 'x y' }`:             `{ user: 'ada', password: '•••' }`,
		`GET /cb?access_token=abc&state=1 failed`:      `GET /cb?access_token=•••&state=1 failed`,
		`sent Bearer eyJhbGci0.abc, got 401`:           `sent Bearer •••, got 401`,
		`cannot reach postgres://ada:s3cret@db:5432/x`: `cannot reach postgres://ada:•••@db:5432/x`,
		`login password="two words" ok`:                `login password="•••" ok`,
	} {
		same(t, text, maskFields(text), want)
	}
	for _, prose := range []string{
		`SyntaxError: Unexpected token '<'`, `Unexpected token: '<'`, `Invalid token: expired`, `Forgot your password? Ask us.`,
		`Bearer authentication is required`, `Bearer realm="shop"`, `{"token_type":"Bearer","max_tokens":5,"next_page_token":"p2"}`,
		`{"passed":3,"compass":"north","author":"Ada","design":"flat"}`, `if (token==null) return token=>token`,
		`<a href="/reset?token=">x</a>`, `http://shop.test:8080/@ada`, `{"label":"password","type":"password"}`,
	} {
		same(t, "prose", maskFields(prose), prose)
	}
}

func TestMaskingURLs(t *testing.T) {
	for address, want := range map[string]string{
		"https://ada:s3cret@shop.test/":                         "https://ada:•••@shop.test/",
		"https://shop.test/cb#id_token=a.b.c&state=1":           "https://shop.test/cb#id_token=•••&state=1",
		"https://shop.test/#/reset?token=abc":                   "https://shop.test/#/reset?token=•••",
		"https://shop.test/cart;jsessionid=A1?user%5Bpwd%5D=x":  "https://shop.test/cart;jsessionid=•••?user%5Bpwd%5D=•••",
		"https://shop.test/?next=%2Fcb%3Ftoken%3Dabc%26n%3D1":   "https://shop.test/?next=%2Fcb%3Ftoken%3D•••%26n%3D1",
		"https://shop.test/?key=AIzaSyD4x9Qm2Lr7Tn0&code=DE-BY": "https://shop.test/?key=•••&code=DE-BY",
	} {
		same(t, address, maskURL(address), want)
	}
}

var (
	secretField = rapid.SampledFrom([]string{
		"password", "Password", "new_password2", "user[password]", "user.pwd", "token", "access_token", "refreshToken", "api-key", "client_secret",
	})
	plainField = rapid.SampledFrom([]string{
		"user", "q", "token_type", "max_tokens", "password_hint_shown", "secretary", "author", "page", "compass", "key", "code",
	})
	// Ordinary values mention secrets, and have every kind of punctuation.
	plainValue = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
		"password", "token", "Bearer", "the", "1 = 1", "a&b", `"quoted"`, "it's", `back\slash`, "50%", "é😀", "<b>", "#", "note:", "?",
	}), 0, 5), func(words []string) string { return strings.Join(words, " ") })
)

// encodings write fields as a page sends them, and mask the result.
var encodings = map[string]func(m *mask, names, values []string) (sent, masked string){
	"url": func(m *mask, names, values []string) (string, string) {
		sent := "https://shop.test/a?" + encodeForm(names, values)
		return sent, m.url(sent)
	},
	"form": func(m *mask, names, values []string) (string, string) {
		sent := encodeForm(names, values)
		return sent, m.body(sent, "application/x-www-form-urlencoded")
	},
	"json": func(m *mask, names, values []string) (string, string) {
		sent := encodeJSON(names, values)
		return sent, m.body(sent, "application/json")
	},
	"json in json": func(m *mask, names, values []string) (string, string) {
		sent := toJSON(object{"payload": encodeJSON(names, values)})
		return sent, m.body(sent, "application/json")
	},
	"multipart": func(m *mask, names, values []string) (string, string) {
		var sent bytes.Buffer
		form := multipart.NewWriter(&sent)
		_ = form.SetBoundary("----boundary")
		for i, name := range names {
			_ = form.WriteField(name, values[i])
		}
		form.Close()
		return sent.String(), m.body(sent.String(), form.FormDataContentType())
	},
}

func encodeForm(names, values []string) string {
	var fields []string
	for i, name := range names {
		fields = append(fields, url.QueryEscape(name)+"="+url.QueryEscape(values[i]))
	}
	return strings.Join(fields, "&")
}

func encodeJSON(names, values []string) string {
	var fields []object
	for i, name := range names {
		fields = append(fields, object{name: values[i]})
	}
	return toJSON(fields)
}

func checkProperty(t *testing.T, property func(*rapid.T, *mask)) {
	must(t, flag.Set("rapid.seed", "1"))
	must(t, flag.Set("rapid.nofailfile", "true"))
	must(t, flag.Set("rapid.checks", "500"))
	m := &mask{typed: newBench(t).typed}
	rapid.Check(t, func(t *rapid.T) { property(t, m) })
}

// Masking must give exactly what the page would have sent had each secret been the mask.
func TestMaskingHidesSecretFieldsAndNothingElse(t *testing.T) {
	checkProperty(t, func(t *rapid.T, m *mask) {
		var names, values, blanked []string
		for range rapid.IntRange(1, 6).Draw(t, "fields") {
			if rapid.Bool().Draw(t, "secret") {
				names, blanked = append(names, secretField.Draw(t, "name")), append(blanked, "MASK")
				values = append(values, rapid.OneOf(rapid.StringN(1, 30, -1), rapid.StringMatching(`[\\"'&= a]{1,8}`)).Draw(t, "value"))
			} else {
				value := plainValue.Draw(t, "value")
				names, values, blanked = append(names, plainField.Draw(t, "name")), append(values, value), append(blanked, value)
			}
		}
		for name, encode := range encodings {
			_, got := encode(m, names, values)
			want, _ := encode(m, names, blanked)
			if want = strings.ReplaceAll(want, "MASK", hidden); got != want {
				t.Fatalf("%s:\n got %s\nwant %s", name, got, want)
			}
			if strings.HasPrefix(name, "json") && !jsontext.Value(got).IsValid() {
				t.Fatalf("no longer JSON: %s", got)
			}
		}
	})
}

func TestMaskingLeavesOrdinaryTextAlone(t *testing.T) {
	checkProperty(t, func(t *rapid.T, m *mask) {
		if text := rapid.OneOf(plainValue, rapid.String()).Draw(t, "text"); m.text(text) != text {
			t.Fatalf("%q became %q", text, m.text(text))
		}
	})
}

func TestMaskingTakesAnyText(t *testing.T) {
	checkProperty(t, func(t *rapid.T, m *mask) {
		pieces := rapid.SampledFrom([]string{"token", "=", ":", `"`, `\`, "'", "://", "@", "{", "[", "Bearer ", "&", "#", "?", ";", "%", "\r\n", "x", "1"})
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		for _, masked := range []string{m.text(text), m.url(text), m.body(text, "multipart/form-data")} {
			if masked != text && !strings.Contains(masked, hidden) {
				t.Fatalf("%q became %q", text, masked)
			}
		}
	})
}
