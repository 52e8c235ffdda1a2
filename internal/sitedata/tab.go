package sitedata

import (
	"context"
	_ "embed"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"time"

	"github.com/browserflow/browserflow/internal/bidi"
)

const (
	// standInPath is where a tab goes to reach an origin's storage. We answer for the site, which is never asked.
	standInPath = "/__browserflow__"
	blank       = "about:blank"
	originWait  = 10 * time.Second
	undoWait    = 5 * time.Second
)

//go:embed commands.gen.js
var commands string

var errScriptThrew = errors.New("the page refused")

// tab is a tab, or a frame, that site data passes through.
type tab struct {
	conn *bidi.Conn
	id   string
}

// standingIn runs use while the tab's requests for standInPath get an empty page.
// The intercept is removed even if the caller leaves: one that nobody answers hangs requests.
func (t tab) standingIn(ctx context.Context, use func() error) error {
	ours, stop := context.WithTimeout(context.WithoutCancel(ctx), undoWait)
	defer stop()
	subscribing := t.conn.Send(ours, "session.subscribe", map[string]any{
		"events": []string{"network.beforeRequestSent", "browsingContext.load"}, "contexts": []string{t.id},
	})
	intercepting := t.conn.Send(ours, "network.addIntercept", map[string]any{
		"phases": []string{"beforeRequestSent"}, "contexts": []string{t.id},
		"urlPatterns": []any{map[string]string{"type": "pattern", "pathname": standInPath}},
	})
	defer t.conn.Listen("site data", []string{"network.beforeRequestSent"}, t.answer).Stop()

	type handles struct {
		Subscription string `json:"subscription"`
		Intercept    string `json:"intercept"`
	}
	subscribed, subscribeErr := subscribing.Wait[handles](ours)
	if subscribeErr == nil {
		defer t.undo(ctx, "session.unsubscribe", map[string]any{"subscriptions": []string{subscribed.Subscription}})
	}
	intercepted, interceptErr := intercepting.Wait[handles](ours)
	if interceptErr == nil {
		defer t.undo(ctx, "network.removeIntercept", map[string]any{"intercept": intercepted.Intercept})
	}
	if err := errors.Join(subscribeErr, interceptErr); err != nil {
		return err
	}
	return use()
}

func (t tab) undo(ctx context.Context, method string, params any) {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), undoWait)
	defer stop()
	_ = t.conn.Do(ctx, method, params) // It fails only when the browser has gone.
}

func (t tab) answer(event bidi.Event) {
	sent, err := event.Decode[struct {
		Context   string `json:"context"`
		IsBlocked bool   `json:"isBlocked"`
		Request   struct {
			ID string `json:"request"`
		} `json:"request"`
	}]()
	if err != nil || !sent.IsBlocked || sent.Context != t.id {
		return
	}
	t.conn.Send(context.Background(), "network.provideResponse", map[string]any{
		"request": sent.Request.ID, "statusCode": 200, "reasonPhrase": "OK",
		"headers": []any{
			map[string]any{"name": "Content-Type", "value": text("text/html")},
			map[string]any{"name": "Cache-Control", "value": text("no-store")},
		},
		"body": text(`<!doctype html><link rel="icon" href="data:,">`), // without an icon, the browser asks the site for one
	})
}

func text(value string) map[string]string { return map[string]string{"type": "string", "value": value} }

func (t tab) visit(ctx context.Context, url string) error {
	return t.conn.Do(ctx, "browsingContext.navigate", map[string]any{"context": t.id, "url": url, "wait": "complete"})
}

// at goes to an origin, and gives use a while there. It must run within standingIn.
func (t tab) at(ctx context.Context, origin string, use func(context.Context) error) error {
	ctx, stop := context.WithTimeout(ctx, originWait)
	defer stop()
	if err := t.visit(ctx, origin+standInPath); err != nil {
		return err
	}
	return use(ctx)
}

// leave replaces the tab's document with a blank one. It must run within standingIn.
func (t tab) leave(ctx context.Context, origin string) error {
	ctx, stop := context.WithTimeout(ctx, originWait)
	defer stop()
	left, arrived := context.WithCancel(context.Background())
	defer arrived()
	defer t.conn.Listen("site data", []string{"browsingContext.load"}, func(event bidi.Event) {
		if page, _ := event.Decode[map[string]any](); page["context"] == t.id && page["url"] == blank {
			arrived()
		}
	}).Stop()
	_, _ = t.run[any](ctx, "leave", origin, nil) // The document may go before it answers.
	select {
	case <-left.Done():
		return nil
	case <-t.conn.Done():
		return bidi.ErrClosed
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// run calls one of script/commands.ts in a sandbox, out of the page's reach. It fails in a document of another origin.
func (t tab) run[T any](ctx context.Context, command, origin string, argument any) (answer T, err error) {
	pageText := jsontext.AllowInvalidUTF8(true)
	given, err := json.Marshal(argument, pageText)
	if err != nil {
		return answer, err
	}
	reply, err := t.conn.Call[struct {
		Type   string `json:"type"`
		Result struct {
			Value string `json:"value"`
		} `json:"result"`
	}](ctx, "script.callFunction", map[string]any{
		"functionDeclaration": commands, "arguments": []any{text(command), text(origin), text(string(given))}, "awaitPromise": true,
		"target": map[string]string{"context": t.id, "sandbox": "browserflow-site-data"},
	})
	if err != nil {
		return answer, err
	}
	if reply.Type != "success" {
		return answer, errScriptThrew
	}
	err = json.Unmarshal([]byte(reply.Result.Value), &answer, pageText, jsontext.AllowDuplicateNames(true))
	return answer, err
}

type browsingContext struct {
	ID       string            `json:"context"`
	URL      string            `json:"url,omitzero"`
	Children []browsingContext `json:"children,omitzero"`
}

// tree lists tabs with their frames. There is at least one.
func tree(ctx context.Context, conn *bidi.Conn, params map[string]any) ([]browsingContext, error) {
	found, err := conn.Call[struct {
		Contexts []browsingContext `json:"contexts"`
	}](ctx, "browsingContext.getTree", params)
	if err == nil && len(found.Contexts) == 0 {
		err = errors.New("the browser has no tab")
	}
	return found.Contexts, err
}

// onlyThisOrigin reports whether a failure leaves the other origins worth trying.
func onlyThisOrigin(ctx context.Context, err error) bool {
	return ctx.Err() == nil && !errors.Is(err, bidi.ErrClosed)
}
