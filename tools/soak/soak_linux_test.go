package soak

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/browserflow/browserflow/internal/apptest"
	"github.com/browserflow/browserflow/internal/testbed"
)

var duration = flag.Duration("soak", time.Minute, "how long to inject faults; each kind is injected at least once")

const (
	replicaCount = 3
	browserCount = 8
)

// rig is everything that can fail.
type rig struct {
	t           *testing.T
	random      *rand.Rand
	grid, redis *testbed.Server
	replicas    []*apptest.Server
}

// pause waits for a seeded time of up to most.
func (r *rig) pause(most time.Duration) { time.Sleep(time.Duration(r.random.Int64N(int64(most)))) }

func (r *rig) anyReplica() *apptest.Server { return r.replicas[r.random.IntN(len(r.replicas))] }

// killOne kills one of the Grid's processes, as soon as there is such a one.
func (r *rig) killOne(matches func(process) bool) {
	choice := r.random.Int()
	if !eventually(apptest.Patience, func() bool {
		victims := slices.DeleteFunc(descendants(r.grid.PID()), func(p process) bool { return !matches(p) })
		return len(victims) > 0 && syscall.Kill(victims[choice%len(victims)].pid, syscall.SIGKILL) == nil
	}) {
		r.t.Error("the Grid has no such process to kill")
	}
}

func (r *rig) faults() map[string]func() {
	isDriver := func(name string) bool { return strings.HasSuffix(name, "driver") }
	outage := func(service *testbed.Server, longest time.Duration) {
		service.Stop()
		r.pause(longest)
		service.Start(r.t)
	}
	replace := func(end func(*apptest.Process)) {
		replica := r.anyReplica()
		end(replica.Process)
		r.pause(8 * time.Second)
		replica.Restart()
	}
	return map[string]func(){
		"kill a browser": func() { r.killOne(func(p process) bool { return isDriver(p.parent) }) },
		"kill a driver":  func() { r.killOne(func(p process) bool { return isDriver(p.name) }) },
		"kill the Grid":  func() { outage(r.grid, 2*time.Second) },
		"kill Redis":     func() { outage(r.redis, 8*time.Second) },
		"kill a replica": func() { replace((*apptest.Process).Kill) },
		"stop a replica": func() { replace((*apptest.Process).Stop) },
		"freeze a replica": func() {
			pid := r.anyReplica().PID()
			_ = syscall.Kill(pid, syscall.SIGSTOP)
			time.Sleep(7 * time.Second) // past the end of its lease
			r.pause(3 * time.Second)
			_ = syscall.Kill(pid, syscall.SIGCONT)
		},
	}
}

// injectFaults goes through every kind of fault in a seeded order, again and again until the time is up.
func (r *rig) injectFaults() (count int) {
	faults, began := r.faults(), time.Now()
	for kinds := slices.Sorted(maps.Keys(faults)); ; {
		r.random.Shuffle(len(kinds), func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
		for _, kind := range kinds {
			if count >= len(kinds) && time.Since(began) > *duration {
				return count
			}
			r.pause(10 * time.Second)
			r.t.Logf("%4.0f s: %s", time.Since(began).Seconds(), kind)
			faults[kind]()
			count++
		}
	}
}

func TestSoak(t *testing.T) {
	// A killed driver's slot stays taken until the Grid's timeout.
	r := &rig{t: t, random: rand.New(rand.NewPCG(*seed, 0)), redis: testbed.Redis(t),
		grid: testbed.Grid(t, testbed.GridOptions{MaxSessions: 3 * browserCount, SessionTimeout: time.Minute})}
	cluster, site := apptest.NewCluster(t, r.grid.URL, r.redis.URL, "--telemetry-audit=false"), newOracle(t)
	var doors []*apptest.Server
	for range replicaCount {
		replica := cluster.Replica(t)
		r.replicas, doors = append(r.replicas, replica), append(doors, &apptest.Server{URL: replica.URL, Token: replica.Token})
	}

	var agents []*agent
	for n := range browserCount {
		a := &agent{t: t, site: site, doors: doors, name: fmt.Sprintf("agent%dx", n), random: rand.New(rand.NewPCG(*seed, uint64(n+1))), answers: map[string]int{}}
		// Every fourth has the second kind of browser.
		kinds := testbed.Kinds()
		a.opening = args{"url": site.desk(a.name), "browser": kinds[n%4/3%len(kinds)], "capture": n%2 == 0}
		doors[n%replicaCount].REST(t, a.name).Must("open_session", a.opening)
		agents = append(agents, a)
	}

	faults := 0
	func() {
		var working sync.WaitGroup
		defer working.Wait()
		over := make(chan struct{})
		defer close(over)
		for _, a := range agents {
			working.Go(func() { a.workUntil(over) })
		}
		faults = r.injectFaults()
	}()

	answers, slowest := map[string]int{}, time.Duration(0)
	for _, a := range agents {
		a.settleAccounts()
		slowest = max(slowest, a.slowest)
		for code, count := range a.answers {
			answers[code] += count
		}
	}
	t.Logf("seed %d: %d faults, answers %v, slowest call %v", *seed, faults, answers, slowest.Round(time.Millisecond))
}
