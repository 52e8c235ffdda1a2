package capture

import (
	"encoding/json/jsontext"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/fault"
)

// simulation feeds a tap by hand, for the orders and times that a browser cannot be made to keep.
type simulation struct {
	*bench
	requests int
	polls    map[string]bool
}

type object = map[string]any

func newSimulation(t testing.TB) *simulation {
	s := &simulation{bench: newBench(t), polls: map[string]bool{}}
	s.tap = s.newTap(workspaceName, Source{Kind: backend.Chrome, Background: func(id string) bool { return s.polls[id] }})
	s.tap.listener = &bidi.Listener{}
	return s
}

func simulate(t *testing.T, test func(t *testing.T, s *simulation)) {
	synctest.Test(t, func(t *testing.T) { test(t, newSimulation(t)) })
}

func (s *simulation) event(method string, params object) bidi.Event {
	return bidi.Event{Method: method, Params: jsontext.Value(toJSON(params)), ReadAt: time.Now()}
}

func logParams(level, text string, stack ...string) object {
	var frames []object
	for _, function := range stack {
		frames = append(frames, object{"functionName": function, "url": "http://shop.test/app.js"})
	}
	return object{
		"type": "console", "level": level, "text": text, "args": []object{{"type": "string", "value": text}},
		"source": object{"context": "tab"}, "stackTrace": object{"callFrames": frames},
	}
}

func (s *simulation) log(level, text string, stack ...string) {
	s.tap.handle(s.event("log.entryAdded", logParams(level, text, stack...)))
}

func header(name, value string) any {
	return object{"name": name, "value": object{"type": "string", "value": value}}
}

func (s *simulation) send(path string, headers ...any) object {
	s.requests++
	request := object{
		"request": strconv.Itoa(s.requests), "url": "http://shop.test" + path, "method": "GET", "initiatorType": "fetch", "headers": headers,
	}
	s.tap.handle(s.event("network.beforeRequestSent", object{"context": "tab", "request": request}))
	return request
}

func (s *simulation) answer(request object, status int, headers ...any) {
	s.tap.handle(s.event("network.responseCompleted", object{"context": "tab", "request": request, "response": object{"status": status, "headers": headers}}))
}

// poll is one round of a poll that fails.
func (s *simulation) poll() {
	request := s.send(fmt.Sprintf("/poll?at=%d", s.requests))
	s.polls[request["request"].(string)] = true
	s.answer(request, 503)
}

func (s *simulation) navigate() {
	params := object{"context": "tab", "navigation": time.Now().String(), "url": "http://shop.test/"}
	s.tap.handle(s.event("browsingContext.navigationStarted", params))
	s.tap.handle(s.event("browsingContext.navigationCommitted", params))
}

// during runs a call, a second after the last, and checks its hint.
func (s *simulation) during(what string, happen func(), want any) {
	s.t.Helper()
	time.Sleep(time.Second)
	s.tap.Begin()
	happen()
	same(s.t, what, s.tap.End(s.t.Context()), want)
	time.Sleep(time.Second)
}

func nothing() {}

func earlierHint(errors, failed int, see string) api.PageHint {
	return api.PageHint{Earlier: &api.ErrorCounts{Errors: errors, FailedRequests: failed}, See: see}
}

func TestAFailingPollIsPointedAtOnce(t *testing.T) {
	simulate(t, func(t *testing.T, s *simulation) {
		round := func() {
			s.poll()
			s.log("error", fmt.Sprint("poll ", s.requests, " failed"), "poll")
		}
		s.during("its first round", round, earlierHint(1, 1, seeConsole))
		s.during("its second", round, nil)
		round()
		s.during("one between calls", nothing, nil)
		s.during("the call's own, amid it", func() {
			round()
			s.answer(s.send("/poll?at=now"), 503)
			s.log("error", "refresh failed", "refresh")
			round()
		}, api.PageHint{Errors: 1, FailedRequests: 1, See: seeConsole})

		s.navigate()
		round()
		s.during("on another page", nothing, earlierHint(1, 1, seeConsole))
	})
}

func TestASilentPollDoesNotHideACallsError(t *testing.T) {
	simulate(t, func(t *testing.T, s *simulation) {
		s.poll()
		s.during("the poll", nothing, earlierHint(0, 1, seeNetwork))
		for range 3 {
			s.during("an error right after a round", func() {
				s.poll()
				s.log("error", "broken", "onclick")
			}, api.PageHint{Errors: 1, See: seeConsole})
		}
	})
}

func TestATimersErrorsAreNotTheCalls(t *testing.T) {
	simulate(t, func(t *testing.T, s *simulation) {
		s.during("known by its stack", func() { s.log("error", "tick", "tick", backgroundFrame) }, earlierHint(1, 0, seeConsole))
		s.log("error", "socket closed at 10:01", "onclose")
		s.during("between calls", nothing, earlierHint(1, 0, seeConsole))
		s.during("known by its habit", func() { s.log("error", "socket closed at 10:02", "onclose") }, nil)
	})
}

func TestARequestThatOutlivesItsCallIsEarlierEachTime(t *testing.T) {
	simulate(t, func(t *testing.T, s *simulation) {
		for _, duringNext := range []bool{false, true, false} {
			var slow object
			s.during("the call that starts it", func() { slow = s.send("/slow") }, nil)
			next := func() {
				s.answer(slow, 504)
				s.log("error", "too slow", "save")
			}
			if !duringNext {
				next()
				next = nothing
			}
			s.during("the next call", next, earlierHint(1, 1, seeConsole))
		}
	})
}

