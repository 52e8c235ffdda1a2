package secret

import (
	"log/slog"
)

// MaskLog masks what was typed in any workspace, for text that belongs to none.
func (v *Vault) MaskLog(text string) string { return v.logs.mask(text) }

// MaskAttr is a slog.HandlerOptions.ReplaceAttr that masks a line's message and values.
func (v *Vault) MaskAttr(_ []string, attr slog.Attr) slog.Attr {
	if kind := attr.Value.Kind(); !v.logs.active() || kind != slog.KindString && kind != slog.KindAny || identifies(attr.Key) {
		return attr
	}
	text := attr.Value.String()
	if bytes, ok := attr.Value.Any().([]byte); ok {
		text = string(bytes)
	}
	if masked := v.MaskLog(text); masked != text {
		attr.Value = slog.StringValue(masked)
	}
	return attr
}

// identifies is true of the keys that say who did what. They never hold a page's text, and masking them would let
// callers blank their own audit lines by typing their name as a password.
func identifies(key string) bool {
	switch key {
	case "workspace", "who", "subject", "username", "tool", "outcome", "code":
		return true
	}
	return false
}
