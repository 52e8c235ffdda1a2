package soak

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/browserflow/browserflow/internal/apptest"
	"github.com/browserflow/browserflow/internal/testbed"
)

const mostBytesPerSpace = 100_000

var crowdSize = testbed.Repeats(100, 1000)

func crowdName(n int) string { return fmt.Sprint("w", n%crowdSize) }

// gather opens a session in each workspace of the crowd, and returns the text of each page and what each costs.
func gather(t testing.TB, server *apptest.Server) (texts []string, each apptest.Vitals) {
	before := server.Vitals()
	for n := range crowdSize {
		client := server.REST(t, crowdName(n))
		client.Must("open_session", nil)
		texts = append(texts, client.Must("extract", nil).Prose)
	}
	after := server.Vitals()
	return texts, apptest.Vitals{Bytes: (after.Bytes - before.Bytes) / crowdSize, Goroutines: (after.Goroutines - before.Goroutines) / crowdSize}
}

func TestManyLiveWorkspacesFitOnOneReplicaAndMoveToAnother(t *testing.T) {
	cluster := apptest.NewCluster(t, fakeGrid(t), testbed.Redis(t).URL)
	first := cluster.Replica(t)
	texts, each := gather(t, first)
	t.Logf("a workspace takes %d bytes and %d goroutines", each.Bytes, each.Goroutines)
	if each.Bytes > mostBytesPerSpace {
		t.Errorf("a workspace takes %d bytes", each.Bytes)
	}

	second := cluster.Replica(t)
	first.Stop()
	for n, want := range texts {
		if got := second.REST(t, crowdName(n)).Must("extract", nil); got.Prose != want || got.Fields["reopened"] != nil {
			t.Fatalf("%s had the page %s, and now gives %s", crowdName(n), want, got)
		}
	}
	if distinct := len(slices.Compact(slices.Sorted(slices.Values(texts)))); distinct != crowdSize {
		t.Errorf("the workspaces have %d browsers", distinct)
	}
}

// BenchmarkCrowd times whole calls, one at a time and to each workspace in turn. What the pipeline
// adds is less than that: a call also has the HTTP exchange, which the probe times, and one with the browser.
func BenchmarkCrowd(b *testing.B) {
	measure := func(name string, each apptest.Vitals, call func(b *testing.B, workspace string)) {
		b.Run(name, func(b *testing.B) {
			var took []time.Duration
			for b.Loop() {
				began := time.Now()
				call(b, crowdName(len(took)))
				took = append(took, time.Since(began))
			}
			slices.Sort(took)
			b.ReportMetric(float64(took[len(took)/2].Microseconds()), "p50-µs")
			b.ReportMetric(float64(took[len(took)*99/100].Microseconds()), "p99-µs")
			b.ReportMetric(float64(each.Bytes)/1000, "kB/workspace")
		})
	}
	extractOn := func(server *apptest.Server) func(*testing.B, string) {
		return func(b *testing.B, workspace string) { server.REST(b, workspace).Must("extract", nil) }
	}

	single := apptest.Serve(b, "--grid-url", fakeGrid(b), "--redis-url", testbed.Redis(b).URL)
	_, each := gather(b, single)
	measure("probe", apptest.Vitals{}, func(b *testing.B, _ string) {
		if _, err := single.Request(apptest.Credential{}, http.MethodGet, "/health", nil); err != nil {
			b.Fatal(err)
		}
	})
	measure("single", each, extractOn(single))
	single.Stop()

	cluster := apptest.NewCluster(b, fakeGrid(b), testbed.Redis(b).URL)
	holder := cluster.Replica(b)
	_, each = gather(b, holder)
	measure("holder", each, extractOn(holder))
	measure("forwarded", each, extractOn(cluster.Replica(b)))
}
