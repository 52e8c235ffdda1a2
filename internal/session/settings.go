package session

import (
	"cmp"
	"time"

	"github.com/browserflow/browserflow/gen/api"
)

func askedFor(args api.OpenSessionArgs) api.SessionSettings {
	return api.SessionSettings{
		Browser: args.Browser, Version: args.Version, Width: args.Width, Height: args.Height, Headless: args.Headless,
		Locale: args.Locale, Timezone: args.Timezone, UserAgent: args.UserAgent,
		Insecure: args.Insecure, Capture: args.Capture, Record: args.Record, RestoreSiteData: &args.RestoreSiteData,
		PageLoadTimeout: args.PageLoadTimeout, ScriptTimeout: args.ScriptTimeout,
	}
}

// inherit fills in settings from an earlier layer. Only those that a caller can set back are
// inherited, and none that weakens a browser or keeps what it shows.
func inherit(settings, from api.SessionSettings) api.SessionSettings {
	settings.Browser = cmp.Or(settings.Browser, from.Browser)
	settings.Width = cmp.Or(settings.Width, from.Width)
	settings.Height = cmp.Or(settings.Height, from.Height)
	settings.Headless = cmp.Or(settings.Headless, from.Headless)
	settings.PageLoadTimeout = cmp.Or(settings.PageLoadTimeout, from.PageLoadTimeout)
	settings.ScriptTimeout = cmp.Or(settings.ScriptTimeout, from.ScriptTimeout)
	return settings
}

// resolve completes what was asked for: first from the workspace's earlier choices, then
// from the operator's defaults. It also returns the choices for the next session.
func (m *Manager) resolve(asked, earlier api.SessionSettings) (settings, chosen api.SessionSettings) {
	asked = inherit(asked, earlier)
	return inherit(asked, m.opts.Defaults), inherit(api.SessionSettings{}, asked)
}

// on reads a setting that is on unless it is turned off.
func on(setting *bool) bool { return setting == nil || *setting }

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
