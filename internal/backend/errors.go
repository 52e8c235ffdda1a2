package backend

import (
	"path/filepath"
	"strings"

	"github.com/browserflow/browserflow/internal/fault"
)

const maxFileNameBytes = 255

// CheckFileName refuses a name for Stage that is not that of one plain file.
func CheckFileName(name string) error {
	if name == "." || len(name) > maxFileNameBytes || strings.ContainsAny(name, "/\\\x00") || !filepath.IsLocal(name) {
		return fault.New(fault.InvalidArgument, "The file's name must be a plain name such as report.pdf, with no folder and at most %d bytes.", maxFileNameBytes)
	}
	return nil
}

// DownloadMissing is Download's error for a file that the browser's side does not have.
func DownloadMissing(cause error) error {
	return fault.New(fault.NotFound, "The browser no longer has the downloaded file. Download it again.").Because(cause)
}

// Stopping is Open's error once the backend has been closed.
func Stopping() error {
	return fault.New(fault.BackendUnavailable, "browserflow is stopping. Try again once it is back.")
}
