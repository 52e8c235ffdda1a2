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
	"github.com/browserflow/browserflow/internal/cluster"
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
	role := serving{token: token, linkBase: cmp.Or(withPrefix(settings, settings.PublicBaseURL), address)}
	member, err := newMember(settings, token)
	if err != nil {
		return err
	}
	if member != nil && !member.Alone() {
		role.replica = member
	}

	core, err := newCore(settings, role)
	if err != nil {
		return err
	}
	// A server stays registered for as long as it may write.
	defer member.Close()
	defer core.close()
	readiness := newReadiness(ctx, core)
	admin := console.New(console.Options{
		Version: version, DataDir: settings.Data.Dir, Store: core.store, Sessions: core.sessions, Bus: core.bus,
		Sees: core.guard.Sees, Readiness: readiness.check, Settings: settings.Describe, Forget: core.forget, Fence: core.replica.CheckLease,
	})
	defer admin.Close()
	core.owners.Console = admin
	mcp := core.newMCP(origin(role.linkBase))

	server := &http.Server{Handler: core.newHandler(ctx, settings, mcp, readiness), ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
	defer core.drain(server, mcp)
	failed := make(chan error, 1)
	listen := sync.OnceFunc(func() { go func() { failed <- server.Serve(listener) }() })
	if err := core.join(ctx, member, listen); err != nil {
		return err
	}
	listen()
	printBanner(settings, address, token)
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return nil
	}
}

// withPrefix adds the route prefix to a base URL that lacks it.
func withPrefix(settings *config.Config, baseURL string) string {
	// Only the path counts: http://browsers also ends in /browsers.
	if parsed, err := url.Parse(baseURL); baseURL == "" || err == nil && strings.HasSuffix(parsed.Path, settings.RoutePrefix) {
		return baseURL
	}
	return baseURL + settings.RoutePrefix
}

func (c *core) newHandler(stopping context.Context, settings *config.Config, mcp *mcpserver.Server, readiness *readiness) http.Handler {
	allowedHosts := append([]string{settings.Host}, settings.AllowedHosts...)
	for _, own := range []string{settings.PublicBaseURL, settings.AdvertiseURL} {
		if _, host, ok := strings.Cut(origin(own), "://"); ok {
			allowedHosts = append(allowedHosts, host)
		}
	}
	extra := map[string]http.Handler{}
	if c.replica != nil {
		extra["POST "+cluster.Path] = c.replica
	}
	return httpapi.New(httpapi.Options{
		Prefix:       settings.RoutePrefix,
		AllowedHosts: allowedHosts,
		Invoker:      c.entrance(),
		Auth:         c.guard,
		Files:        c.files,
		Stopping:     stopping,
		TurnedAway:   c.telemetry.TurnedAway,
		Trace:        c.telemetry.FromHeader,
		Readiness:    readiness.check,
		Info: func(context.Context) api.Info {
			return api.Info{
				Name: "browserflow", Version: version, Backend: c.backend.Name(), Oidc: c.guard.SignIn(),
				Mount: cmp.Or(settings.RoutePrefix, "/"), Mcp: settings.RoutePrefix + "/mcp",
			}
		},
		MCP:     mcp.HTTP(),
		Metrics: c.telemetry,
		UI: ui.Handler(ui.Options{FrameAncestors: func() []string { return settings.Security.FrameAncestors }, ConnectOrigins: func() []string {
			if signIn := c.guard.SignIn(); signIn != nil {
				return strings.Fields(origin(signIn.TokenEndpoint))
			}
			return nil
		}}),
		Wiki:      wiki.Handler(),
		WellKnown: http.HandlerFunc(c.guard.ServeMetadata),
		Extra:     extra,
	})
}

// drain lets the calls under way finish, for a while. A replica goes on listening until it holds no workspace.
func (c *core) drain(server *http.Server, mcp *mcpserver.Server) {
	if c.replica != nil {
		handingOver, cancel := context.WithTimeout(context.Background(), drainWait)
		defer cancel()
		c.replica.HandOver(handingOver)
	}
	draining, cancel := context.WithTimeout(context.Background(), drainWait)
	defer cancel()
	var sessions sync.WaitGroup
	defer sessions.Wait()
	sessions.Go(func() { mcp.Close(draining) })
	if server.Shutdown(draining) != nil {
		_ = server.Close() // Its listener is closed already.
	}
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
