package workspace

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/browserflow/browserflow/internal/fault"
)

// Global is the shared flow library. No caller can address it as a workspace.
const Global = "global"

// NameRule describes a valid name, for error messages.
const NameRule = "1 to 64 letters, digits, dots, dashes or underscores, starting with a letter or digit"

var (
	validName     = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)
	windowsDevice = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

// ValidName reports whether name may name a workspace, a flow or a secret.
func ValidName(name string) bool { return validName.MatchString(name) }

// CheckName refuses a name that no caller may give a workspace.
func CheckName(name string) error {
	switch {
	case !ValidName(name):
		return fault.New(fault.InvalidArgument, "A workspace's name must be %s.", NameRule)
	case name == Global:
		return fault.New(fault.InvalidArgument, "The name global is reserved for the shared flow library. Choose another workspace.")
	}
	return nil
}

// Dir is the folder that holds everything stored for a workspace.
func Dir(dataDir, name string) string {
	return filepath.Join(dataDir, "workspaces", DiskName(name))
}

// DiskName spells a valid name so that no two names share a path on any file
// system: a capital becomes "!" and its small letter, and a name that Windows
// would trim or take for a device gains a "+".
func DiskName(name string) string {
	var spelled strings.Builder
	if windowsDevice.MatchString(name) {
		spelled.WriteByte('+')
	}
	for _, letter := range name {
		if 'A' <= letter && letter <= 'Z' {
			spelled.WriteByte('!')
			letter += 'a' - 'A'
		}
		spelled.WriteRune(letter)
	}
	if strings.HasSuffix(name, ".") {
		spelled.WriteByte('+')
	}
	return spelled.String()
}

var escapedCapital = regexp.MustCompile(`![a-z]`)

// NameFromDisk reverses DiskName.
func NameFromDisk(spelled string) string {
	return escapedCapital.ReplaceAllStringFunc(strings.Trim(spelled, "+"), func(pair string) string {
		return strings.ToUpper(pair[1:])
	})
}
