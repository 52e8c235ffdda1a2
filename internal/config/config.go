// Package config reads the settings: defaults, then a YAML file, then the
// environment, then flags, all from the one table in table.go.
package config

//go:generate go run ./gendocs ../../wiki/settings.md

import (
	"log/slog"
	"time"
)

// Config holds every setting. The table says what each one means.
type Config struct {
	Host          string
	Port          int
	RoutePrefix   string // "" or "/a/b", with no slash at the end
	PublicBaseURL string // with no slash at the end, as every URL but OIDC's
	AdvertiseURL  string
	AllowedHosts  []string
	LinkTTL       time.Duration
	LogLevel      slog.Level
	LogFormat     string

	Data     struct{ Dir string }
	Auth     struct{ Token string } // empty unless configured; see Config.Token
	Security struct{ FrameAncestors []string }
	Files    struct{ Quota int64 }
	Capture  struct{ TTL time.Duration }
	Redis    struct{ URL, Prefix string }

	Workspace struct {
		Store string
		TTL   time.Duration
	}
	Session struct {
		Browser                        string
		Width, Height                  int
		Headless, StockNavigation      bool
		PageLoadTimeout, ScriptTimeout time.Duration
		Capabilities                   map[string]any
	}
	Local struct {
		Chrome, Chromedriver, Firefox string
		MaxSessions                   int
		IdleTimeout                   time.Duration
		Download, Spare               bool
	}
	Grid struct {
		URL           string
		QueueWait     time.Duration
		EndAtDeadline bool
	}
	Secrets struct {
		Dirs    []string
		Entries map[string]SecretEntry
	}
	Recording struct {
		Dir, FFmpeg  string
		Wait, Settle time.Duration
	}
	OIDC struct {
		Issuer, Audience, JWKSURI, RolesClaim, ClientID string
		Roles, AdminRoles, Scopes                       []string
	}
	Access struct {
		TeamRoles       []string
		Surfaces, Tools map[string][]string
	}
	Telemetry struct{ Metrics, Audit bool }

	given map[string]input // by key; a setting left at its default is absent
}

// SecretEntry defines a secret, or adds to the one of that name in secrets.dirs.
type SecretEntry struct {
	Description  string               `yaml:"description"`
	AllowedURLs  []string             `yaml:"allowed_urls"`
	Roles        []string             `yaml:"roles"`
	AllowScripts *bool                `yaml:"allow_scripts"`
	Keys         map[string]SecretKey `yaml:"keys"`
}

// SecretKey says where one value of a secret comes from.
type SecretKey struct {
	File  string `yaml:"file"`
	Env   string `yaml:"env"`
	Value string `yaml:"value"`
	TOTP  bool   `yaml:"totp"`
}

// IsSet reports whether the file, the environment or a flag gave the setting,
// for those whose default depends on the command.
func (c *Config) IsSet(key string) bool {
	_, given := c.given[key]
	return given
}
