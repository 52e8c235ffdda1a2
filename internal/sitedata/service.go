package sitedata

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/workspace"
)

// hidden stands for every value, since nothing tells a preference from a token.
const hidden = "•••"

// Sessions is the holder of the live browsers.
type Sessions interface {
	// Flush stores a workspace's latest visits.
	Flush(ctx context.Context, workspace string) error
	// Remask has the secrets that other processes typed in a workspace masked in every answer.
	Remask(ctx context.Context, workspace string) error
}

// Service shows and deletes saved site data and history.
type Service struct {
	store    workspace.Store
	sessions Sessions
}

var _ caps.SiteData = (*Service)(nil)

// New makes the service.
func New(store workspace.Store, sessions Sessions) *Service { return &Service{store, sessions} }

// toShow reads the saved data for an answer. A site may have put a typed secret into a name or a key.
func (s *Service) toShow(ctx context.Context, name string) (workspace.SiteData, error) {
	if err := s.sessions.Remask(ctx, name); err != nil {
		return workspace.SiteData{}, err
	}
	return s.store.SiteData(ctx, name)
}

// ListSites counts what is saved for each site.
func (s *Service) ListSites(ctx context.Context, call *caps.Call, _ api.ListSitesArgs) (*api.SiteList, error) {
	data, err := s.toShow(ctx, call.Workspace)
	if err != nil {
		return nil, err
	}
	counts := map[string]api.SiteCounts{}
	for _, cookie := range data.Cookies {
		site := counts[siteOfCookie(cookie)]
		site.Cookies++
		counts[siteOfCookie(cookie)] = site
	}
	for _, storage := range data.Storage {
		site := counts[siteOfStorage(storage)]
		site.LocalStorage += len(storage.LocalStorage)
		site.SessionStorage += len(storage.SessionStorage)
		site.IndexedDB += len(storage.IndexedDB)
		counts[siteOfStorage(storage)] = site
	}
	list := &api.SiteList{SavedAt: data.SavedAt}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		site := counts[name]
		site.Site, site.URI = name, URI+"/"+url.QueryEscape(name)
		list.Sites = append(list.Sites, site)
	}
	return list, nil
}

// ReadSite names one site's cookies and storage keys.
func (s *Service) ReadSite(ctx context.Context, call *caps.Call, args api.ReadSiteArgs) (*api.SiteDetail, error) {
	data, err := s.toShow(ctx, call.Workspace)
	if err != nil {
		return nil, err
	}
	name := strings.ToLower(args.Site)
	if data = Only(data, func(site string) bool { return site == name }); data.Empty() {
		return nil, fault.New(fault.NotFound, "Nothing is saved for that site. %s lists the sites.", URI)
	}
	for i := range data.Cookies {
		data.Cookies[i].Value = hidden
	}
	for _, storage := range data.Storage {
		for _, items := range []map[string]string{storage.LocalStorage, storage.SessionStorage, storage.IndexedDB} {
			for key := range items {
				items[key] = hidden
			}
		}
	}
	return &api.SiteDetail{Site: name, Cookies: data.Cookies, Storage: data.Storage}, nil
}

// ClearSiteData deletes all that is saved.
func (s *Service) ClearSiteData(ctx context.Context, call *caps.Call, _ api.ClearSiteDataArgs) (*api.Deleted, error) {
	deleted, err := s.store.DeleteSiteData(ctx, call.Workspace)
	return &api.Deleted{Deleted: deleted}, err
}

// ForgetSite deletes what is saved for one site.
func (s *Service) ForgetSite(ctx context.Context, call *caps.Call, args api.ForgetSiteArgs) (*api.Deleted, error) {
	name := strings.ToLower(args.Site)
	data, err := s.store.SiteData(ctx, call.Workspace)
	if err != nil || !slices.Contains(Sites(data), name) {
		return &api.Deleted{}, err
	}
	return &api.Deleted{Deleted: true}, s.store.UpdateSiteData(ctx, call.Workspace, func(data *workspace.SiteData) {
		*data = Only(*data, func(site string) bool { return site != name })
	})
}

// ListHistory lists the origins that calls ended on.
func (s *Service) ListHistory(ctx context.Context, call *caps.Call, _ api.ListHistoryArgs) (*api.History, error) {
	_ = s.sessions.Flush(ctx, call.Workspace) // On a full disk, what is stored can still be listed.
	record, err := s.stored(ctx, call.Workspace)
	return &api.History{Entries: record.History}, err
}

// ClearHistory forgets every visit but that of the open session's page.
func (s *Service) ClearHistory(ctx context.Context, call *caps.Call, _ api.ClearHistoryArgs) (*api.Deleted, error) {
	if err := s.sessions.Flush(ctx, call.Workspace); err != nil {
		return nil, err
	}
	record, err := s.stored(ctx, call.Workspace)
	if err != nil || len(record.History) == 0 {
		return &api.Deleted{}, err
	}
	result := &api.Deleted{}
	_, err = s.store.Update(ctx, call.Workspace, func(record *workspace.Record) {
		before := len(record.History)
		if record.Session == nil {
			record.URL, record.Title = "", ""
		}
		record.History = filter(record.History, func(visit api.Visit) bool { return visit.URL == record.URL })
		result.Deleted = len(record.History) < before
	})
	return result, err
}

// stored returns the record for an answer, or a blank one.
func (s *Service) stored(ctx context.Context, name string) (workspace.Record, error) {
	if err := s.sessions.Remask(ctx, name); err != nil {
		return workspace.Record{}, err
	}
	record, err := s.store.Get(ctx, name)
	if errors.Is(err, workspace.ErrNotFound) {
		err = nil
	}
	return record, err
}
