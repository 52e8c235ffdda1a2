package session

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/page"
	"github.com/browserflow/browserflow/internal/sitedata"
	"github.com/browserflow/browserflow/internal/workspace"
)

// OpenSession replaces the workspace's session, and visits the first page.
func (m *Manager) OpenSession(ctx context.Context, call *caps.Call, args api.OpenSessionArgs) (*api.OpenResult, error) {
	if strings.TrimSpace(args.URL) != "" {
		if _, err := page.ParseURL(args.URL); err != nil {
			return nil, err
		}
	}
	result := &api.OpenResult{Capture: args.Capture, Recording: args.Record}
	err := m.inTurn(ctx, call.Workspace, func(s *seat, ctx context.Context) error {
		if err := s.load(ctx); err != nil {
			return err
		}
		if err := s.openAnew(ctx, call, askedFor(args)); err != nil {
			return err
		}
		record := s.snapshot()
		result.Browser, result.Restored = record.Settings.Browser, record.Session.Sites
		_, err := s.lend(ctx, call, false, func(ctx context.Context, k *link) (caps.Reported, error) {
			if strings.TrimSpace(args.URL) == "" {
				result.URL = k.page.State().URL
				return result, nil
			}
			visited, err := k.page.Navigate(ctx, call, api.NavigateArgs{URL: args.URL})
			if err != nil {
				return nil, err
			}
			result.Report = visited.Report
			return result, nil
		})
		if err != nil && s.current() != nil {
			return withNote(err, "The browser is open.")
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// opening is one browser's start.
type opening struct {
	settings, chosen api.SessionSettings
	// replaces is the session that this one reopens. It is nil when the caller asked for a new one.
	replaces *workspace.Session
	progress func(done, total int, message string)
}

func (s *seat) openAnew(ctx context.Context, call *caps.Call, asked api.SessionSettings) error {
	settings, chosen := s.resolve(asked, s.snapshot().Chosen)
	return s.open(ctx, opening{settings: settings, chosen: chosen, progress: call.Progress})
}

func (s *seat) reopen(ctx context.Context, call *caps.Call, record workspace.Record) error {
	return s.open(ctx, opening{settings: record.Settings, chosen: record.Chosen, replaces: record.Session, progress: call.Progress})
}

// open starts a browser and makes it the seat's. Where there is room for both, the old
// one ends only once the new one works, so that a refused setting costs nothing.
func (s *seat) open(ctx context.Context, o opening) error {
	data, warnings, err := s.dataToRestore(ctx, o)
	if err != nil {
		return err
	}
	browser, err := s.launch(ctx, o)
	if err != nil {
		return err
	}
	info, before := browser.Info(), s.snapshot()
	o.settings.Browser = api.BrowserKind(info.Kind)
	opened := s.newLive(info.ID, o.settings)
	opened.browser = browser

	k, skipped, err := opened.prepare(ctx, o.settings, data, memoryOf(before).ForNewBrowser())
	if err == nil {
		s.retire(ctx)
		if o.replaces == nil {
			s.opts.Capture.Discard(s.name)
		}
		if err = opened.observe(ctx, k); err != nil {
			k.Abort()
		}
	}
	if err != nil {
		return opened.discard(ctx, err)
	}

	opened.news.warnings = warnings
	if len(skipped) > 0 {
		opened.news.warn("Some saved site data was not restored (" + strings.Join(skipped[:min(len(skipped), 5)], "; ") + ").")
	}
	s.change(atOnce, func(record *workspace.Record) {
		if o.replaces != nil {
			opened.news.reopened, opened.returnTo = o.replaces.Over, record.URL
		} else {
			record.URL, record.Title = "", ""
		}
		record.Settings, record.Chosen, record.UsedAt = o.settings, o.chosen, time.Now()
		record.GridTimeout = int(info.IdleTimeout.Seconds())
		record.Memory = encodeMemory(k.page.Memory())
		record.Session = &workspace.Session{
			ID: info.ID, Backend: s.opts.Backend.Name(), Version: info.Version, OpenedAt: time.Now(), Sites: sitedata.Sites(data),
		}
		s.live = opened
		opened.watch = s.monitor.Opened(opened.monitored(info.IdleTimeout), k)
	})
	return nil
}

func (s *seat) launch(ctx context.Context, o opening) (backend.Browser, error) {
	spec := backend.Spec{
		Browser: string(o.settings.Browser), Version: o.settings.Version, Locale: o.settings.Locale, Workspace: s.name,
		Headless: on(o.settings.Headless), Insecure: o.settings.Insecure, Width: o.settings.Width, Height: o.settings.Height,
		Capabilities: s.opts.Capabilities, Progress: o.progress,
	}
	if o.settings.Record {
		gridFilms, err := s.opts.Recorder.Prepare()
		if err != nil {
			return nil, err
		}
		spec.Record, spec.Headless = gridFilms, spec.Headless && !gridFilms // A Grid films its node's display.
	}
	if s.local {
		if browser, err := s.opts.Backend.Open(ctx, spec); !fault.Is(err, fault.Busy) || s.current() == nil {
			return browser, err
		}
	}
	// A Grid would queue the new session behind the old one, or start a node for it.
	s.retire(ctx)
	return s.opts.Backend.Open(ctx, spec)
}

// prepare connects to a new browser and restores its site data, before anything watches it.
func (l *live) prepare(ctx context.Context, settings api.SessionSettings, data workspace.SiteData, memory page.Memory) (*link, []string, error) {
	conn, err := l.dial(ctx)
	if err != nil {
		return nil, nil, err
	}
	skipped, err := sitedata.Restore(ctx, conn, data)
	if err != nil {
		conn.Abort()
		return nil, nil, err
	}
	k, err := l.attach(ctx, conn, settings, memory)
	return k, skipped, err
}

// discard quits a browser whose opening failed, even if its caller has left, and codes the failure.
func (l *live) discard(ctx context.Context, cause error) error {
	if l.films {
		l.seat.opts.Recorder.Discard(l.id)
	}
	if err := l.browser.Quit(context.WithoutCancel(ctx)); err != nil {
		slog.Warn("a browser that failed to open was not ended; the Grid will reap it", "workspace", l.seat.name, "cause", err)
	}
	return unreachable(ctx, cause)
}

// unreachable codes a failure to get hold of a browser. Nothing has been done in it.
func unreachable(ctx context.Context, cause error) error {
	_, coded := errors.AsType[*fault.Error](cause)
	if ctx.Err() != nil || (coded && !errors.Is(cause, bidi.ErrClosed)) {
		return cause
	}
	return fault.New(fault.BackendUnavailable, "The browser did not answer as it was being set up. Try again, or start anew with open_session.").Because(cause)
}

// retire ends the seat's session to make way for another. One that cannot be reached must not block that.
func (s *seat) retire(ctx context.Context) {
	old := s.current()
	if old == nil {
		return
	}
	if _, err := old.end(context.WithoutCancel(ctx)); err != nil {
		slog.Warn("a replaced browser was not ended; the Grid will reap it", "workspace", s.name, "cause", err)
		old.watch.Abandon()
	}
	s.vacate(old, "")
}
