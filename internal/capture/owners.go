package capture

import (
	"context"
	_ "embed"
	"slices"
	"strings"
	"time"

	"github.com/browserflow/browserflow/internal/backend"
)

//go:embed owners.gen.js
var ownersScript string

// owner is whose work an error came from, as script/owners.ts has stamped it.
type owner string

const (
	// unstamped is what the page's realm never hears of, such as a rejection in another origin's script.
	unstamped    owner = ""
	byAction     owner = "action"
	byBackground owner = "background"
	// byUnknown is a callback that the watch does not follow, such as a listener for input.
	byUnknown owner = "unknown"
	byWorker  owner = "worker"
)

const (
	stampText = "browserflow:owner"
	maxStamps = 256
	// stampLifeMs is how long a stamp waits for its error, which never comes if the page cancels it.
	stampLifeMs = 2000
	// stampPatience is how long the end of a call waits for that error.
	stampPatience = 250 * time.Millisecond

	// backgroundFrame is also the function through which package page runs a timer that no running call set.
	backgroundFrame = "browserflowBackground"
)

// stamp announces an uncaught error.
type stamp struct {
	owner     owner
	context   string
	message   string
	stack     string
	timestamp float64
	readAt    time.Time
}

// takeStamp reports whether the entry is owners.ts's own, and holds it for its error.
func (t *Tap) takeStamp(e *logEvent, at time.Time) bool {
	// The script's own rejections are reported if their document ends before it hears of them.
	if e.Type == "javascript" {
		return strings.Contains(e.Text, stampText+" ")
	}
	if e.Level != "debug" || len(e.Args) != 4 || decode[string](e.Args[0].Value) != stampText {
		return false
	}
	part := func(i int) string { return clip(decode[string](e.Args[i].Value), maxTextBytes) }
	t.stamps, _ = push(t.stamps, stamp{
		owner: owner(part(1)), context: e.Source.Context, message: strings.TrimRight(part(2), "\ufffd"), stack: part(3),
		timestamp: e.Timestamp, readAt: at,
	}, maxStamps)
	return true
}

// ownerOf also gives an exception that has no stack that of its stamp.
func (t *Tap) ownerOf(e *logEvent) owner {
	found := e.stampInStack()
	if e.Type == "javascript" {
		found = t.matchStamp(e)
	}
	switch {
	case t.frames.from(e.Source.Context, e.Source.Realm) == "worker":
		return byWorker
	case (found == unstamped || found == byUnknown && e.Type == "javascript") && e.inBackgroundTimer(t.source.Kind):
		return byBackground
	// An action begins only in the current tab. In the others an old one goes on.
	case found == byAction && t.frames.tabOf(e.Source.Context) != t.source.Action().Tab:
		return byUnknown
	default:
		return found
	}
}

// matchStamp takes the oldest stamp with the exception's message, or else with none.
func (t *Tap) matchStamp(e *logEvent) owner {
	t.stamps = slices.DeleteFunc(t.stamps, func(s stamp) bool { return s.timestamp < e.Timestamp-stampLifeMs })
	for _, blank := range []bool{false, true} {
		for i, s := range t.stamps {
			if s.context == e.Source.Context && (s.message == "") == blank && strings.Contains(e.Text, s.message) {
				t.stamps = slices.Delete(t.stamps, i, i+1)
				select {
				case t.matched <- struct{}{}:
				default:
				}
				if len(e.StackTrace.CallFrames) == 0 {
					e.StackTrace.CallFrames = parseStack(geckoFrame(), s.stack)
				}
				return s.owner
			}
		}
	}
	return unstamped
}

// awaitStamped waits for the running call's uncaught errors, which Firefox reports some tasks after their stamps.
func (t *Tap) awaitStamped(ctx context.Context) {
	outstanding := func() bool {
		t.buffer.mu.Lock()
		defer t.buffer.mu.Unlock()
		return t.call != nil && slices.ContainsFunc(t.stamps, func(s stamp) bool {
			return (s.owner == byAction || s.owner == byUnknown) && s.readAt.After(t.call.began)
		})
	}
	for patience := time.After(stampPatience); t.source.Kind == backend.Firefox && outstanding(); {
		select {
		case <-t.matched:
		case <-patience:
			return
		case <-ctx.Done():
			return
		}
	}
}

// stampInStack looks among our own frames at the top of a logged error's stack.
func (e *logEvent) stampInStack() owner {
	for _, frame := range e.StackTrace.CallFrames {
		switch {
		case frame.Function == "browserflowAction":
			return byAction
		case frame.Function == backgroundFrame:
			return byBackground
		case frame.Function == "browserflowUnknown":
			return byUnknown
		case frame.URL != ownScript:
			return unstamped
		}
	}
	return unstamped
}

func (f callFrame) runsBackground() bool { return f.Function == backgroundFrame }

// inBackgroundTimer reports whether the entry's stack shows a timer that no running call set.
func (e *logEvent) inBackgroundTimer(kind string) bool {
	at := slices.IndexFunc(e.StackTrace.CallFrames, callFrame.runsBackground)
	// Firefox's stacks run on into the code that added a listener, so only a direct call is sure.
	return at == 1 || at > 1 && kind == backend.Chrome
}
