package page

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/files"
)

const (
	// storePatience is how long Close waits for finished downloads to be stored.
	storePatience = 10 * time.Second
	// burst is longer than a backend takes to give Chrome a new folder once a download has begun.
	burst = time.Second
)

// downloads follows files from their start until a call has announced them.
type downloads struct {
	running map[string]*download
	// begun counts the downloads so far, and awaited those that a call has waited for.
	begun, awaited int
	stored         []string
	failures       []string
}

type download struct {
	name   string
	number int
	began  time.Time
	// end is set once it has ended, and taken once it is being stored.
	end   *event
	taken bool
	// rivals began together with it under its name. Chrome may give them all one file, and call each complete.
	rivals []*download
}

// due reports whether it has ended, and nothing can change its file any more.
func (d *download) due() bool {
	return d.end != nil && !d.taken && !slices.ContainsFunc(d.rivals, func(rival *download) bool { return rival.end == nil })
}

// replaced reports whether its file is being stored as another's.
func (d *download) replaced() bool {
	return slices.ContainsFunc(d.rivals, func(rival *download) bool { return rival.taken && rival.end.Filepath == d.end.Filepath })
}

// downloadKey pairs a download's two events, which not every browser gives an id.
func downloadKey(e event) string { return cmp.Or(e.Download, e.Navigation, e.URL) }

func (d *downloads) begin(e event) {
	if d.running == nil {
		d.running = map[string]*download{}
	}
	d.begun++
	key, begun := downloadKey(e), &download{name: e.SuggestedFilename, number: d.begun, began: time.Now()}
	for otherKey, other := range d.running {
		if otherKey != key && other.name == begun.name && time.Since(other.began) < burst {
			other.rivals, begun.rivals = append(other.rivals, begun), append(begun.rivals, other)
		}
	}
	d.running[key] = begun
}

// storeDownload moves a finished download into the workspace, as soon as its rivals have ended too.
// The caller holds Browser.mu.
func (b *Browser) storeDownload(e event) {
	ended := b.downloads.running[downloadKey(e)]
	if ended == nil || ended.end != nil {
		b.saveDownload(downloadKey(e), "", e, false)
		return
	}
	ended.end = &e
	for key, each := range b.downloads.running {
		if each.due() {
			each.taken = true
			b.saveDownload(key, each.name, *each.end, each.replaced())
		}
	}
}

func (b *Browser) saveDownload(key, name string, e event, replaced bool) {
	name = cmp.Or(name, path.Base(strings.ReplaceAll(e.Filepath, `\`, "/")))
	b.workers.Go(func() {
		file, err := b.fetchDownload(e, name, replaced)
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

func (b *Browser) fetchDownload(e event, name string, replaced bool) (api.File, error) {
	if e.Status != "complete" {
		return api.File{}, fault.New(fault.NavigationFailed, "It broke off, or the browser refused it.")
	}
	if replaced {
		return api.File{}, fault.New(fault.NavigationFailed, "It began together with another of that name, which replaced it. Start them one at a time.")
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
