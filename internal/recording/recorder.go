// Package recording turns a session into a video among its workspace's files.
//
// Either browserflow films the session itself, from screenshots, or a Grid's recorder
// does and delivers the video to a folder. Both ways, a note on disk stands for the
// video until it is filed, so that one which a crash interrupts is filed at the next start.
package recording

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/bus"
	"github.com/browserflow/browserflow/internal/fault"
)

// Options configures a Recorder. DataDir, Bus and Save are required.
type Options struct {
	DataDir string
	Bus     *bus.Bus
	// Save stores a video among a workspace's recordings.
	Save func(workspace, name string, content io.Reader) (api.File, error)
	// FFmpeg is a path, or a name on PATH. Empty means "ffmpeg".
	FFmpeg string

	// Inbox is the folder to which a Grid delivers videos. Empty means that browserflow films.
	Inbox string
	// Wait is how long after a session's end its video is waited for. Zero means ten minutes.
	Wait time.Duration
	// Settle is how long a whole video in the inbox must stay unchanged.
	Settle time.Duration
}

// Recorder films sessions, and files their videos.
type Recorder struct {
	opts      Options
	notes     notes
	ffmpeg    *ffmpeg
	collector *collector
	ends      *bus.Subscription
	finishing sync.WaitGroup
	partBytes int64

	mu    sync.Mutex
	films map[string]*film // by session
}

// New makes a Recorder, which in the background files what an earlier process left. The caller must Close it.
func New(opts Options) *Recorder {
	opts.Wait = cmp.Or(opts.Wait, 10*time.Minute)
	r := &Recorder{
		opts:   opts,
		notes:  notes{dir: filepath.Join(opts.DataDir, "pending-recordings")},
		ffmpeg: &ffmpeg{program: cmp.Or(opts.FFmpeg, "ffmpeg")},
		films:  map[string]*film{},

		partBytes: partBytes,
	}
	r.collector = startCollector(r)
	r.ends = opts.Bus.SubscribeEverywhere("recordings", func(event bus.Event) {
		if ended, ok := event.(bus.SessionEnded); ok {
			r.finishing.Go(func() { r.finishUnasked(ended.SessionID) })
		}
	})
	return r
}

// Prepare checks that a session can be filmed, and says whether the Grid will do it.
func (r *Recorder) Prepare() (gridFilms bool, err error) {
	if r.opts.Inbox != "" {
		return true, nil
	}
	return false, r.ffmpeg.check()
}

// Start begins a session's recording, unless it has begun. peek returns a JPEG of the page.
func (r *Recorder) Start(workspace, sessionID string, peek func(context.Context) ([]byte, error)) error {
	if err := r.start(workspace, sessionID, peek); err != nil {
		return fault.New(fault.StorageFailed, "The recording could not be started. Check that data.dir can be written to.").Because(err)
	}
	return nil
}

func (r *Recorder) start(workspace, sessionID string, peek peekFunc) error {
	if r.opts.Inbox != "" {
		defer r.collector.wake()
		return r.notes.expect(workspace, sessionID)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if running := r.films[sessionID]; running != nil && !running.ending {
		running.peek.Store(&peek)
		return nil
	}
	started, err := r.startFilm(workspace, sessionID, peek)
	if err == nil {
		r.films[sessionID] = started
	}
	return err
}

// succeed puts a new film in the place of a full one, unless its session is ending.
func (r *Recorder) succeed(full *film) (started bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if full.ending {
		return false, nil
	}
	next, err := r.startFilm(full.workspace, full.session, *full.peek.Load())
	if err == nil {
		r.films[full.session] = next
	}
	return err == nil, err
}

// Finish ends a session's recording and returns the video's URI, or "" if a Grid has
// yet to deliver it. It files the video even if the caller has left.
func (r *Recorder) Finish(_ context.Context, sessionID string) (uri string, err error) {
	return r.end(sessionID, false)
}

// Discard ends a session's recording and keeps no video.
func (r *Recorder) Discard(sessionID string) {
	if _, err := r.end(sessionID, true); err != nil {
		slog.Warn("an unwanted video was not discarded", "cause", err)
	}
}

// Delete drops the videos that a deleted workspace is still owed, since its name may get another owner.
func (r *Recorder) Delete(workspace string) error {
	defer r.collector.wake()
	return r.notes.discardAll(workspace)
}

func (r *Recorder) end(sessionID string, discard bool) (uri string, err error) {
	r.mu.Lock()
	running := r.films[sessionID]
	if running != nil {
		running.ending = true
	}
	r.mu.Unlock()
	if running == nil {
		if r.opts.Inbox == "" {
			return "", nil
		}
		defer r.collector.wake()
		return "", r.notes.markEnded(sessionID, discard)
	}
	return r.endFilm(running, discard)
}

func (r *Recorder) endFilm(running *film, discard bool) (uri string, err error) {
	uri, err = running.finish(discard)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.films[running.session] == running { // A session that came back has a new one.
		delete(r.films, running.session)
	}
	if err != nil {
		r.collector.wake()
	}
	return uri, err
}

func (r *Recorder) finishUnasked(sessionID string) {
	warnIfUnfiled(r.end(sessionID, false))
}

func warnIfUnfiled(_ string, err error) {
	if err != nil {
		slog.Warn("a session's video was not filed", "cause", err)
	}
}

// Release files, in the background, the film of a workspace whose browser another process is to take over.
func (r *Recorder) Release(workspace string) {
	r.endFilms(func(f *film) bool { return f.workspace == workspace })
}

func (r *Recorder) endFilms(chosen func(*film) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, running := range r.films {
		if chosen(running) {
			running.ending = true
			r.finishing.Go(func() { warnIfUnfiled(r.endFilm(running, false)) })
		}
	}
}

// Close files the videos that are being filmed. What a Grid still owes waits for the next start.
func (r *Recorder) Close() {
	r.ends.Stop()
	r.endFilms(func(*film) bool { return true })
	r.finishing.Wait()
	r.collector.stop()
}
