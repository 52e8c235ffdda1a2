package app

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/auth"
	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bus"
	"github.com/browserflow/browserflow/internal/call"
	"github.com/browserflow/browserflow/internal/capture"
	"github.com/browserflow/browserflow/internal/cluster"
	"github.com/browserflow/browserflow/internal/config"
	"github.com/browserflow/browserflow/internal/files"
	"github.com/browserflow/browserflow/internal/flow"
	"github.com/browserflow/browserflow/internal/guide"
	"github.com/browserflow/browserflow/internal/mcpserver"
	"github.com/browserflow/browserflow/internal/page"
	"github.com/browserflow/browserflow/internal/recording"
	"github.com/browserflow/browserflow/internal/secret"
	"github.com/browserflow/browserflow/internal/session"
	"github.com/browserflow/browserflow/internal/sitedata"
	"github.com/browserflow/browserflow/internal/telemetry"
	"github.com/browserflow/browserflow/internal/workspace"
	"github.com/browserflow/browserflow/ui"
)

// closeWait bounds the time that browsers, recordings and traces get to end.
const closeWait = 20 * time.Second

// core is everything behind the transports. Each command that makes calls has one.
type core struct {
	bus       *bus.Bus
	store     workspace.Store
	backend   backend.Backend
	vault     *secret.Vault
	files     *files.Store
	guard     *auth.Guard
	telemetry *telemetry.Telemetry
	captures  *capture.Service
	recorder  *recording.Recorder
	sessions  *session.Manager
	flows     *flow.Service
	owners    *caps.Capabilities
	pipeline  *call.Pipeline
	// replica is nil unless this server is one of several.
	replica *cluster.Replica
}

// serving is what only a server has. With the zero value, the caller is the
// person at this computer, and browsers belong to this process alone.
type serving struct {
	token string
	// linkBase is the server's URL with its route prefix.
	linkBase string
	// replica is nil unless this server is one of several.
	replica *cluster.Replica
}

func newCore(settings *config.Config, server serving) (_ *core, err error) {
	isServer := server != serving{}
	c := &core{bus: bus.New(), owners: &caps.Capabilities{}, replica: server.replica}
	if c.vault, err = newVault(settings, server.token); err != nil {
		return nil, err
	}
	slog.SetDefault(telemetry.NewLogger(os.Stderr, settings.LogLevel, settings.LogFormat, c.vault.MaskAttr))
	if c.store, err = newStore(settings); err != nil {
		return nil, err
	}
	if c.backend, err = newBackend(settings, server); err != nil {
		return nil, errors.Join(err, c.store.Close())
	}
	c.files = files.New(files.Options{
		DataDir: settings.Data.Dir, Quota: settings.Files.Quota, LinkBase: server.linkBase, Token: server.token, LinkTTL: settings.LinkTTL,
		Fence: c.replica.CheckLease,
	})
	c.telemetry = telemetry.New(telemetry.Options{
		Version: version,
		Audit:   settings.Telemetry.Audit && (isServer || settings.IsSet("telemetry.audit")),
		Metrics: settings.Telemetry.Metrics && isServer,
		Bus:     c.bus,
		Live:    func() int { return c.sessions.Live() },
		Waiting: func() int { return c.pipeline.Waiting() },
		Listing: c.backend.List,
	})
	c.addSessions(settings, isServer)
	c.addPipeline(settings, server)
	return c, nil
}

