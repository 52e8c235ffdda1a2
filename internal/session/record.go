package session

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/internal/workspace"
)

// No call waits for the store. A change is written behind it, within one of these times.
const (
	atOnce    = 0
	soon      = 100 * time.Millisecond // what a reopen needs
	atLeisure = time.Second
	// saveTimeout bounds a write that no caller waits for, and saveRetry follows one that failed.
	saveTimeout = 15 * time.Second
	saveRetry   = 3 * time.Second
)

// restarted is the fate of a session that ended with the process that held it.
const restarted = "restarted"

func running(record workspace.Record) bool { return record.Session != nil && record.Session.Over == "" }

// editSession changes a copy of the record's session, if it has one.
func editSession(record *workspace.Record, change func(*workspace.Session)) {
	if record.Session != nil {
		session := *record.Session
		change(&session)
		record.Session = &session
	}
}

// own is a stored record as it applies to this process.
func (m *Manager) own(record workspace.Record) workspace.Record {
	record.History = nil
	if m.opts.Private {
		return workspace.Record{Name: record.Name, Problem: record.Problem, Owner: record.Owner, OwnerName: record.OwnerName, Chosen: record.Chosen}
	}
	if running(record) && (m.local || record.Session.Backend != m.opts.Backend.Name()) {
		editSession(&record, func(session *workspace.Session) { session.Over = restarted })
	}
	return record
}

// stored reads a workspace's record, which is blank if there is none, and masks the secrets that it names.
func (m *Manager) stored(ctx context.Context, name string) (workspace.Record, error) {
	record, err := m.opts.Store.Get(ctx, name)
	if errors.Is(err, workspace.ErrNotFound) {
		err = nil
	}
	record.Name = name
	secrets := m.opts.Secrets(name)
	secrets.Remask(record.Secrets)
	if m.sessionsOutliveUs() {
		if unreadable := secrets.Unseal(record.Masked); unreadable != nil {
			slog.Warn("passwords that an earlier process typed are no longer masked", "workspace", name, "cause", unreadable)
		}
	}
	return record, err
}

// Remask masks the secrets that other processes have typed in a workspace. Stored data may hold them.
func (m *Manager) Remask(ctx context.Context, name string) error {
	_, err := m.stored(ctx, name)
	return err
}

// load reads the record once, and picks up the Grid session that it names. It needs the turn.
func (s *seat) load(ctx context.Context) error {
	if s.loaded {
		return nil
	}
	record, err := s.stored(ctx, s.name)
	if err != nil {
		return err
	}
	record = s.own(record)

	s.state.Lock()
	defer s.state.Unlock()
	s.record, s.loaded = record, true
	if running(record) {
		s.live = s.newLive(record.Session.ID, record.Settings)
		s.live.watch = s.monitor.Adopt(s.live.monitored(time.Duration(record.GridTimeout)*time.Second), record.UsedAt)
	}
	return nil
}

// unload forgets the record, with any change that is not stored. It needs the turn.
func (s *seat) unload() {
	s.saving.Lock()
	defer s.saving.Unlock()
	s.state.Lock()
	defer s.state.Unlock()
	s.record, s.loaded, s.live, s.saved = workspace.Record{}, false, nil, s.changes
	s.cancelSave()
}

// change edits the record, and has it stored within the given time.
func (s *seat) change(within time.Duration, edit func(*workspace.Record)) {
	s.state.Lock()
	defer s.state.Unlock()
	edit(&s.record)
	s.changed(within)
}

// changed needs s.state.
func (s *seat) changed(within time.Duration) {
	s.changes++
	if s.saveFailing {
		within = saveRetry
	}
	if due := time.Now().Add(within); s.saveTimer == nil || due.Before(s.saveDue) {
		s.cancelSave()
		s.saveTimer, s.saveDue = time.AfterFunc(within, s.saveOrRetry), due
	}
}

// cancelSave needs s.state.
func (s *seat) cancelSave() {
	if s.saveTimer != nil {
		s.saveTimer.Stop()
		s.saveTimer = nil
	}
}

func (s *seat) saveOrRetry() {
	ctx, cancel := context.WithTimeout(s.life, saveTimeout)
	defer cancel()
	_ = s.Flush(ctx, s.name) // save logs a failure, and tries again.
}

// Flush stores what is not yet stored of a workspace's record.
func (m *Manager) Flush(ctx context.Context, name string) error {
	s := m.sit(name)
	defer s.leave()
	return s.save(ctx)
}

func (s *seat) save(ctx context.Context) error {
	s.saving.Lock()
	defer s.saving.Unlock()
	s.state.Lock()
	s.cancelSave()
	ours, changes, clean := s.record, s.changes, s.changes == s.saved
	ours.History = slices.Clone(ours.History)
	s.state.Unlock()
	if clean {
		return nil
	}
	// Values are stored only for as long as a browser that may show them can pass to another process.
	if ours.Masked = nil; s.sessionsOutliveUs() && running(ours) {
		ours.Masked = s.opts.Secrets(s.name).Seal()
	}

	_, err := s.opts.Store.Update(ctx, s.name, func(stored *workspace.Record) { s.merge(ours, stored) })

	s.state.Lock()
	defer s.state.Unlock()
	if err == nil {
		s.saved, s.saveFailing = changes, false
		s.record.History = slices.DeleteFunc(s.record.History, func(visit api.Visit) bool {
			return slices.ContainsFunc(ours.History, func(stored api.Visit) bool { return stored.Origin == visit.Origin && stored.At.Equal(visit.At) })
		})
	} else if s.life.Err() == nil {
		if !s.saveFailing {
			slog.Warn("a workspace's record was not stored; trying again", "workspace", s.name, "cause", err)
		}
		s.saveFailing = true
		s.changed(saveRetry)
	}
	return err
}

// merge writes the fields that this process is in charge of, and leaves the others.
func (m *Manager) merge(ours workspace.Record, stored *workspace.Record) {
	stored.Chosen = ours.Chosen
	if ours.UsedAt.After(stored.UsedAt) {
		stored.UsedAt = ours.UsedAt
	}
	for _, visit := range slices.Backward(ours.History) {
		stored.Visit(visit)
	}
	for _, used := range ours.Secrets {
		if !slices.Contains(stored.Secrets, used) {
			stored.Secrets = append(stored.Secrets, used)
		}
	}
	if !m.opts.Private {
		stored.Session, stored.Settings, stored.GridTimeout = ours.Session, ours.Settings, ours.GridTimeout
		stored.URL, stored.Title, stored.Memory, stored.Masked = ours.URL, ours.Title, ours.Memory, ours.Masked
	}
}
