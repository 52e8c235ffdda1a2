package session

import (
	"context"
	"errors"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/workspace"
)

var (
	errEnded    = fault.New(fault.NoSession, "The browser was ended while this call ran, so it may be only partly done. Open another with open_session.")
	errReleased = fault.New(fault.OutcomeUnknown, "This server let go of the browser while the call ran, so it may or may not have happened. Look at the page before repeating an action.")
)

// EndBrowser ends the workspace's session, and with it any call that is using it.
func (m *Manager) EndBrowser(ctx context.Context, call *caps.Call, _ api.EndBrowserArgs) (*api.EndResult, error) {
	ctx = context.WithoutCancel(ctx) // Half an ending helps nobody.
	result := &api.EndResult{}
	err := m.interrupting(ctx, call.Workspace, errEnded, func(s *seat) (err error) {
		if err := s.load(ctx); err != nil {
			return err
		}
		if live := s.current(); live != nil {
			if result.Recording, err = live.end(ctx); err != nil {
				return err
			}
			result.Ended = true
			s.vacate(live, "")
		}
		if s.snapshot().Session != nil { // It ended by itself, and is not to be reopened now.
			s.change(atOnce, func(record *workspace.Record) { record.Session = nil })
		}
		_ = s.save(ctx) // The browser has ended either way, and save tries again.
		return nil
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// Delete ends a workspace's session, and removes its capture, record and site data,
// even damaged ones. It reports whether anything was stored.
func (m *Manager) Delete(ctx context.Context, name string) (existed bool, err error) {
	ctx = context.WithoutCancel(ctx)
	err = m.interrupting(ctx, name, errEnded, func(s *seat) error {
		if err := s.load(ctx); err != nil && !fault.Is(err, fault.StorageFailed) {
			return err
		}
		wasOpen := s.current() != nil
		s.retire(ctx)
		s.unload()
		m.opts.Capture.Delete(name)
		if err := m.opts.Recorder.Delete(name); err != nil {
			return err
		}
		stored, err := m.opts.Store.Delete(ctx, name)
		existed = stored || wasOpen
		return err
	})
	return existed, err
}

// Release lets go of a workspace, cutting its running call short. A Grid session runs on,
// and any process resumes it at the next call. A browser that cannot outlive this process ends.
func (m *Manager) Release(ctx context.Context, name string) error {
	return m.interrupting(ctx, name, errReleased, func(s *seat) (err error) {
		switch live := s.current(); {
		case live == nil:
		case m.sessionsOutliveUs():
			live.watch.Release(ctx)
		default:
			if _, err = live.end(ctx); err != nil {
				live.watch.Abandon()
			}
			s.vacate(live, restarted)
		}
		defer s.unload()
		return errors.Join(err, s.save(ctx))
	})
}
