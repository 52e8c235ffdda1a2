package files

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	goleak.VerifyTestMain(m)
}

var inShop = &caps.Call{Workspace: "shop"}

func save(t *testing.T, w *Workspace, folder Folder, name, content string) api.File {
	t.Helper()
	file, err := w.Save(folder, name, strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func read(w *Workspace, uri string) string {
	file, _, err := w.Open(uri)
	if err != nil {
		return string(fault.From(err).Code)
	}
	defer file.Close()
	content, _ := io.ReadAll(file)
	return string(content)
}

func TestNamesStayNames(t *testing.T) {
	w := New(Options{DataDir: t.TempDir()}).In("shop")
	for wanted, want := range map[string]string{
		"../../record.json": "record.json", `C:\Users\ada\a.txt`: "a.txt", "..": "file", ".env": "env", "b.txt. ": "b.txt",
		"nul.txt": "_nul.txt", "COM¹": "_COM¹", "compare.txt": "compare.txt", "c.txt:stream": "c.txt_stream", "d\r\n\x00.txt": "d___.txt",
		"photo\u202Egpj.exe": "photo_gpj.exe", "50% off #1+2?.pdf": "50% off #1+2_.pdf", "%41": "%41", "résumé 履歴.pdf": "résumé 履歴.pdf",
		"screenshots": "screenshots (1)", strings.Repeat("履", 300) + ".png": strings.Repeat("履", 66) + ".png",
	} {
		file := save(t, w, Kept, wanted, wanted)
		if file.Name != want || read(w, file.URI) != wanted || file.Path != filepath.Join(w.dir, "files", want) || file.URL != "" {
			t.Errorf("%q became %+v, want %q", wanted, file, want)
		}
	}
}

func TestAnyTextBecomesANameThatItsURILeadsBackTo(t *testing.T) {
	pieces := []string{".", " ", "/", `\`, "%", "%2F", "con", "a", "é", "\xff", "\x00", ".tar", strings.Repeat("履", 40)}
	rapid.Check(t, func(t *rapid.T) {
		wanted := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		at := place{Downloads, numbered(cleanName(wanted), rapid.SampledFrom([]int{0, 1_000_000}).Draw(t, "clashes"))}
		parsed, err := parseURI(at.uri())
		if err != nil || parsed != at || !isName(at.name) || isDevice(at.name) || !utf8.ValidString(at.name) || strings.TrimRight(at.name, ". ") != at.name {
			t.Errorf("%q became %q, and came back as %v, %v", wanted, at.name, parsed, err)
		}
	})
}

func TestNoURIReachesPastTheFolders(t *testing.T) {
	store := New(Options{DataDir: t.TempDir()})
	w := store.In("shop")
	save(t, w, Kept, "a.txt", "a")
	save(t, store.In("Shop"), Kept, "b.txt", "another workspace's")
	if err := errors.Join(
		os.WriteFile(filepath.Join(w.dir, "site-data.json"), []byte("a login"), 0o600),
		os.Symlink("../site-data.json", filepath.Join(w.dir, "files", "link")),
	); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"a.txt": "a", "b.txt": "not_found", "link": "not_found", "..%2Fsite-data.json": "not_found", "downloads/../site-data.json": "not_found",
		"../site-data.json": "invalid_argument", "drafts/lock": "invalid_argument", "downloads": "invalid_argument", strings.Repeat("a", 300): "not_found",
	} {
		if got := read(w, "workspace://files/"+path); got != want {
			t.Errorf("%s gave %q, want %q", path, got, want)
		}
	}
	if list, err := store.ListFiles(t.Context(), inShop, api.ListFilesArgs{}); err != nil || list.Count != 1 {
		t.Errorf("got %+v, %v", list, err)
	}
}

// Each saver has a store of its own, as each process has.
func TestSavesThatRaceNeitherOverwriteNorPassTheQuota(t *testing.T) {
	opts := Options{DataDir: t.TempDir(), Quota: 20}
	var savers sync.WaitGroup
	for saver := range 16 {
		savers.Go(func() {
			w, content := New(opts).In("shop"), fmt.Sprintf("%02d", saver)
			file, err := w.Save(Downloads, "data.tar.gz", strings.NewReader(content))
			if err == nil && read(w, file.URI) != content || err != nil && !fault.Is(err, fault.TooLarge) {
				t.Errorf("saver %d got %+v, %v", saver, file, err)
			}
		})
	}
	savers.Wait()
	list, err := New(opts).ListDownloads(t.Context(), inShop, api.ListDownloadsArgs{})
	if err != nil || list.Count != 10 || !slices.ContainsFunc(list.Files, func(file api.File) bool { return file.Name == "data (9).tar.gz" }) {
		t.Errorf("got %+v, %v", list, err)
	}
}

type endless struct{ read int }

func (e *endless) Read(into []byte) (int, error) {
	e.read += len(into)
	return len(into), nil
}

func TestAFailedSaveLeavesEverythingAsItWas(t *testing.T) {
	w := New(Options{DataDir: t.TempDir(), Quota: 10}).In("shop")
	kept := save(t, w, Kept, "a", "123456")
	stream := &endless{}
	if _, err := w.Save(Downloads, "b", stream); !fault.Is(err, fault.TooLarge) || !strings.Contains(err.Error(), "4 bytes left") || stream.read > 5 {
		t.Errorf("got %v after %d bytes", err, stream.read)
	}
	if _, err := w.Save(Kept, "a", io.MultiReader(strings.NewReader("x"), iotest.ErrReader(io.ErrUnexpectedEOF))); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
	left, _ := filepath.Glob(filepath.Join(w.dir, "*", "*"))
	if len(left) != 1 || read(w, kept.URI) != "123456" {
		t.Errorf("left %q", left)
	}

	save(t, w, Screenshots, "up to the quota", "1234")
	if err := os.Remove(kept.Path); err != nil {
		t.Fatal(err)
	}
	save(t, w, Screenshots, "into the room that a person made", "123456")
}

func TestOurOwnSavesAreNotCountedAgain(t *testing.T) {
	w := New(Options{DataDir: t.TempDir(), Quota: 10}).In("shop")
	// Growing a file leaves its folder's time alone, so only a new count would see it.
	if err := os.Truncate(save(t, w, Kept, "a", "1").Path, 100); err != nil {
		t.Fatal(err)
	}
	save(t, w, Kept, "b", "2")
}

func TestADeadProcessesDraftIsSwept(t *testing.T) {
	w := New(Options{DataDir: t.TempDir()}).In("shop")
	save(t, w, Kept, "a", "a")
	dead, growing, long := filepath.Join(w.dir, drafts, "dead"), filepath.Join(w.dir, drafts, "growing"), time.Now().Add(-2*draftPatience)
	if err := errors.Join(os.WriteFile(dead, nil, 0o600), os.WriteFile(growing, nil, 0o600), os.Chtimes(dead, long, long)); err != nil {
		t.Fatal(err)
	}
	save(t, w, Kept, "b", "b")
	if left, _ := filepath.Glob(filepath.Join(w.dir, drafts, "[dg]*")); !slices.Equal(left, []string{growing}) {
		t.Errorf("left %q", left)
	}
}

func TestKeepingAndDeleting(t *testing.T) {
	store := New(Options{DataDir: t.TempDir(), Quota: 12})
	w := store.In("shop")
	old, shot := save(t, w, Kept, "page.png", "old"), save(t, w, Screenshots, "page.png", "new")
	save(t, w, Screenshots, "b.png", "bbb")
	save(t, w, Screenshots, "c.png", "ccc")

	kept, err := store.KeepFile(t.Context(), inShop, api.KeepFileArgs{URI: shot.URI})
	if err != nil {
		t.Fatal(err)
	}
	if got := []string{read(w, old.URI), read(w, "workspace://files/page%20%281%29.png"), read(w, shot.URI)}; !slices.Equal(got, []string{"old", "new", "not_found"}) {
		t.Errorf("got %q", got)
	}
	if again, err := store.KeepFile(t.Context(), inShop, api.KeepFileArgs{URI: kept.File.URI}); err != nil || *again != *kept {
		t.Errorf("keeping it again gave %+v, %v", again, err)
	}

	for _, want := range []bool{true, false} {
		if got, err := store.DeleteKeptFile(t.Context(), inShop, api.DeleteKeptFileArgs{Name: "screenshots"}); err != nil || got.Deleted != want {
			t.Errorf("got %+v, %v, want %v", got, err, want)
		}
	}
	save(t, w, Downloads, "d", "dddddd")
	list, err := store.ListFiles(t.Context(), inShop, api.ListFilesArgs{})
	if err != nil || list.Count != 2 || list.Folders[0].Count != 0 || list.Folders[2].Count != 1 {
		t.Errorf("got %+v, %v", list, err)
	}
}

func TestReadsCreateNothing(t *testing.T) {
	dir := t.TempDir()
	store := New(Options{DataDir: dir})
	_, listing := store.ListFiles(t.Context(), inShop, api.ListFilesArgs{})
	_, deleting := store.DeleteFile(t.Context(), inShop, api.DeleteFileArgs{Folder: Downloads, Name: "a"})
	if made, _ := os.ReadDir(dir); listing != nil || deleting != nil || len(made) != 0 {
		t.Errorf("got %v, %v, and made %v", listing, deleting, made)
	}
}

func BenchmarkSaveBesideThousandsOfTheSameName(b *testing.B) {
	w := New(Options{DataDir: b.TempDir()}).In("shop")
	for b.Loop() {
		if _, err := w.Save(Screenshots, "page.png", strings.NewReader("png")); err != nil {
			b.Fatal(err)
		}
	}
}

func TestAProcessThatLostTheWorkspaceChangesNoFile(t *testing.T) {
	var refusal error
	store := New(Options{DataDir: t.TempDir(), Fence: func(string) error { return refusal }})
	w := store.In("shop")
	old := save(t, w, Screenshots, "old.png", "1")
	lost := fault.New(fault.BackendUnavailable, "The lease is lost.")
	_, saved := w.Save(Kept, "late.txt", readerFunc(func([]byte) (int, error) {
		refusal = lost // while the file is being written
		return 0, io.EOF
	}))
	_, kept := store.KeepFile(t.Context(), inShop, api.KeepFileArgs{URI: old.URI})
	_, deleted := store.DeleteFile(t.Context(), inShop, api.DeleteFileArgs{Folder: Screenshots, Name: old.Name})
	for _, err := range []error{saved, kept, deleted} {
		if !errors.Is(err, lost) {
			t.Errorf("got %v", err)
		}
	}
	if count, _ := w.Count(Kept); count != 0 || read(w, old.URI) != "1" {
		t.Errorf("%d files were kept, and the old one reads %s", count, read(w, old.URI))
	}
	save(t, w, Recordings, "film.mp4", "1")
}

type readerFunc func([]byte) (int, error)

func (read readerFunc) Read(into []byte) (int, error) { return read(into) }
