package webdriver

// firefoxNowhere stands in for a service that has no switch.
const firefoxNowhere = "data:,"

// firefoxPrefs adds to the preferences that Firefox sets for itself under remote
// control, and repeats those that it reads before it has set them.
func firefoxPrefs() map[string]any {
	return map[string]any{
		// Start on one blank tab.
		"browser.startup.page":                               0,
		"browser.startup.homepage":                           "about:blank",
		"browser.startup.homepage_override.mstone":           "ignore",
		"startup.homepage_welcome_url":                       "about:blank",
		"browser.aboutwelcome.enabled":                       false,
		"browser.preonboarding.enabled":                      false,
		"termsofuse.bypassNotification":                      true,
		"browser.newtabpage.enabled":                         false,
		"browser.newtab.preload":                             false,
		"browser.shell.checkDefaultBrowser":                  false,
		"browser.sessionstore.resume_from_crash":             false,
		"toolkit.startup.max_resumed_crashes":                -1,
		"datareporting.policy.dataSubmissionEnabled":         false,
		"browser.translations.enable":                        false,
		"signon.rememberSignons":                             false,
		"signon.autofillForms":                               false,
		"signon.generation.enabled":                          false,
		"security.insecure_field_warning.contextual.enabled": false,
		"extensions.formautofill.addresses.enabled":          false,
		"extensions.formautofill.creditCards.enabled":        false,
		"browser.formfill.enable":                            false,

		// Save each download without a question, a panel or a viewer.
		"browser.download.folderList":      2,
		"browser.download.useDownloadDir":  true,
		"browser.download.alwaysOpenPanel": false,
		"pdfjs.disabled":                   true,

		// The profile is thrown away, so its databases need not wait for the disk.
		"toolkit.storage.synchronous": 0,

		// A window without the desktop's focus would fire no focus, blur or change events.
		"focusmanager.testmode": true,
	}
}

// firefoxBackgroundPrefs turn off what Firefox fetches or reports by itself.
func firefoxBackgroundPrefs() map[string]any {
	return map[string]any{
		"app.normandy.enabled":                                       false,
		"app.update.disabledForTesting":                              true,
		"browser.newtabpage.activity-stream.feeds.system.topstories": false,
		"browser.newtabpage.activity-stream.showSponsoredTopSites":   false,
		"browser.region.network.url":                                 "",
		"browser.region.update.enabled":                              false,
		"browser.safebrowsing.blockedURIs.enabled":                   false,
		"browser.safebrowsing.downloads.enabled":                     false,
		"browser.safebrowsing.malware.enabled":                       false,
		"browser.safebrowsing.phishing.enabled":                      false,
		"browser.safebrowsing.provider.mozilla.updateURL":            "",
		"browser.search.update":                                      false,
		"browser.topsites.contile.enabled":                           false,
		"datareporting.healthreport.uploadEnabled":                   false,
		"datareporting.usage.uploadEnabled":                          false,
		"dom.push.connection.enabled":                                false,
		"extensions.blocklist.enabled":                               false,
		"extensions.getAddons.cache.enabled":                         false,
		"extensions.systemAddon.update.enabled":                      false,
		"extensions.update.enabled":                                  false,
		"media.gmp-manager.updateEnabled":                            false,
		"network.captive-portal-service.enabled":                     false,
		"network.connectivity-service.enabled":                       false,
		"network.trr.mode":                                           5,
		"services.settings.server":                                   firefoxNowhere + "#remote-settings-dummy/v1",
		"telemetry.fog.test.localhost_port":                          -1,
		"toolkit.telemetry.server":                                   firefoxNowhere,
	}
}
