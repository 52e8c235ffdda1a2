package sitedata

import (
	"context"
	_ "embed"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"strings"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/bidi"
)

const (
	// standInPath is where a tab goes to reach an origin's storage. We answer for the site, which is never asked.
	standInPath = "/__browserflow__"
	blank       = "about:blank"
	originWait  = 10 * time.Second
	undoWait    = 5 * time.Second
)

var (
	//go:embed script/storage.js
	storageScript string
	//go:embed script/leave.js
	leaveScript string

	errScriptThrew = errors.New("the page refused")
)

// tab is a tab that site data passes through.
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

// exchangeAt goes to an origin and exchanges storage there. It must run within standingIn.
func (t tab) exchangeAt(ctx context.Context, given api.OriginStorage) (api.OriginStorage, error) {
	ctx, stop := context.WithTimeout(ctx, originWait)
	defer stop()
	if err := t.visit(ctx, given.Origin+standInPath); err != nil {
		return api.OriginStorage{}, err
	}
	return t.exchange(ctx, given)
}

// exchange adds the given items to the storage of the tab's document, and returns all that it then holds.
func (t tab) exchange(ctx context.Context, given api.OriginStorage) (held api.OriginStorage, err error) {
	pageText := jsontext.AllowInvalidUTF8(true)
	items, err := json.Marshal(given, pageText)
	if err != nil {
		return held, err
	}
	reply, err := t.run(ctx, storageScript, given.Origin, string(items))
	if err != nil {
		return held, err
	}
	err = json.Unmarshal([]byte(reply), &held, pageText, jsontext.AllowDuplicateNames(true))
	return held, err
}

// leave replaces the tab's document with a blank one. It must run within standingIn.
func (t tab) leave(ctx context.Context) error {
	ctx, stop := context.WithTimeout(ctx, originWait)
	defer stop()
	left, arrived := context.WithCancel(context.Background())
	defer arrived()
	defer t.conn.Listen("site data", []string{"browsingContext.load"}, func(event bidi.Event) {
		if page, _ := event.Decode[map[string]any](); page["context"] == t.id && page["url"] == blank {
			arrived()
		}
	}).Stop()
	_, _ = t.run(ctx, leaveScript) // The document may go before it answers.
	select {
	case <-left.Done():
		return nil
	case <-t.conn.Done():
		return bidi.ErrClosed
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// run calls a script's default export in a sandbox, out of the page's reach.
func (t tab) run(ctx context.Context, script string, args ...string) (string, error) {
	_, function, _ := strings.Cut(script, "export default ")
	arguments := []any{}
	for _, arg := range args {
		arguments = append(arguments, text(arg))
	}
	reply, err := t.conn.Call[struct {
		Type   string `json:"type"`
		Result struct {
			Value string `json:"value"`
		} `json:"result"`
	}](ctx, "script.callFunction", map[string]any{
		"functionDeclaration": function, "arguments": arguments, "awaitPromise": false,
		"target": map[string]string{"context": t.id, "sandbox": "browserflow-site-data"},
	})
	if err == nil && reply.Type != "success" {
		err = errScriptThrew
	}
	return reply.Result.Value, err
}

// onlyThisOrigin reports whether a failure leaves the other origins worth trying.
func onlyThisOrigin(ctx context.Context, err error) bool {
	return ctx.Err() == nil && !errors.Is(err, bidi.ErrClosed)
}
