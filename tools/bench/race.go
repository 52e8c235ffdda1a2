package main

import (
	"fmt"
	"strings"
	"time"
)

// pause lets the last contender's browser go quiet, and stands for the model's turn.
const pause = 150 * time.Millisecond

// runner is a contender that is running.
type runner struct {
	name string
	agent
	*meter
	site  *site
	table *table
}

// measure notes what work costs. Then check confirms the effect, at no cost, or else nothing counts.
func (r runner) measure(row string, work, check func()) (spent cost, ok bool) {
	time.Sleep(pause)
	r.cost = cost{}
	work()
	spent = r.cost
	check()
	if ok = r.err == nil; ok {
		r.table.add(row, r.name, spent.milliseconds())
	} else {
		r.table.fail(row, r.name, r.err)
	}
	r.err = nil
	return spent, ok
}

func (r runner) happened(effect string) {
	r.expect(fmt.Sprint(effect, r.site.take(effect)), effect+"1")
}

func (r runner) prepare(url string) {
	r.navigate(url)
	r.look()
}

// event is a group of the table's rows, which -only can name.
type event struct {
	name string
	run  func(runner)
}

var events = []event{{"task", runner.task}, {"calls", runner.calls}, {"fetch", runner.fetches}, {"outline", runner.outlines}}

func (r runner) task() {
	r.site.take("confirmation")
	r.site.take("invoice")
	var acting cost
	work := func() {
		r.visit(r.site.URL + "/login")
		r.submit(signInFields, "Sign in")
		r.expect(r.submit(orderFields, "Place order"), "Order 4711")
		r.click("Show invoice")
		if acting = r.cost; r.name != nameOursOff {
			diagnosis := r.diagnose()
			r.expect(diagnosis, failureLog)
			r.expect(diagnosis, failureBody)
		}
	}
	check := func() {
		r.happened("confirmation")
		r.happened("invoice")
	}
	if spent, ok := r.measure("Whole task, ms", work, check); ok && r.name != nameFloor {
		r.table.add("Whole task, calls", r.name, float64(spent.calls))
		r.table.add("Whole task, characters", r.name, float64(spent.chars))
		r.table.add("The task up to its diagnosis, ms", r.name, acting.milliseconds())
	}
	if ours, ok := r.agent.(*browserflow); ok && ours.capture {
		ours.saveTask(r.site.URL)
		r.measure("The task as a saved flow, ms", func() {
			r.expect(ours.call("run_flow", object{"name": "task", "params": object{"password": signInFields[1].text}}), "Order 4711")
		}, check)
	}
}

// saveTask stores the task as someone would write it, by roles and names.
func (b *browserflow) saveTask(site string) {
	form := func(fields []field, button string) object {
		var filled []object
		for _, field := range fields {
			filled = append(filled, object{"selector": object{"role": "textbox", "name": field.label}, "text": field.text})
		}
		return object{"tool": "fill_form", "args": object{"fields": filled, "click": object{"role": "button", "name": button}}}
	}
	signIn := form([]field{signInFields[0], {"Password", "${password}"}}, "Sign in")
	b.call("save_flow", object{"name": "task",
		"parameters": object{"type": "object", "required": []string{"password"}, "properties": object{"password": object{"type": "string"}}},
		"steps": []object{
			{"tool": "navigate", "args": object{"url": site + "/login"}}, signIn, form(orderFields, "Place order"),
			{"tool": "extract", "return": true, "args": object{"selector": object{"css": "p"}}},
			{"tool": "interact", "args": object{"action": "click", "selector": object{"role": "button", "name": "Show invoice"}}},
		}})
}

func (r runner) calls() {
	r.site.take("controls")
	r.measure("Navigate, ms", func() { r.navigate(r.site.URL + "/controls") }, func() { r.happened("controls") })
	r.look()
	r.measure("Click, ms", func() { r.click("Count") }, func() { r.expect(r.evaluate("window.clicks + ' clicks'"), "1 clicks") })
	r.measure("Write, ms", func() { r.write(field{"Note", "thirty characters of some text"}) }, func() {
		r.expect(r.evaluate("document.querySelector('input').value.toUpperCase()"), "THIRTY CHARACTERS OF SOME TEXT")
	})
	r.measure("Script, ms", func() { r.expect(r.evaluate("6 * 7"), "42") }, func() {})
	r.measure("Screenshot, ms", func() { r.expect(r.screenshot(), "image") }, func() {})
}

// fetches times a click only if the page has updated by the time that it returns.
func (r runner) fetches() {
	for _, button := range []field{{"Load quickly", "50"}, {"Load slowly", "700"}} {
		r.prepare(r.site.URL + "/controls")
		r.cost = cost{}
		r.click(button.label)
		spent, returned := r.cost, time.Now().UnixMilli()
		row := "Click with a " + button.text + " ms fetch, ms"
		if strings.Contains(r.evaluate(fmt.Sprintf("'updated:' + (window.loadedAt <= %d)", returned)), "updated:true") {
			r.table.add(row, r.name, spent.milliseconds())
		} else {
			r.table.note(row, r.name, "returns early")
		}
	}
}

func (r runner) outlines() {
	const elementsInRow = 5
	for _, elements := range []int{5000, 50_000} {
		// The peers take many seconds over the larger page.
		if r.name == nameFloor || elements > 5000 && r.name != nameOurs {
			continue
		}
		r.navigate(r.site.table(elements / elementsInRow))
		row := fmt.Sprintf("Outline of %d elements", elements)
		if spent, ok := r.measure(row+", ms", func() { r.expect(r.look(), "End of the list") }, func() {}); ok {
			r.table.add(row+", characters", r.name, float64(spent.chars))
		}
	}
	r.navigate(r.site.URL + "/login")
}

// coldStart times a server from its start to its first page.
func coldStart(entry contender, site *site, results *table) {
	r := runner{name: entry.name, meter: &meter{}, site: site, table: results}
	time.Sleep(4 * pause)
	r.agent = entry.start(r.meter)
	defer r.stop()
	listed := r.cost
	if entry.name != nameFloor && r.err == nil {
		results.add("Start to tools/list, ms", r.name, listed.milliseconds())
		results.add("Server memory when idle, MB", r.name, r.megabytes())
	}
	site.take("login")
	if opened, ok := r.measure("Cold open, ms", func() { r.open(site.URL + "/login") }, func() { r.happened("login") }); ok {
		results.add("Start to first page, ms", r.name, listed.milliseconds()+opened.milliseconds())
	}
}

// flood has the page log 5,000 lines and make 200 requests.
func (r runner) flood() {
	const row = "Server memory after a flood, MB"
	r.prepare(r.site.URL + "/controls")
	r.click("Flood")
	for deadline := time.Now().Add(time.Minute); r.err == nil && time.Now().Before(deadline); time.Sleep(time.Second) {
		if strings.Contains(r.evaluate("'done:' + window.flooded"), "done:true") {
			r.table.add(row, r.name, r.megabytes())
			return
		}
	}
	r.table.fail(row, r.name, r.err)
}
