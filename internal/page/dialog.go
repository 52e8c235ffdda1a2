package page

import (
	"cmp"
	"context"
	"slices"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/fault"
)

const messageLength = 2000

// errDialog ends whatever waits on a page when a dialog opens.
var errDialog = fault.New(fault.DialogOpen, "A dialog is open. Answer it with the dialog tool.")

type dialog struct {
	frame, tab    *frame
	kind, message string
	// preset is the text that a prompt comes with.
	preset string
}

// blocked gives errDialog while a dialog is open. One in any tab counts, since tabs may share a process.
// The caller holds Browser.mu.
func (b *Browser) blocked() error {
	if len(b.dialogs) > 0 {
		return errDialog
	}
	return nil
}

func (b *Browser) dialogOpened(f *frame, e event) {
	if e.Type == "beforeunload" && b.leaving {
		b.conn.Send(b.life, "browsingContext.handleUserPrompt", object{"context": f.id, "accept": true})
		return
	}
	b.dialogs = append(b.dialogs, dialog{frame: f, tab: f.top, kind: e.Type, message: e.Message, preset: e.DefaultValue})
}

func (b *Browser) describe(d dialog) *api.OpenDialog {
	return &api.OpenDialog{Type: d.kind, Message: b.excerpt(d.message, messageLength)}
}

func (b *Browser) dialogError() *fault.Error {
	dialogs := b.locked(func() []dialog { return slices.Clone(b.dialogs) })
	if len(dialogs) == 0 {
		return errDialog
	}
	open := b.describe(dialogs[0])
	return fault.New(fault.DialogOpen, "A dialog is open (%s: %q). Answer it with the dialog tool.", open.Type, open.Message)
}

// Dialog answers the open dialog, and goes on with the action that it interrupted.
func (b *Browser) Dialog(ctx context.Context, call *caps.Call, args api.DialogArgs) (*api.ActionResult, error) {
	result := &api.ActionResult{}
	return result, b.take(ctx, call, &result.Report, noPage, func(t *turn) error {
		dialogs := b.locked(func() []dialog { return slices.Clone(b.dialogs) })
		if len(dialogs) == 0 {
			return fault.New(fault.NotFound, "No dialog is open. One that the page draws itself is in the outline: click its buttons.")
		}
		open, accept := dialogs[0], args.Action != api.DialogAnswerDismiss
		params := object{"context": open.frame.id, "accept": accept}
		if open.kind == "prompt" {
			// BiDi takes no text for an empty answer, where a person would leave the preset.
			params["userText"] = *cmp.Or(args.Text, &open.preset)
		} else if args.Text != nil && *args.Text != "" {
			t.warn("Only a prompt takes text.")
		}

		// The documents still collect changes for the interrupted call's report.
		for _, f := range t.followed() {
			t.begun[f] = t.progressOf(f)
		}
		b.update(func() {
			b.traffic.restart(true)
			if t.top.navigating && (accept || open.kind != "beforeunload") {
				t.begun[t.top] = progress{t.top.document, t.top.navigations - 1}
			} else if !t.top.rested {
				t.begun[t.top] = progress{t.top.document - 1, t.top.navigations}
			}
			b.dialogs = b.dialogs[1:]
		})
		t.began(t.top)
		t.follower = b.interrupted
		if err := b.conn.Do(ctx, "browsingContext.handleUserPrompt", params); err != nil && bidi.Code(err) != "no such alert" {
			return err
		}
		seen, err := t.settle(ctx, "")
		// The interrupted call may have aimed a click that it never sent.
		if err == nil && !seen.Verdict.hit() {
			_, err = t.settle(ctx, "")
		}
		return err
	})
}
