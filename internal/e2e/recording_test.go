package e2e

import (
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/apptest"
	"github.com/browserflow/browserflow/internal/testbed"
)

// colouredSite serves a page that is all one colour, which its path names.
func colouredSite(t *testing.T) string {
	return apptest.Site(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, `<html style="background: `+strings.Trim(r.URL.Path, "/")+`">`)
	}))
}

// onlyRecording waits for a workspace's one video.
func onlyRecording(t *testing.T, client *apptest.Client) api.File {
	t.Helper()
	var list api.FileList
	for deadline := time.Now().Add(apptest.Patience); len(list.Files) == 0 && time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		client.Must("list_recordings", nil).Into(t, &list)
	}
	if len(list.Files) != 1 {
		t.Fatalf("recordings: %+v", list)
	}
	return list.Files[0]
}

// playVideo returns the length of the video behind a link, and the colour of its last frame.
func playVideo(t *testing.T, link string) (length time.Duration, last []byte) {
	t.Helper()
	probed, err := exec.Command("ffprobe", "-v", "error", "-show_entries", "stream=codec_name,width,height,duration", "-of", "csv=p=0", link).Output()
	duration, found := strings.CutPrefix(strings.TrimSpace(string(probed)), "h264,640,480,")
	seconds, _ := strconv.ParseFloat(duration, 64)
	if err != nil || !found {
		t.Fatalf("ffprobe says %q, %v", probed, err)
	}
	pixels, err := exec.Command("ffmpeg", "-v", "error", "-i", link, "-vf", "scale=1:1", "-pix_fmt", "rgb24", "-f", "rawvideo", "-").Output()
	if err != nil {
		t.Fatal(err)
	}
	return time.Duration(seconds * float64(time.Second)), pixels[len(pixels)-3:]
}

func TestARecordingIsAsLongAsItsSession(t *testing.T) {
	server, site := apptest.Serve(t), colouredSite(t)
	testbed.EachBrowser(t, func(t *testing.T, kind string) {
		client := server.REST(t, apptest.Workspace())
		beforeOpen := time.Now()
		client.Must("open_session", args{"browser": kind, "record": true, "url": site + "/red", "width": 640, "height": 480})
		afterOpen := time.Now()
		time.Sleep(2 * time.Second)
		client.Must("navigate", args{"url": site + "/blue"})
		atLeast := time.Since(afterOpen)
		ended := client.Must("end_browser", nil)
		atMost := time.Since(beforeOpen) + time.Second

		video := onlyRecording(t, client)
		if ended.Fields["recording"] != video.URI {
			t.Errorf("%s does not name %s", ended, video.URI)
		}
		length, last := playVideo(t, video.URL)
		if length < atLeast || length > atMost {
			t.Errorf("the video lasts %s, and the session between %s and %s", length, atLeast, atMost)
		}
		if last[0] > 50 || last[2] < 200 {
			t.Errorf("the video ends on the colour %v, not blue", last)
		}
	})
}

func TestARecordingSurvivesAKilledServer(t *testing.T) {
	server := apptest.Serve(t)
	client := server.REST(t, "killed")
	client.Must("open_session", args{"record": true, "url": colouredSite(t) + "/red", "width": 640, "height": 480})
	client.Must("screenshot", args{"save": false}) // The browser has shown that it can draw.
	time.Sleep(4 * time.Second)
	server.Kill()
	server.Restart()
	if length, last := playVideo(t, onlyRecording(t, client).URL); length < time.Second || last[0] < 200 || last[2] > 50 {
		t.Errorf("the video lasts %s and ends on the colour %v", length, last)
	}
	client.Must("end_browser", nil) // On a Grid, the browser has outlived the server.
}

func TestRecordingWithoutFFmpegSaysHowToGetIt(t *testing.T) {
	server := apptest.Serve(t, "--recording-ffmpeg", filepath.Join(t.TempDir(), "ffmpeg"))
	if got := server.REST(t, "plain").Call("open_session", args{"record": true}); got.Code != "backend_unavailable" || !strings.Contains(got.Raw, "install ffmpeg") {
		t.Errorf("got %s", got)
	}
}
