package files

import (
	"cmp"
	"fmt"
	"mime"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/browserflow/browserflow/internal/fault"
)

const (
	rootURI = "workspace://files"

	// File systems allow 255 bytes, and a clash adds a number.
	maxNameBytes      = 255
	maxStemBytes      = 200
	maxExtensionBytes = 20
)

// cleanName turns any text into a name that every file system stores as it is, and that shows as what it is.
func cleanName(wanted string) string {
	parts := strings.FieldsFunc(wanted, func(letter rune) bool { return letter == '/' || letter == '\\' })
	if len(parts) == 0 {
		return "file"
	}
	name := strings.Map(func(letter rune) rune {
		if strings.ContainsRune(`<>:"|?*`+"\uFFFD", letter) || unicode.In(letter, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return '_'
		}
		return letter
	}, parts[len(parts)-1])
	stem, extension := splitExtension(strings.Trim(name, ". "))
	if len(stem) > maxStemBytes {
		stem = strings.TrimRight(strings.ToValidUTF8(stem[:maxStemBytes], ""), ". ")
	}
	if isDevice(stem) {
		stem = "_" + stem
	}
	return cmp.Or(stem, "file") + extension
}

func splitExtension(name string) (stem, extension string) {
	if extension = path.Ext(name); len(extension) > maxExtensionBytes {
		return name, ""
	}
	if strings.HasSuffix(name, ".tar"+extension) {
		extension = ".tar" + extension
	}
	return strings.TrimSuffix(name, extension), extension
}

// isDevice reports whether Windows takes the name for a device, with any extension.
func isDevice(name string) bool {
	word, _, _ := strings.Cut(strings.ToUpper(name), ".")
	word = strings.TrimRight(word, " ")
	port := strings.TrimRight(word, "0123456789¹²³")
	return slices.Contains([]string{"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"}, word) ||
		port != word && (port == "COM" || port == "LPT")
}

// numbered is the name of the nth file that wanted this one.
func numbered(name string, n int) string {
	if n == 0 {
		return name
	}
	stem, extension := splitExtension(name)
	return fmt.Sprintf("%s (%d)%s", stem, n, extension)
}

// isName reports whether a file in a folder may have this name. It is wider than cleanName, so that a file which a
// person put there counts too.
func isName(name string) bool {
	return filepath.IsLocal(name) && len(name) <= maxNameBytes && name[0] != '.' && !strings.ContainsAny(name, "/\\\x00")
}

func isSubfolder(name string) bool { return slices.Contains(subfolders, Folder(name)) }

func folderURI(folder Folder) string {
	if folder == Kept {
		return rootURI
	}
	return rootURI + "/" + string(folder)
}

func (p place) uri() string { return folderURI(p.folder) + "/" + escape(p.name) }

// escape leaves only the characters that a URI template's variable matches.
func escape(name string) string { return strings.ReplaceAll(url.QueryEscape(name), "+", "%20") }

func parseURI(uri string) (place, error) {
	rest, ours := strings.CutPrefix(uri, rootURI+"/")
	at := place{Kept, rest}
	if folder, name, nested := strings.Cut(rest, "/"); nested {
		at, ours = place{Folder(folder), name}, ours && isSubfolder(folder)
	}
	if name, err := url.PathUnescape(at.name); err == nil { // or else it was written unescaped
		at.name = name
	}
	if !ours || at.name == "" || at.folder == Kept && isSubfolder(at.name) {
		return place{}, fault.New(fault.InvalidArgument,
			"That is not the URI of a file, such as %s/screenshots/page.png. Read %[1]s to see what is there.", rootURI)
	}
	return at, nil
}

func contentType(name string) string {
	extension := strings.ToLower(path.Ext(name))
	if extension == ".har" {
		return "application/json"
	}
	return cmp.Or(mime.TypeByExtension(extension), "application/octet-stream")
}
