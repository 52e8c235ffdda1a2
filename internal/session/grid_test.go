package session

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/grid"
	"github.com/browserflow/browserflow/internal/secret"
	"github.com/browserflow/browserflow/internal/testbed"
	"github.com/browserflow/browserflow/internal/workspace"
)

func gridBackend(t *testing.T, server *testbed.Server) *grid.Backend {
	made := must(grid.New(grid.Options{URL: server.URL}))
	t.Cleanup(func() { made.Close(context.Background()) })
	return made
}

func TestOnAGrid(t *testing.T) {
	server, site := testbed.Grid(t, testbed.GridOptions{}), newSite(t)
	secrets := secret.Options{Entries: map[string]secret.Entry{
		"shop": {AllowedURLs: []string{site.home}, Keys: map[string]secret.Source{"password": {Value: "correct-horse"}}},
	}}

	t.Run("a session outlives its manager", func(t *testing.T) {
		testbed.EachBrowser(t, func(t *testing.T, kind string) {
			opts := Options{Backend: gridBackend(t, server), Store: workspace.NewMemory(workspace.Options{})}
			first := newHost(t, opts, secrets)
			ref, _, _ := strings.Cut(buyRef.FindString(first.open(api.OpenSessionArgs{URL: site.home, Browser: api.BrowserKind(kind), Capture: true}).Changed), " ")
			must(first.use("write", false, caps.Page.Write, api.WriteArgs{Selector: api.Selector{CSS: "input"}, Secret: &api.SecretRef{Name: "shop", Key: "password"}}))
			check(first.Close(t.Context()))

			second := newHost(t, opts, secrets)
			second.Start()
			eventually(t, "the session to be picked up", func() bool { return second.Live() == 1 && len(second.current().Tabs) == 1 })
			read := must(second.use("extract", false, caps.Page.Extract, api.ExtractArgs{Selector: &api.Selector{Ref: ref}, Format: "text"}))
			if now := second.current(); *read.Text != "Buy" || read.Reopened != nil || now.GridTimeout != 300 || !now.Capturing {
				t.Errorf("read %+v in %+v", read, now)
			}
			if second.vault.In("a").Mask("correct-horse") == "correct-horse" {
				t.Error("the typed secret is no longer masked")
			}
			check(second.Release(t.Context(), "a"))

			third := newHost(t, opts, secrets)
			if !third.end().Ended {
				t.Error("the stored session was not found")
			}
			eventually(t, "its slot", func() bool { return third.browsers() == 0 })
			first.wantEvents("opened")
			second.wantEvents()
			third.wantEvents("ended")
		})
	})

	t.Run("private managers share logins and no browser", func(t *testing.T) {
		opts := Options{Backend: gridBackend(t, server), Store: workspace.NewMemory(workspace.Options{}), Private: true}
		one, two := newHost(t, opts), newHost(t, opts)
		one.navigate(site.home + setting("sid=1"))
		one.save()
		_, err := two.script(`return 1`)
		two.wantFault(err, fault.NoSession)
		two.navigate(site.home + "/two")
		two.expect(sentCookies, `"sid=1"`)
		check(two.Close(t.Context()))
		one.expect(`return location.pathname`, `"/"`)
		check(one.Close(t.Context()))
		eventually(t, "their slots", func() bool { return one.browsers() == 0 })
	})

	t.Run("a call finds out that its session was deleted", func(t *testing.T) {
		h := newHost(t, Options{Backend: gridBackend(t, server), Defaults: api.SessionSettings{PageLoadTimeout: 20}})
		defer h.end()
		h.navigate(site.home + "/one")
		h.crash()
		if result := h.expect(`return location.pathname`, `"/one"`); result.Reopened == nil {
			t.Errorf("reported %+v", result.Report)
		}
		h.crash()
		if result := h.navigate(site.home + "/two"); result.Reopened == nil {
			t.Errorf("reported %+v", result.Report)
		}
	})
}

func TestTheGridReapsAPageThatLogsEverySecond(t *testing.T) {
	t.Parallel() // It mostly waits.
	const timeout, tick, slack = 10 * time.Second, 30 * time.Second, 5 * time.Second
	h := newHost(t, Options{Backend: gridBackend(t, testbed.Grid(t, testbed.GridOptions{SessionTimeout: timeout}))})
	defer h.end()
	site := newSite(t)
	h.open(api.OpenSessionArgs{URL: site.home + "/noisy?set=sid=1", Capture: true})
	h.save()

	eventually(t, "the deadline", func() bool { return !h.current().Capturing })
	if now := h.current(); !now.Live || !now.Capture || now.GridTimeout != 10 {
		t.Errorf("at the deadline: %+v", now)
	}
	if h.navigate(site.home+"/noisy").Reopened != nil || !h.current().Capturing {
		t.Error("the next call should hold the same session again")
	}

	lastCall := time.Now()
	eventually(t, "the reap", func() bool {
		must(h.ReadPicture(t.Context(), h.call("read_picture"), api.ReadPictureArgs{})) // Watching must not keep it alive.
		time.Sleep(500 * time.Millisecond)
		return !h.current().Capturing && h.browsers() == 0
	})
	if lived := time.Since(lastCall); lived > 2*timeout+tick+slack {
		t.Errorf("it lived for %v", lived)
	}
	if result := h.expect(sentCookies, `"sid=1"`); result.Reopened == nil || result.Reopened.Cause != "reaped" {
		t.Errorf("reported %+v", result.Report)
	}
}
