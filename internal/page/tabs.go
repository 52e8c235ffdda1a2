package page

import (
	"context"
	"slices"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/fault"
)

// Tab lists, selects, opens or closes tabs.
func (b *Browser) Tab(ctx context.Context, call *caps.Call, args api.TabArgs) (*api.TabResult, error) {
	address := blankPage
	var err error
	switch {
	case args.URL != "" && args.Action != api.TabActionOpen:
		err = fault.New(fault.InvalidArgument, "url goes with open only.")
	case args.URL != "":
		address, err = ParseURL(args.URL)
	case args.Index == nil && args.Action == api.TabActionSelect:
		err = fault.New(fault.InvalidArgument, "select needs an index, from 0.")
	}
	if err != nil {
		return nil, err
	}
	result := &api.TabResult{}
	err = b.take(ctx, call, &result.Report, noPage, func(t *turn) error {
		tab, err := t.tabAt(args.Index)
		if err == nil && b.locked(func() bool { return t.top.gone }) {
			err = t.leaveClosedTab(ctx)
		}
		if err != nil {
			return err
		}
		switch args.Action {
		case api.TabActionSelect:
			err = t.show(ctx, tab)
		case api.TabActionOpen:
			err = t.showNewTab(ctx, address)
		case api.TabActionClose:
			err = t.closeTab(ctx, tab)
		}
		if err == nil {
			t.readTitles(ctx)
		}
		return err
	})
	result.Tabs = b.locked(b.listTabs)
	return result, err
}

func (b *Browser) openTabs() []*frame {
	return b.locked(func() []*frame { return slices.Clone(b.tabs) })
}

// listTabs needs Browser.mu held.
func (b *Browser) listTabs() []api.Tab {
	tabs := make([]api.Tab, len(b.tabs))
	for i, tab := range b.tabs {
		tabs[i] = api.Tab{Index: i, URL: tab.url, Title: b.excerpt(tab.title, titleLength), Current: tab == b.current}
	}
	return tabs
}

// readTitles asks each tab for its title, which no event gives. One that is slow to answer keeps its last.
func (t *turn) readTitles(ctx context.Context) {
	var questions []question
	for _, tab := range t.openTabs() {
		questions = append(questions, t.post(ctx, tab.id, "ping", nil))
	}
	ctx, cancel := context.WithTimeout(ctx, framePatience)
	defer cancel()
	for _, q := range questions {
		_, _ = t.answer[struct{}](ctx, q, framePatience)
	}
}

func (t *turn) tabAt(index *int) (*frame, error) {
	if index == nil {
		return t.top, nil
	}
	tabs := t.openTabs()
	if *index >= len(tabs) {
		return nil, fault.New(fault.NotFound, "There is no tab %d: %d are open, and index counts from 0.", *index, len(tabs))
	}
	return tabs[*index], nil
}

// show makes a tab the current one, and outlines its page.
func (t *turn) show(ctx context.Context, tab *frame) error {
	if err := t.locked(t.blocked); err != nil {
		return err
	}
	t.use(tab)
	t.restate()
	if err := t.bringToFront(ctx); err != nil {
		return err
	}
	// To a report that it has never heard of, a document answers with its outline.
	t.holding = false
	t.openReport()
	t.update(func() {
		if t.begun[tab] = (progress{tab.document, tab.navigations}); !tab.rested {
			delete(t.begun, tab)
		}
	})
	t.began(tab)
	_, err := t.settle(ctx, "")
	return err
}

func (t *turn) showNewTab(ctx context.Context, address string) error {
	if err := t.locked(t.blocked); err != nil {
		return err
	}
	tab, err := t.openTab(ctx)
	if err != nil {
		return err
	}
	t.use(tab)
	if err := t.bringToFront(ctx); err != nil || address == blankPage {
		return err
	}
	return t.visit(ctx, address, !t.call.Step)
}

