package capture

import (
	"strings"

	"github.com/browserflow/browserflow/internal/bidi"
)

// frames is what a tap knows of the browser's tabs, iframes and workers.
type frames struct {
	parents map[string]string // of each iframe
	workers map[string]bool   // by realm
	heading map[string]*trip  // each tab's latest navigation
}

// trip is a tab's navigation, and the visit that it begins if it arrives.
type trip struct {
	navigation string
	visit      *visit
}

type contextInfo struct {
	Context  string        `json:"context"`
	Children []contextInfo `json:"children"`
}

// contextEvent has the fields of the browsingContext and script events.
type contextEvent struct {
	Context    string `json:"context"`
	Parent     string `json:"parent"`
	Navigation string `json:"navigation"`
	URL        string `json:"url"`
	Realm      string `json:"realm"`
	Type       string `json:"type"`
	Sandbox    string `json:"sandbox"`
}

func newFrames() frames {
	return frames{parents: map[string]string{}, workers: map[string]bool{}, heading: map[string]*trip{}}
}

func (f frames) addTree(parent string, contexts []contextInfo) {
	for _, context := range contexts {
		if parent != "" {
			f.parents[context.Context] = parent
		}
		f.addTree(context.Context, context.Children)
	}
}

func (f frames) remove(context string) {
	delete(f.parents, context)
	delete(f.heading, context)
	for child, parent := range f.parents {
		if parent == context {
			f.remove(child)
		}
	}
}

func (f frames) tabOf(context string) string {
	for f.parents[context] != "" {
		context = f.parents[context]
	}
	return context
}

// from names what a row came from, when that is not a tab's own document.
func (f frames) from(context, realm string) string {
	switch {
	case context == "" || f.workers[realm]:
		return "worker"
	case f.parents[context] != "":
		return "iframe"
	default:
		return ""
	}
}

func (t *Tap) inSpare(context string) bool {
	return context != "" && t.source.IsSpare(t.frames.tabOf(context))
}

func (t *Tap) onContext(event bidi.Event, e *contextEvent) {
	switch event.Method {
	case "browsingContext.contextCreated":
		t.frames.addTree(e.Parent, []contextInfo{{Context: e.Context}})
	case "browsingContext.contextDestroyed":
		t.frames.remove(e.Context)
	case "browsingContext.navigationStarted":
		t.navigating(e.Context, e.Navigation, e.URL)
	case "browsingContext.navigationCommitted":
		t.arrived(e.Context)
	case "script.realmCreated":
		if strings.HasSuffix(e.Type, "worker") {
			t.frames.workers[e.Realm] = true
		} else if e.Type == "window" && e.Sandbox == "" {
			// Chrome's error page and a page from Firefox's back-forward cache never commit.
			t.arrived(e.Context)
		}
	case "script.realmDestroyed":
		delete(t.frames.workers, e.Realm)
	}
}

// navigating returns the visit that a tab's navigation begins, or nil if it begins none.
func (t *Tap) navigating(context, navigation, url string) *visit {
	if navigation == "" || strings.HasPrefix(url, "about:") || t.frames.from(context, "") != "" || t.inSpare(context) {
		return nil
	}
	if known := t.frames.heading[context]; known == nil || known.navigation != navigation {
		t.frames.heading[context] = &trip{navigation, t.buffer.newVisit()}
	}
	return t.frames.heading[context].visit
}

func (t *Tap) arrived(context string) {
	if known := t.frames.heading[context]; known != nil {
		t.buffer.arrive(known.visit)
	}
}
