package recording

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/browserflow/browserflow/internal/bus"
)

const (
	gridSession  = "7f3a9c1e5b2d4f60"
	settle       = 10 * time.Second
	deliveryWait = 10 * time.Minute
)

// grid is a Recorder whose Grid films, on a fake clock.
type grid struct {
	*Recorder
	t *testing.T
}

func (g *grid) after(pause time.Duration) {
	time.Sleep(pause)
	synctest.Wait()
}

func (g *grid) restart() {
	g.Close()
	g.Recorder = open(g.t, g.opts)
}

func (g *grid) deliver(name string, video []byte) string {
	path := filepath.Join(g.opts.Inbox, name)
	must(g.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(g.t, os.WriteFile(path, video, 0o600))
	return path
}

// want checks what has been filed, and whether the delivered file is still in the inbox.
func (g *grid) want(when string, video []byte, delivered string, stays bool) {
	g.t.Helper()
	var got []byte
	for _, path := range g.filed() {
		content, err := os.ReadFile(path)
		must(g.t, err)
		got = append(got, content...)
	}
	if _, err := os.Stat(delivered); !bytes.Equal(got, video) || (err == nil) != stays {
		g.t.Errorf("%s: %d bytes are filed, not %d; in the inbox: %v", when, len(got), len(video), err == nil)
	}
}

func (g *grid) wantDone() {
	g.t.Helper()
	if left := g.pending(); len(left) > 0 {
		g.t.Errorf("still pending: %v", left)
	}
}

func makeVideo(t *testing.T, flags string) []byte {
	path := filepath.Join(t.TempDir(), "video.mp4")
	run(t, "ffmpeg", "-f", "lavfi", "-i", "testsrc=duration=3:size=64x48:rate=5", "-g", "5", "-pix_fmt", "yuv420p", "-movflags", flags, path)
	video, err := os.ReadFile(path)
	must(t, err)
	return video
}

func TestTheCollector(t *testing.T) {
	t.Parallel()
	// docker-selenium's recorder writes fragments.
	video, plain := makeVideo(t, "frag_keyframe+empty_moov+default_base_moof"), makeVideo(t, "faststart")
	cutOff := video[:bytes.LastIndex(video, []byte("moof"))-4]
	const name = "shop_" + gridSession + ".mp4"

	for title, test := range map[string]func(g *grid){
		"files a whole video once it has settled": func(g *grid) {
			other := g.deliver("shop_0000.mp4", video)
			g.deliver(name+".partial", video)
			path := g.deliver(name, video[:len(video)/2])
			g.after(3 * settle)
			g.want("half of it", nil, path, true)
			g.deliver(name, video)
			g.after(settle - 2*time.Second)
			g.want("not settled", nil, path, true)
			g.after(5 * time.Second)
			g.want("settled", video, path, false)
			g.want("another's", video, other, true)
			g.wantDone()
		},
		"finds a plain MP4 in the session's folder": func(g *grid) {
			path := g.deliver(gridSession+"/VIDEO.MP4", plain)
			g.after(2 * settle)
			g.want("settled", plain, path, false)
		},
		"files a cut-off video once its end is heard": func(g *grid) {
			path := g.deliver(name, cutOff)
			g.after(2 * deliveryWait)
			g.want("the session lives", nil, path, true)
			g.opts.Bus.Publish(bus.SessionEnded{SessionID: gridSession, Cause: bus.Gone})
			g.after(2 * time.Second)
			g.want("ended", cutOff, path, false)
		},
		"goes on after a restart": func(g *grid) {
			g.restart()
			must(g.t, g.Start("shop", gridSession, nil))
			if uri, err := g.Finish(g.t.Context(), gridSession); uri != "" || err != nil {
				g.t.Errorf("Finish gave %q, %v", uri, err)
			}
			g.restart()
			path := g.deliver(name, cutOff)
			g.after(deliveryQuiet - 2*time.Second)
			g.want("not quiet", nil, path, true)
			g.after(5 * time.Second)
			g.want("quiet", cutOff, path, false)
			g.wantDone()
		},
		"gives up after the wait": func(g *grid) {
			_, err := g.Finish(g.t.Context(), gridSession)
			must(g.t, err)
			g.after(deliveryWait + 2*time.Second)
			g.wantDone()
			path := g.deliver(name, video)
			g.after(2 * settle)
			g.want("too late", nil, path, true)
		},
		"deletes the video of a failed open": func(g *grid) {
			g.Discard("never-started")
			path := g.deliver("never-started.mp4", video)
			g.after(2 * settle)
			g.want("discarded", nil, path, false)
		},
		"deletes the video of a deleted workspace": func(g *grid) {
			must(g.t, g.Delete("shop"))
			path := g.deliver(name, video)
			g.after(2 * settle)
			g.want("discarded", nil, path, false)
			g.wantDone()
		},
		"leaves a newer or damaged note in place": func(g *grid) {
			notes := map[string]string{"newer": `{"version":2,"workspace":"shop"}`, "damaged": `{"vers`, "astray": `{"version":1,"workspace":"../x"}`}
			for key, text := range notes {
				must(g.t, os.WriteFile(g.notes.path(key, ".json"), []byte(text), 0o600))
			}
			path := g.deliver(name, video)
			g.after(2 * settle)
			g.want("beside them", video, path, false)
			g.Close()
			for key, text := range notes {
				if left, _ := os.ReadFile(g.notes.path(key, ".json")); string(left) != text {
					g.t.Errorf("the %s note is now %q", key, left)
				}
			}
			if len(g.collector.reported) != len(notes) {
				g.t.Errorf("reported: %v", g.collector.reported)
			}
		},
	} {
		t.Run(title, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				opts := options(t.TempDir())
				opts.Inbox, opts.Settle, opts.Wait = t.TempDir(), settle, deliveryWait
				g := &grid{open(t, opts), t}
				if gridFilms, err := g.Prepare(); !gridFilms || err != nil {
					t.Fatalf("Prepare gave %v, %v", gridFilms, err)
				}
				must(t, g.Start("shop", gridSession, nil))
				test(g)
			})
		})
	}
}