func (c *core) addSessions(settings *config.Config, isServer bool) {
	saveIn := func(folder files.Folder) func(string, string, io.Reader) (api.File, error) {
		return func(workspace, name string, content io.Reader) (api.File, error) {
			return c.files.In(workspace).Save(folder, name, content)
		}
	}
	c.captures = capture.New(capture.Options{
		TTL:  settings.Capture.TTL,
		Mask: func(workspace string) capture.Masker { return c.vault.In(workspace) },
		Keep: saveIn(files.Kept),
	})
	filming := recording.Options{
		DataDir: settings.Data.Dir, Bus: c.bus, Save: saveIn(files.Recordings),
		FFmpeg: settings.Recording.FFmpeg, Wait: settings.Recording.Wait, Settle: settings.Recording.Settle,
	}
	if settings.Grid.URL != "" {
		filming.Inbox = settings.Recording.Dir
	}
	c.recorder = recording.New(filming)
	store := c.store.Fenced(c.replica.CheckLease)
	c.sessions = session.New(session.Options{
		Backend:       c.backend,
		Store:         store,
		Bus:           c.bus,
		Capture:       c.captures,
		Recorder:      c.recorder,
		Files:         func(workspace string) page.Files { return c.files.In(workspace) },
		Secrets:       func(workspace string) session.Secrets { return c.vault.In(workspace) },
		Defaults:      sessionDefaults(settings),
		Capabilities:  settings.Session.Capabilities,
		Private:       !isServer,
		EndAtDeadline: settings.Grid.EndAtDeadline,
		BiDi:          c.telemetry.BiDi(),
	})
	c.owners.Capture, c.owners.Session, c.owners.PageHost = c.captures, c.sessions, c.sessions
	c.owners.SiteData = sitedata.New(store, c.sessions)
}

func (c *core) addPipeline(settings *config.Config, server serving) {
	access := auth.Options{
		Token:   server.token,
		Access:  auth.Access(settings.Access),
		Store:   c.store,
		DataDir: settings.Data.Dir,
		Live:    func(workspace string) bool { return c.sessions.Browser(workspace) != "" },
		Prefix:  settings.RoutePrefix,
	}
	if server.token != "" {
		access.OIDC = auth.OIDC(settings.OIDC)
	}
	if settings.PublicBaseURL != "" {
		access.PublicURL = server.linkBase
	}
	c.guard = auth.New(access)
	c.pipeline = call.New(call.Options{
		Owners:    c.owners,
		Bus:       c.bus,
		Authorize: c.guard.Authorize,
		Masker:    func(workspace string) call.Masker { return c.vault.In(workspace) },
		Browser:   c.sessions.Browser,
		Trace:     c.telemetry.StartCall,
		Record:    func(call *caps.Call, args map[string]any) { c.flows.Observe(call, args) },
	})
	c.flows = flow.New(flow.Options{DataDir: settings.Data.Dir, Invoker: c.pipeline, Secrets: c.vault, Fence: c.replica.CheckLease})
	c.owners.Flows, c.owners.Files, c.owners.Secrets, c.owners.Guide = c.flows, c.files, c.vault, guide.New()
}

// entrance is where the transports bring their calls.
func (c *core) entrance() caps.Invoker {
	if c.replica != nil {
		return c.replica
	}
	return c.pipeline
}

// forget drops what is kept in memory for a workspace, beside its session and capture.
func (c *core) forget(workspace string) {
	c.flows.Forget(workspace)
	c.vault.Forget(workspace)
}

// newMCP makes the MCP server, whose app may load files from linkOrigin.
func (c *core) newMCP(linkOrigin string) *mcpserver.Server {
	options := mcpserver.Options{
		Version: version,
		Invoker: c.entrance(),
		Allows:  c.guard.Allows,
		Trace:   c.telemetry.FromMeta,
		OpenFile: func(workspace, uri string) (io.ReadCloser, error) {
			file, _, err := c.files.In(workspace).Open(uri)
			return file, err
		},
		Mask:       func(workspace, text string) string { return c.vault.In(workspace).Mask(text) },
		App:        ui.App,
		LinkOrigin: linkOrigin,
	}
	if c.replica != nil {
		options.Replicas = c.bus
	}
	server := mcpserver.New(options)
	c.owners.Resources = server
	return server
}

// close stops the parts, users before what they use.
func (c *core) close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeWait)
	defer cancel()
	err := c.sessions.Close(ctx)
	c.recorder.Close()
	if err := errors.Join(err, c.backend.Close(ctx), c.store.Close(), c.telemetry.Close(ctx)); err != nil {
		slog.Warn("the stop was not clean", "cause", err)
	}
}
