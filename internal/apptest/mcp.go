package apptest

import (
	"context"
	"errors"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// MCPClient calls tools and reads resources with the official Go client.
type MCPClient struct {
	Client
	Session *mcp.ClientSession
}

// MCPOptions describes a client. The zero value speaks the newest protocol and draws no apps.
type MCPOptions struct {
	ProtocolVersion string
	HostsApps       bool
	OnProgress      func(*mcp.ProgressNotificationParams)
}

// MCP is the admin's client of /mcp.
func (s *Server) MCP(t testing.TB, workspace string) *MCPClient {
	t.Helper()
	client, err := s.MCPAs(t, Credential{s.Token, workspace}, MCPOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// MCPAs is MCP with any credential. It fails if the server refuses to connect.
func (s *Server) MCPAs(t testing.TB, credential Credential, options MCPOptions) (*MCPClient, error) {
	return connect(t, &mcp.StreamableClientTransport{Endpoint: s.URL + "/mcp", HTTPClient: &http.Client{Transport: credential}}, options)
}

// Stdio starts `browserflow mcp` and connects to it.
func Stdio(t testing.TB, options MCPOptions, flags ...string) (*MCPClient, *Process) {
	t.Helper()
	transport, process := Pipes(t, flags...)
	client, err := connect(t, transport, options)
	if err != nil {
		t.Fatalf("%v\n%s", err, process.Log())
	}
	return client, process
}

// Pipes starts `browserflow mcp` and returns its standard input and output.
func Pipes(t testing.TB, flags ...string) (*mcp.IOTransport, *Process) {
	t.Helper()
	command := Command(t, append([]string{"mcp"}, flags...)...)
	input, inputErr := command.StdinPipe()
	// Unlike StdoutPipe's, this pipe stays readable after the process has ended.
	output, childOutput, outputErr := os.Pipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		t.Fatal(err)
	}
	defer childOutput.Close()
	t.Cleanup(func() { output.Close() })
	command.Stdout = childOutput
	return &mcp.IOTransport{Reader: output, Writer: input}, start(t, command)
}

func connect(t testing.TB, transport mcp.Transport, options MCPOptions) (*MCPClient, error) {
	clientOptions := &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}}
	if options.HostsApps {
		clientOptions.Capabilities.AddExtension("io.modelcontextprotocol/ui", Args{"mimeTypes": []string{"text/html;profile=mcp-app"}})
	}
	if options.OnProgress != nil {
		clientOptions.ProgressNotificationHandler = func(_ context.Context, request *mcp.ProgressNotificationClientRequest) {
			options.OnProgress(request.Params)
		}
	}
	// Cleanups may still call, and by then the test's context has ended.
	ctx := context.Background()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "apptest", Version: "1"}, clientOptions).
		Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: options.ProtocolVersion})
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { _ = session.Close() })
	return &MCPClient{Client{t, func(capability *caps.Capability, args Args) (Result, error) {
		if capability.Kind == caps.KindResource {
			return readResource(ctx, session, withQuery(expand(capability.URI, args)))
		}
		params := &mcp.CallToolParams{Name: capability.Name, Arguments: args}
		if options.OnProgress != nil {
			params.SetProgressToken("progress")
		}
		return callTool(ctx, session, params)
	}}, session}, nil
}

func callTool(ctx context.Context, session *mcp.ClientSession, params *mcp.CallToolParams) (Result, error) {
	answer, err := session.CallTool(ctx, params)
	if err != nil {
		return Result{}, err
	}
	var result Result
	var texts []string
	for _, block := range answer.Content {
		switch block := block.(type) {
		case *mcp.ImageContent:
			result.Image = block.Data
		case *mcp.TextContent:
			if texts = append(texts, block.Text); len(texts) == 1 {
				result.readJSON(block.Text, answer.IsError)
			} else {
				result.addProse(block.Text)
			}
		}
	}
	result.Raw = strings.Join(texts, "\n")
	return result, nil
}

func readResource(ctx context.Context, session *mcp.ClientSession, uri string) (Result, error) {
	var result Result
	answer, err := session.ReadResource(ctx, &mcp.ReadResourceParams{URI: uri})
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
		result.Raw = string(refusal.Data)
		result.readJSON(result.Raw, true)
		return result, nil
	}
	if err != nil {
		return result, err
	}
	result.Raw, result.Image = answer.Contents[0].Text, answer.Contents[0].Blob
	result.readJSON(result.Raw, false)
	return result, nil
}
