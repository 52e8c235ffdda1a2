package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/apptest"
	"github.com/browserflow/browserflow/internal/testbed"
)

func TestLinksShowStoredFilesButNeverRunThem(t *testing.T) {
	site := apptest.Site(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><title>Shop</title><h1>Shop</h1>`)
	}))
	server := apptest.Serve(t, "--route-prefix", "/browsers")
	testbed.EachBrowser(t, func(t *testing.T, kind string) {
		rest := server.REST(t, kind)
		rest.Must("open_session", apptest.Args{"browser": kind, "url": site, "width": 640})
		defer rest.Must("end_browser", nil)

		var shot, kept api.FileResult
		rest.Must("screenshot", apptest.Args{"filename": "../50% a+b #1 é&.png"}).Into(t, &shot)
		rest.Must("keep_file", apptest.Args{"uri": shot.File.URI}).Into(t, &kept)
		if got := server.MCP(t, kind).Must("read_resource", apptest.Args{"uri": kept.File.URI}); got.Image == nil || kept.File.Name != "50% a+b #1 é&.png" {
			t.Errorf("%+v gave %s", kept, got)
		}
		rest.Must("navigate", apptest.Args{"url": kept.File.URL})
		if got := rest.Must("execute_script", apptest.Args{"script": "return document.images[0].naturalWidth"}); got.Fields["result"] != 640.0 {
			t.Errorf("the picture's link shows %s", got)
		}

		page := `<!doctype html><h1>as stored</h1><script>document.querySelector("h1").textContent = "ran"</script>`
		if err := os.WriteFile(filepath.Join(server.DataDir, "workspaces", kind, "files", "page.html"), []byte(page), 0o600); err != nil {
			t.Fatal(err)
		}
		var list api.FileList
		rest.Must("list_files", nil).Into(t, &list)
		rest.Must("navigate", apptest.Args{"url": list.Files[0].URL})
		if got := rest.Must("execute_script", apptest.Args{"script": "return `${document.body.innerText} from ${origin}`"}); got.Fields["result"] != "as stored from null" {
			t.Errorf("the page's link shows %s", got)
		}
	})
}
