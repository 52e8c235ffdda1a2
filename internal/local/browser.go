package local

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/child"
	"github.com/browserflow/browserflow/internal/fault"
)

// browser implements backend.Browser.
type browser struct {
	info    backend.Info
	program program
	// privateEnv names the variables that its processes must not inherit.
	privateEnv []string
	process    *child.Process
	// lifeline closes when the browser dies, which a driver would outlive.
	// It is also the one connection that Firefox allows.
	lifeline *bidi.Conn
	// address takes further connections, if info.Reconnects.
	address string
	// staleBuild is the build of a Firefox that has no start-up cache yet.
	staleBuild string

	connected atomic.Bool
	commands  atomic.Uint64
	ended     chan struct{}
}

// newBrowser makes a browser's folders. The caller starts its process, or discards it.
func (b *Backend) newBrowser(program program) (*browser, error) {
	process, err := child.New(program.tempRoot())
	if err != nil {
		return nil, err
	}
	made := &browser{
		info:       backend.Info{ID: rand.Text(), Kind: program.kind, Node: "local", IdleTimeout: b.opts.IdleTimeout},
		program:    program,
		privateEnv: b.opts.PrivateEnv,
		process:    process,
		ended:      make(chan struct{}),
	}
	if err := errors.Join(os.Mkdir(made.profile(), 0o700), os.MkdirAll(made.downloadFolder(0), 0o700)); err != nil {
		made.discard()
		return nil, err
	}
	return made, nil
}

func (b *browser) profile() string   { return filepath.Join(b.process.Dir, "profile") }
func (b *browser) downloads() string { return filepath.Join(b.process.Dir, "downloads") }

func (b *browser) downloadFolder(n int) string { return filepath.Join(b.downloads(), strconv.Itoa(n)) }

// command keeps a program's temporary files in the browser's folder, and our settings, tokens among them, from it.
func (b *browser) command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "BROWSERFLOW_") || strings.HasPrefix(name, "OTEL_") || slices.Contains(b.privateEnv, name)
	})
	for _, name := range []string{"TMPDIR", "TMP", "TEMP", "MAC_CHROMIUM_TMPDIR", "BREAKPAD_DUMP_LOCATION"} {
		cmd.Env = append(cmd.Env, name+"="+b.process.Dir)
	}
	return cmd
}

// watch cleans up once the browser has ended, or should.
func (b *browser) watch(life context.Context) {
	select {
	case <-b.lifeline.Done():
	case <-b.process.Exited():
	case <-life.Done():
	}
	b.discard()
}

// discard kills the browser: nothing in its profile is worth a graceful end, and a hung page would block one.
func (b *browser) discard() {
	if b.lifeline != nil {
		b.lifeline.Abort()
	}
	if err := b.process.Stop(); err != nil {
		slog.Warn("a browser's temporary folder was not removed", "cause", err)
	}
	close(b.ended)
}

func (b *browser) alive() bool {
	select {
	case <-b.lifeline.Done():
		return false
	default:
		return true
	}
}

func (b *browser) Info() backend.Info { return b.info }

func (b *browser) Connect(ctx context.Context, opts bidi.Options) (*bidi.Conn, error) {
	finished := opts.Finished
	opts.Finished = func(ctx context.Context, method string, sent time.Time, err error) {
		b.commands.Add(1)
		if finished != nil {
			finished(ctx, method, sent, err)
		}
	}
	switch {
	case !b.alive():
		return nil, backend.ErrGone
	case b.info.Reconnects:
		conn, err := bidi.Dial(ctx, b.address, opts)
		if err != nil && ctx.Err() == nil {
			b.lifeline.Abort()
			return nil, errors.Join(backend.ErrGone, err)
		}
		return conn, err
	case b.connected.Swap(true):
		return nil, errors.New("a local Firefox takes only one connection")
	default:
		b.lifeline.Configure(opts)
		return b.lifeline, nil
	}
}

// Stage keeps the file until the session ends, since a page reads it only when it wants to.
func (b *browser) Stage(_ context.Context, name string, content io.Reader) (string, error) {
	if err := backend.CheckFileName(name); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(b.process.Dir, "upload-")
	if err != nil {
		return "", stagingFailed(err)
	}
	path := filepath.Join(dir, name)
	if err := writeFile(path, 0o600, copyOf(content)); err != nil {
		_ = os.RemoveAll(dir)
		return "", stagingFailed(err)
	}
	return path, nil
}

func stagingFailed(err error) error {
	if _, coded := errors.AsType[*fault.Error](err); coded {
		return err
	}
	return fault.New(fault.StorageFailed, "The file could not be handed to the browser. Check that the temporary folder has room.").Because(err)
}

func (b *browser) Download(_ context.Context, path string) (io.ReadCloser, error) {
	folder, name := filepath.Split(path)
	if err := backend.CheckFileName(name); err != nil {
		return nil, backend.DownloadMissing(err)
	}
	// The browser may spell the folders above this one differently, through a link.
	file, err := os.OpenInRoot(b.downloads(), filepath.Join(filepath.Base(folder), name))
	if err != nil {
		return nil, backend.DownloadMissing(err)
	}
	return download{file}, nil
}

type download struct{ *os.File }

func (d download) Close() error { return errors.Join(d.File.Close(), os.Remove(d.Name())) }

func (b *browser) Quit(ctx context.Context) error {
	b.lifeline.Abort()
	select {
	case <-b.ended:
		return nil
	case <-ctx.Done():
		return fault.From(ctx.Err())
	}
}
