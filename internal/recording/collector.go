package recording

import (
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/browserflow/browserflow/internal/wait"
)

const (
	// Polling also works on the network folders that videos are delivered to.
	sweepInterval = time.Second
	retryInterval = time.Minute
	// A video that was cut off is filed once it has stopped growing for this long.
	deliveryQuiet = time.Minute
	filmQuiet     = 2 * time.Second
	// longestSession stands in for an end that no process was running to hear.
	longestSession = 7 * 24 * time.Hour
)

// collector files the videos of notes that nobody holds: a Grid's deliveries, and
// the films of a process that died. It looks at the disk only while a note is owed.
type collector struct {
	*Recorder
	woken    wait.Signal
	stopping chan struct{}
	stopped  chan struct{}
	stopOnce sync.Once

	// Used by run alone.
	sightings map[string]*sighting // by path
	retryAt   map[string]time.Time // by key
	reported  map[string]bool      // the problems that have been logged
}

// sighting is how a file last looked. Its own time is no guide, since a copy may preserve it.
type sighting struct {
	size     int64
	modified time.Time
	since    time.Time
	lastSeen time.Time
}

func startCollector(r *Recorder) *collector {
	c := &collector{
		Recorder: r, woken: wait.NewSignal(), stopping: make(chan struct{}), stopped: make(chan struct{}),
		sightings: map[string]*sighting{}, retryAt: map[string]time.Time{}, reported: map[string]bool{},
	}
	go c.run()
	return c
}

func (c *collector) wake() { c.woken.Send() }

func (c *collector) stop() {
	c.stopOnce.Do(func() { close(c.stopping) })
	<-c.stopped
}

func (c *collector) run() {
	defer close(c.stopped)
	for {
		var again <-chan time.Time
		if c.sweep() {
			again = time.After(sweepInterval)
		}
		select {
		case <-again:
		case <-c.woken:
		case <-c.stopping:
			return
		}
	}
}

// sweep looks at each note once, and reports whether any is still owed.
func (c *collector) sweep() (owed bool) {
	began := time.Now()
	keys, err := c.notes.keys()
	c.report("the pending recordings cannot be listed", err)
	delivered := sync.OnceValue(c.listInbox)
	for _, key := range keys {
		if began.Before(c.retryAt[key]) {
			owed = true
			continue
		}
		delete(c.retryAt, key)
		waiting, err := c.collect(key, delivered)
		if err != nil && waiting {
			c.retryAt[key] = time.Now().Add(retryInterval)
		}
		c.report("a recording was not filed, and is left in place", err)
		owed = owed || waiting
	}
	maps.DeleteFunc(c.sightings, func(_ string, s *sighting) bool { return s.lastSeen.Before(began) })
	return owed
}

func (c *collector) report(problem string, cause error) {
	if cause != nil && !c.reported[cause.Error()] {
		c.reported[cause.Error()] = true
		slog.Warn(problem, "cause", cause)
	}
}

// collect files one note's video if it is ready, and reports whether to look again.
func (c *collector) collect(key string, delivered func() []string) (waiting bool, err error) {
	lock, err := c.notes.lock(key)
	if lock == nil {
		return false, err
	}
	defer lock.Close()
	n, err := c.notes.read(key)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, c.notes.remove(key, lock)
	case err != nil:
		return false, err
	case n.GridSession == "":
		// The ffmpeg of a killed process may still be closing the film.
		film := c.notes.path(key, filmExtension)
		if quiet, there := c.quietFor(film); there && quiet < filmQuiet && !inspect(film).whole {
			return true, nil
		}
		_, err := c.fileFilm(key, n, lock)
		return err != nil, err
	case c.opts.Inbox == "":
		return false, nil
	}
	done, err := c.collectDelivery(n, delivered())
	if !done {
		return true, withoutSession(err, n)
	}
	return false, errors.Join(withoutSession(err, n), c.notes.remove(key, lock))
}

// collectDelivery takes a note's video out of the inbox, and reports whether the note is done with.
func (c *collector) collectDelivery(n note, delivered []string) (done bool, err error) {
	ended := n.Ended
	if ended.IsZero() {
		ended = n.Opened.Add(longestSession)
	}
	for _, path := range delivered {
		if !strings.Contains(path, n.GridSession) {
			continue
		}
		quiet, there := c.quietFor(path)
		cutOff := quiet >= max(deliveryQuiet, c.opts.Settle) && time.Now().After(ended)
		if !there || !cutOff && (quiet < c.opts.Settle || !inspect(path).whole) {
			return false, nil
		}
		if !n.Discard {
			if _, err := c.save(n, path); err != nil {
				return false, err
			}
		}
		return true, os.Remove(path)
	}
	if time.Since(ended) < c.opts.Wait {
		return false, nil
	}
	if !n.Discard {
		slog.Warn("the Grid delivered no video in time; check its recorder and recording.dir", "workspace", n.Workspace)
	}
	return true, nil
}

// listInbox finds the videos in the inbox and its folders. A copy in progress often has a hidden name.
func (c *collector) listInbox() (videos []string) {
	err := fs.WalkDir(os.DirFS(c.opts.Inbox), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && path == ".":
			return err
		case err == nil && entry.Type().IsRegular() && entry.Name()[0] != '.' && strings.EqualFold(filepath.Ext(path), ".mp4"):
			videos = append(videos, filepath.Join(c.opts.Inbox, path))
		}
		return nil
	})
	c.report("recording.dir cannot be read", err)
	return videos
}

// quietFor is how long a file has been seen unchanged.
func (c *collector) quietFor(path string) (quiet time.Duration, there bool) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, false
	}
	now, seen := time.Now(), c.sightings[path]
	if seen == nil || seen.size != info.Size() || !seen.modified.Equal(info.ModTime()) {
		seen = &sighting{size: info.Size(), modified: info.ModTime(), since: now}
		c.sightings[path] = seen
	}
	seen.lastSeen = now
	return now.Sub(seen.since), true
}

// withoutSession keeps a session's id, which is in its video's path, out of the log.
func withoutSession(err error, n note) error {
	if err == nil {
		return nil
	}
	return errors.New(strings.ReplaceAll(err.Error(), n.GridSession, "<session>"))
}
