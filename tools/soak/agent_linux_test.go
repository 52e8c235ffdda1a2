package soak

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/browserflow/browserflow/internal/apptest"
)

// longestCall is what a call's waits add up to: for a holder, for a new browser, and for the page.
const longestCall = 2 * time.Minute

// faultCodes are the failures that a fault may cause. The last four mean that the browser is not at the desk.
var faultCodes = []string{noAnswer, "backend_unavailable", "browser_lost", "outcome_unknown", "timeout", "page_crashed", "navigation_failed", "no_session", "not_found", "script_error"}

var agentName = regexp.MustCompile(`agent\d+x`)

// agent works in one workspace, through any replica, and notes what it was told.
type agent struct {
	t       *testing.T
	name    string
	site    *oracle
	doors   []*apptest.Server
	random  *rand.Rand
	opening args

	// orders has the answer to each call that may have had an effect.
	orders []order
	// These are the names of acknowledged writes.
	flows, files, logins []string
	answers              map[string]int
	slowest              time.Duration
}

type order struct {
	id     string
	answer apptest.Result
}

func (a *agent) call(tool string, given args) apptest.Result {
	client, answered, began := a.doors[a.random.IntN(len(a.doors))].REST(a.t, a.name), make(chan apptest.Result, 1), time.Now()
	go func() {
		result, err := client.Try(tool, given)
		if err != nil {
			result = apptest.Result{Code: noAnswer, Raw: err.Error()}
		}
		answered <- result
	}()
	result := apptest.Result{Code: noAnswer}
	select {
	case result = <-answered:
	case <-time.After(longestCall):
		a.t.Errorf("%s: %s did not end within %v", a.name, tool, longestCall)
	}
	a.slowest = max(a.slowest, time.Since(began))
	a.answers[cmp.Or(result.Code, "ok")]++
	if result.Code != "" && !slices.Contains(faultCodes, result.Code) {
		a.t.Errorf("%s: %s gave %s", a.name, tool, result)
	}
	if slices.ContainsFunc(agentName.FindAllString(result.Raw, -1), func(name string) bool { return name != a.name }) {
		a.t.Errorf("%s got another workspace's answer to %s: %s", a.name, tool, result)
	}
	return result
}

func (a *agent) workUntil(over <-chan struct{}) {
	for n := 0; ; n++ {
		select {
		case <-over:
			return
		case <-time.After(time.Duration(a.random.IntN(400)) * time.Millisecond):
		}
		switch a.step(fmt.Sprintf("%s-%d", a.name, n)).Code {
		case "no_session":
			a.call("open_session", a.opening)
		case "navigation_failed", "not_found", "script_error":
			a.call("navigate", args{"url": a.site.desk(a.name)})
		}
	}
}

func (a *agent) step(id string) (result apptest.Result) {
	note := func(acknowledged *[]string) {
		if result.Code == "" {
			*acknowledged = append(*acknowledged, id)
		}
	}
	switch a.random.IntN(10) {
	case 0, 1, 2:
		result = a.call("execute_script", args{"script": "return send(args[0])", "args": []string{id}})
		a.orders = append(a.orders, order{id, result})
	case 3, 4, 5:
		result = a.call("fill_form", args{"fields": []args{{"selector": args{"css": "#order"}, "text": id}}, "click": args{"text": "Send"}})
		a.orders = append(a.orders, order{id, result})
	case 6:
		result = a.call("extract", nil)
	case 7:
		result = a.call("print", args{"format": "html", "filename": id + ".html"})
		note(&a.files)
	case 8:
		result = a.call("save_flow", args{"name": id, "steps": []args{{"tool": "outline"}}})
		note(&a.flows)
	default:
		// A browser that is replaced in between would rightly lose the item, and says so.
		if result = a.call("execute_script", args{"script": "localStorage[args[0]] = 1; return 'set'", "args": []string{id}}); result.Fields["result"] == "set" {
			if result = a.call("save_site_data", nil); result.Fields["reopened"] == nil {
				note(&a.logins)
			}
		}
	}
	return result
}

// settleAccounts checks, once the faults are over, that all that the agent was told was true.
func (a *agent) settleAccounts() {
	var last apptest.Result
	if !eventually(longestCall, func() bool {
		last = a.call("extract", args{"url": a.site.desk(a.name), "selector": args{"css": "h1"}})
		return last.Prose == a.name
	}) {
		a.t.Errorf("%s did not recover: %s", a.name, last)
	}

	// On a slow machine every order may have met a fault, so one more comes after them all.
	id := a.name + "-last"
	a.orders = append(a.orders, order{id, a.call("execute_script", args{"script": "return send(args[0])", "args": []string{id}})})

	confirmed := 0
	for _, o := range a.orders {
		count := a.site.count(o.id)
		// An action may answer before the page has finished, and then says so.
		done := o.answer.Code == "" && o.answer.Fields["settled"] != false && o.answer.Fields["warning"] == nil
		if count > 1 || done && count == 0 || o.answer.Fields["retryable"] == true && count > 0 {
			a.t.Errorf("%s happened %d times, and the answer was %s", o.id, count, o.answer)
		}
		if done {
			confirmed++
		}
	}
	if confirmed == 0 {
		a.t.Errorf("%s got nothing done: %v", a.name, a.answers)
	}

	for _, kept := range []struct {
		names  []string
		stored apptest.Result
	}{{a.flows, a.read("list_flows", nil)}, {a.files, a.read("list_files", nil)}, {a.logins, a.read("read_site", args{"site": "127.0.0.1"})}} {
		for _, name := range kept.names {
			if !strings.Contains(kept.stored.Raw, name+`"`) && !strings.Contains(kept.stored.Raw, name+".html") {
				a.t.Errorf("%s was acknowledged, and is lost: %.500s", name, kept.stored)
			}
		}
	}
}

// read asks until it has an answer, since the replica that it reaches may be the last to recover.
func (a *agent) read(resource string, given args) (result apptest.Result) {
	eventually(longestCall, func() bool {
		result = a.call(resource, given)
		return result.Code == "" || result.Code == "not_found"
	})
	return result
}
