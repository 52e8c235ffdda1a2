// Package workspace holds what lasts about a workspace: its name, its record and
// its saved site data, in memory, in files or in Redis.
package workspace

import (
	"encoding/json/jsontext"
	"slices"
	"strings"
	"time"

	"github.com/browserflow/browserflow/gen/api"
)

// HistoryLimit is how many origins a history keeps.
const HistoryLimit = 100

// Record is what is known about a workspace between sessions.
type Record struct {
	Name string `json:"-"`
	// Problem says why the stored record cannot be read. Only Store.List sets it.
	Problem string `json:"-"`

	// Owner is the issuer and subject that created the workspace, or empty for the admin's token.
	Owner string `json:"owner,omitzero"`
	// OwnerName is the owner as people know them.
	OwnerName string `json:"owner_name,omitzero"`
	// TeamRoles let others in.
	TeamRoles []string  `json:"team_roles,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	UsedAt    time.Time `json:"used_at"`

	// Settings are the last session's, complete. A reopen uses them all.
	Settings api.SessionSettings `json:"settings,omitzero"`
	// Chosen are the settings that callers asked for, which the next session inherits.
	Chosen api.SessionSettings `json:"chosen,omitzero"`
	// Session is the last session, until a caller ends it. It may since have been reaped.
	Session *Session `json:"session,omitzero"`
	// GridTimeout is the last session's idle timeout in seconds, or 0 if it had none.
	GridTimeout int `json:"grid_timeout,omitzero"`
	// URL and Title are those of the last page.
	URL   string `json:"url,omitzero"`
	Title string `json:"title,omitzero"`
	// Memory is the page package's state, which only that package reads.
	Memory jsontext.Value `json:"memory,omitzero"`
	// Secrets names the secrets that were typed, so that masking survives a restart.
	Secrets []api.SecretRef `json:"secrets,omitempty"`
	// Masked is the values that a running Grid session may show, as the secret package has encrypted them.
	Masked []byte `json:"masked,omitempty"`
	// History has one entry for each origin, newest first.
	History []api.Visit `json:"history,omitempty"`
}

// Session is what another process needs to pick a browser up, or to replace it.
type Session struct {
	// ID is the backend's id. It drives the browser, so it is never logged or shown.
	ID       string    `json:"id"`
	Backend  string    `json:"backend"`
	Version  string    `json:"version,omitzero"`
	OpenedAt time.Time `json:"opened_at"`
	// Over says why the browser is no more, once that is known.
	Over string `json:"over,omitzero"`
	// Origins are those that its calls ended on, newest first.
	Origins []string `json:"origins,omitempty"`
	// Sites are those whose saved data it has restored or saved.
	Sites []string `json:"sites,omitempty"`
}

// Visit puts a visit at the head of the history, in place of its origin's last one.
// Only the newest visit keeps its query and fragment, which often hold tokens.
func (r *Record) Visit(visit api.Visit) {
	if len(r.History) > 0 {
		if end := strings.IndexAny(r.History[0].URL, "?#"); end >= 0 {
			r.History[0].URL = r.History[0].URL[:end]
		}
	}
	others := slices.DeleteFunc(r.History, func(old api.Visit) bool { return old.Origin == visit.Origin })
	r.History = slices.Insert(others[:min(len(others), HistoryLimit-1)], 0, visit)
}

// SiteData is a workspace's saved cookies and storage. It is a credential.
type SiteData struct {
	SavedAt time.Time           `json:"saved_at,omitzero"`
	Cookies []api.Cookie        `json:"cookies,omitempty"`
	Storage []api.OriginStorage `json:"storage,omitempty"`
	// Insecure lists the sites that were saved from a session that accepted bad certificates.
	Insecure []string `json:"insecure,omitempty"`
}

// Empty reports whether there is nothing to restore.
func (d SiteData) Empty() bool { return len(d.Cookies) == 0 && len(d.Storage) == 0 }
