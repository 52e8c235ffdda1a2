package soak

import (
	"fmt"
	"html"
	"net/http"
	"sync"
	"testing"

	"github.com/browserflow/browserflow/internal/apptest"
)

// oracle is a site that counts each effect. Every workspace has a desk there, with its name on it.
type oracle struct {
	url     string
	mu      sync.Mutex
	effects map[string]int
}

const desk = `<!doctype html><link rel=icon href="data:,"><title>Desk</title><h1>%s</h1>
<label>Order <input id=order></label>
<button onclick="send(order.value).then(text => receipt.textContent = text)">Send</button><p id=receipt></p>
<script>const send = id => fetch('/effect/' + id, {method: 'POST'}).then(answer => answer.text())</script>`

func newOracle(t testing.TB) *oracle {
	o := &oracle{effects: map[string]int{}}
	site := http.NewServeMux()
	site.HandleFunc("GET /desk/{workspace}", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, desk, html.EscapeString(r.PathValue("workspace")))
	})
	site.HandleFunc("POST /effect/{id}", func(w http.ResponseWriter, r *http.Request) {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.effects[r.PathValue("id")]++
		fmt.Fprint(w, "received ", html.EscapeString(r.PathValue("id")))
	})
	o.url = apptest.Site(t, site)
	return o
}

func (o *oracle) desk(workspace string) string { return o.url + "/desk/" + workspace }

func (o *oracle) count(id string) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.effects[id]
}
