package page

import (
	"context"
	"encoding/json/v2"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

const (
	// mostListed is how many elements an error lists, each in at most listedLength characters.
	mostListed   = 8
	listedLength = 300
)

// found is what a page-side command says about the element that it chose.
type found struct {
	Lasting  *api.Selector `json:"lasting"`
	Password bool          `json:"password"`
}

func (f found) record(call *caps.Call, path string) {
	call.Targets = slices.DeleteFunc(call.Targets, func(target caps.Target) bool { return target.Path == path })
	call.Targets = append(call.Targets, caps.Target{Path: path, Lasting: f.Lasting, Password: f.Password})
}

// element is an element that a selector found.
type element struct {
	found
	Frame frameID `json:"-"`
	Ref   string  `json:"ref"`
	// Content is the frame that the element shows, if it is an iframe.
	Content frameID `json:"content"`
}

// frameMatches is what one frame has for a selector.
type frameMatches struct {
	frame   frameID
	Count   int       `json:"count"`
	Exact   bool      `json:"exact"`
	Visible bool      `json:"visible"`
	Lines   []string  `json:"lines"`
	Texts   []string  `json:"texts"`
	Frames  []frameID `json:"frames"`
}

// rank orders the kinds of match: visible before hidden, then whole before partial.
func (m frameMatches) rank() int {
	if m.Count == 0 {
		return 0
	}
	rank := 1
	if m.Visible {
		rank += 2
	}
	if m.Exact {
		rank++
	}
	return rank
}

type query struct {
	Selector api.Selector `json:"selector"`
	Explain  bool         `json:"explain"`
	Texts    bool         `json:"texts"`
	// Frames is how many the document is known to have, which spares it a search for them.
	Frames int `json:"frames"`
}

func checkSelector(path string, s api.Selector) error {
	if count(s.Ref != "", s.Role != "", s.Text != "", s.CSS != "", s.Xpath != "") != 1 || s.Name != "" && s.Role == "" {
		return fault.New(fault.InvalidArgument, "%s needs exactly one of ref, role (with name), text, css and xpath.", path)
	}
	return nil
}

// count says how many of the conditions hold.
func count(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(holds bool) bool { return !holds }))
}

// search asks every shown frame of the tab, parents first, and returns those with the best kind of match.
// When there is none, that is every frame.
func (b *Browser) search(ctx context.Context, q query) ([]frameMatches, error) {
	top := b.tab().id
	var best []frameMatches
	for queue := []frameID{top}; len(queue) > 0; {
		id := queue[0]
		limit := b.patience
		if id != top {
			limit = b.settleBudget
		}
		q.Frames = b.framesIn(id)
		m, err := b.answer[frameMatches](ctx, b.post(ctx, id, "search", q), limit)
		queue = append(m.Frames, queue[1:]...)
		m.frame = id
		switch {
		case id != top && (errors.Is(err, errGone) || errors.Is(err, errSilent)):
		case err != nil:
			return nil, err
		case q.Selector.Ref != "" && m.Count > 0:
			return []frameMatches{m}, nil
		case len(best) == 0 || m.rank() > best[0].rank():
			best = []frameMatches{m}
		case m.rank() == best[0].rank():
			best = append(best, m)
		}
	}
	return best, nil
}

func total(matches []frameMatches) (sum int) {
	for _, m := range matches {
		sum += m.Count
	}
	return sum
}

// choose names the frame that holds the selector's element, and the selector as that frame must read it.
func (b *Browser) choose(ctx context.Context, selector api.Selector) (*frame, api.Selector, error) {
	if top := b.tab(); b.locked(func() bool { return len(top.children) == 0 }) {
		return top, selector, nil
	}
	matches, err := b.search(ctx, query{Selector: selector})
	if err != nil {
		return nil, selector, err
	}
	if selector.Nth == nil && total(matches) > 1 {
		return nil, selector, &problem{Code: fault.Ambiguous, Final: matches[0].Visible}
	}
	for _, m := range matches {
		if selector.Nth != nil && *selector.Nth >= m.Count {
			selector.Nth = new(*selector.Nth - m.Count)
		} else if m.Count > 0 {
			f, err := b.frame(m.frame)
			return f, selector, err
		}
	}
	return nil, selector, &problem{Code: fault.NotFound}
}

