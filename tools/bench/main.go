// Command bench times browserflow beside its peers and a bare BiDi script, in
// one run on one browser. wiki/performance.md has the method and the figures.
package main

import (
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
)

func main() {
	log.SetFlags(log.Ltime)
	rounds := flag.Int("rounds", 9, "how many samples each median has")
	only := flag.String("only", ".", "a pattern of the groups to run: start, task, calls, fetch, outline, apps, flood, serve, surfaces")
	who := flag.String("who", ".", "a pattern of the contenders to run")
	browser := flag.String("browser", "chrome", "chrome, or firefox, which the peers are not run on")
	chromium := flag.String("chromium", "chromium", "the Chromium that everyone gets")
	grid := flag.String("grid", "", "the URL of a Selenium Grid on this machine, for one more column of surfaces")
	flag.Func("app", "a real application's page on this machine, as `NAME,URL,TEXT` that it shows; repeat it for each", func(given string) error {
		app, err := parseApplication(given)
		events = append(events, event{"apps", app.visit})
		return err
	})
	flag.Parse()

	s := setup{binary: must(filepath.Abs("browserflow")), peers: must(filepath.Abs("tools/bench/node_modules")), browser: *browser}
	s.chromium, s.scratch = must(exec.LookPath(*chromium)), must(os.MkdirTemp("", "bench"))
	wanted := regexp.MustCompile(*only).MatchString
	entries := slices.DeleteFunc(s.contenders(), func(entry contender) bool { return !regexp.MustCompile(*who).MatchString(entry.name) })

	site, results := newSite(), newTable()
	race(entries, site, results, *rounds, wanted)
	if wanted("serve") {
		s.warmOpens(site, results, *rounds)
	}
	results.print(os.Stdout)
	surfaces := newTable()
	if wanted("surfaces") {
		s.surfaces(site, surfaces, *rounds, *grid)
		surfaces.print(os.Stdout)
	}
	site.Close()
	if err := os.RemoveAll(s.scratch); err != nil {
		log.Fatal(err)
	}
	if results.failed || surfaces.failed {
		log.Fatal("browserflow failed a row")
	}
}

// race interleaves the contenders round by round, so that a slow minute costs them all alike.
func race(entries []contender, site *site, results *table, rounds int, wanted func(string) bool) {
	var runners []runner
	for _, entry := range entries {
		r := runner{name: entry.name, meter: &meter{}, site: site, table: newTable()}
		r.agent = entry.start(r.meter)
		r.open(site.URL + "/login")
		// One round warms each one up, and is not counted.
		r.task()
		r.table = results
		runners = append(runners, r)
	}
	for _, event := range events {
		for round := 0; round < rounds && wanted(event.name); round++ {
			log.Printf("%s, round %d", event.name, round+1)
			for _, r := range runners {
				event.run(r)
			}
		}
	}
	for _, r := range runners {
		if wanted("flood") && r.name != nameFloor {
			log.Printf("flood, %s", r.name)
			r.flood()
		}
		r.stop()
	}
	for round := 0; round < rounds && wanted("start"); round++ {
		log.Printf("start, round %d", round+1)
		for _, entry := range entries {
			coldStart(entry, site, results)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
