package local

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/webdriver"
)

func (b *Backend) startFirefox(ctx context.Context, firefox program, spec backend.Spec) (*browser, error) {
	started, err := b.newBrowser(firefox)
	if err != nil {
		return nil, err
	}
	cachedBuild := unpackTemplate(b.templatePath(firefox), started.profile())
	build, err := started.runFirefox(ctx, spec)
	if err != nil {
		started.discard()
		return nil, err
	}
	if build != cachedBuild {
		started.staleBuild = build
	}
	return started, nil
}

// runFirefox does geckodriver's work: it applies Firefox's options, starts it and
// asks for a session. It returns the id of Firefox's build.
func (b *browser) runFirefox(ctx context.Context, spec backend.Spec) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	capabilities := webdriver.For(spec, webdriver.Host{
		Capabilities: webdriver.Capabilities{webdriver.FirefoxOptions: map[string]any{
			"prefs": map[string]any{"browser.download.dir": b.downloadFolder(0)},
		}},
	})
	options, err := takeFirefoxOptions(capabilities)
	if err != nil {
		return "", unavailable("session.capabilities has a wrong %s: %v.", webdriver.FirefoxOptions, err)
	}
	if err := os.WriteFile(filepath.Join(b.profile(), "user.js"), options.userJS(), 0o600); err != nil {
		return "", err
	}

	cmd := b.command(b.program.path, append(options.Args, "--remote-debugging-port=0", "--no-remote", "--profile", b.profile())...)
	switch runtime.GOOS {
	case "windows":
		cmd.Args = append(cmd.Args, "--wait-for-browser")
	case "darwin":
		cmd.Args = append(cmd.Args, "--foreground")
	}
	// The template may come from a newer Firefox, which would be met with a dialog.
	cmd.Env = append(cmd.Env, "MOZ_ALLOW_DOWNGRADE=1", "MOZ_CRASHREPORTER_DISABLE=1", "MOZ_REMOTE_SETTINGS_DEVTOOLS=1")
	for name, value := range options.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	listening, err := b.process.Start(ctx, cmd, regexp.MustCompile(`WebDriver BiDi listening on (ws://\S+)`))
	if err != nil {
		return "", err
	}
	if b.lifeline, err = bidi.Dial(ctx, listening[1]+"/session", bidi.Options{}); err != nil {
		return "", err
	}
	session, err := b.lifeline.Call[webdriver.Session](ctx, "session.new", capabilities.Request())
	if err != nil {
		return "", err
	}
	b.info.Version = session.Capabilities.BrowserVersion
	return session.Capabilities.FirefoxBuild, replaceFirstTab(ctx, b.lifeline)
}

// replaceFirstTab gets rid of the tab that Firefox starts with. Its address bar keeps
// the focus for good, so its pages would get no focus, blur or change events.
func replaceFirstTab(ctx context.Context, conn *bidi.Conn) error {
	tree, err := conn.Call[struct {
		Contexts []struct {
			Context string `json:"context"`
		} `json:"contexts"`
	}](ctx, "browsingContext.getTree", nil)
	if err == nil {
		err = conn.Do(ctx, "browsingContext.create", map[string]any{"type": "tab"})
	}
	for _, first := range tree.Contexts {
		if err == nil {
			err = conn.Do(ctx, "browsingContext.close", first)
		}
	}
	return err
}

// firefoxOptions is the part of geckodriver's options that we apply.
type firefoxOptions struct {
	Args  []string          `json:"args"`
	Prefs map[string]any    `json:"prefs"`
	Env   map[string]string `json:"env"`
}

func takeFirefoxOptions(capabilities webdriver.Capabilities) (firefoxOptions, error) {
	var options firefoxOptions
	text, err := json.Marshal(capabilities[webdriver.FirefoxOptions])
	if err != nil {
		return options, err
	}
	delete(capabilities, webdriver.FirefoxOptions)
	err = json.Unmarshal(text, &options)
	return options, err
}

func (o firefoxOptions) userJS() []byte {
	var script bytes.Buffer
	for name, value := range o.Prefs {
		pair, _ := json.Marshal([]any{name, value}) // Both came from JSON.
		fmt.Fprintf(&script, "user_pref(%s);\n", pair[1:len(pair)-1])
	}
	return script.Bytes()
}
