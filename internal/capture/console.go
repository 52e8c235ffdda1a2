package capture

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
)

const (
	maxTextBytes  = 4096
	maxFrames     = 5
	maxFrameBytes = 300

	// ownScript is the sourceURL of browserflow's scripts in the page.
	ownScript = "browserflow"
)

// v8Frame matches a line of an Error's stack: the function if it has a name, the URL, the line and the column.
var v8Frame = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^    at (?:(.+?) \()?(\S+):(\d+):(\d+)\)?$`)
})

// geckoFrame is the same for Firefox, which puts what a frame was waiting for ahead of a star.
var geckoFrame = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:[^@*\n]*\*)?([^@\n]*)@(\S+):(\d+):(\d+)$`)
})

// entry is one row of the console.
type entry struct {
	api.ConsoleEntry
	visit *visit
}

type logEvent struct {
	Type      string        `json:"type"`
	Method    string        `json:"method"`
	Level     string        `json:"level"`
	Text      string        `json:"text"`
	Args      []remoteValue `json:"args"`
	Timestamp float64       `json:"timestamp"`
	Source    struct {
		Context string `json:"context"`
		Realm   string `json:"realm"`
	} `json:"source"`
	StackTrace stackTrace `json:"stackTrace"`
}

type stackTrace struct {
	CallFrames []callFrame `json:"callFrames"`
}

type callFrame struct {
	Function string `json:"functionName"`
	URL      string `json:"url"`
	Line     int    `json:"lineNumber"` // from 0
	Column   int    `json:"columnNumber"`
}

func (t *Tap) onLog(event bidi.Event, e *logEvent) {
	b := t.buffer
	if b.replay.seen(e.Timestamp, t.replaying) || e.Method == "groupEnd" || t.inSpare(e.Source.Context) || t.takeStamp(e, event.ReadAt) {
		return
	}
	// Firefox lists its own built-ins.
	e.StackTrace.CallFrames = slices.DeleteFunc(e.StackTrace.CallFrames, func(frame callFrame) bool { return frame.URL == "self-hosted" })
	e.restoreUncaught()
	if t.source.Kind == backend.Firefox && e.isFirefoxNotice() {
		e.Type, e.Level = "notice", "warn"
	}
	var owner owner
	if e.Level == "error" {
		owner = t.ownerOf(e)
	}
	row := &entry{visit: b.current()}
	if e.Level == "debug" {
		row.visit.debug++
		if !t.tails.listening(t.workspace, api.TailKindConsole) {
			return
		}
	}
	row.ConsoleEntry = t.describeEntry(e)
	if t.tails.listening(t.workspace, api.TailKindConsole) {
		t.tails.send(t.workspace, api.TailKindConsole, api.TailEvent{Entry: new(row.ConsoleEntry)})
	}
	if e.Level != "debug" {
		b.keepEntry(row)
	}
	if e.Level == "error" {
		t.noteError(row, e, owner, event.ReadAt)
	}
}

// restoreUncaught makes an exception again of one that console.ts logged in place of Chrome.
func (e *logEvent) restoreUncaught() {
	if len(e.Args) != 3 || string(e.Args[1].Value) != `"browserflow:uncaught"` {
		return
	}
	stack := decode[string](e.Args[2].Value)
	e.Type, e.StackTrace.CallFrames = "javascript", nil
	e.Text, _, _ = strings.Cut(stack, "\n    at ")
	e.StackTrace.CallFrames = parseStack(v8Frame(), stack)
}

func parseStack(frame *regexp.Regexp, stack string) (frames []callFrame) {
	for _, part := range frame.FindAllStringSubmatch(stack, -1) {
		line, _ := strconv.Atoi(part[3])
		column, _ := strconv.Atoi(part[4])
		frames = append(frames, callFrame{strings.TrimPrefix(part[1], "Object."), part[2], line - 1, column - 1})
	}
	return frames
}

// isFirefoxNotice reports what Firefox itself says of a font, a cookie or a policy. It sends that
// as an exception, and Chrome not at all. Of real exceptions, only a few kinds have no stack.
func (e *logEvent) isFirefoxNotice() bool {
	if e.Type != "javascript" || len(e.StackTrace.CallFrames) > 0 {
		return false
	}
	name, _, _ := strings.Cut(e.Text, ":")
	return strings.Contains(name, " ") && name != "uncaught exception" || name == "Content-Security-Policy"
}

func (t *Tap) describeEntry(e *logEvent) api.ConsoleEntry {
	mask := t.buffer.mask
	row := api.ConsoleEntry{
		Seq:   t.buffer.nextSeq(),
		At:    time.UnixMilli(int64(e.Timestamp)).UTC(),
		Level: e.Level,
		From:  t.frames.from(e.Source.Context, e.Source.Realm),
	}
	text := e.Text
	if e.Type == "javascript" {
		row.Type = "exception"
	} else if len(e.Args) > 0 {
		text = consoleText(e.Args, e.Text, t.source.Kind == backend.Chrome)
	}
	if e.Method == "assert" {
		text = "Assertion failed: " + text
	}
	row.Text = clip(mask.text(text), maxTextBytes)

	for _, frame := range e.StackTrace.CallFrames {
		if frame.URL == "" || frame.URL == ownScript {
			continue
		}
		place := fmt.Sprintf("%s:%d", clip(withoutQuery(mask.url(frame.URL)), maxFrameBytes), frame.Line+1)
		row.Source = cmp.Or(row.Source, place)
		if row.Type == "" || len(row.Stack) == maxFrames {
			break
		}
		function := clip(mask.known(frame.Function), maxFrameBytes)
		row.Stack = append(row.Stack, strings.TrimSpace(fmt.Sprintf("%s %s:%d", function, place, frame.Column+1)))
	}
	return row
}

// callSite is the top of the entry's stack: enough to tell apart the callers of one logging function.
func (e *logEvent) callSite() string {
	var site []callFrame
	for _, frame := range e.StackTrace.CallFrames {
		if frame.URL != ownScript {
			site = append(site, frame)
		}
		if len(site) == 3 || len(site) > 0 && frame.URL == ownScript {
			break
		}
	}
	return fmt.Sprint(site)
}
