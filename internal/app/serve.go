package app

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/config"
	"github.com/browserflow/browserflow/internal/console"
	"github.com/browserflow/browserflow/internal/httpapi"
	"github.com/browserflow/browserflow/internal/mcpserver"
	"github.com/browserflow/browserflow/ui"
	"github.com/browserflow/browserflow/wiki"
	"github.com/spf13/cobra"
)

// drainWait is how long calls under way may finish once the server is told to stop.
const drainWait = 10 * time.Second

func serveCommand() *cobra.Command {
	command := &cobra.Command{Use: "serve", Short: "Serve MCP, the REST API, the admin UI and the wiki", Args: cobra.NoArgs}
	return withSettings(command, func(ctx context.Context, settings *config.Config, _ []string) error { return serve(ctx, settings) })
}

func serve(ctx context.Context, settings *config.Config) error {
	token, err := settings.Token()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(settings.Host, strconv.Itoa(settings.Port)))
	if err != nil {
		return fmt.Errorf("%w. Choose another address with --host and --port", err)
	}
	defer listener.Close()
	address := ownURL(listener.Addr().(*net.TCPAddr)) + settings.RoutePrefix
	linkBase := address
	if settings.PublicBaseURL != "" {
		linkBase = strings.TrimSuffix(settings.PublicBaseURL, settings.RoutePrefix) + settings.RoutePrefix
	}

	core, err := newCore(settings, serving{token: token, linkBase: linkBase})
	if err != nil {
		return err
	}
	defer core.close()
	readiness := newReadiness(ctx, core.backend, core.store)
	admin := console.New(console.Options{
		Version: version, DataDir: settings.Data.Dir, Store: core.store, Sessions: core.sessions, Bus: core.bus,
		Sees: core.guard.Sees, Readiness: readiness.check, Settings: settings.Describe,
		Forget: func(workspace string) {
			core.flows.Forget(workspace)
			core.vault.Forget(workspace)
		},
	})
	defer admin.Close()
	core.owners.Console = admin
	mcp := core.newMCP(origin(linkBase))
	core.sessions.Start()

	server := &http.Server{Handler: core.newHandler(ctx, settings, mcp, readiness), ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
	printBanner(settings, address, token)
	return listenUntil(ctx, server, listener, mcp)
}

func (c *core) newHandler(stopping context.Context, settings *config.Config, mcp *mcpserver.Server, readiness *readiness) http.Handler {
	allowedHosts := append([]string{settings.Host}, settings.AllowedHosts...)
	for _, own := range []string{settings.PublicBaseURL, settings.AdvertiseURL} {
		if _, host, ok := strings.Cut(origin(own), "://"); ok {
			allowedHosts = append(allowedHosts, host)
		}
	}
	return httpapi.New(httpapi.Options{
		Prefix:       settings.RoutePrefix,
		AllowedHosts: allowedHosts,
		Invoker:      c.pipeline,
		Auth:         c.guard,
		Files:        c.files,
		Stopping:     stopping,
		Trace:        c.telemetry.FromHeader,
		Readiness:    readiness.check,
		Info: func(context.Context) api.Info {
			return api.Info{
				Name: "browserflow", Version: version, Backend: c.backend.Name(), Oidc: c.guard.SignIn(),
				Mount: cmp.Or(settings.RoutePrefix, "/"), Mcp: settings.RoutePrefix + "/mcp",
			}
		},
		MCP:     mcp.HTTP(settings.Redis.URL != "" && settings.Grid.URL != ""),
		Metrics: c.telemetry,
		UI: ui.Handler(ui.Options{FrameAncestors: func() []string { return settings.Security.FrameAncestors }, ConnectOrigins: func() []string {
			if signIn := c.guard.SignIn(); signIn != nil {
				return strings.Fields(origin(signIn.TokenEndpoint))
			}
			return nil
		}}),
		Wiki:      wiki.Handler(),
		WellKnown: http.HandlerFunc(c.guard.ServeMetadata),
	})
}

// listenUntil serves until ctx ends, and then lets the calls under way finish, for a while.
func listenUntil(ctx context.Context, server *http.Server, listener net.Listener, mcp *mcpserver.Server) error {
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.Background(), drainWait)
	defer cancel()
	var sessions sync.WaitGroup
	defer sessions.Wait()
	sessions.Go(func() { mcp.Close(draining) })
	if server.Shutdown(draining) != nil {
		return server.Close()
	}
	return nil
}

// ownURL is how this computer reaches the listener.
func ownURL(address *net.TCPAddr) string {
	if address.IP.IsUnspecified() {
		return fmt.Sprintf("http://127.0.0.1:%d", address.Port)
	}
	return "http://" + address.String()
}

// origin is a URL's scheme and host, or empty if it has none.
func origin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host
}
