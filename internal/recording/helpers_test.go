package recording

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/bus"
	"github.com/browserflow/browserflow/internal/files"
	"github.com/browserflow/browserflow/internal/testbed"
	"github.com/browserflow/browserflow/internal/workspace"
)

func TestMain(m *testing.M) {
	if dataDir := os.Getenv(doomedEnv); dataDir != "" {
		filmUntilKilled(dataDir)
	}
	testbed.Main(m)
}

func options(dataDir string) Options {
	store := files.New(files.Options{DataDir: dataDir})
	return Options{DataDir: dataDir, Bus: bus.New(), Save: func(workspace, name string, content io.Reader) (api.File, error) {
		return store.In(workspace).Save(files.Recordings, name, content)
	}}
}

func open(t *testing.T, opts Options) *Recorder {
	r := New(opts)
	t.Cleanup(r.Close)
	return r
}

// filed lists the videos of the workspace shop.
func (r *Recorder) filed() []string {
	videos, _ := filepath.Glob(filepath.Join(workspace.Dir(r.opts.DataDir, "shop"), string(files.Recordings), "*.mp4"))
	return videos
}

func (r *Recorder) pending() []string {
	left, _ := filepath.Glob(filepath.Join(r.notes.dir, "*"))
	return left
}

// wantOnly waits until nothing is pending, and returns the one video that must have been filed.
func (r *Recorder) wantOnly(t *testing.T) string {
	t.Helper()
	eventually(t, "the queue to empty", func() bool { return len(r.pending()) == 0 })
	if videos := r.filed(); len(videos) != 1 {
		t.Fatalf("filed: %v", videos)
	}
	return r.filed()[0]
}

var red, blue = color.RGBA{R: 255, A: 255}, color.RGBA{B: 255, A: 255}

func picture(fill color.Color, width, height int) []byte {
	canvas := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(canvas, canvas.Bounds(), image.NewUniform(fill), image.Point{}, draw.Src)
	var encoded bytes.Buffer
	_ = jpeg.Encode(&encoded, canvas, nil)
	return encoded.Bytes()
}

func still(context.Context) ([]byte, error) { return picture(red, 64, 48), nil }

type probed struct {
	Codec   string  `json:"codec_name"`
	Width   int     `json:"width"`
	Height  int     `json:"height"`
	Seconds float64 `json:"duration,string"`
}

func probe(t *testing.T, video string) probed {
	t.Helper()
	var report struct {
		Streams []probed `json:"streams"`
	}
	must(t, json.Unmarshal(run(t, "ffprobe", "-show_streams", "-of", "json", video), &report))
	return report.Streams[0]
}

// colours decodes a video, and spells each frame by its middle: r for red, b for blue.
func colours(t *testing.T, video string) (spelled string) {
	t.Helper()
	pixels := run(t, "ffmpeg", "-i", video, "-r", strconv.Itoa(framesPerSecond), "-vf", "crop=8:8,scale=1:1", "-pix_fmt", "rgb24", "-f", "rawvideo", "-")
	for ; len(pixels) > 0; pixels = pixels[3:] {
		switch r, b := pixels[0], pixels[2]; {
		case r > 200 && b < 50:
			spelled += "r"
		case b > 200 && r < 50:
			spelled += "b"
		default:
			spelled += "?"
		}
	}
	return spelled
}

func run(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	cmd := exec.Command(program, append([]string{"-v", "error"}, args...)...)
	cmd.Stderr = t.Output()
	output, err := cmd.Output()
	must(t, err)
	return output
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
