package session

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/page"
	"github.com/browserflow/browserflow/internal/workspace"
)

const (
	blank = "about:blank"
	// A page chooses its URL and title, so what is stored of them is bounded.
	longestURL   = 8 << 10
	longestTitle = 200
)

// remember notes where a call left the browser, for the history and for a reopen.
func (s *seat) remember(k *link) {
	visit, isPage := visitOf(k.page.State(), s.opts.Secrets(s.name).Mask)
	memory := encodeMemory(k.page.Memory())

	within := atLeisure
	if isPage && visit.URL != s.snapshot().URL {
		within = soon
	}
	s.change(within, func(record *workspace.Record) {
		record.UsedAt, record.Memory = visit.At, memory
		if isPage {
			record.URL, record.Title = visit.URL, visit.Title
		}
		if visit.Origin != "" {
			record.Visit(visit)
			noteOrigin(record, visit.Origin)
		}
	})
}

func noteOrigin(record *workspace.Record, origin string) {
	if record.Session == nil || slices.Index(record.Session.Origins, origin) == 0 {
		return
	}
	editSession(record, func(session *workspace.Session) {
		others := slices.DeleteFunc(slices.Clone(session.Origins), func(old string) bool { return old == origin })
		session.Origins = slices.Insert(others[:min(len(others), workspace.HistoryLimit-1)], 0, origin)
	})
}

// webURL splits a URL as a browser spells it, which net/url may refuse: its scheme,
// its host without any user and password, its path, and the rest.
var webURL = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(https?://)(?:[^/?#]*@)?([^/?#]+)([^?#]*)(.*)$`)
})

// visitOf describes the current page, if it is one that could be opened again.
// Its URL is cut back until it holds no credential and no secret.
func visitOf(state page.State, mask func(string) string) (visit api.Visit, isPage bool) {
	visit.At = time.Now()
	parts := webURL().FindStringSubmatch(state.URL)
	if parts == nil {
		visit.URL = blank
		return visit, state.URL == blank
	}
	origin, path, rest := parts[1]+parts[2], parts[3], parts[4]
	for _, candidate := range []string{origin + path + rest, origin + path, origin + "/"} {
		if len(candidate) <= longestURL && mask(candidate) == candidate {
			title := []rune(mask(state.Title))
			visit.Origin, visit.URL, visit.Title = origin, candidate, string(title[:min(len(title), longestTitle)])
			return visit, true
		}
	}
	return visit, false
}

func encodeMemory(memory page.Memory) jsontext.Value {
	encoded, _ := json.Marshal(memory, jsontext.AllowInvalidUTF8(true)) // It holds only plain values.
	return encoded
}
