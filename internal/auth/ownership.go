package auth

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/workspace"
)

// ownerLife bounds how long an owner is remembered, in case someone edits the store by hand.
const ownerLife = 10 * time.Second

type remembered struct {
	record workspace.Record // with only its ownership
	until  time.Time
}

// Sees reports whether the caller may use the workspace with this record. One without an owner is the admin's.
func (g *Guard) Sees(caller caps.Caller, record workspace.Record) bool {
	return caller.Admin || record.Owner != "" && record.Owner == g.owner(caller) || holdsOne(caller, record.TeamRoles)
}

// owner names a caller in a record. A subject is unique only within its issuer, and records outlast a change of issuer.
func (g *Guard) owner(caller caps.Caller) string {
	if caller.Subject == "" {
		return ""
	}
	return g.opts.OIDC.Issuer + " " + caller.Subject
}

func (g *Guard) checkOwnership(ctx context.Context, call *caps.Call, args map[string]any) error {
	caller, capability := call.Caller, call.Capability
	claims := args != nil && stores(capability, args)
	if caller.Admin && !claims { // so the admin can also look at a damaged workspace, and delete it
		return nil
	}
	record, err := g.ownership(ctx, call.Workspace)
	if errors.Is(err, workspace.ErrNotFound) {
		switch {
		case args == nil:
			return nil
		case claims:
			record, err = g.opts.Store.Create(ctx, g.claim(caller, call.Workspace))
		// These two could still be waiting when someone else creates the workspace.
		case capability.OnPage:
			return fault.New(fault.NoSession, "No browser is open in this workspace. Call navigate with a url, or open_session.")
		case capability.Streams:
			return fault.New(fault.NotFound, "There is no workspace named %q. Open a browser in it first.", call.Workspace)
		default:
			return nil
		}
	}
	if err == nil && !g.Sees(caller, record) {
		return fault.New(fault.Forbidden, "The workspace %q belongs to someone else. Use another name.", call.Workspace)
	}
	return err
}

// stores reports whether a call could leave something in a workspace that is empty.
func stores(capability *caps.Capability, args map[string]any) bool {
	if capability.OnPage {
		return capability.Opens && given(args["url"])
	}
	deletes := len(capability.Routes) > 0 && capability.Routes[0].Method == http.MethodDelete
	return !capability.ReadOnly && !deletes
}

func (g *Guard) claim(caller caps.Caller, name string) workspace.Record {
	record := workspace.Record{Name: name, Owner: g.owner(caller), OwnerName: cmp.Or(caller.Username, caller.Subject, caller.Kind)}
	for _, role := range caller.Roles {
		if slices.ContainsFunc(g.opts.Access.TeamRoles, func(pattern string) bool { return matches(pattern, role) }) {
			record.TeamRoles = append(record.TeamRoles, role)
		}
	}
	return record
}

// matches lets * stand for any text. Unlike in path.Match, that includes the slashes in a group's name.
func matches(pattern, role string) bool {
	head, tail, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == role
	}
	rest, begins := strings.CutPrefix(role, head)
	for at := 0; begins && at <= len(rest); at++ {
		if matches(tail, rest[at:]) {
			return true
		}
	}
	return false
}

// ownership returns who owns a workspace, or workspace.ErrNotFound if it is free to claim.
//
// An owner changes only when the workspace is deleted, which first ends its browser. So the owner is remembered
// while this process holds the browser, and the call that opens the next browser finds none and forgets.
func (g *Guard) ownership(ctx context.Context, name string) (workspace.Record, error) {
	live := g.opts.Live != nil && g.opts.Live(name)
	if !live {
		g.owners.Delete(name)
	} else if known, ok := g.owners.Load(name); ok && time.Now().Before(known.(remembered).until) {
		return known.(remembered).record, nil
	}
	// Files are looked at first: whoever is claiming the name writes the record before any file.
	hasFiles := !live && g.hasFiles(name)
	record, err := g.opts.Store.Get(ctx, name)
	if errors.Is(err, workspace.ErrNotFound) && (live || hasFiles) {
		return workspace.Record{}, nil
	}
	if err == nil && live {
		g.owners.Store(name, remembered{workspace.Record{Owner: record.Owner, TeamRoles: record.TeamRoles}, time.Now().Add(ownerLife)})
	}
	return record, err
}

// hasFiles reports whether the workspace's folder holds more than a record on its way.
func (g *Guard) hasFiles(name string) bool {
	entries, err := os.ReadDir(workspace.Dir(g.opts.DataDir, name))
	return err != nil && !errors.Is(err, fs.ErrNotExist) ||
		slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !strings.HasPrefix(entry.Name(), "record.") })
}
