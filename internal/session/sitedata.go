package session

import (
	"context"
	"slices"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/sitedata"
	"github.com/browserflow/browserflow/internal/workspace"
)

// SaveSiteData stores the browser's cookies and storage for every later session.
func (m *Manager) SaveSiteData(ctx context.Context, call *caps.Call, _ api.SaveSiteDataArgs) (*api.SiteDataSaved, error) {
	s := m.sit(call.Workspace)
	defer s.leave()
	result, err := m.with(ctx, call, false, s.saveSiteData)
	if err != nil {
		return nil, err
	}
	return result.(*api.SiteDataSaved), nil
}

func (s *seat) saveSiteData(ctx context.Context, k *link) (caps.Reported, error) {
	state := k.page.State()
	if state.Dialog {
		return nil, fault.New(fault.DialogOpen, "A dialog is open, so the page's storage cannot be read. Answer it with the dialog tool first.")
	}
	s.remember(k)
	record := s.snapshot()
	here, _ := visitOf(state, s.opts.Secrets(s.name).Mask)
	snapshot, err := sitedata.Read(ctx, sitedata.Source{
		Conn: k.conn, Browser: record.Settings.Browser, Tab: state.Context, Origin: here.Origin, Spare: k.page.Spare,
		Origins: record.Session.Origins, Sites: record.Session.Sites, Insecure: record.Settings.Insecure,
	})
	if err != nil {
		return nil, err
	}
	if err := s.opts.Store.UpdateSiteData(ctx, s.name, snapshot.MergeInto); err != nil {
		return nil, err
	}

	sites := sitedata.Sites(snapshot.Data)
	s.change(atOnce, func(record *workspace.Record) {
		editSession(record, func(session *workspace.Session) {
			session.Sites = slices.Compact(slices.Sorted(slices.Values(slices.Concat(session.Sites, snapshot.Replaced))))
		})
	})
	_ = s.save(ctx) // The login is stored, and save tries again.
	return &api.SiteDataSaved{Cookies: len(snapshot.Data.Cookies), Sites: sites, Skipped: snapshot.Skipped(), URI: sitedata.URI}, nil
}

// dataToRestore reads the saved data that a new browser is to have, and says what it must do without.
func (s *seat) dataToRestore(ctx context.Context, o opening) (data workspace.SiteData, warnings []string, err error) {
	if !on(o.settings.RestoreSiteData) && o.replaces == nil {
		return data, nil, nil
	}
	if data, err = s.opts.Store.SiteData(ctx, s.name); err == nil && !data.Empty() {
		err = s.Remask(ctx, s.name)
	}
	if fault.Is(err, fault.StorageFailed) {
		return workspace.SiteData{}, []string{"No site data was restored. " + err.Error()}, nil
	}
	if err != nil {
		return data, nil, err
	}
	if !on(o.settings.RestoreSiteData) { // A session that began clean gets back only what it saved itself.
		data = sitedata.Only(data, func(site string) bool { return slices.Contains(o.replaces.Sites, site) })
	}
	if o.settings.Insecure { // Whoever presents a bad certificate would be sent the login.
		allowed := sitedata.Only(data, func(site string) bool { return slices.Contains(data.Insecure, site) })
		if len(sitedata.Sites(allowed)) < len(sitedata.Sites(data)) {
			warnings = append(warnings, "An insecure session restores only the site data that an insecure session saved.")
		}
		data = allowed
	}
	return data, warnings, nil
}
