package page

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/browserflow/browserflow/internal/bidi"
)

var events = []string{"browsingContext", "input.fileDialogOpened", "network.beforeRequestSent",
	"network.responseStarted", "network.responseCompleted", "network.fetchError"}

// event holds the fields that matter of every kind of event.
type event struct {
	contextInfo
	Navigation string `json:"navigation"`

	Type         string `json:"type"`
	Message      string `json:"message"`
	DefaultValue string `json:"defaultValue"`

	SuggestedFilename string `json:"suggestedFilename"`
	Download          string `json:"download"`
	Status            string `json:"status"`
	Filepath          string `json:"filepath"`

	Element  node `json:"element"`
	Multiple bool `json:"multiple"`

	Request struct {
		ID          string `json:"request"`
		URL         string `json:"url"`
		Destination string `json:"destination"`
	} `json:"request"`
	Response struct {
		Status int `json:"status"`
	} `json:"response"`
	ErrorText string `json:"errorText"`
}

type node struct {
	SharedID string `json:"sharedId"`
}

func (b *Browser) handle(raw bidi.Event) {
	e, err := raw.Decode[event]()
	if err != nil {
		return
	}
	_, name, _ := strings.Cut(raw.Method, ".")
	b.update(func() {
		f := b.frames[e.Context]
		switch name {
		case "contextCreated":
			b.addFrame(e.contextInfo)
		case "downloadWillBegin":
			b.downloads.begin(e)
		case "downloadEnd":
			b.storeDownload(e)
		}
		if f != nil {
			b.handleInFrame(f, name, e)
			f.follow(name, e)
		}
	})
}

func (b *Browser) handleInFrame(f *frame, name string, e event) {
	switch name {
	case "contextDestroyed":
		b.removeFrame(f)
	case "userPromptOpened":
		b.dialogOpened(f, e)
	case "userPromptClosed":
		b.dialogs = slices.DeleteFunc(b.dialogs, func(d dialog) bool { return d.tab == f.top })
	case "fileDialogOpened":
		b.chooser = &chooser{frame: f.id, input: e.Element, multiple: e.Multiple}
	case "navigationCommitted":
		// Not every browser says that the old document's frames went with it.
		b.removeChildren(f)
		if f == b.current {
			clear(b.traffic.code)
		}
	case "beforeRequestSent":
		b.traffic.sent(e, f.top == b.current)
	case "responseCompleted", "fetchError":
		b.traffic.ended(e)
	}
}

// follow keeps track of the frame's navigations.
func (f *frame) follow(name string, e event) {
	isCurrent := e.Navigation != "" && e.Navigation == f.navigation.id
	switch {
	// Firefox announces no start after a navigation that was called off, and uses its id again.
	case name == "navigationStarted", name == "beforeRequestSent" && isCurrent && f.navigation.calledOff:
		f.navigations++
		f.navigating = true
		f.navigation = navigation{id: e.Navigation, url: cmp.Or(e.URL, e.Request.URL), requested: name == "beforeRequestSent"}
	case name == "navigationCommitted":
		f.commit(e.URL)
		f.navigating = f.navigating && !isCurrent
	case name == "fragmentNavigated", name == "historyUpdated":
		f.url = e.URL
		f.navigating = f.navigating && !isCurrent
	case name == "downloadWillBegin":
		f.navigating, f.navigation.failure = false, ""
	case !isCurrent:
	case name == "navigationFailed", name == "navigationAborted":
		f.navigating = false
	// Chrome may announce no commit in a new tab. Firefox gives this event of an old document the new one's id.
	case name == "domContentLoaded" && f.navigating && e.URL != f.url && (f.navigation.status != 0 || e.URL == f.navigation.url):
		f.commit(e.URL)
		f.navigating = false
	case name == "beforeRequestSent":
		f.navigation.requested = true
	case name == "responseStarted":
		f.navigation.status = e.Response.Status
		if e.Response.Status == http.StatusNoContent || e.Response.Status == http.StatusResetContent {
			f.navigating, f.navigation.calledOff = false, true
		}
	case name == "fetchError" && isAbort(e.ErrorText):
		f.navigation.calledOff = true
	case name == "fetchError" && f.navigation.status/100 != 2 && f.navigation.status < http.StatusBadRequest:
		f.navigating, f.navigation.failure = false, e.ErrorText
	}
}

func (f *frame) commit(address string) {
	f.document++
	f.url, f.title, f.rested = address, "", false
}

// heard takes in what a document has said about itself. It is the only sign
// that Firefox has brought back a document that it kept for the back button.
func (b *Browser) heard(f *frame, self identity) {
	if f.navigating && !f.navigation.requested && self.URL == f.navigation.url && self.Born != f.born {
		b.removeChildren(f)
		f.commit(self.URL)
		f.navigating = false
	}
	f.born, f.partial = self.Born, self.Partial
	// The browser's own error pages have addresses that mean nothing to a caller.
	if isOpenable(self.URL) {
		f.url, f.title = self.URL, self.Title
	}
}

// isAbort tells a request that was called off, by a download or another navigation, from one that failed.
func isAbort(errorText string) bool { return strings.Contains(errorText, "ABORT") }

var errHolds = errors.New("the condition holds")

// await waits until the condition holds or the deadline passes, and says which.
// The condition runs under Browser.mu. A dialog ends the wait with errDialog.
func (b *Browser) await(ctx context.Context, deadline time.Time, holds func() bool) (bool, error) {
	ctx, stop := b.unless(ctx, func() error {
		if holds() {
			return errHolds
		}
		return b.blocked()
	})
	defer stop()
	if ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-b.conn.Done():
			return false, bidi.ErrClosed
		case <-time.After(time.Until(deadline)):
			return false, nil
		}
	}
	if cause := context.Cause(ctx); !errors.Is(cause, errHolds) {
		return false, cause
	}
	return true, nil
}

// pacer spaces out attempts at something that no event announces.
type pacer struct {
	deadline time.Time
	pause    time.Duration
}

const (
	firstPause   = 5 * time.Millisecond
	longestPause = 80 * time.Millisecond
)

func paceFor(wait time.Duration) *pacer {
	return &pacer{deadline: time.Now().Add(wait), pause: firstPause}
}

func (p *pacer) expired() bool { return !time.Now().Before(p.deadline) }

// rest waits until the next attempt is due.
func (b *Browser) rest(ctx context.Context, p *pacer) error {
	next := time.Now().Add(min(p.pause, max(time.Until(p.deadline), firstPause)))
	p.pause = min(2*p.pause, longestPause)
	_, err := b.await(ctx, next, func() bool { return false })
	return err
}
