package page

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/fault"
)

// valueLength is how much of a field's value a warning quotes.
const valueLength = 100

// fieldEntry is one field to write, as the page-side command takes it.
type fieldEntry struct {
	Selector api.Selector `json:"selector"`
	Start    *start       `json:"start"`
	Index    int          `json:"index"`
	First    bool         `json:"first"`
	Text     *string      `json:"text,omitzero"`
	Noted    bool         `json:"noted"`
	Clear    bool         `json:"clear"`
	KeyByKey bool         `json:"keyByKey"`

	path   string
	secret *api.SecretRef
}

// readied is a field that has the focus and, unless it needs keys or takes a secret, its text.
type readied struct {
	found
	// Unnoted means that nothing was done, because the text is a password that must be noted first.
	Unnoted bool `json:"unnoted"`
	// Keys says which of the text must be pressed: "all", "last" or none.
	Keys    string   `json:"keys"`
	Erase   bool     `json:"erase"`
	Origin  string   `json:"origin"`
	Reading *reading `json:"reading"`
}

// reading is what a field holds. A password or secret has no Value.
type reading struct {
	Index   int     `json:"index"`
	Value   *string `json:"value"`
	Differs bool    `json:"differs"`
}

// form is the fields that one call writes.
type form struct {
	*turn
	readings map[int]reading
	// written holds the frames whose documents remember fields of this call.
	written map[*frame]bool
}

func (t *turn) form() *form {
	return &form{turn: t, readings: map[int]reading{}, written: map[*frame]bool{}}
}

func (f *form) note(readings []reading) {
	for _, r := range readings {
		f.readings[r.Index] = r
	}
}

// Write puts text or a secret into one field.
func (b *Browser) Write(ctx context.Context, call *caps.Call, args api.WriteArgs) (*api.WriteResult, error) {
	if count(args.Text != nil, args.Secret != nil) != 1 {
		return nil, fault.New(fault.InvalidArgument, "Give exactly one of text and secret.")
	}
	result := &api.WriteResult{}
	return result, b.take(ctx, call, &result.Report, thePage, func(t *turn) error {
		f := t.form()
		defer func() {
			result.Value = f.readings[0].Value
			if f.readings[0].Differs {
				t.warn("The field does not hold exactly what was given: the page changed, cut or refused it.")
			}
		}()
		entry := fieldEntry{path: "selector", Selector: args.Selector, Text: args.Text, secret: args.Secret, Clear: args.Clear, KeyByKey: args.KeyByKey}
		if err := f.write(ctx, entry, paceFor(duration(args.WaitTimeout)), !args.Submit); err != nil {
			return err
		}
		if !args.Submit {
			seen, err := t.settle(ctx, "fields")
			f.note(seen.Readings)
			return err
		}
		// Enter may well empty the field, so it is read first.
		if _, read := f.readings[0]; !read {
			if err := f.readBack(ctx, nil); err != nil {
				return err
			}
		}
		t.finished = true
		return t.thenSettle(ctx, t.perform(ctx, t.target, keyboard(chord(keyEnter)...)))
	})
}

