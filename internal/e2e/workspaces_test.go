package e2e

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/browserflow/browserflow/internal/apptest"
	"github.com/browserflow/browserflow/internal/testbed"
)

// club is a site with a login, which counts the orders that it takes.
type club struct {
	url    string
	orders sync.Map // order number → *atomic.Int64
}

func newClub(t *testing.T) *club {
	c, site := &club{}, http.NewServeMux()
	site.HandleFunc("/sign-in", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "member", Value: "ada", HttpOnly: true})
		http.Redirect(w, r, "/lounge", http.StatusSeeOther)
	})
	site.HandleFunc("/lounge", func(w http.ResponseWriter, r *http.Request) {
		name := "stranger"
		if member, err := r.Cookie("member"); err == nil {
			name = member.Value
		}
		fmt.Fprintf(w, "<!doctype html><h1>Hello %s</h1>", name)
	})
	site.HandleFunc("POST /order/{number}", func(_ http.ResponseWriter, r *http.Request) {
		count, _ := c.orders.LoadOrStore(r.PathValue("number"), &atomic.Int64{})
		count.(*atomic.Int64).Add(1)
	})
	c.url = apptest.Site(t, site)
	return c
}

func (c *club) signIn(client *apptest.Client) {
	client.Must("open_session", args{"url": c.url + "/sign-in", "browser": testbed.Kinds()[0]})
	client.Must("save_site_data", nil)
}

// wantSignedIn reads the current page, and returns why the browser was reopened, if it was.
func wantSignedIn(t *testing.T, client *apptest.Client) (reopened any) {
	t.Helper()
	page := client.Must("extract", nil)
	if page.Prose != "Hello ada" {
		t.Errorf("the page is %s", page)
	}
	return page.Fields["reopened"]
}

func TestALoginSurvivesKillingTheServer(t *testing.T) {
	t.Setenv("BROWSERFLOW_TEST_BACKEND", "local") // A Grid's browser would live on, and need no restore.
	server, club := apptest.Serve(t, "--grid-url", ""), newClub(t)
	client := server.REST(t, "a")
	club.signIn(client)
	server.Kill()
	server.Restart()
	if cause := fmt.Sprint(wantSignedIn(t, client)); !strings.Contains(cause, "restarted") {
		t.Errorf("reopened: %s", cause)
	}

	other, _ := apptest.Stdio(t, apptest.MCPOptions{}, "--data-dir", server.DataDir, "--workspace", "a")
	if result := other.Call("extract", nil); result.Code != "no_session" {
		t.Errorf("another process got %s", result)
	}
	other.Must("navigate", args{"url": club.url + "/lounge"})
	wantSignedIn(t, &other.Client)
}

func TestRestartsAroundAGrid(t *testing.T) {
	grid, redis, club := testbed.Grid(t, testbed.GridOptions{MaxSessions: 4}), testbed.Redis(t), newClub(t)
	server := apptest.Serve(t, "--grid-url", grid.URL, "--redis-url", redis.URL, "--log-level", "debug")
	clients := []*apptest.Client{server.REST(t, "a"), &server.MCP(t, "b").Client}
	club.signIn(clients[0])

	t.Run("the server is killed, and picks its session up", func(t *testing.T) {
		clients[0].Must("execute_script", args{"script": "window.mark = 7"})
		said := server.Log() + clients[0].Must("read_current", nil).Raw + clients[0].Must("list_workspaces", nil).Raw
		server.Kill()
		server.Restart()
		result := clients[0].Must("execute_script", args{"script": "return window.mark"})
		if result.Fields["result"] != 7.0 || result.Fields["reopened"] != nil {
			t.Errorf("got %s", result)
		}

		status, err := (&apptest.Server{URL: grid.URL}).Request(apptest.Credential{}, http.MethodGet, "/status", nil)
		id := regexp.MustCompile(`"sessionId": "([^"]+)"`).FindStringSubmatch(status.Raw)
		if err != nil || id == nil || strings.Contains(said+server.Log()+result.Raw, id[1]) {
			t.Errorf("the Grid's id %q is missing, or was given away (%v)", id, err)
		}
	})

	club.signIn(clients[1])
	var numbers atomic.Int64
	for _, outage := range []struct {
		name    string
		service *testbed.Server
	}{{"Redis", redis}, {"the Grid", grid}} {
		t.Run(outage.name+" restarts under load", func(t *testing.T) {
			socketsBefore := openSockets(server.PID())
			var served, refused [2]atomic.Int64
			var stopping atomic.Bool
			var load sync.WaitGroup
			defer load.Wait()
			defer stopping.Store(true)
			for i, client := range clients {
				load.Go(func() {
					for !stopping.Load() {
						if orderAndSave(t, club, client, numbers.Add(1)) {
							served[i].Add(1)
						} else {
							refused[i].Add(1)
						}
						time.Sleep(50 * time.Millisecond)
					}
				})
			}
			awaitEach := func(counts *[2]atomic.Int64, what string) {
				a, b := counts[0].Load(), counts[1].Load()
				patiently(t, what, func() bool { return counts[0].Load() > a && counts[1].Load() > b })
			}
			awaitEach(&served, "load")
			outage.service.Stop()
			awaitEach(&refused, "refusals")
			outage.service.Start(t)
			awaitEach(&served, "recovery")
			stopping.Store(true)
			load.Wait()

			for _, client := range clients {
				wantSignedIn(t, client)
			}
			// Pools of connections to the Grid, Redis and the clients may each have grown by two.
			patiently(t, "sockets to close", func() bool { return openSockets(server.PID()) <= socketsBefore+6 })
		})
	}
	for number, count := range club.orders.Range {
		if times := count.(*atomic.Int64).Load(); times != 1 {
			t.Errorf("order %s was placed %d times", number, times)
		}
	}
}

// orderAndSave reports whether both calls worked. A refusal must be coded, and true to what happened.
func orderAndSave(t *testing.T, club *club, client *apptest.Client, number int64) bool {
	order, err := client.Try("execute_script", args{"script": "await fetch('/order/' + args[0], {method: 'POST'})", "args": []any{number}})
	_, placed := club.orders.Load(fmt.Sprint(number))
	if (order.Code == "" && !placed) || (order.Fields["retryable"] == true && placed) {
		t.Errorf("placed = %v, but the answer was %s", placed, order)
	}
	last := order
	if err == nil && order.Code == "" {
		last, err = client.Try("save_site_data", nil)
	}
	if err != nil || (last.Code != "" && last.Code != "browser_lost" && (last.Code != "backend_unavailable" || last.Fields["retryable"] != true)) {
		t.Errorf("got %s, %v", last, err)
	}
	return last.Code == ""
}

// openSockets counts a process's sockets, on a system that lists them in /proc.
func openSockets(pid int) (count int) {
	dir := fmt.Sprintf("/proc/%d/fd/", pid)
	descriptors, _ := os.ReadDir(dir)
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(dir + descriptor.Name()); strings.HasPrefix(target, "socket:") {
			count++
		}
	}
	return count
}

func patiently(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
