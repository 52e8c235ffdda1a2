package page

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/files"
)

// storePatience is how long Close waits for finished downloads to be stored.
const storePatience = 10 * time.Second

// downloads follows files from their start until a call has announced them.
type downloads struct {
	running map[string]download
	// begun counts the downloads so far, and awaited those that a call has waited for.
	begun, awaited int
	stored         []string
	failures       []string
}

type download struct {
	name   string
	number int
}

// downloadKey pairs a download's two events, which not every browser gives an id.
func downloadKey(e event) string { return cmp.Or(e.Download, e.Navigation, e.URL) }

func (d *downloads) begin(e event) {
	if d.running == nil {
		d.running = map[string]download{}
	}
	d.begun++
	d.running[downloadKey(e)] = download{name: e.SuggestedFilename, number: d.begun}
}

// storeDownload moves a finished download into the workspace. The caller holds Browser.mu.
func (b *Browser) storeDownload(e event) {
	key := downloadKey(e)
	name := cmp.Or(b.downloads.running[key].name, path.Base(strings.ReplaceAll(e.Filepath, `\`, "/")))
	b.workers.Go(func() {
		file, err := b.fetchDownload(e, name)
		b.update(func() {
			delete(b.downloads.running, key)
			if err == nil {
				b.downloads.stored = append(b.downloads.stored, file.URI)
				return
			}
			failure := fmt.Sprintf("The download of %q was not stored. %s", b.excerpt(name, titleLength), fault.From(err).Message)
			b.downloads.failures = append(b.downloads.failures, failure)
		})
	})
}

func (b *Browser) fetchDownload(e event, name string) (api.File, error) {
	if e.Status != "complete" {
		return api.File{}, fault.New(fault.NavigationFailed, "It broke off, or the browser refused it.")
	}
	content, err := b.opts.Transfer.Download(b.life, e.Filepath)
	if err != nil {
		return api.File{}, err
	}
	defer content.Close()
	return b.opts.Files.Save(files.Downloads, b.mask(name), content)
}

// awaitDownloads waits for the downloads that no call has waited for yet, for as long as a page may load.
func (t *turn) awaitDownloads(ctx context.Context) error {
	var from int
	t.update(func() { from, t.downloads.awaited = t.downloads.awaited, t.downloads.begun })
	done, err := t.await(ctx, time.Now().Add(t.opts.PageLoadTimeout), func() bool {
		for _, running := range t.downloads.running {
			if running.number > from {
				return false
			}
		}
		return true
	})
	if err == nil && !done {
		t.warn("A download is still under way. A later call will announce it.")
	}
	return err
}
