package soak

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/browserflow/browserflow/internal/apptest"
)

// fakeGrid serves a Grid that always has room. Each browser answers at once, and its page's text is its session's id.
func fakeGrid(t testing.TB) (url string) {
	var mu sync.Mutex
	slots := []byte(`{"stereotype": {"browserName": "chrome"}}`)

	grid := http.NewServeMux()
	grid.HandleFunc("GET /status", func(w http.ResponseWriter, _ *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		fmt.Fprintf(w, `{"value": {"nodes": [{"availability": "UP", "maxSessions": 100000, "sessionTimeout": 3600000, "slots": [%s]}]}}`, slots)
	})
	grid.HandleFunc("POST /session", func(w http.ResponseWriter, _ *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		id := rand.Text()
		slots = fmt.Appendf(slots, `, {"session": {"sessionId": %q}}`, id)
		fmt.Fprintf(w, `{"value": {"sessionId": %q, "capabilities": {"browserName": "chrome", "webSocketUrl": "ws://unused"}}}`, id)
	})
	grid.HandleFunc("GET /session/{id}/se/bidi", func(w http.ResponseWriter, r *http.Request) {
		if socket, err := websocket.Accept(w, r, nil); err == nil {
			defer socket.CloseNow() //nolint:errcheck // the server has left by then
			playBrowser(r.Context(), socket, r.PathValue("id"))
		}
	})
	return apptest.Site(t, grid)
}

func playBrowser(ctx context.Context, socket *websocket.Conn, id string) {
	socket.SetReadLimit(-1)
	page, _ := json.Marshal(args{"value": []args{{"text": id}}, "url": "https://fake.test/", "title": "Fake", "born": 1, "nextRef": 1})
	results := map[string]args{
		"browsingContext.getTree": {"contexts": []args{{"context": "tab", "url": "https://fake.test/", "userContext": "default"}}},
		"script.callFunction":     {"type": "success", "result": args{"type": "string", "value": string(page)}},
	}
	for {
		var command struct {
			ID     int
			Method string
		}
		if wsjson.Read(ctx, socket, &command) != nil {
			return
		}
		if command.Method == "script.evaluate" { // A new browser is made to download, to learn its folder.
			_ = wsjson.Write(ctx, socket, args{"type": "event", "method": "browsingContext.downloadEnd", "params": args{"filepath": "/downloads/probe"}})
		}
		result, known := results[command.Method]
		if !known {
			result = args{}
		}
		if wsjson.Write(ctx, socket, args{"type": "success", "id": command.ID, "result": result}) != nil {
			return
		}
	}
}
