package page

import (
	"context"
	"slices"

	"github.com/browserflow/browserflow/internal/bidi"
)

// frameID is a BiDi context id: that of a tab, or of a frame in one.
type frameID string

// frame is what events have said about a context. Browser.mu guards all but id, parent and top.
type frame struct {
	id       frameID
	parent   *frame
	top      *frame
	children []*frame
	gone     bool
	url      string

	// document counts the documents that the frame has shown, and navigations those that it set out for.
	document    int
	navigations int
	// navigating means that navigation has started and brought no document yet.
	navigating bool
	navigation navigation
	// born tells the document that last answered from any other.
	born float64
	// partial means that its last answer was from a document that had not all come.
	partial bool

	// The rest is for tabs.
	opener    frameID
	title     string
	announced bool
	// silent means that the tab left a command unanswered.
	silent bool
	// rested means that the document has been seen at rest, so loading it again will not hang.
	rested bool
	// restedURL is where the tab was last seen at rest.
	restedURL string
}

// navigation is a frame's latest.
type navigation struct {
	id, url              string
	requested, calledOff bool
	// status and failure are those of its request.
	status  int
	failure string
}

type contextInfo struct {
	Context        frameID       `json:"context"`
	Parent         frameID       `json:"parent"`
	URL            string        `json:"url"`
	UserContext    string        `json:"userContext"`
	OriginalOpener frameID       `json:"originalOpener"`
	Children       []contextInfo `json:"children"`
}

func (b *Browser) addFrame(info contextInfo) {
	f, parent := b.frames[info.Context], b.frames[info.Parent]
	switch {
	case f != nil:
	case b.spares[info.Context], info.Parent != "" && parent == nil:
		return
	case parent != nil:
		f = &frame{id: info.Context, url: info.URL, parent: parent, top: parent.top}
		parent.children = append(parent.children, f)
	case b.sparing > 0 && info.OriginalOpener == "":
		// The event comes ahead of the reply that names the spare tab.
		b.spares[info.Context] = true
		return
	default:
		f = &frame{id: info.Context, url: info.URL, opener: info.OriginalOpener}
		f.top = f
		b.tabs = append(b.tabs, f)
		b.covered = true
	}
	b.frames[f.id] = f
	for _, child := range info.Children {
		child.Parent = f.id
		b.addFrame(child)
	}
}

func (b *Browser) removeFrame(f *frame) {
	for _, each := range f.tree() {
		each.gone, each.navigating = true, false
		delete(b.frames, each.id)
	}
	isIt := func(other *frame) bool { return other == f }
	if f.parent != nil {
		f.parent.children = slices.DeleteFunc(f.parent.children, isIt)
	}
	b.tabs = slices.DeleteFunc(b.tabs, isIt)
	b.dialogs = slices.DeleteFunc(b.dialogs, func(d dialog) bool { return d.tab == f })
}

func (b *Browser) removeChildren(f *frame) {
	for _, child := range slices.Clone(f.children) {
		b.removeFrame(child)
	}
}

type contextTree struct {
	Contexts []contextInfo `json:"contexts"`
}

// rediscover learns the frames of a document that is back from the browser's cache, which no event announces.
func (b *Browser) rediscover(ctx context.Context, tab *frame) error {
	tree, err := b.conn.Call[contextTree](ctx, "browsingContext.getTree", object{"root": tab.id})
	b.update(func() {
		for _, info := range tree.Contexts {
			b.addFrame(info)
		}
	})
	return asGone(err)
}

// tree lists the frame and those inside it, parents first.
func (f *frame) tree() []*frame {
	all := []*frame{f}
	for _, child := range f.children {
		all = append(all, child.tree()...)
	}
	return all
}

// framesIn counts the frames directly inside one.
func (b *Browser) framesIn(id frameID) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	if f := b.frames[id]; f != nil {
		return len(f.children)
	}
	return 0
}

// tab is the current tab, which may have closed.
func (b *Browser) tab() *frame {
	return b.locked(func() *frame { return b.current })
}

// frame finds a frame by its id, or fails with errGone.
func (b *Browser) frame(id frameID) (*frame, error) {
	if f := b.locked(func() *frame { return b.frames[id] }); f != nil {
		return f, nil
	}
	return nil, errGone
}

func (b *Browser) locked[T any](read func() T) T {
	b.mu.Lock()
	defer b.mu.Unlock()
	return read()
}

// update changes what Browser.mu guards, and wakes whoever waits for the change.
func (b *Browser) update(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	for w := range b.waiters {
		if err := w.check(); err != nil {
			w.cancel(err)
		}
	}
}

type waiter struct {
	check  func() error
	cancel context.CancelCauseFunc
}

// unless returns a context that ends, with the error as its cause, once check
// gives one. check runs under Browser.mu, now and after each event.
func (b *Browser) unless(ctx context.Context, check func() error) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	w := &waiter{check: check, cancel: cancel}
	b.update(func() { b.waiters[w] = struct{}{} })
	return ctx, func() {
		b.update(func() { delete(b.waiters, w) })
		cancel(nil)
	}
}

// catchUp handles the events that the browser sent ahead of its last reply.
func (b *Browser) catchUp(ctx context.Context) error {
	select {
	case <-b.conn.Done():
		return bidi.ErrNotSent
	default:
		return b.listener.Flush(ctx)
	}
}
