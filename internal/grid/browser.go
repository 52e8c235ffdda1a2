package grid

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/webdriver"
)

const quitTimeout = 30 * time.Second

// browser implements backend.Browser.
type browser struct {
	grid *Backend
	info backend.Info
}

func (b *browser) Info() backend.Info { return b.info }

// Connect ignores the address that the session advertises, which is often one
// that only the Grid's own network can reach.
func (b *browser) Connect(ctx context.Context, opts bidi.Options) (*bidi.Conn, error) {
	address := b.grid.client.Address("session", b.info.ID, "se", "bidi")
	address.Scheme = strings.Replace(address.Scheme, "http", "ws", 1)
	opts.HTTPClient = b.grid.client.HTTP
	conn, err := bidi.Dial(ctx, address.String(), opts)
	if err != nil {
		return nil, b.failure(ctx, "connect to the browser", err)
	}
	return conn, nil
}

func (b *browser) Stage(ctx context.Context, name string, content io.Reader) (string, error) {
	if err := backend.CheckFileName(name); err != nil {
		return "", err
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	entry, err := archive.Create(name)
	if err != nil {
		return "", err
	}
	if _, err := io.Copy(entry, content); err != nil {
		return "", err
	}
	if err := archive.Close(); err != nil {
		return "", err
	}
	path, err := b.grid.client.Do[string](ctx, http.MethodPost, map[string][]byte{"file": packed.Bytes()}, "session", b.info.ID, "se", "file")
	if err != nil {
		return "", b.failure(ctx, "take the file", err)
	}
	return path, nil
}

// Download leaves the node's copy until the session ends: a Grid can only delete
// all of a session's downloads, those under way among them.
func (b *browser) Download(ctx context.Context, path string) (io.ReadCloser, error) {
	name := path[strings.LastIndexAny(path, `/\`)+1:] // The node's system may not be ours.
	// Newer Grids can stream a file, but read a space in its name as a plus sign.
	if !strings.Contains(name, " ") {
		if content, err := b.grid.client.Stream(ctx, http.MethodGet, nil, "session", b.info.ID, "se", "files", name); err == nil {
			return content, nil
		}
	}
	return b.downloadZipped(ctx, name)
}

func (b *browser) downloadZipped(ctx context.Context, name string) (io.ReadCloser, error) {
	answer, err := b.grid.client.Do[struct {
		Contents []byte `json:"contents"`
	}](ctx, http.MethodPost, map[string]string{"name": name}, "session", b.info.ID, "se", "files")
	if refusal, ok := errors.AsType[*webdriver.Error](err); ok && strings.Contains(refusal.Message, "Cannot find file") {
		return nil, backend.DownloadMissing(err)
	}
	if err != nil {
		return nil, b.failure(ctx, "hand over the download (its nodes need --enable-managed-downloads true)", err)
	}
	archive, err := zip.NewReader(bytes.NewReader(answer.Contents), int64(len(answer.Contents)))
	if err != nil || len(archive.File) != 1 {
		return nil, backend.DownloadMissing(err)
	}
	return archive.File[0].Open()
}

func (b *browser) Quit(ctx context.Context) error {
	bounded, cancel := context.WithTimeout(ctx, quitTimeout)
	defer cancel()
	_, err := b.grid.client.Do[any](bounded, http.MethodDelete, nil, "session", b.info.ID)
	if err == nil {
		return nil
	}
	if err := b.failure(ctx, "end the session", err); !errors.Is(err, backend.ErrGone) {
		return err
	}
	return nil
}

// failure is ErrGone if the Grid denies the session or no longer lists it, and otherwise a coded error.
func (b *browser) failure(ctx context.Context, doing string, err error) error {
	if refusal, ok := errors.AsType[*webdriver.Error](err); ok && refusal.Code == "invalid session id" {
		return backend.ErrGone
	}
	if _, lookup := b.grid.Resume(ctx, b.info.ID); errors.Is(lookup, backend.ErrGone) {
		return lookup
	}
	return b.grid.failure(ctx, doing, err)
}
