package capture

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
)

const (
	maxURLBytes   = 2048
	maxLabelBytes = 256 // a header's name, a method, a MIME type and the like

	// For each side of a request.
	maxHeaders      = 32
	maxHeaderBytes  = 4096
	maxHeadersBytes = 16 << 10

	maxPostBytes = 16 << 10
	// maxOpenStatics bounds the images and scripts that are watched in case they fail.
	maxOpenStatics = 1000
)

// hop names one leg of a request. A redirect keeps the browser's id.
type hop struct {
	id        string
	redirects int
}

// request is one row of the network log, merged from a hop's events.
type request struct {
	api.RequestDetail
	visit    *visit
	tap      *Tap
	hop      hop
	began    time.Time // when its first event was read
	protocol string
	waitMs   float64 // until the response's headers
	sentSize int
	// posted is the masked body of a request that was redirected, which Chrome forgets.
	posted  string
	done    bool
	tailed  bool
	inTimer bool // it came from a timer that no running call set
	call    int  // the number of the call that started it, once that has ended
	failure failure
}

type networkEvent struct {
	Context       string  `json:"context"`
	Navigation    string  `json:"navigation"`
	RedirectCount int     `json:"redirectCount"`
	Timestamp     float64 `json:"timestamp"`
	ErrorText     string  `json:"errorText"`
	// Only Chrome says which code made a request.
	Initiator struct {
		StackTrace stackTrace `json:"stackTrace"`
	} `json:"initiator"`
	Request struct {
		ID            string       `json:"request"`
		URL           string       `json:"url"`
		Method        string       `json:"method"`
		Headers       []wireHeader `json:"headers"`
		BodySize      int          `json:"bodySize"`
		Destination   string       `json:"destination"`
		InitiatorType string       `json:"initiatorType"`
		ResourceType  string       `json:"goog:resourceType"`
		PostData      string       `json:"goog:postData"`
		// Chrome's times count from the request's start, and Firefox's from the epoch.
		Timings struct {
			RequestTime   float64 `json:"requestTime"`
			ResponseStart float64 `json:"responseStart"`
			ResponseEnd   float64 `json:"responseEnd"`
		} `json:"timings"`
	} `json:"request"`
	Response *struct {
		Status     int          `json:"status"`
		StatusText string       `json:"statusText"`
		Protocol   string       `json:"protocol"`
		FromCache  bool         `json:"fromCache"`
		Headers    []wireHeader `json:"headers"`
		MimeType   string       `json:"mimeType"`
		BodySize   int          `json:"bodySize"`
		Content    struct {
			Size int `json:"size"`
		} `json:"content"`
	} `json:"response"`
}

type wireHeader struct {
	Name  string    `json:"name"`
	Value wireBytes `json:"value"`
}

type wireBytes struct {
	Type  string `json:"type"`
	Value string `json:"value"`
}

func (b wireBytes) String() string {
	if b.Type != "base64" {
		return b.Value
	}
	decoded, _ := base64.StdEncoding.DecodeString(b.Value)
	return string(decoded)
}

func (t *Tap) onNetwork(event bidi.Event, e *networkEvent) {
	// Any event may be a request's first: Chrome can announce one after its response.
	r := t.open[hop{e.Request.ID, e.RedirectCount}]
	if r == nil {
		if r = t.beginRequest(event, e); r == nil {
			return
		}
	}
	r.inTimer = r.inTimer || slices.ContainsFunc(e.Initiator.StackTrace.CallFrames, callFrame.runsBackground)
	if r.done {
		return
	}
	failedBefore := r.Failed
	if e.Response != nil {
		t.noteResponse(r, e)
	}
	switch event.Method {
	case "network.responseCompleted":
		r.done = true
		r.TookMs = span(e.Request.Timings.RequestTime, e.Request.Timings.ResponseEnd)
	case "network.fetchError":
		r.done = true
		t.noteFetchError(r, e)
	}
	r.Pending = r.Status == 0 && !r.done

	if r.Failed && !failedBefore {
		t.keep(r)
		t.noteFailure(r, event.ReadAt)
	}
	t.tailRequest(r)
	if r.done && r.ID == "" {
		r.visit.static++
		delete(t.open, r.hop)
	}
}

// beginRequest makes a request's row, or returns nil for one that is not captured.
func (t *Tap) beginRequest(event bidi.Event, e *networkEvent) *request {
	// Chrome follows a refused script with an error whose URL is "UNKNOWN". A data: URL is no traffic.
	if !strings.HasPrefix(e.Request.URL, "http") && !strings.HasPrefix(e.Request.URL, "ws") || t.inSpare(e.Context) {
		return nil
	}
	r := &request{
		visit: cmp.Or(t.navigating(e.Context, e.Navigation, e.Request.URL), t.buffer.current()),
		tap:   t, hop: hop{e.Request.ID, e.RedirectCount}, began: event.ReadAt,
	}
	if first := t.open[hop{id: e.Request.ID}]; first != nil {
		r.began, r.inTimer = first.began, first.inTimer
	}
	r.At = time.UnixMilli(int64(e.Timestamp)).UTC()
	r.Method = clip(e.Request.Method, maxLabelBytes)
	r.Type = resourceType(e)
	r.From = t.frames.from(e.Context, "")
	r.sentSize = e.Request.BodySize
	t.noteHeaders(r, e) // First, so that a token which is also in the URL is known.
	r.URL = clip(t.buffer.mask.url(e.Request.URL), maxURLBytes)

	t.open[r.hop] = r
	if !isStatic(r.Type) {
		t.keep(r)
		return r
	}
	t.statics = slices.DeleteFunc(t.statics, func(other *request) bool { return other.done || other.ID != "" })
	var stuck *request
	if t.statics, stuck = push(t.statics, r, maxOpenStatics); stuck != nil {
		delete(t.open, stuck.hop)
	}
	return r
}

