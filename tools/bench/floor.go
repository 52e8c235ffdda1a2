package main

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"

	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/local"
)

// floor is a bare BiDi script that knows the pages, and sends only the commands that the work needs.
// Its browser starts as browserflow's does.
type floor struct {
	*meter
	kind    string
	backend *local.Backend
	conn    *bidi.Conn
	tab     string
	// buttons holds each button's centre, by its text.
	buttons map[string][2]int
	loaded  chan bidi.Event
	logged  chan bidi.Event
	fetched chan bidi.Event
}

func (f *floor) send[T any](method string, params object) (result T) {
	f.time(func(ctx context.Context) (_ string, err error) {
		result, err = f.conn.Call[T](ctx, method, params)
		return "", err
	})
	return result
}

// latest keeps the newest event of a kind.
func (f *floor) latest(method string) chan bidi.Event {
	events := make(chan bidi.Event, 1)
	f.conn.Listen(method, []string{method}, func(event bidi.Event) {
		forget(events)
		events <- event
	})
	return events
}

func forget(events chan bidi.Event) {
	select {
	case <-events:
	default:
	}
}

func (f *floor) await(events chan bidi.Event) (event bidi.Event) {
	f.time(func(ctx context.Context) (string, error) {
		select {
		case event = <-events:
		case <-ctx.Done():
		}
		return "", ctx.Err()
	})
	return event
}

func (f *floor) open(url string) {
	f.time(func(ctx context.Context) (string, error) {
		browser, err := f.backend.Open(ctx, backend.Spec{Browser: f.kind, Headless: true, Width: 1280, Height: 720})
		if err != nil {
			return "", err
		}
		if f.conn, err = browser.Connect(ctx, bidi.Options{}); err != nil {
			return "", err
		}
		f.loaded, f.logged, f.fetched = f.latest("browsingContext.load"), f.latest("log.entryAdded"), f.latest("network.responseCompleted")
		tree, err := f.conn.Call[struct {
			Contexts []struct {
				ID string `json:"context"`
			} `json:"contexts"`
		}](ctx, "browsingContext.getTree", object{})
		if err != nil {
			return "", err
		}
		f.tab = tree.Contexts[0].ID
		return "", errors.Join(
			f.conn.Subscribe(ctx, "browsingContext.load", "log.entryAdded", "network.responseCompleted"),
			f.conn.Do(ctx, "network.addDataCollector", object{"dataTypes": []string{"response"}, "maxEncodedDataSize": 1 << 20}),
			f.conn.Do(ctx, "browsingContext.setViewport", object{"context": f.tab, "viewport": object{"width": 1280, "height": 720}}))
	})
	f.navigate(url)
}

func (f *floor) navigate(url string) {
	f.send[object]("browsingContext.navigate", object{"context": f.tab, "url": url, "wait": "complete"})
}
func (f *floor) visit(url string) { f.navigate(url) }

func (f *floor) evaluate(expression string) string {
	reply := f.send[struct {
		Result object `json:"result"`
	}]("script.evaluate", object{"expression": expression, "target": object{"context": f.tab}, "awaitPromise": false})
	return fmt.Sprint(reply.Result["value"])
}

// lookAfter runs a script and, in the same command, reads the page's text and where its buttons are.
func (f *floor) lookAfter(script string) string {
	var page struct {
		Text    string
		Buttons map[string][2]int
	}
	text := f.evaluate(script + `JSON.stringify({Text: document.body.innerText, Buttons: Object.fromEntries(
		[...document.querySelectorAll('button')].slice(0, 9).map((b) => [b.textContent, [b.offsetLeft + 9, b.offsetTop + 9]]))})`)
	if f.err == nil {
		f.err = json.Unmarshal([]byte(text), &page)
	}
	f.buttons = page.Buttons
	return page.Text
}
func (f *floor) look() string { return f.lookAfter("") }

func typing(fields ...field) (script string) {
	for _, field := range fields {
		script += fmt.Sprintf("document.getElementsByName(%q)[0].select(); document.execCommand('insertText', false, %q);", field.label, field.text)
	}
	return script
}

func (f *floor) submit(fields []field, button string) string {
	f.lookAfter(typing(fields...))
	forget(f.loaded)
	f.click(button)
	f.await(f.loaded)
	return f.look()
}

func (f *floor) click(button string) {
	forget(f.logged)
	at := f.buttons[button]
	f.send[object]("input.performActions", object{"context": f.tab, "actions": []object{{"type": "pointer", "id": "mouse", "actions": []object{
		{"type": "pointerMove", "x": at[0], "y": at[1]}, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0},
	}}}})
}
func (f *floor) write(field field) { f.evaluate(typing(field)) }

func (f *floor) screenshot() string {
	if f.send[object]("browsingContext.captureScreenshot", object{"context": f.tab})["data"] == nil {
		return ""
	}
	return "image"
}

func (f *floor) diagnose() string {
	console := string(f.await(f.logged).Params)
	for f.err == nil {
		if response := string(f.await(f.fetched).Params); strings.Contains(response, `"status":500`) {
			id := f.find(response, `"request":"([^"]+)"`)
			return console + fmt.Sprint(f.send[object]("network.getData", object{"dataType": "response", "request": id}))
		}
	}
	return ""
}

func (f *floor) megabytes() float64 { return 0 }

func (f *floor) stop() { _ = f.backend.Close(context.Background()) }
