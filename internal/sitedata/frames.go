package sitedata

import (
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/browserflow/browserflow/gen/api"
)

// frameWait keeps a frame that does not answer from using up the others' time.
const frameWait = 2 * time.Second

// readFrames takes the storage of the frames that belong to the page's own site. A browser keeps any other
// frame's storage apart for each embedding site, where a restore cannot reach it, so that is only named.
func (s *Snapshot) readFrames(ctx context.Context) error {
	tabs, err := tree(ctx, s.source.Conn, map[string]any{"root": s.source.Tab})
	if err != nil {
		return err
	}
	ctx, stop := context.WithTimeout(ctx, originWait)
	defer stop()
	seen := map[string]bool{s.source.Origin: true}
	var walk func(frames []browsingContext, foreign bool)
	walk = func(frames []browsingContext, foreign bool) {
		for _, frame := range frames {
			origin := webOrigin(frame.URL)
			apart := foreign || origin != "" && partitionOf(origin) != partitionOf(s.source.Origin)
			if origin != "" && !seen[origin] {
				seen[origin] = true
				s.readFrame(ctx, tab{s.source.Conn, frame.ID}, origin, apart)
			}
			walk(frame.Children, apart)
		}
	}
	walk(tabs[0].Children, false)
	return nil
}

func (s *Snapshot) readFrame(ctx context.Context, frame tab, origin string, apart bool) {
	asking, stop := context.WithTimeout(ctx, frameWait)
	defer stop()
	// A sandboxed frame refuses, and has no storage.
	held, _ := frame.run[api.OriginStorage](asking, "readStorage", origin, nil)
	databases, _ := frame.run[[]database](asking, "readDatabases", origin, map[string]int{"size": 0, "records": 0})
	holds := holdsAny(held) || len(databases) > 0
	switch {
	case asking.Err() != nil:
		s.skip(origin, "its frame did not answer")
	case apart && holds:
		s.skip(origin, "no save takes the storage of its frame in %s", s.source.Origin)
	// An empty frame says nothing of a saved login that this browser never had.
	case !apart && (holds || slices.Contains(s.source.Sites, siteOfOrigin(origin))):
		if s.readOrigin(ctx, frame, origin, true) != nil {
			s.skip(origin, "its storage could not be read")
		}
	}
}

// webOrigin is empty unless the address is http or https.
func webOrigin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host
}
