package apptest

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/gen/caps"
)

// Credential is what a client sends with every request. Empty fields are left out.
type Credential struct{ Token, Workspace string }

// RoundTrip implements http.RoundTripper.
func (c Credential) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	if c.Workspace != "" {
		request.Header.Set("X-Workspace", c.Workspace)
	}
	return http.DefaultTransport.RoundTrip(request)
}

// REST is the admin's client of the REST API. An operation that only the admin API has goes there.
func (s *Server) REST(t testing.TB, workspace string) *Client {
	return s.RESTAs(t, Credential{s.Token, workspace})
}

// RESTAs is REST with any credential.
func (s *Server) RESTAs(t testing.TB, credential Credential) *Client {
	return &Client{t, func(capability *caps.Capability, args Args) (Result, error) {
		return s.Send(credential, capability, capability.Routes[0], args)
	}}
}

// Send calls a capability by one of its routes.
func (s *Server) Send(credential Credential, capability *caps.Capability, route caps.Route, args Args) (Result, error) {
	template := strings.Replace(route.Path, "{key}", credential.Workspace, 1)
	if uri, ok := args["uri"].(string); ok && capability == caps.KeepFile {
		file := url.URL{Path: strings.TrimPrefix(uri, "workspace://files/")}
		if unescaped, err := url.PathUnescape(file.Path); err == nil {
			file.Path = unescaped
		}
		template = strings.Replace(template, "{folder}/{name}", file.EscapedPath(), 1)
		_, args = expand("{uri}", args)
	}
	path, rest := expand(template, args)
	var body []byte
	var err error
	if route.Method == http.MethodGet {
		path = withQuery(path, rest)
	} else if body, err = json.Marshal(rest); err != nil {
		return Result{}, err
	}
	result, err := s.Request(credential, route.Method, path, body)
	if capability.Kind == caps.KindTool {
		result.liftProse()
	}
	return result, err
}

// Request sends any request to a path under the server's URL.
func (s *Server) Request(credential Credential, method, path string, body []byte) (Result, error) {
	request, err := http.NewRequest(method, s.URL+path, bytes.NewReader(body))
	if err != nil {
		return Result{}, err
	}
	response, err := (&http.Client{Transport: credential}).Do(request)
	if err != nil {
		return Result{}, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	result := Result{Status: response.StatusCode}
	if strings.HasPrefix(response.Header.Get("Content-Type"), "image/") {
		result.Image = body
	} else {
		result.Raw = string(body)
		result.readJSON(result.Raw, response.StatusCode >= http.StatusBadRequest)
	}
	return result, err
}

func (r *Result) liftProse() {
	for _, field := range []string{"changed", "outline", "text"} {
		if text, _ := r.Fields[field].(string); text != "" {
			r.addProse(text)
			delete(r.Fields, field)
		}
	}
	if encoded, ok := r.Fields["image"].(string); ok {
		r.Image, _ = base64.StdEncoding.DecodeString(encoded)
		delete(r.Fields, "image")
	}
}

func (r *Result) addProse(text string) {
	if r.Prose != "" {
		r.Prose += "\n"
	}
	r.Prose += text
}
