package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json/v2"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"regexp"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// server is a running `browserflow serve`, and the transport that signs requests to it.
type server struct {
	url, token string
	stop       func()
}

func (s setup) serve(flags ...string) *server {
	token := rand.Text()
	command := s.ours(append([]string{"serve", "--port", "0", "--auth-token", token, "--session-browser", s.browser}, flags...)...)
	banner := bufio.NewScanner(must(command.StdoutPipe()))
	if err := command.Start(); err != nil {
		log.Fatal(err)
	}
	for banner.Scan() {
		if found := regexp.MustCompile(`REST +(\S+)`).FindStringSubmatch(banner.Text()); found != nil {
			return &server{found[1], token, func() {
				_ = command.Process.Signal(os.Interrupt)
				_ = command.Wait()
			}}
		}
	}
	log.Fatal("browserflow serve did not start")
	return nil
}

func (s *server) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+s.token)
	return http.DefaultTransport.RoundTrip(request)
}

func (s *server) mcp(workspace string) *mcp.ClientSession {
	transport := &mcp.StreamableClientTransport{Endpoint: s.url + "/mcp?workspace=" + workspace, HTTPClient: &http.Client{Transport: s}}
	return must(mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil).Connect(context.Background(), transport, nil))
}

func (s *server) request(ctx context.Context, workspace, method, path string, body object) (string, error) {
	request := must(http.NewRequestWithContext(ctx, method, s.url+path, bytes.NewReader(must(json.Marshal(body)))))
	request.Header.Set("X-Workspace", workspace)
	response, err := s.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %.600s", path, text)
	}
	return string(text), err
}

// warmOpens times open_session, to its first page, in a new workspace of a running server.
func (s setup) warmOpens(site *site, results *table, rounds int) {
	const spareStart = 4 * time.Second
	running := s.serve()
	defer running.stop()
	for round := range rounds {
		time.Sleep(spareStart)
		session := running.mcp(fmt.Sprint("open", round))
		r := runner{name: nameOurs, meter: &meter{}, site: site, table: results}
		ours := &browserflow{client: &client{meter: r.meter, session: session}, browser: s.browser, capture: true}
		site.take("login")
		r.measure("Open on a running server, ms", func() { ours.open(site.URL + "/login") }, func() { r.happened("login") })
		ours.call("end_browser", nil)
		ours.stop()
	}
}