func TestAFailedCallsErrorsShowOnTheNext(t *testing.T) {
	simulate(t, func(t *testing.T, s *simulation) {
		s.tap.Begin()
		s.log("error", "broken", "onclick")
		s.tap.Abandon()
		s.during("the next", nothing, earlierHint(1, 0, seeConsole))
		s.during("the one after", nothing, nil)
	})
}

func TestTheHintReachesBackToThePageThatFailed(t *testing.T) {
	simulate(t, func(t *testing.T, s *simulation) {
		s.navigate()
		s.during("an error and then a navigation", func() {
			s.log("error", "broken", "onclick")
			s.navigate()
		}, api.PageHint{Errors: 1, See: seeConsole + "&pages=2"})
	})
}

func TestRowsExpireAfterTheNewest(t *testing.T) {
	simulate(t, func(t *testing.T, s *simulation) {
		for range 2 {
			s.log("error", "old")
			time.Sleep(defaultTTL - time.Minute)
			s.send("/new")
			time.Sleep(defaultTTL - time.Minute)
			same(t, "before", s.texts(), []string{"old"})
			time.Sleep(2 * time.Minute)
			same(t, "after", []any{s.console(api.ReadConsoleArgs{}), s.network(api.ReadNetworkArgs{}).Total}, []any{api.ConsoleLog{Capture: true, Entries: []api.ConsoleEntry{}}, 0})
		}
	})
}

func TestAReadPagesThroughEveryRow(t *testing.T) {
	s := newSimulation(t)
	for i := range 600 {
		s.log("warn", fmt.Sprint("row ", i), "render")
	}
	next, args := 599, api.ReadConsoleArgs{Level: api.ConsoleLevelWarn}
	for {
		page := s.console(args)
		if size := len(toJSON(page)); size > 8000 || page.Omitted > 0 && size < 7000 {
			t.Fatalf("a page has %d characters", size)
		}
		same(t, "the page's newest", page.Entries[len(page.Entries)-1].Text, fmt.Sprint("row ", next))
		next -= len(page.Entries)
		same(t, "counts", []int{page.Total, page.Omitted}, []int{600, next + 1})
		if page.Older == "" {
			break
		}
		older, err := url.Parse(page.Older)
		must(t, err)
		same(t, "level", older.Query().Get("level"), "warn")
		args.Before, _ = strconv.Atoi(older.Query().Get("before"))
	}
	same(t, "rows left", next, -1)

	s.call.Door = caps.DoorConsole
	same(t, "for the admin UI", len(s.texts()), 600)
	cleared, err := s.ClearConsole(t.Context(), s.call, api.ClearConsoleArgs{})
	must(t, err)
	same(t, "cleared", []any{cleared.Deleted, len(s.texts())}, []any{true, 0})
}

func TestAValueLearnedLaterIsMaskedOnTheWayOut(t *testing.T) {
	s := newSimulation(t)
	s.log("info", "got "+plantedBearer+" for "+plantedPassword)
	s.send("/me", header("Authorization", "Bearer "+plantedBearer), header("Cookie", "theme=midnight; lang=en-GB"))
	s.typed.NotePassword(plantedPassword)
	s.log("info", "midnight in en-GB")
	s.log("info", strings.Repeat("x", maxTextBytes-10)+plantedBearer)
	same(t, "entries", s.texts(), []string{"got ••• for •••", "midnight in en-GB", strings.Repeat("x", maxTextBytes-10) + hidden})
}

func TestATrackersCookiesDoNotPushOutACredential(t *testing.T) {
	s := newSimulation(t)
	s.send("/me", header("Authorization", "Bearer "+plantedBearer))
	for i := range 2 * maxCredentials {
		s.send("/collect", header("Cookie", fmt.Sprint("_ga=GS1.1.1700000000.", i)))
	}
	s.log("info", "got "+plantedBearer)
	same(t, "entries", s.texts(), []string{"got •••"})
}

func TestTheTail(t *testing.T) {
	simulate(t, func(t *testing.T, s *simulation) {
		events := s.watch(api.TailKindConsole)
		s.log("debug", "not kept")
		same(t, "a debug entry", (<-events).Entry.Text, "not kept")

		const sent = 3000
		for range sent {
			s.log("info", "row")
		}
		rows, dropped := 0, 0
		for rows+dropped < sent {
			event := <-events
			if dropped += event.Dropped; event.Entry != nil {
				rows++
			}
		}
		if dropped == 0 || rows+dropped != sent {
			t.Errorf("a slow reader got %d rows and was told of %d more", rows, dropped)
		}

		s.Delete(workspaceName)
		if _, open := <-events; open {
			t.Error("the tail outlived its workspace")
		}
	})
}

func TestWithCaptureOffNothingIsKept(t *testing.T) {
	s := newSimulation(t)
	s.log("error", "broken")
	s.Discard(workspaceName)
	off := jsontext.Value(`{"capture":false,"how":"open_session(capture=true)"}`)
	same(t, "console", s.console(api.ReadConsoleArgs{}), off)
	same(t, "network", s.network(api.ReadNetworkArgs{}), off)
	if _, err := s.NetworkBody(t.Context(), s.call, api.NetworkBodyArgs{}); !fault.Is(err, fault.NotFound) || !strings.Contains(err.Error(), howToStart) {
		t.Errorf("a body: %v", err)
	}
}
