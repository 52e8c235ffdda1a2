package webdriver

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/browserflow/browserflow/internal/backend"
)

// The capabilities that hold each browser's own options.
const (
	ChromeOptions  = "goog:chromeOptions"
	FirefoxOptions = "moz:firefoxOptions"
)

// Capabilities is a JSON object, with lists as []any.
type Capabilities map[string]any

// Host is what a backend knows of the machine that runs the browser.
type Host struct {
	// Root means that the browser runs as root, where Chrome cannot have its sandbox.
	Root bool
	// StockNavigation leaves on the Chrome features that make navigation slower.
	StockNavigation bool
	// Capabilities are the backend's own.
	Capabilities Capabilities
}

// For builds the capabilities of a session. The operator's win over ours, but
// for those that nothing would work without.
func For(spec backend.Spec, host Host) Capabilities {
	capabilities := Capabilities{"acceptInsecureCerts": spec.Insecure}
	if spec.Browser == backend.Firefox {
		capabilities[FirefoxOptions] = firefoxOptions(spec)
	} else {
		capabilities[ChromeOptions] = chromeOptions(spec, host)
	}
	merge(capabilities, host.Capabilities)
	merge(capabilities, spec.Capabilities)
	capabilities["webSocketUrl"] = true
	// A plain "ignore" would accept leave-page prompts, and show native file pickers.
	capabilities["unhandledPromptBehavior"] = map[string]any{"default": "ignore", "beforeUnload": "ignore", "file": "dismiss"}
	return capabilities
}

// Request is the body that asks for a session.
func (c Capabilities) Request() any {
	return map[string]any{"capabilities": map[string]any{"alwaysMatch": c}}
}

// merge adds from to into: objects key by key, and lists end to end. It never changes from.
func merge(into, from map[string]any) {
	for key, value := range from {
		switch value := value.(type) {
		case map[string]any:
			object, ok := into[key].(map[string]any)
			if !ok {
				object = map[string]any{}
				into[key] = object
			}
			merge(object, value)
		case []any:
			list, _ := into[key].([]any)
			into[key] = append(list, value...)
		default:
			into[key] = value
		}
	}
}

func chromeOptions(spec backend.Spec, host Host) map[string]any {
	args, prefs := chromeArgs(), chromePrefs()
	disabled := chromeBackgroundFeatures + "," + chromeToolbarFeatures
	if !host.StockNavigation {
		disabled += "," + chromeNavigationFeatures
	}
	args = append(args, "--disable-features="+disabled)
	if host.Root {
		args = append(args, "--no-sandbox")
	}
	if spec.Headless {
		args = append(args, "--headless")
	}
	if spec.Width > 0 && spec.Height > 0 {
		args = append(args, fmt.Sprintf("--window-size=%d,%d", spec.Width, spec.Height))
		if spec.Headless {
			// Its screen would be 800 by 600, smaller than the page, which sites take for a tablet's.
			args = append(args, fmt.Sprintf("--screen-info={%dx%d}", spec.Width, spec.Height))
		}
	}
	if spec.Locale != "" {
		args = append(args, "--lang="+spec.Locale, "--accept-lang="+languages(spec.Locale))
		prefs["intl.accept_languages"] = languages(spec.Locale)
	}
	return map[string]any{"args": args, "prefs": prefs}
}

func firefoxOptions(spec backend.Spec) map[string]any {
	args, prefs := []any{}, firefoxPrefs()
	maps.Copy(prefs, firefoxBackgroundPrefs())
	if spec.Headless {
		args = append(args, "--headless")
	} else {
		// Firefox ignores what unhandledPromptBehavior says of files, and would leave a native picker over its window.
		prefs["remote.bidi.dismiss_file_pickers.enabled"] = true
	}
	if spec.Width > 0 && spec.Height > 0 {
		args = append(args, "--width", strconv.Itoa(spec.Width), "--height", strconv.Itoa(spec.Height))
	}
	if spec.Locale != "" {
		prefs["intl.accept_languages"] = languages(spec.Locale)
	}
	return map[string]any{"args": args, "prefs": prefs}
}

// languages lists a locale and then its bare language, as a browser set to it would.
func languages(locale string) string {
	if language, _, regional := strings.Cut(locale, "-"); regional {
		return locale + "," + language
	}
	return locale
}
