package mcpserver

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/browserflow/browserflow/internal/bus"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	sessionHeader = "Mcp-Session-Id"
	// drawsSuffix ends the session id of a host that draws apps.
	drawsSuffix = ".apps"
)

// roaming gives older clients sessions that every replica can serve. No replica stores one:
// its id holds what the client said of itself, and a cancellation goes to all over the bus.
type roaming struct {
	bus     *bus.Bus
	heard   *bus.Subscription
	running sync.Map // a call's key, to the function that cancels it
}

func newRoaming(shared *bus.Bus) *roaming {
	r := &roaming{bus: shared}
	r.heard = shared.SubscribeEverywhere("cancellations", func(event bus.Event) {
		if cancelled, ok := event.(bus.CallCancelled); ok {
			if cancel, here := r.running.Load(cancelled.Key); here {
				cancel.(func())()
			}
		}
	})
	return r
}

// prepare does a session's part of a request, which the SDK then answers as one with no session.
func (r *roaming) prepare(w http.ResponseWriter, request *http.Request, who identity, message jsonrpc.Message) {
	asked, _ := message.(*jsonrpc.Request)
	switch {
	case asked == nil:
	case asked.Method == "initialize":
		var params mcp.InitializeParams
		id := rand.Text()
		if json.Unmarshal(asked.Params, &params) == nil && hostsApps(params.Capabilities) {
			id += drawsSuffix
		}
		w.Header().Set(sessionHeader, id)
	case asked.Method == "notifications/cancelled":
		var params mcp.CancelledParams
		if json.Unmarshal(asked.Params, &params) != nil {
			return
		}
		if id, err := jsonrpc.MakeID(params.RequestID); err == nil {
			r.bus.Publish(bus.CallCancelled{Key: callKey(who, request.Header, id)})
		}
	}
}

// onCancel has cancel called if the client cancels the request, through whichever replica, before stop.
func (r *roaming) onCancel(who identity, request *mcp.CallToolRequest, cancel func()) (stop func()) {
	if request.Extra.Header.Get(sessionHeader) == "" {
		return func() {}
	}
	key := callKey(who, request.Extra.Header, request.ID)
	r.running.Store(key, cancel)
	return func() { r.running.Delete(key) }
}

// callKey has the user in it, so that nobody cancels another's call.
func callKey(who identity, header http.Header, id jsonrpc.ID) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %#v", who.user(), header.Get(sessionHeader), id.Raw())))
}

func sessionDraws(request mcp.Request) bool {
	return strings.HasSuffix(request.GetExtra().Header.Get(sessionHeader), drawsSuffix)
}
