package session

import (
	"context"
	"crypto/rand"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
)

// crowd is a backend of more browsers than one machine could run. Each agrees to every command.
type crowd struct {
	backend.Backend
	address  string
	sessions sync.Map
}

type extra struct {
	backend.Browser
	crowd *crowd
	id    string
}

func (*crowd) Name() string { return "grid" }

func (c *crowd) Open(context.Context, backend.Spec) (backend.Browser, error) {
	id := rand.Text()
	c.sessions.Store(id, nil)
	return extra{crowd: c, id: id}, nil
}

func (c *crowd) List(context.Context) (backend.Listing, error) {
	listing := backend.Listing{Nodes: 1, Sessions: map[string]time.Duration{}}
	for id := range c.sessions.Range {
		listing.Sessions[id.(string)] = time.Hour
	}
	return listing, nil
}

func (e extra) Info() backend.Info         { return backend.Info{ID: e.id, Kind: backend.Chrome} }
func (e extra) Quit(context.Context) error { return nil }

func (e extra) Connect(ctx context.Context, opts bidi.Options) (*bidi.Conn, error) {
	return bidi.Dial(ctx, e.crowd.address, opts)
}

func agree(w http.ResponseWriter, r *http.Request) {
	socket := must(websocket.Accept(w, r, nil))
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(-1)
	for {
		_, frame, err := socket.Read(r.Context())
		var command struct {
			ID int `json:"id"`
		}
		if err != nil || json.Unmarshal(frame, &command) != nil {
			return
		}
		_ = socket.Write(r.Context(), websocket.MessageText,
			fmt.Appendf(nil, `{"type":"success","id":%d,"result":{"contexts":[{"context":"tab","url":"about:blank"}]}}`, command.ID))
	}
}

func memoryInUse() int64 {
	var stats runtime.MemStats
	for range 3 { // Pools empty and stacks shrink a step at a time.
		runtime.GC()
	}
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc + stats.StackInuse)
}

// The figure includes the other end of each connection, which is in this process too.
func TestAThousandLiveWorkspacesTakeLittleMemoryAndLeaveNothing(t *testing.T) {
	const count, most = 1000, 100_000
	server := httptest.NewServer(http.HandlerFunc(agree))
	defer server.Close()
	h := newHost(t, Options{Backend: &crowd{address: server.URL}})

	before := memoryInUse()
	for i := range count {
		h.in(fmt.Sprint(i)).open(api.OpenSessionArgs{})
	}
	each := (memoryInUse() - before) / count
	if t.Logf("%d bytes each", each); each > most || h.Live() != count {
		t.Errorf("%d workspaces are live, at %d bytes each", h.Live(), each)
	}

	for i := range count {
		h.in(fmt.Sprint(i)).end()
	}
	eventually(t, "the seats to empty", func() bool { return h.seatCount() == 0 && h.Live() == 0 })
}
