package recording

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/bus"
	"github.com/browserflow/browserflow/internal/fault"
)

func TestAFilmRunsAtTrueSpeed(t *testing.T) {
	t.Parallel()
	output, err := os.Create(filepath.Join(t.TempDir(), "film"))
	must(t, err)
	defer output.Close()
	r := &reel{ffmpeg: &ffmpeg{program: "ffmpeg"}, output: output}
	at := func(seconds int, picture []byte, last bool) {
		r.began = time.Now().Add(-time.Duration(seconds) * time.Second)
		if r.encoder == nil {
			r.began = time.Now().Add(time.Hour) // However long ffmpeg takes to start, this is the first frame.
		}
		must(t, r.show(t.Context(), picture, last))
	}
	at(0, nil, false)
	at(0, picture(red, 321, 241), false)
	at(1, nil, false)
	at(3, picture(blue, 100, 301), false) // The viewport was resized.
	at(4, picture(red, 321, 241), false)
	at(6, nil, true)
	must(t, r.close())

	if got, want := colours(t, output.Name()), strings.Repeat("r", 15)+"bbbbb"+strings.Repeat("r", 11); got != want {
		t.Errorf("frames:\n got %s\nwant %s", got, want)
	}
	if got := probe(t, output.Name()); got.Codec != "h264" || got.Width != 322 || got.Height != 242 {
		t.Errorf("video: %+v", got)
	}
}

func TestFinishFilesTheFilmWithALastPicture(t *testing.T) {
	t.Parallel()
	r := open(t, options(t.TempDir()))
	gridFilms, err := r.Prepare()
	if must(t, err); gridFilms {
		t.Error("there is no Grid to film")
	}
	var peeks atomic.Int32
	must(t, r.Start("shop", "s1", func(ctx context.Context) ([]byte, error) {
		peeks.Add(1)
		return still(ctx)
	}))
	eventually(t, "some pictures", func() bool { return peeks.Load() > 3 })
	must(t, r.Start("shop", "s1", func(context.Context) ([]byte, error) { return picture(blue, 64, 48), nil }))
	uri, err := r.Finish(t.Context(), "s1")
	must(t, err)

	video := r.wantOnly(t)
	if uri != "workspace://files/recordings/"+filepath.Base(video) {
		t.Errorf("%s is filed as %s", video, uri)
	}
	if frames := colours(t, video); !strings.HasPrefix(frames, "rr") || !strings.HasSuffix(frames, "b") {
		t.Errorf("frames: %s", frames)
	}
}

func TestOtherEndsFileTheFilmToo(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*Recorder){
		"an end heard on the bus": func(r *Recorder) { r.opts.Bus.Publish(bus.SessionEnded{SessionID: "s1", Cause: bus.Gone}) },
		"a lost lease":            func(r *Recorder) { r.Release("shop") },
		"the server stopping":     (*Recorder).Close,
	} {
		t.Run(name, func(t *testing.T) {
			r := open(t, options(t.TempDir()))
			must(t, r.Start("shop", "s1", still))
			end(r)
			if got := probe(t, r.wantOnly(t)); got.Codec != "h264" {
				t.Errorf("video: %+v", got)
			}
		})
	}
}

func TestAFullFilmIsFiledAndAnotherGoesOn(t *testing.T) {
	t.Parallel()
	r := open(t, options(t.TempDir()))
	r.partBytes = 1
	must(t, r.Start("shop", "s1", still))
	eventually(t, "two parts", func() bool { return len(r.filed()) >= 2 })
	_, err := r.Finish(t.Context(), "s1")
	must(t, err)
	eventually(t, "the queue to empty", func() bool { return len(r.pending()) == 0 })
	for _, part := range r.filed() {
		if frames := colours(t, part); !strings.HasPrefix(frames, "r") {
			t.Errorf("%s shows %q", part, frames)
		}
	}
}

func TestNothingIsKeptOfAFailedOpenOrABlindBrowser(t *testing.T) {
	t.Parallel()
	r := open(t, options(t.TempDir()))
	must(t, r.Start("shop", "failed", still))
	r.Discard("failed")
	must(t, r.Start("shop", "blind", func(context.Context) ([]byte, error) { return nil, errors.New("no") }))
	if uri, err := r.Finish(t.Context(), "blind"); uri != "" || err == nil {
		t.Errorf("a film with no pictures: %q, %v", uri, err)
	}
	if left := append(r.filed(), r.pending()...); len(left) > 0 {
		t.Errorf("left: %v", left)
	}
}

func TestAFilmThatCannotBeSavedWaitsForTheNextStart(t *testing.T) {
	t.Parallel()
	full := options(t.TempDir())
	full.Save = func(string, string, io.Reader) (api.File, error) {
		return api.File{}, fault.New(fault.TooLarge, "full")
	}
	r := open(t, full)
	must(t, r.Start("shop", "s1", still))
	if _, err := r.Finish(t.Context(), "s1"); !fault.Is(err, fault.TooLarge) {
		t.Errorf("got %v", err)
	}
	r.Close()
	open(t, options(full.DataDir)).wantOnly(t)
}

func TestWithoutFFmpegPrepareSaysHowToGetIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opts := options(t.TempDir())
		opts.FFmpeg = filepath.Join(t.TempDir(), "ffmpeg")
		if _, err := open(t, opts).Prepare(); !fault.Is(err, fault.BackendUnavailable) || !strings.Contains(err.Error(), "apt install ffmpeg") {
			t.Errorf("got %v", err)
		}
	})
}

const doomedEnv = "BROWSERFLOW_TEST_FILM_UNTIL_KILLED"

func filmUntilKilled(dataDir string) {
	if err := New(options(dataDir)).Start("shop", "s1", still); err != nil {
		panic(err)
	}
	_, _ = io.Copy(io.Discard, os.Stdin) // It ends with the test, at the latest.
	os.Exit(1)
}

func TestAFilmSurvivesItsProcess(t *testing.T) {
	t.Parallel()
	dataDir := t.TempDir()
	doomed := exec.Command(os.Args[0])
	doomed.Env = append(os.Environ(), doomedEnv+"="+dataDir)
	_, err := doomed.StdinPipe()
	must(t, err)
	must(t, doomed.Start())
	defer func() { _ = doomed.Process.Kill() }()
	var film string
	eventually(t, "a second of film", func() bool {
		films, _ := filepath.Glob(filepath.Join(dataDir, "*", "*"+filmExtension))
		film = strings.Join(films, "")
		return inspect(film).hasPictures
	})
	cutOff, err := os.ReadFile(film)
	must(t, err)

	sibling := open(t, options(dataDir))
	sibling.Close()
	if len(sibling.filed()) > 0 {
		t.Fatal("another process took a film that was still being shot")
	}
	// What a power cut would leave: ffmpeg stopped too, in the middle of a fragment.
	unplugged := notes{dir: filepath.Join(t.TempDir(), filepath.Base(sibling.notes.dir))}
	must(t, unplugged.write("cut", newNote("shop")))
	must(t, os.WriteFile(unplugged.path("cut", filmExtension), append(cutOff, "\x00\x00\x01\x00moof"...), 0o600))

	must(t, doomed.Process.Kill())
	_ = doomed.Wait()
	for _, dir := range []string{dataDir, filepath.Dir(unplugged.dir)} {
		video := open(t, options(dir)).wantOnly(t)
		if frames := colours(t, video); probe(t, video).Seconds < 1 || !strings.HasPrefix(frames, "rrrrr") {
			t.Errorf("%+v with the frames %s", probe(t, video), frames)
		}
	}
}
