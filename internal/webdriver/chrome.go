package webdriver

// Chrome features that we turn off.
const (
	// These call Google's services, or look for devices on the network.
	chromeBackgroundFeatures = "AutofillServerCommunication,NetworkTimeServiceQuerying,OptimizationHints," +
		"MediaRouter,DialMediaRouteProvider,Translate,PreconnectToSearch,AimEnabled,AimServerEligibilityEnabled"
	// These draw the toolbar as web pages, each in a process that slows the start. No page can tell.
	chromeToolbarFeatures = "InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup," +
		"WebUIOmniboxFullPopup,PreloadTopChromeWebUI"
	// These give each document a new frame host, which slows navigation. Without
	// the second, going back loads a page again instead of thawing it.
	chromeNavigationFeatures = "RenderDocument,BackForwardCache"
)

// chromeNowhere stands in for a service that has no switch. Chrome refuses port 0 without a connection.
const chromeNowhere = "http://localhost:0/"

// chromeArgs adds to what chromedriver passes, which already turns off first-run
// pages, sync, the keyring and the throttling of background tabs.
func chromeArgs() []any {
	return []any{
		// Containers give /dev/shm too little room for a large page.
		"--disable-dev-shm-usage",
		"--disable-breakpad",
		"--disable-component-extensions-with-background-pages",
		"--disable-component-update",
		"--disable-domain-reliability",
		"--disable-field-trial-config",
		"--disable-search-engine-choice-screen",
		"--no-default-browser-check",
		"--component-updater=url-source=" + chromeNowhere,
		"--gaia-url=" + chromeNowhere,
		"--gcm-checkin-url=" + chromeNowhere,
	}
}

func chromePrefs() map[string]any {
	return map[string]any{
		// Without it, a page's second download vanishes.
		"profile.default_content_setting_values.automatic_downloads": 1,
		"download.prompt_for_download":                               false,
		"download_bubble.partial_view_enabled":                       false,
		"plugins.always_open_pdf_externally":                         true,
		// The bubbles of these swallow input.
		"credentials_enable_service":              false,
		"profile.password_manager_enabled":        false,
		"profile.password_manager_leak_detection": false,
		"autofill.profile_enabled":                false,
		"autofill.credit_card_enabled":            false,
		"translate.enabled":                       false,
	}
}
