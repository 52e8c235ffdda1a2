package capture

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

const (
	consoleURI = "workspace://console"
	networkURI = "workspace://network"

	// A list for an agent fits 8,000 characters, of which some go to its counts.
	listBudget = 8000 - 300
)

// listing is one read of a buffer's rows.
type listing struct {
	uri    string // with the read's filter, up to where more parameters may follow
	pages  int
	before int
	// whole is for the admin UI, which gets every row. Others pay for each character.
	whole bool
}

func newListing(call *caps.Call, uri, parameter, filter string, pages, before int) listing {
	uri += "?"
	if filter != "" && filter != "all" {
		uri += parameter + "=" + filter + "&"
	}
	if pages > 1 {
		uri += fmt.Sprintf("pages=%d&", pages)
	}
	return listing{uri: uri, pages: pages, before: before, whole: call.Door == caps.DoorConsole}
}

type row[Shown any] interface {
	place() (v *visit, seq int)
	show(b *buffer, whole bool) Shown
}

// list returns the newest matching rows that fit, newest first, and counts the rest.
func list[Shown any, Row row[Shown]](b *buffer, rows []Row, l listing, matches func(Row) bool) (api.CaptureState, []Shown) {
	state, shown := api.CaptureState{Capture: true}, []Shown{}
	since := b.lastVisits(l.pages)[0].number
	room, lastSeq := listBudget, 0
	for _, row := range slices.Backward(rows) {
		visit, seq := row.place()
		if visit.number < since || !matches(row) {
			continue
		}
		state.Total++
		if l.before > 0 && seq >= l.before {
			continue
		}
		if room >= 0 {
			next := row.show(b, l.whole)
			if !l.whole {
				encoded, _ := json.Marshal(next, pageJSON)
				room -= len(encoded) + 1
			}
			if room >= 0 || len(shown) == 0 {
				shown, lastSeq = append(shown, next), seq
				continue
			}
		}
		state.Omitted++
	}
	if state.Omitted > 0 {
		state.Older = fmt.Sprintf("%sbefore=%d", l.uri, lastSeq)
	}
	return state, shown
}

// notKept sums the counts of the visits that a listing covers.
func (b *buffer) notKept(pages int, counts func(*visit) map[string]int) map[string]int {
	sums := map[string]int{}
	for _, v := range b.lastVisits(pages) {
		sums["dropped"] += v.dropped
		for kind, count := range counts(v) {
			sums[kind] += count
		}
	}
	maps.DeleteFunc(sums, func(_ string, sum int) bool { return sum == 0 })
	if len(sums) == 0 {
		return nil
	}
	return sums
}

func (e *entry) place() (*visit, int)   { return e.visit, e.Seq }
func (r *request) place() (*visit, int) { return r.visit, r.Seq }

func (e *entry) show(b *buffer, whole bool) api.ConsoleEntry {
	shown := e.ConsoleEntry
	shown.Text, shown.Source = b.mask.known(e.Text), b.mask.known(e.Source)
	if !whole {
		shown.At = time.Time{}
	}
	return shown
}

func (r *request) show(b *buffer, whole bool) api.Request {
	shown := r.Request
	if r.visit.number < b.current().number {
		shown.URL = withoutQuery(shown.URL)
	}
	shown.URL = b.mask.known(shown.URL)
	if !whole {
		shown.At, shown.Mime = time.Time{}, ""
	}
	return shown
}

func (r *request) detail(b *buffer) api.RequestDetail {
	remask := func(headers []api.Header) []api.Header {
		headers = slices.Clone(headers)
		for i := range headers {
			headers[i].Value = b.mask.known(headers[i].Value)
		}
		return headers
	}
	detail := r.RequestDetail
	detail.Request = r.show(b, true)
	detail.RequestHeaders, detail.ResponseHeaders = remask(r.RequestHeaders), remask(r.ResponseHeaders)
	return detail
}

