package wiki

import (
	"bytes"
	"cmp"
	"fmt"
	"html/template"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
)

// home is the page that stands for its folder.
const home = "README.md"

type page struct {
	Name  string // its path in the manual, such as reference/navigate.md
	Title string
	Body  template.HTML
}

// InReference says whether the page is one of the generated ones.
func (p *page) InReference() bool { return path.Dir(p.Name) == "reference" }

// manual is every page, rendered, in the order of the contents.
type manual struct {
	Topics, Reference []*page
}

func read(files fs.FS) (*manual, error) {
	// Raw HTML is left out, as is goldmark's default. Aligning cells by attribute needs no inline style.
	markdown := goldmark.New(
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		goldmark.WithParserOptions(parser.WithAutoHeadingID()),
	)
	var m manual
	err := fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".md" {
			return err
		}
		source, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		var body bytes.Buffer
		if err := markdown.Convert(source, &body, parser.WithContext(parser.NewContext(parser.WithIDs(anchors{})))); err != nil {
			return err
		}
		if p := (&page{name, title(name, source), template.HTML(body.String())}); p.InReference() {
			m.Reference = append(m.Reference, p)
		} else {
			m.Topics = append(m.Topics, p)
		}
		return nil
	})
	m.sort(m.Topics, home)
	m.sort(m.Reference, "reference/"+home)
	return &m, err
}

// sort puts a folder's home page first, then the pages in the order that it links to them, then the rest.
func (m *manual) sort(pages []*page, first string) {
	var links string
	if index := m.find(first); index != nil {
		links = string(index.Body)
	}
	rank := func(p *page) int {
		if p.Name == first {
			return -1
		}
		if at := strings.Index(links, `href="`+path.Base(p.Name)); at >= 0 {
			return at
		}
		return len(links)
	}
	slices.SortStableFunc(pages, func(a, b *page) int { return cmp.Compare(rank(a), rank(b)) })
}

// find takes a page's name with or without .md, or a folder's with its slash.
func (m *manual) find(name string) *page {
	for _, p := range slices.Concat(m.Topics, m.Reference) {
		if p.Name == name || p.Name == name+".md" || p.Name == name+home {
			return p
		}
	}
	return nil
}

func title(name string, source []byte) string {
	for line := range strings.Lines(string(source)) {
		if heading, ok := strings.CutPrefix(line, "# "); ok {
			return strings.TrimSpace(strings.ReplaceAll(heading, "`", ""))
		}
	}
	return strings.TrimSuffix(path.Base(name), ".md")
}

// anchors names headings as GitHub does. goldmark's own names turn the underscore of a tool's name into a hyphen.
type anchors map[string]int

func (seen anchors) Generate(heading []byte, _ ast.NodeKind) []byte {
	anchor := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, string(heading))
	earlier := seen[anchor]
	seen[anchor]++
	if earlier > 0 {
		return fmt.Appendf(nil, "%s-%d", anchor, earlier)
	}
	return []byte(anchor)
}

func (seen anchors) Put(anchor []byte) { seen[string(anchor)]++ }
