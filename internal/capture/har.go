package capture

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/url"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

const (
	maxHARBodyBytes   = 1 << 20
	maxHARBodiesBytes = 16 << 20
	harBodiesTimeout  = 10 * time.Second
	harFetchers       = 8
	// unknownSize is what HAR has for a size that was not measured.
	unknownSize = -1
)

// The parts of HAR 1.2 that are required, or that a row can fill.
type (
	harFile struct {
		Log harLog `json:"log"`
	}
	harLog struct {
		Version string     `json:"version"`
		Creator harCreator `json:"creator"`
		Entries []harEntry `json:"entries"`
	}
	harCreator struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	}
	harEntry struct {
		Started      time.Time   `json:"startedDateTime"`
		Time         float64     `json:"time"`
		Request      harRequest  `json:"request"`
		Response     harResponse `json:"response"`
		Cache        struct{}    `json:"cache"`
		Timings      harTimings  `json:"timings"`
		ID           string      `json:"_id"`
		ResourceType string      `json:"_resourceType"`
	}
	harMessage struct {
		HTTPVersion string       `json:"httpVersion"`
		Cookies     []struct{}   `json:"cookies"`
		Headers     []api.Header `json:"headers"`
		HeadersSize int          `json:"headersSize"`
		BodySize    int          `json:"bodySize"`
	}
	harRequest struct {
		Method string `json:"method"`
		URL    string `json:"url"`
		harMessage
		QueryString []api.Header `json:"queryString"`
		PostData    *harText     `json:"postData,omitzero"`
	}
	harResponse struct {
		Status     int    `json:"status"`
		StatusText string `json:"statusText"`
		harMessage
		Content     harContent `json:"content"`
		RedirectURL string     `json:"redirectURL"`
		Error       string     `json:"_error,omitzero"`
	}
	harText struct {
		MimeType string `json:"mimeType"`
		Text     string `json:"text,omitzero"`
	}
	harContent struct {
		Size int `json:"size"`
		harText
	}
	harTimings struct {
		Send    float64 `json:"send"`
		Wait    float64 `json:"wait"`
		Receive float64 `json:"receive"`
	}
)

// ExportHAR saves every kept request, with the text bodies that the browser still has.
func (s *Service) ExportHAR(ctx context.Context, call *caps.Call, args api.ExportHARArgs) (*api.FileResult, error) {
	b, err := s.require(call.Workspace)
	if err != nil {
		return nil, err
	}
	log := harLog{Version: "1.2", Creator: harCreator{Name: "browserflow"}, Entries: harEntries(ctx, b.snapshots())}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		log.Creator.Version = build.Main.Version
	}
	encoded, err := json.Marshal(harFile{log}, pageJSON, jsontext.WithIndent("  "))
	if err != nil {
		return nil, fault.From(err)
	}
	name := cmp.Or(args.Filename, "network")
	if !strings.HasSuffix(strings.ToLower(name), ".har") {
		name += ".har"
	}
	file, err := s.opts.Keep(call.Workspace, name, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	return &api.FileResult{File: file}, nil
}

func (b *buffer) snapshots() (all []*snapshot) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, r := range b.requests {
		all = append(all, b.snapshot(r))
	}
	return all
}

func harEntries(ctx context.Context, requests []*snapshot) []harEntry {
	ctx, cancel := context.WithTimeout(ctx, harBodiesTimeout)
	defer cancel()
	var spent atomic.Int64
	// A body that cannot be had, or is past a bound, is left out.
	textOf := func(size int, fetch func(context.Context) (body, error)) string {
		if size > maxHARBodyBytes || spent.Load() > maxHARBodiesBytes {
			return ""
		}
		got, _ := fetch(ctx)
		if len(got.text) > maxHARBodyBytes {
			return ""
		}
		spent.Add(int64(len(got.text)))
		return got.text
	}

	entries := make([]harEntry, len(requests))
	var fetchers errgroup.Group
	fetchers.SetLimit(harFetchers)
	for i := len(requests) - 1; i >= 0; i-- { // The newest matter most.
		fetchers.Go(func() error {
			r := requests[i]
			entries[i] = r.harEntry(textOf(r.sentSize, r.requestBody), textOf(r.Size, r.responseBody))
			return nil
		})
	}
	_ = fetchers.Wait()
	return entries
}

func (s *snapshot) harEntry(sent, received string) harEntry {
	took := max(s.TookMs, s.waitMs)
	entry := harEntry{
		Started: s.At, Time: took, ID: s.ID, ResourceType: s.Type,
		Timings: harTimings{Wait: s.waitMs, Receive: took - s.waitMs},
		Request: harRequest{
			Method: s.Method, URL: strictURL(s.URL), QueryString: queryFields(s.URL),
			HTTPVersion: s.protocol, Headers: s.RequestHeaders, HeadersSize: unknownSize, BodySize: s.sentSize,
		},
		Response: harResponse{
			Status: s.Status, StatusText: s.StatusText, Error: s.Error,
			HTTPVersion: s.protocol, Headers: s.ResponseHeaders, HeadersSize: unknownSize, BodySize: unknownSize,
			Content:     harContent{Size: s.Size, MimeType: s.Mime, Text: received},
			RedirectURL: headerValue(s.ResponseHeaders, "Location"),
		},
	}
	if sent != "" {
		entry.Request.PostData = &harText{MimeType: s.sentType(), Text: sent}
	}
	return entry
}

// queryFields lists a URL's parameters in their order.
func queryFields(address string) (fields []api.Header) {
	address, _, _ = strings.Cut(address, "#")
	_, query, _ := strings.Cut(address, "?")
	for field := range strings.FieldsFuncSeq(query, func(c rune) bool { return c == '&' }) {
		name, value, _ := strings.Cut(field, "=")
		fields = append(fields, api.Header{Name: unescape(name), Value: unescape(value)})
	}
	return fields
}

// strictURL escapes the mask, and whatever else a browser allows in a URL and RFC 3986 does not.
func strictURL(address string) string {
	address, _, _ = strings.Cut(address, "#")
	scheme, rest, _ := strings.Cut(address, "://")
	hostEnd := endOf(rest, 0, "/?")
	var out strings.Builder
	for at, c := range []byte(rest) {
		_, broken := url.PathUnescape(rest[at:min(at+3, len(rest))])
		if c <= ' ' || c > '~' || strings.IndexByte("\"<>\\^`{|}", c) >= 0 || c == '%' && broken != nil ||
			at >= hostEnd && (c == '[' || c == ']') {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return scheme + "://" + out.String()
}
