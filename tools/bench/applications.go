package main

import (
	"errors"
	"strings"
	"time"
)

// application is a page of a real application, given on the command line.
type application struct {
	name, url string
	// shows is text that the page has once it is ready.
	shows string
}

func parseApplication(flag string) (application, error) {
	parts := strings.SplitN(flag, ",", 3)
	if len(parts) < 3 {
		return application{}, errors.New("give NAME,URL,TEXT")
	}
	return application{parts[0], parts[1], parts[2]}, nil
}

// visit times what needs no knowledge of the page. Whoever returns before it is ready pays for each further look.
func (a application) visit(r runner) {
	const mostLooks = 100
	r.navigate("about:blank")
	r.measure(a.name+": open and read, ms", func() {
		r.navigate(a.url)
		page := r.look()
		for looks := 1; looks < mostLooks && r.err == nil && !strings.Contains(page, a.shows); looks++ {
			time.Sleep(pause)
			r.elapsed += pause
			page = r.look()
		}
		r.expect(page, a.shows)
	}, func() {})
	time.Sleep(time.Second)
	if spent, ok := r.measure(a.name+": read again, ms", func() { r.expect(r.look(), a.shows) }, func() {}); ok && r.name != nameFloor {
		r.table.add(a.name+": characters", r.name, float64(spent.chars))
	}
	r.measure(a.name+": screenshot, ms", func() { r.expect(r.screenshot(), "image") }, func() {})
	r.navigate("about:blank")
}
