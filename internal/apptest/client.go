package apptest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/gen/caps"
)

// Args are a call's arguments, or any object within them.
type Args = map[string]any

// Result is an answer in the form that MCP gives it, whichever surface carried it.
type Result struct {
	// Fields is the JSON object, without its prose and image.
	Fields map[string]any
	// Prose is changed, outline or text; or the body of a document or a text file.
	Prose string
	Image []byte
	// Code is the error's code, and empty on success.
	Code string
	// Status is the HTTP status, over REST.
	Status int
	// Raw is all the text that came back.
	Raw string
}

func (r Result) String() string { return r.Raw }

// Into decodes Fields into one of gen/api's types.
func (r Result) Into(t testing.TB, typed any) {
	t.Helper()
	text, err := json.Marshal(r.Fields)
	if err == nil {
		err = json.Unmarshal(text, typed)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// readJSON fills in Fields and Code, or takes other text for prose.
func (r *Result) readJSON(text string, failed bool) {
	if json.Unmarshal([]byte(text), &r.Fields) != nil {
		r.Prose = text
	}
	if failed {
		r.Code = fmt.Sprint(r.Fields["code"])
	}
}

// Client calls capabilities by name, in one workspace, over one surface.
type Client struct {
	t    testing.TB
	send func(capability *caps.Capability, args Args) (Result, error)
}

// Try returns an error only when no answer came. It may be used from any goroutine.
func (c *Client) Try(name string, args Args) (Result, error) {
	capability := caps.ByName(name)
	if capability == nil {
		return Result{}, fmt.Errorf("no capability is named %s", name)
	}
	return c.send(capability, args)
}

// Call returns the answer, a failure too.
func (c *Client) Call(name string, args Args) Result {
	c.t.Helper()
	result, err := c.Try(name, args)
	if err != nil {
		c.t.Fatalf("%s: %v", name, err)
	}
	return result
}

// Must ends the test unless the call succeeds.
func (c *Client) Must(name string, args Args) Result {
	c.t.Helper()
	result := c.Call(name, args)
	if result.Code != "" {
		c.t.Fatalf("%s failed: %s", name, result)
	}
	return result
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

// expand fills a path or URI from args, and returns the args that are left.
func expand(template string, args Args) (string, Args) {
	rest := Args{}
	maps.Copy(rest, args)
	return placeholder.ReplaceAllStringFunc(template, func(braced string) string {
		name := strings.Trim(braced, "{}")
		delete(rest, name)
		return url.PathEscape(fmt.Sprint(args[name]))
	}), rest
}

func withQuery(path string, args Args) string {
	query := url.Values{}
	for name, value := range args {
		query.Set(name, fmt.Sprint(value))
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}