// withElement calls try in the frame that holds the selector's element, until it gives no problem that waiting may cure.
func (b *Browser) withElement(ctx context.Context, path string, selector api.Selector, pace *pacer, try func(*frame, api.Selector) error) error {
	if err := checkSelector(path, selector); err != nil {
		return err
	}
	return b.persist(ctx, selector, pace, func() error {
		f, local, err := b.choose(ctx, selector)
		if err != nil {
			return err
		}
		return try(f, local)
	})
}

func (b *Browser) persist(ctx context.Context, selector api.Selector, pace *pacer, try func() error) error {
	for {
		err := try()
		p, isProblem := errors.AsType[*problem](err)
		if !isProblem && !errors.Is(err, errGone) {
			return err
		}
		// An element that has left the page does not come back.
		unmatched := isProblem && p.Message == ""
		if pace.expired() || isProblem && p.Final || unmatched && selector.Ref != "" || b.locked(func() bool { return b.current.gone }) {
			if unmatched {
				return b.explainMatches(ctx, selector)
			}
			return err
		}
		if err := b.rest(ctx, pace); err != nil {
			return err
		}
	}
}

// explainMatches says why a selector does not name one element.
func (b *Browser) explainMatches(ctx context.Context, selector api.Selector) error {
	if selector.Ref != "" {
		return fault.New(fault.StaleRef, "No element on the page has the ref %s any more. Take a current ref from outline, or select by role and name.", b.excerpt(selector.Ref, 20))
	}
	matches, err := b.search(ctx, query{Selector: selector, Explain: true})
	if err != nil {
		return err
	}
	n, named, listed := total(matches), b.quote(selector), b.list(matches)
	switch {
	case n == 0 && listed == "":
		return fault.New(fault.NotFound, "Nothing matches %s. Call outline to see what is there.", named).Retry(true)
	case n == 0:
		return fault.New(fault.NotFound, "Nothing matches %s. The nearest are:%s", named, listed).Retry(true)
	case selector.Nth != nil || n == 1:
		return fault.New(fault.NotFound, "Nothing matched %s in time. nth counts from 0, among these %d:%s", named, n, listed).Retry(true)
	case !matches[0].Visible:
		return fault.New(fault.Ambiguous, "%s is ambiguous: %d elements match, and all are hidden. Use a ref or nth:%s", named, n, listed)
	default:
		return fault.New(fault.Ambiguous, "%s is ambiguous: %d elements match. Use a ref or nth:%s", named, n, listed)
	}
}

func (b *Browser) list(matches []frameMatches) string {
	var lines []string
	for _, m := range matches {
		lines = append(lines, m.Lines...)
	}
	var listed strings.Builder
	for _, line := range lines[:min(len(lines), mostListed)] {
		listed.WriteString("\n" + b.excerpt(line, listedLength))
	}
	return listed.String()
}

func (b *Browser) quote(selector api.Selector) string {
	text, _ := json.Marshal(selector, lenient) // Strings and a number always encode.
	return b.excerpt(string(text), listedLength)
}

// locate finds the one element that a selector means, which may be hidden.
func (b *Browser) locate(ctx context.Context, call *caps.Call, selector api.Selector, wait time.Duration) (element, error) {
	return b.locateAt(ctx, call, "selector", selector, paceFor(wait))
}

func (b *Browser) locateAt(ctx context.Context, call *caps.Call, path string, selector api.Selector, pace *pacer) (e element, err error) {
	err = b.withElement(ctx, path, selector, pace, func(f *frame, local api.Selector) error {
		e, err = b.ask[element](ctx, f.id, "locate", query{Selector: local})
		e.Frame = f.id
		return err
	})
	if err == nil {
		e.record(call, path)
	}
	return e, err
}

// locateAll lists the frames that hold the best kind of match, in order.
func (b *Browser) locateAll(ctx context.Context, call *caps.Call, selector api.Selector, wait time.Duration) ([]frameID, error) {
	if selector.Ref != "" {
		e, err := b.locate(ctx, call, selector, wait)
		return []frameID{e.Frame}, err
	}
	if err := checkSelector("selector", selector); err != nil {
		return nil, err
	}
	var frames []frameID
	err := b.persist(ctx, selector, paceFor(wait), func() error {
		matches, err := b.search(ctx, query{Selector: selector})
		if err == nil && total(matches) == 0 {
			return &problem{Code: fault.NotFound}
		}
		for _, m := range matches {
			frames = append(frames, m.frame)
		}
		return err
	})
	return frames, err
}