// write fills one field. last says that the call has no input after it.
func (f *form) write(ctx context.Context, entry fieldEntry, pace *pacer, last bool) error {
	var field readied
	err := f.withElement(ctx, entry.path, entry.Selector, pace, func(in *frame, local api.Selector) (err error) {
		request := entry
		request.Selector, request.First = local, !f.written[in]
		if request.Start, err = f.startFor(ctx, in); err != nil {
			return err
		}
		if field, err = f.ask[readied](ctx, in.id, "write", request); field.Unnoted {
			f.notePassword(&entry)
			request.Noted = true
			field, err = f.ask[readied](ctx, in.id, "write", request)
		}
		if _, refused := errors.AsType[*problem](err); !refused && !errors.Is(err, errGone) {
			f.began(in)
			f.written[in] = true
			f.finished = last && entry.secret == nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return f.complete(ctx, entry, field, last)
}

func (f *form) notePassword(entry *fieldEntry) {
	if entry.Noted = true; f.opts.Secrets != nil {
		f.opts.Secrets.NotePassword(*entry.Text)
	}
}

// complete does what the page-side command has left to do.
func (f *form) complete(ctx context.Context, entry fieldEntry, field readied, last bool) error {
	field.record(f.call, entry.path)
	switch {
	case entry.secret != nil:
		return f.writeSecret(ctx, *entry.secret, field.Origin, last)
	case field.Keys != "":
		return f.typeText(ctx, *entry.Text, field, last)
	}
	f.note([]reading{*field.Reading})
	return nil
}

// typeText presses keys for the text, or for only its last character, and inserts the rest.
func (f *form) typeText(ctx context.Context, text string, field readied, last bool) error {
	f.finished = false
	if field.Erase {
		if err := f.perform(ctx, f.target, keyboard(chord(keyBackspace)...)); err != nil {
			return err
		}
	}
	runs := splitRuns(text, field.Keys == "all")
	for i, run := range runs {
		var err error
		f.finished = last && i == len(runs)-1
		if run.pressed {
			var steps []object
			for _, r := range run.text {
				steps = append(steps, chord(string(r))...)
			}
			err = f.perform(ctx, f.target, keyboard(steps...))
		} else {
			err = f.tell(ctx, f.target.id, "insertText", object{"text": run.text})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type textRun struct {
	text    string
	pressed bool
}

// splitRuns divides text into what is pressed and what is inserted. A line break or tab
// is never pressed, since its key would send the form or move the focus.
func splitRuns(text string, pressAll bool) []textRun {
	var runs []textRun
	from := 0
	isPressed := func(at int) bool {
		r, size := utf8.DecodeRuneInString(text[at:])
		return hasKey(r) && (pressAll || at+size == len(text))
	}
	for at := range text {
		if isPressed(at) != isPressed(from) {
			runs = append(runs, textRun{text[from:at], isPressed(from)})
			from = at
		}
	}
	if text != "" {
		runs = append(runs, textRun{text[from:], isPressed(from)})
	}
	return runs
}

// readBack reads the fields written so far, but for those in one frame.
func (f *form) readBack(ctx context.Context, except *frame) error {
	for in := range f.written {
		if in == except {
			continue
		}
		readings, err := f.ask[[]reading](ctx, in.id, "readBack", nil)
		if err != nil && !errors.Is(err, errGone) {
			return err
		}
		f.note(readings)
	}
	return nil
}

// FillForm fills several fields, and then clicks.
func (b *Browser) FillForm(ctx context.Context, call *caps.Call, args api.FillFormArgs) (*api.FillFormResult, error) {
	entries := make([]fieldEntry, len(args.Fields))
	for i, field := range args.Fields {
		if count(field.Text != nil, field.Secret != nil, field.Checked != nil) != 1 {
			return nil, fault.New(fault.InvalidArgument, "fields.%d needs exactly one of text, secret and checked.", i)
		}
		entries[i] = fieldEntry{path: fmt.Sprintf("fields.%d.selector", i), Index: i, Selector: field.Selector, Text: field.Text, secret: field.Secret, Clear: true}
		if err := checkSelector(entries[i].path, field.Selector); err != nil {
			return nil, err
		}
	}
	if args.Click != nil {
		if err := checkSelector("click", *args.Click); err != nil {
			return nil, err
		}
	}
	result := &api.FillFormResult{}
	return result, b.take(ctx, call, &result.Report, thePage, func(t *turn) error {
		f := t.form()
		defer f.warnOfDifferences()
		for result.Filled < len(entries) {
			filled, err := f.fillNext(ctx, args, entries[result.Filled:])
			if result.Filled += filled; err != nil {
				if t.finished && errors.Is(err, errDialog) {
					result.Filled = len(entries)
				}
				return f.stoppedAt(fmt.Sprintf("fields.%d", result.Filled), result.Filled, err)
			}
		}
		return f.stoppedAt("click", result.Filled, f.finish(ctx, args))
	})
}

// fillNext fills the first of the entries, or several, and says how many.
func (f *form) fillNext(ctx context.Context, args api.FillFormArgs, entries []fieldEntry) (int, error) {
	entry, pace := entries[0], paceFor(duration(args.WaitTimeout))
	last := len(entries) == 1 && args.Click == nil
	var err error
	if checked := args.Fields[entry.Index].Checked; checked != nil {
		action := api.PointerActionUncheck
		if *checked {
			action = api.PointerActionCheck
		}
		err = f.strike(ctx, stroke{path: entry.path, selector: entry.Selector, action: action, more: true}, pace)
	} else {
		if filled, err := f.writeRun(ctx, entries); filled > 0 || err != nil {
			return filled, err
		}
		err = f.write(ctx, entries[0], pace, last)
	}
	if err != nil {
		return 0, err
	}
	return 1, nil
}

// writeRun fills a run of plain fields in one round trip, as far as none must be waited for.
func (f *form) writeRun(ctx context.Context, entries []fieldEntry) (int, error) {
	if end := slices.IndexFunc(entries, func(e fieldEntry) bool { return e.Text == nil }); end >= 0 {
		entries = entries[:end]
	}
	if len(entries) < 2 || f.locked(func() bool { return len(f.top.children) > 0 || f.top.navigating }) {
		return 0, nil
	}
	requests := slices.Clone(entries)
	start, err := f.startFor(ctx, f.top)
	if err != nil {
		return 0, err
	}
	requests[0].Start, requests[0].First = start, !f.written[f.top]
	fields, err := f.ask[[]readied](ctx, f.top.id, "writeAll", requests)
	if last := len(fields) - 1; last >= 0 && fields[last].Unnoted {
		f.notePassword(&entries[last])
		fields = fields[:last]
	}
	if len(fields) > 0 || err != nil {
		f.began(f.top)
		f.written[f.top] = true
	}
	if err != nil {
		f.warn(fmt.Sprintf("Some of the next %d may be.", len(entries)))
		return 0, err
	}
	for i, field := range fields {
		if err := f.complete(ctx, entries[i], field, false); err != nil {
			return i, err
		}
	}
	return len(fields), nil
}

func (f *form) finish(ctx context.Context, args api.FillFormArgs) error {
	if args.Click == nil {
		seen, err := f.settle(ctx, "fields")
		if f.written[f.target] {
			f.note(seen.Readings)
		}
		if err != nil {
			return err
		}
		return f.readBack(ctx, f.target)
	}
	if f.locked(func() bool { return len(f.top.children) > 0 }) {
		if err := f.readBack(ctx, nil); err != nil {
			return err
		}
	}
	return f.strike(ctx, stroke{path: "click", selector: *args.Click, action: api.PointerActionClick, onReadings: func(in *frame, readings []reading) {
		if f.written[in] {
			f.note(readings)
		}
	}}, paceFor(duration(args.WaitTimeout)))
}

// stoppedAt adds to an error how far the form had got.
func (f *form) stoppedAt(where string, filled int, err error) error {
	coded, ok := errors.AsType[*fault.Error](err)
	if !ok || f.finished {
		return err
	}
	done := "No field was filled."
	if filled == 1 {
		done = "fields.0 was filled."
	} else if filled > 1 {
		done = fmt.Sprintf("fields.0 to fields.%d were filled.", filled-1)
	}
	if coded == errDialog {
		coded = f.dialogError()
	}
	done = strings.TrimSpace(done + " " + f.report.Warning)
	return fault.New(coded.Code, "Stopped at %s. %s %s", where, done, coded.Message).Retry(coded.Retryable).Because(err)
}

func (f *form) warnOfDifferences() {
	for _, i := range slices.Sorted(maps.Keys(f.readings)) {
		switch r := f.readings[i]; {
		case !r.Differs:
		case r.Value == nil:
			f.warn(fmt.Sprintf("fields.%d does not hold what was given.", i))
		default:
			f.warn(fmt.Sprintf("fields.%d holds %q, not what was given.", i, f.excerpt(*r.Value, valueLength)))
		}
	}
}