// openTab opens a blank tab and makes it the current one.
func (b *Browser) openTab(ctx context.Context) (tab *frame, err error) {
	// Firefox waits for the tab in front to hear that it is hidden, which a hung one never does.
	info, err := b.createTab(ctx, b.locked(func() bool { return b.current != nil && b.current.silent }))
	if err != nil {
		return nil, err
	}
	b.update(func() {
		b.addFrame(contextInfo{Context: info.Context, URL: blankPage})
		if tab = b.frames[info.Context]; tab != nil {
			b.current, tab.announced = tab, true
		}
	})
	if tab == nil {
		return nil, errGone
	}
	return tab, nil
}

func (b *Browser) createTab(ctx context.Context, background bool) (contextInfo, error) {
	return b.conn.Call[contextInfo](ctx, "browsingContext.create", object{"type": "tab", "background": background, "userContext": b.userContexts()[0]})
}

func (t *turn) closeTab(ctx context.Context, tab *frame) error {
	// A browser ends with its last tab.
	if tabs := t.openTabs(); len(tabs) == 1 && tabs[0] == tab {
		fresh, err := t.openTab(ctx)
		if err != nil {
			return err
		}
		t.use(fresh)
	}
	t.acted = true
	if err := t.discard(ctx, tab); err != nil || tab != t.top {
		return err
	}
	if err := t.leaveClosedTab(ctx); err != nil {
		return err
	}
	t.finished = true
	return t.show(ctx, t.top)
}

func (b *Browser) discard(ctx context.Context, tab *frame) error {
	err := b.conn.Do(ctx, "browsingContext.close", object{"context": tab.id})
	if err != nil && bidi.Code(err) == "" {
		return err
	}
	b.update(func() { b.removeFrame(tab) })
	return nil
}

// leaveClosedTab moves to the closed tab's opener, or else to the newest tab, or else to a new one.
func (t *turn) leaveClosedTab(ctx context.Context) (err error) {
	next := t.locked(func() *frame {
		if opener := t.frames[t.top.opener]; opener != nil {
			return opener.top
		}
		if len(t.tabs) > 0 {
			return t.tabs[len(t.tabs)-1]
		}
		return nil
	})
	if next == nil {
		if next, err = t.openTab(ctx); err != nil {
			return err
		}
	}
	t.use(next)
	return nil
}

func (t *turn) closedItself() error {
	state := t.State()
	index := slices.IndexFunc(state.Tabs, func(tab api.Tab) bool { return tab.Current })
	return fault.New(fault.PageCrashed, "The page closed its own tab. The current tab is now %d, at %s.", index, t.excerpt(state.URL, titleLength))
}

// replaceTab puts a blank tab in the place of the current one.
func (t *turn) replaceTab(ctx context.Context) error {
	old := t.top
	fresh, err := t.openTab(ctx)
	if err != nil {
		return err
	}
	t.update(func() {
		if from, to := slices.Index(t.tabs, fresh), slices.Index(t.tabs, old); from >= 0 && to >= 0 {
			t.tabs[from], t.tabs[to] = old, fresh
		}
	})
	t.use(fresh)
	if err := t.discard(ctx, old); err != nil {
		return err
	}
	return t.bringToFront(ctx)
}

// Spare opens a background tab that never shows as one of the caller's.
func (b *Browser) Spare(ctx context.Context) (contextID string, release func(), err error) {
	b.update(func() { b.sparing++ })
	info, err := b.createTab(ctx, true)
	b.update(func() {
		b.sparing--
		if err == nil {
			b.spares[info.Context] = true
		}
	})
	if err != nil {
		return "", nil, err
	}
	return string(info.Context), func() {
		ctx, cancel := context.WithTimeout(b.life, b.patience)
		defer cancel()
		// If this fails, the tab or the browser has already gone.
		_ = b.conn.Do(ctx, "browsingContext.close", object{"context": info.Context})
		b.update(func() { b.covered = true })
	}, nil
}

// IsSpare says whether a context is, or was, a spare tab.
func (b *Browser) IsSpare(contextID string) bool {
	known := func() bool { return b.spares[frameID(contextID)] || b.frames[frameID(contextID)] != nil }
	if !b.locked(known) {
		b.listener.Flush(b.life)
	}
	return b.locked(func() bool { return b.spares[frameID(contextID)] })
}
