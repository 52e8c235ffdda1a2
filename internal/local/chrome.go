package local

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/webdriver"
)

// startChrome tries the likeliest driver first, and compares versions only if
// that fails: asking Chrome for its version would slow every cold start.
func (b *Backend) startChrome(ctx context.Context, chrome program, spec backend.Spec) (*browser, error) {
	var tried string
	var failure error
	if drivers := b.drivers(chrome); len(drivers) > 0 {
		var started *browser
		tried = drivers[0]
		if started, failure = b.startDriven(ctx, chrome, tried, spec); failure == nil || ctx.Err() != nil {
			return started, failure
		}
	}
	driver, err := b.matchingDriver(ctx, chrome, spec)
	switch {
	case err != nil:
		return nil, err
	// A driver takes a free IPv6 port, and gives up if IPv4 has that number in use.
	case driver == tried && !strings.Contains(failure.Error(), "port not available"):
		return nil, failure
	}
	return b.startDriven(ctx, chrome, driver, spec)
}

func (b *Backend) startDriven(ctx context.Context, chrome program, driver string, spec backend.Spec) (*browser, error) {
	started, err := b.newBrowser(chrome)
	if err != nil {
		return nil, err
	}
	capabilities := webdriver.For(spec, webdriver.Host{
		Root:            os.Geteuid() == 0,
		StockNavigation: b.opts.StockNavigation,
		Capabilities: webdriver.Capabilities{webdriver.ChromeOptions: map[string]any{
			"binary": chrome.path,
			// With a pipe, Chrome opens no debugging port, and ends when its driver does.
			"args": []any{"--remote-debugging-pipe", "--user-data-dir=" + started.profile()},
		}},
	})
	if err := started.runDriver(ctx, driver, capabilities); err != nil {
		started.discard()
		return nil, err
	}
	b.driver.Store(&driver)
	return started, nil
}

func (b *browser) runDriver(ctx context.Context, driver string, capabilities webdriver.Capabilities) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	// A driver runs any program that it is asked to, and takes requests from
	// pages on localhost. They cannot guess this path.
	base := rand.Text()
	listening, err := b.process.Start(ctx, b.command(driver, "--port=0", "--url-base="+base), regexp.MustCompile(`started successfully on port (\d+)`))
	if err != nil {
		return fmt.Errorf("its driver %s: %w", driver, err)
	}
	client := webdriver.Client{
		URL:  &url.URL{Scheme: "http", Host: "127.0.0.1:" + listening[1], Path: "/" + base},
		HTTP: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}},
	}
	session, err := client.NewSession(ctx, capabilities)
	if err != nil {
		return err
	}
	address, ok := session.Capabilities.WebSocketURL.(string)
	if !ok {
		return errors.New("it is too old for WebDriver BiDi")
	}
	b.address, b.info.Version, b.info.Reconnects = address, session.Capabilities.BrowserVersion, true
	if b.lifeline, err = bidi.Dial(ctx, address, bidi.Options{}); err != nil {
		return err
	}
	return b.separateDownloads(ctx)
}

// separateDownloads moves on to a new folder as each download begins, so that none replaces another.
func (b *browser) separateDownloads(ctx context.Context) error {
	const began = "browsingContext.downloadWillBegin"
	count := 0
	b.lifeline.Listen("download folders", []string{began}, func(bidi.Event) {
		count++
		// If it fails, the folder in use still works.
		_ = webdriver.SaveDownloads(context.Background(), b.lifeline, b.downloadFolder(count))
	})
	subscribed := b.lifeline.Send(ctx, "session.subscribe", map[string]any{"events": []string{began}})
	return errors.Join(webdriver.SaveDownloads(ctx, b.lifeline, b.downloadFolder(0)), subscribed.Err(ctx))
}