// ReadConsole lists console entries, oldest first.
func (s *Service) ReadConsole(_ context.Context, call *caps.Call, args api.ReadConsoleArgs) (*api.ConsoleLog, error) {
	b := s.find(call.Workspace)
	if b == nil {
		return &api.ConsoleLog{How: howToStart}, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	all := args.Level != api.ConsoleLevelError && args.Level != api.ConsoleLevelWarn
	l := newListing(call, consoleURI, "level", string(args.Level), args.Pages, args.Before)
	state, entries := list(b, b.entries, l, func(e *entry) bool { return all || e.Level == "error" || e.Level == string(args.Level) })
	state.NotKept = b.notKept(args.Pages, func(v *visit) map[string]int {
		if all {
			return map[string]int{"evicted": v.evictedEntries, "debug": v.debug}
		}
		return map[string]int{"evicted": v.evictedEntries}
	})
	slices.Reverse(entries)
	return &api.ConsoleLog{CaptureState: state, Entries: entries}, nil
}

// ReadNetwork lists requests, newest first.
func (s *Service) ReadNetwork(_ context.Context, call *caps.Call, args api.ReadNetworkArgs) (*api.NetworkLog, error) {
	b := s.find(call.Workspace)
	if b == nil {
		return &api.NetworkLog{How: howToStart}, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	failed, xhr := args.Filter == api.NetworkFilterFailed, args.Filter == api.NetworkFilterXhr
	l := newListing(call, networkURI, "filter", string(args.Filter), args.Pages, args.Before)
	state, requests := list(b, b.requests, l, func(r *request) bool {
		return (!failed || r.Failed) && (!xhr || r.Type == "fetch" || r.Type == "xhr")
	})
	state.NotKept = b.notKept(args.Pages, func(v *visit) map[string]int {
		if failed || xhr {
			return map[string]int{"evicted": v.evictedRequests}
		}
		return map[string]int{"evicted": v.evictedRequests, "static": v.static}
	})
	return &api.NetworkLog{CaptureState: state, Requests: requests}, nil
}

// ReadRequest returns one request with its headers.
func (s *Service) ReadRequest(_ context.Context, call *caps.Call, args api.ReadRequestArgs) (*api.RequestDetail, error) {
	b, err := s.require(call.Workspace)
	if err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	r, err := b.requestByID(args.ID)
	if err != nil {
		return nil, err
	}
	return new(r.detail(b)), nil
}

func (b *buffer) requestByID(id string) (*request, error) {
	id = strings.TrimSpace(id)
	if at := slices.IndexFunc(b.requests, func(r *request) bool { return r.ID == id }); at >= 0 {
		return b.requests[at], nil
	}
	return nil, fault.New(fault.NotFound, "No kept request has that id. An id looks like 1.2: read %s for them.", networkURI)
}

// ClearConsole empties the console buffer.
func (s *Service) ClearConsole(_ context.Context, call *caps.Call, _ api.ClearConsoleArgs) (*api.Deleted, error) {
	return s.clear(call.Workspace, func(b *buffer) (cleared int) {
		cleared, b.entries, b.unreported.Errors = len(b.entries), nil, 0
		for _, v := range b.visits {
			v.debug, v.evictedEntries = 0, 0
		}
		return cleared
	}), nil
}

// ClearNetwork empties the network buffer.
func (s *Service) ClearNetwork(_ context.Context, call *caps.Call, _ api.ClearNetworkArgs) (*api.Deleted, error) {
	return s.clear(call.Workspace, func(b *buffer) (cleared int) {
		cleared, b.unreported.FailedRequests = len(b.requests), 0
		b.forgetRequests()
		for _, v := range b.visits {
			v.static, v.evictedRequests = 0, 0
		}
		return cleared
	}), nil
}

func (s *Service) clear(workspace string, empty func(*buffer) (cleared int)) *api.Deleted {
	b := s.find(workspace)
	if b == nil {
		return &api.Deleted{}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return &api.Deleted{Deleted: empty(b) > 0}
}
