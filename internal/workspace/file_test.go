//go:build unix

package workspace

import (
	"bufio"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/testbed"
)

func TestFilesArePrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	check(NewFile(dir, Options{}).UpdateSiteData(t.Context(), "a", signIn))
	files := 0
	check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if files++; must(entry.Info()).Mode().Perm()&0o077 != 0 {
			t.Errorf("others may use %s", path)
		}
		return err
	}))
	if files < 5 {
		t.Errorf("found only %d entries", files)
	}
}

func TestARecordSavedByAnEditorStillReads(t *testing.T) {
	dir := t.TempDir()
	store := NewFile(dir, Options{})
	must(store.Create(t.Context(), Record{Name: "a"}))
	check(os.WriteFile(filepath.Join(Dir(dir, "a"), "record.json"), []byte("\uFEFF{\r\n\"version\": 1,\r\n\r\n\"data\": {\"owner\": \"ada\"}}\r\n"), 0o600))
	if record := must(store.Get(t.Context(), "a")); record.Owner != "ada" {
		t.Errorf("read %+v", record)
	}
}

// A limit on the size of files fails a write part of the way through, as a full disk does.
func TestAWriteThatDoesNotFitLosesNothing(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	store := NewFile(dir, Options{})
	check(store.UpdateSiteData(ctx, "a", signIn))

	var limit syscall.Rlimit
	check(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	err := store.UpdateSiteData(ctx, "a", func(data *SiteData) { data.Cookies[0].Value = strings.Repeat("x", 2<<20) })
	check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))

	if !fault.Is(err, fault.StorageFailed) || !strings.Contains(err.Error(), "file too large") || strings.Contains(err.Error(), dir) {
		t.Errorf("the write gave %v", err)
	}
	if data := must(store.SiteData(ctx, "a")); data.Cookies[0].Value != "s3cret" {
		t.Error("the earlier login was lost")
	}
	if left := must(filepath.Glob(filepath.Join(Dir(dir, "a"), "*"))); len(left) != 2 {
		t.Errorf("the folder holds %q", left)
	}
}

const writerDir = "BROWSERFLOW_TEST_WRITER_DIR"

// Two processes count up in one large document until they are killed.
func TestKilledWritersLoseNothingThatTheyStored(t *testing.T) {
	if dir := os.Getenv(writerDir); dir != "" {
		for store := NewFile(dir, Options{}); ; fmt.Println("stored") {
			check(store.UpdateSiteData(t.Context(), "a", func(data *SiteData) {
				data.Cookies = []api.Cookie{{Name: strconv.Itoa(counted(*data) + 1), Value: strings.Repeat("x", 200_000)}}
			}))
		}
	}

	dir, before := t.TempDir(), 0
	for round := range testbed.Repeats(4, 50) {
		var writers []*exec.Cmd
		var reports []*bufio.Scanner
		for range 2 {
			writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
			writer.Env = append(os.Environ(), writerDir+"="+dir)
			reports = append(reports, bufio.NewScanner(must(writer.StdoutPipe())))
			check(writer.Start())
			writers = append(writers, writer)
		}
		acknowledged := 0
		for _, report := range reports {
			if !report.Scan() || report.Text() != "stored" {
				t.Fatalf("a writer said %q", report.Text())
			}
			acknowledged++
		}
		time.Sleep(time.Duration(7*round) * time.Millisecond)
		for i, writer := range writers {
			check(writer.Process.Kill())
			for reports[i].Scan() {
				acknowledged++
			}
			_ = writer.Wait()
		}

		after := counted(must(NewFile(dir, Options{}).SiteData(t.Context(), "a")))
		if stored := after - before; stored < acknowledged || stored > acknowledged+len(writers) {
			t.Fatalf("%d writes were acknowledged, and %d are stored", acknowledged, stored)
		}
		before = after
	}
}

func counted(data SiteData) int {
	if data.Empty() {
		return 0
	}
	return must(strconv.Atoi(data.Cookies[0].Name))
}
