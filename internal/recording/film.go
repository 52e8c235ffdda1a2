package recording

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

const (
	framesPerSecond = 5
	frameTime       = time.Second / framesPerSecond
	peekTimeout     = 2 * time.Second
	filmExtension   = ".film"
	// partBytes is the size at which a film is filed, and its session goes on in another.
	partBytes = 1 << 30
)

type peekFunc = func(context.Context) ([]byte, error)

// film is a session that is being filmed from screenshots.
type film struct {
	recorder                *Recorder
	session, workspace, key string
	lock                    *flock.Flock
	peek                    atomic.Pointer[peekFunc]

	// ending says that the film is its session's last. Recorder.mu guards it.
	ending bool

	stop    chan struct{}
	abort   context.CancelFunc
	stopped chan struct{}

	finishOnce sync.Once
	uri        string
	err        error
}

func (r *Recorder) startFilm(workspace, sessionID string, peek peekFunc) (*film, error) {
	f := &film{recorder: r, session: sessionID, workspace: workspace, key: rand.Text(), stop: make(chan struct{}), stopped: make(chan struct{})}
	f.peek.Store(&peek)
	var err error
	if f.lock, err = r.notes.lock(f.key); err != nil {
		return nil, err
	}
	if err := r.notes.write(f.key, newNote(workspace)); err != nil {
		return nil, errors.Join(err, r.notes.remove(f.key, f.lock))
	}
	output, err := os.OpenFile(r.notes.path(f.key, filmExtension), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, errors.Join(err, r.notes.remove(f.key, f.lock))
	}
	var ctx context.Context
	ctx, f.abort = context.WithCancel(context.Background())
	go func() {
		defer close(f.stopped)
		defer output.Close()
		if err := f.shoot(ctx, &reel{ffmpeg: r.ffmpeg, output: output, began: time.Now()}); err != nil {
			slog.Warn("a recording stopped early", "workspace", workspace, "cause", err)
		}
	}()
	return f, nil
}

// shoot takes pictures until the film is stopped, and then a last one.
func (f *film) shoot(ctx context.Context, reel *reel) error {
	rollOver := sync.OnceFunc(func() { f.recorder.finishing.Go(f.rollOver) })
	for last := false; ; {
		asked := time.Now()
		peeking, cancel := context.WithTimeout(ctx, peekTimeout)
		// With no picture, as under a dialog or while the connection is down, the previous one stays up.
		picture, err := (*f.peek.Load())(peeking)
		cancel()
		if err != nil {
			picture = nil
		}
		took := time.Since(asked)
		if err := reel.show(ctx, picture, last); err != nil || last {
			return cmp.Or(reel.close(), err)
		}
		if info, err := reel.output.Stat(); err == nil && info.Size() >= f.recorder.partBytes {
			rollOver()
		}
		// A browser that is slow to draw gets most of its time for the calls.
		select {
		case <-time.After(max(frameTime-took, min(2*took, time.Second))):
		case <-f.stop:
			last = true
		}
	}
}

// rollOver starts the session's next film, and then files this one.
func (f *film) rollOver() {
	started, err := f.recorder.succeed(f)
	if started {
		_, err = f.finish(false)
	}
	if err != nil {
		slog.Warn("a part of a long video is not filed yet", "workspace", f.workspace, "cause", err)
		f.recorder.collector.wake()
	}
}

// finish stops the film, and files or deletes it. If it cannot be filed, it stays for the collector.
func (f *film) finish(discard bool) (uri string, err error) {
	f.finishOnce.Do(func() {
		defer f.lock.Close()
		defer f.abort()
		close(f.stop)
		stuck := time.AfterFunc(ffmpegPatience, f.abort)
		<-f.stopped
		stuck.Stop()

		var n note
		if n, f.err = f.recorder.notes.read(f.key); f.err == nil {
			n.Discard = n.Discard || discard
			f.uri, f.err = f.recorder.fileFilm(f.key, n, f.lock)
		}
	})
	return f.uri, f.err
}

// fileFilm moves a film that has stopped to its workspace, and removes its note.
func (r *Recorder) fileFilm(key string, n note, lock *flock.Flock) (uri string, err error) {
	video, remuxed := r.notes.path(key, filmExtension), r.notes.path(key, ".mp4")
	if n.Discard {
		return "", r.notes.remove(key, lock)
	}
	if !inspect(video).hasPictures {
		return "", errors.Join(errors.New("the browser gave no picture to film"), r.notes.remove(key, lock))
	}
	defer os.Remove(remuxed)
	// The film plays as it is, so it is not held back for want of ffmpeg.
	if r.ffmpeg.remux(video, remuxed) == nil {
		video = remuxed
	}
	if uri, err = r.save(n, video); err != nil {
		return "", err
	}
	return uri, r.notes.remove(key, lock)
}

func (r *Recorder) save(n note, path string) (uri string, err error) {
	video, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer video.Close()
	file, err := r.opts.Save(n.Workspace, n.videoName(), video)
	return file.URI, err
}

// reel lays pictures on a film's timeline, each at the time when it was taken.
type reel struct {
	ffmpeg *ffmpeg
	output *os.File
	began  time.Time

	encoder *encoder // nil until the first picture
	picture []byte   // the one that is up
	frame   int      // where it was last added
}

// show puts a picture up now. Nil keeps the one that is up.
func (r *reel) show(ctx context.Context, picture []byte, last bool) (err error) {
	if r.encoder == nil {
		if picture == nil {
			return nil
		}
		if r.encoder, err = r.ffmpeg.encode(ctx, r.output, picture); err != nil {
			return err
		}
		r.picture = picture
		if err := r.encoder.add(picture, 0); err != nil {
			return err
		}
	}
	now := int(time.Since(r.began) / frameTime)
	if picture == nil {
		picture = r.picture
	}
	if !last && bytes.Equal(picture, r.picture) {
		// A still page costs a picture a second, which is what a crash can lose.
		if now-r.frame < framesPerSecond {
			return nil
		}
		return r.add(now)
	}
	// Left to fill a gap, ffmpeg would bring the new picture forward into it.
	if now-1 > r.frame {
		if err := r.add(now - 1); err != nil {
			return err
		}
	}
	r.picture = picture
	return r.add(max(now, r.frame+1))
}

func (r *reel) add(frame int) error {
	r.frame = frame
	return r.encoder.add(r.picture, frame)
}

func (r *reel) close() error {
	if r.encoder == nil {
		return nil
	}
	return r.encoder.close()
}
