package wiki

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func get(handler http.Handler, path string) (int, string) {
	answer := httptest.NewRecorder()
	http.StripPrefix("/wiki", handler).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/wiki"+path, nil))
	return answer.Code, answer.Body.String()
}

var sample = fstest.MapFS{
	"README.md":           {Data: []byte("# Home\n\n[Zebra](zebra.md), then [Ant](ant.md)\n")},
	"ant.md":              {Data: []byte("# Ant\n\n<script>alert(1)</script>\n\n`<b>`\n")},
	"zebra.md":            {Data: []byte("# Zebra\n\n## `open_session` twice\n\n## `open_session` twice\n\n|a|\n|-:|\n|1|\n")},
	"reference/README.md": {Data: []byte("# Tools\n")},
	"reference/tab.md":    {Data: []byte("# `tab`\n")},
	"images/dot.png":      {Data: []byte("picture")},
	"embed.go":            {Data: []byte("package wiki")},
}

func TestPages(t *testing.T) {
	for _, c := range []struct {
		path   string
		status int
		holds  string
	}{
		{"/", 200, `<h1 id="home">Home</h1>`},
		{"/ant.md", 200, `<a href="./ant.md" aria-current="page">Ant</a>`},
		{"/ant", 200, `<code>&lt;b&gt;</code>`},
		{"/zebra.md", 200, `id="open_session-twice-1"`},
		{"/zebra.md", 200, `<td align="right">1</td>`},
		{"/reference/", 200, `<details open>`},
		{"/reference/tab.md", 200, `href="./../../assets/admin.css"`},
		{"/images/dot.png", 200, "picture"},
		{"/images/", 404, "No such page"},
		{"/embed.go", 404, "No such page"},
	} {
		status, body := get(handler(sample), c.path)
		if status != c.status || !strings.Contains(body, c.holds) || strings.Contains(body, "<script") {
			t.Errorf("%s: want %d with %s and no script, got %d:\n%s", c.path, c.status, c.holds, status, body)
		}
	}
}

func TestLinksWithinTheManualLeadSomewhere(t *testing.T) {
	manual, err := read(content)
	if err != nil {
		t.Fatal(err)
	}
	served, links := Handler(), regexp.MustCompile(`<(?:a href|img src)="([^"]*)"`)
	for _, p := range slices.Concat(manual.Topics, manual.Reference) {
		for _, link := range links.FindAllStringSubmatch(string(p.Body), -1) {
			target, err := (&url.URL{Path: "/wiki/" + p.Name}).Parse(link[1])
			if err != nil {
				t.Fatal(err)
			}
			if target.IsAbs() {
				continue
			}
			status, body := get(served, "/"+strings.TrimPrefix(target.Path, "/wiki/"))
			if status != http.StatusOK || target.Fragment != "" && !strings.Contains(body, `id="`+target.Fragment+`"`) {
				t.Errorf("%s links to %s, which is not there", p.Name, link[1])
			}
		}
	}
}

func TestContentsFollowTheHomePage(t *testing.T) {
	manual, err := read(sample)
	if err != nil {
		t.Fatal(err)
	}
	var titles []string
	for _, p := range manual.Topics {
		titles = append(titles, p.Title)
	}
	if got := strings.Join(titles, " "); got != "Home Zebra Ant" {
		t.Errorf("contents: %s", got)
	}
}