// keep gives a request its id and its place in the buffer, if it has none yet.
func (t *Tap) keep(r *request) {
	if r.ID != "" || r.Type == "favicon" {
		return
	}
	r.visit.requests++
	r.ID, r.Seq = fmt.Sprintf("%d.%d", r.visit.number, r.visit.requests), t.buffer.nextSeq()
	t.buffer.keepRequest(r)
}

func (t *Tap) noteHeaders(r *request, e *networkEvent) {
	r.RequestHeaders, r.HeadersDropped = t.buffer.mask.headers(e.Request.Headers)
}

func (t *Tap) noteResponse(r *request, e *networkEvent) {
	response := e.Response
	if r.Status == 0 {
		t.noteHeaders(r, e) // Cookies join a request after it is announced.
		var dropped int
		r.ResponseHeaders, dropped = t.buffer.mask.headers(response.Headers)
		r.HeadersDropped += dropped
	}
	r.Status, r.Cached = response.Status, response.FromCache
	r.Failed = r.Status >= http.StatusBadRequest
	r.StatusText = clip(t.buffer.mask.text(response.StatusText), maxLabelBytes)
	r.protocol = clip(response.Protocol, maxLabelBytes)
	mime, _, _ := strings.Cut(clip(response.MimeType, maxLabelBytes), ";")
	r.Mime = strings.ToLower(mime)
	r.waitMs = span(e.Request.Timings.RequestTime, e.Request.Timings.ResponseStart)
	// Chrome's bodySize includes the headers, and Firefox leaves the content's size at 0.
	if r.Size = response.BodySize; t.source.Kind == backend.Chrome {
		r.Size = response.Content.Size
	}
	if r.redirected() && e.Request.PostData != "" && len(e.Request.PostData) <= maxPostBytes {
		r.posted = t.buffer.mask.body(e.Request.PostData, r.sentType())
	}
}

func (t *Tap) noteFetchError(r *request, e *networkEvent) {
	// The page itself called it off, or left, or the answer became a download.
	if strings.Contains(e.ErrorText, "_ABORT") && !strings.Contains(e.ErrorText, "CONNECTION") {
		if r.Status == 0 {
			r.Error = "cancelled"
		}
		return
	}
	r.Failed, r.Error = true, clip(e.ErrorText, maxLabelBytes)
	if e.Navigation != "" {
		t.arrived(e.Context)
	}
}

func (r *request) redirected() bool {
	return r.Status/100 == 3 && r.Status != http.StatusNotModified
}

func (r *request) sentType() string { return headerValue(r.RequestHeaders, "Content-Type") }

func headerValue(headers []api.Header, name string) string {
	for _, header := range headers {
		if strings.EqualFold(header.Name, name) {
			return header.Value
		}
	}
	return ""
}

func resourceType(e *networkEvent) string {
	switch destination, initiator := e.Request.Destination, e.Request.InitiatorType; {
	case e.Navigation != "", destination == "document", destination == "iframe", destination == "frame":
		return "document"
	case initiator == "fetch", e.Request.ResourceType == "Fetch":
		return "fetch"
	case initiator == "xmlhttprequest", e.Request.ResourceType == "XHR":
		return "xhr"
	case initiator == "" && strings.HasSuffix(e.Request.URL, "/favicon.ico"):
		return "favicon" // The browser's own request: its 404 says nothing about the page.
	case destination == "style":
		return "stylesheet"
	case destination == "audio", destination == "video", destination == "track":
		return "media"
	case strings.HasSuffix(destination, "worker"):
		return "script"
	default:
		return cmp.Or(destination, strings.ToLower(e.Request.ResourceType), "other")
	}
}

// isStatic reports a type of request that is kept only if it fails.
func isStatic(resourceType string) bool {
	return slices.Contains([]string{"stylesheet", "image", "font", "script", "media", "favicon"}, resourceType)
}

// span is the milliseconds between two timings, or 0 if they are missing or from different clocks.
func span(from, to float64) float64 {
	if took := to - from; took > 0 && took < float64(time.Hour.Milliseconds()) {
		return math.Ceil(took*10) / 10
	}
	return 0
}

func withoutQuery(url string) string {
	if at := strings.IndexAny(url, "?#"); at >= 0 {
		return url[:at]
	}
	return url
}
