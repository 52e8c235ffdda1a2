package page

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
)

// changedLength is the most characters of `changed`.
const changedLength = 2000

// changes are outline lines. Fresh ones are the start of a new document's outline.
type changes struct {
	Lines  []string `json:"lines"`
	More   int      `json:"more"`
	Fresh  bool     `json:"fresh"`
	Frames bool     `json:"frames"`
}

// Look reports where the page is, and what the steps of a run changed.
func (b *Browser) Look(ctx context.Context, call *caps.Call, _ api.LookArgs) (*api.ActionResult, error) {
	result := &api.ActionResult{}
	return result, b.take(ctx, call, &result.Report, noPage, func(t *turn) error {
		t.restate()
		t.finished = true
		holding := b.holding
		b.holding = false
		if b.locked(func() bool { return t.top.silent || t.top.gone }) {
			return nil
		}
		return t.despiteNavigation(ctx, func() error {
			if !holding {
				return b.tell(ctx, t.top.id, "ping", nil)
			}
			return t.reportHeldChanges(ctx)
		})
	})
}

// reportHeldChanges reports what the steps of a run changed.
func (t *turn) reportHeldChanges(ctx context.Context) error {
	return t.reportChanges(ctx, func(f *frame) (changes, error) {
		q := t.post(ctx, f.id, "changes", object{"report": t.reportID, "maxChars": changedLength})
		held, err := t.answer[changes](ctx, q, t.patienceWith(f))
		if f != t.top && (errors.Is(err, errGone) || errors.Is(err, errSilent)) {
			err = nil
		}
		return held, err
	})
}

func (t *turn) reportChanges(ctx context.Context, changesIn func(*frame) (changes, error)) error {
	var all changes
	frames := t.followed()
	if !slices.Contains(frames, t.target) {
		frames = append(frames, t.target)
	}
	for _, f := range frames {
		part, err := changesIn(f)
		if err != nil {
			return err
		}
		if f == t.top && part.Fresh {
			if all = part; part.Frames {
				all.Lines, all.More, err = t.outlineStart(ctx, f.id, changedLength)
			}
			if errors.Is(err, errGone) {
				all = part
			} else if err != nil {
				return err
			}
			break
		}
		all.Lines, all.More = append(all.Lines, part.Lines...), all.More+part.More
	}
	t.report.Changed, t.report.More = t.fit(all)
	return nil
}

// fit joins as many lines as `changed` has room for, and counts the rest.
func (b *Browser) fit(all changes) (string, int) {
	var kept []string
	room := changedLength
	for _, line := range all.Lines {
		line = b.excerpt(line, changedLength)
		if room -= utf8.RuneCountInString(line); room < 0 {
			break
		}
		kept = append(kept, line)
		room--
	}
	return strings.Join(kept, "\n"), all.More + len(all.Lines) - len(kept)
}
