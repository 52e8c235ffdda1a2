package session

import (
	"cmp"
	"context"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/workspace"
)

const (
	// pictureLife lets any number of watchers share one picture.
	pictureLife = 500 * time.Millisecond
	pictureWait = 3 * time.Second
	// inUseFor is how long after its last call a session still gets new pictures.
	inUseFor = 5 * time.Minute
)

// ReadCurrent describes the workspace from memory and the store. It never touches the browser.
func (m *Manager) ReadCurrent(ctx context.Context, call *caps.Call, _ api.ReadCurrentArgs) (*api.Current, error) {
	record, live, inMemory := m.inMemory(call.Workspace)
	if !inMemory {
		stored, err := m.stored(ctx, call.Workspace)
		if fault.Is(err, fault.StorageFailed) {
			stored = workspace.Record{Name: call.Workspace, Problem: err.Error()}
		} else if err != nil {
			return nil, err
		}
		record = m.own(stored)
	}
	current := m.describe(record, live)
	current.Backend, current.Principal = m.opts.Backend.Name(), call.Caller.Principal()
	if current.Settings = record.Settings; record.Session == nil {
		current.Settings, _ = m.resolve(api.SessionSettings{}, record.Chosen)
	}
	return &current, nil
}

// Summary describes a stored record with what this process knows better. It reads no store.
func (m *Manager) Summary(stored workspace.Record) api.Summary {
	record, live, inMemory := m.inMemory(stored.Name)
	if !inMemory {
		record = m.own(stored)
	}
	record.Problem = stored.Problem
	return m.describe(record, live).Summary
}

func (m *Manager) inMemory(name string) (record workspace.Record, open *live, found bool) {
	s := m.seated(name)
	if s == nil {
		return record, nil, false
	}
	s.state.Lock()
	defer s.state.Unlock()
	return s.record, s.live, s.loaded
}

// describe takes a live session if this process holds one. Another process may.
func (m *Manager) describe(record workspace.Record, live *live) api.Current {
	current := api.Current{
		Workspace: record.Name, Live: running(record), Browser: record.Settings.Browser,
		URL: record.URL, Title: record.Title, Capture: record.Settings.Capture, GridTimeout: record.GridTimeout,
		Owner: cmp.Or(record.OwnerName, record.Owner), UsedAt: record.UsedAt, Problem: record.Problem,
	}
	if current.Live {
		current.Version, current.OpenedAt, current.Recording = record.Session.Version, record.Session.OpenedAt, record.Settings.Record
		current.Capturing = current.Capture && live == nil && time.Since(record.UsedAt).Seconds() < float64(record.GridTimeout)
	}
	if live == nil {
		return current
	}
	current.GridTimeout = int(live.watch.Timeout().Seconds())
	if k, held := live.held(); held {
		// A list of workspaces is not masked for each of them, so this is.
		state, mask := k.page.State(), m.opts.Secrets(record.Name).Mask
		current.URL, current.Title, current.Tabs, current.Capturing = mask(state.URL), mask(state.Title), state.Tabs, live.captures
	}
	return current
}

// ReadPicture shows the page of a session that is in use. While a call runs it gives
// the last picture, and it never connects, so it neither delays a call nor keeps a browser alive.
func (m *Manager) ReadPicture(ctx context.Context, call *caps.Call, _ api.ReadPictureArgs) (*api.Picture, error) {
	record, live, _ := m.inMemory(call.Workspace)
	if live == nil || time.Since(record.UsedAt) > inUseFor {
		return &api.Picture{}, nil
	}
	k, held := live.held()
	if !held {
		return &api.Picture{}, nil
	}
	k.picturing.Lock()
	defer k.picturing.Unlock()
	if time.Since(k.picture.At) > pictureLife && !live.seat.busy() {
		ctx, cancel := context.WithTimeout(ctx, pictureWait)
		defer cancel()
		if image, err := k.page.Peek(ctx); err == nil { // A dialog or a busy page allows none.
			k.picture = api.Picture{Image: image, At: time.Now()}
		}
	}
	return new(k.picture), nil
}
