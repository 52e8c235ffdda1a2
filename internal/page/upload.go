package page

import (
	"context"
	"encoding/base64"
	"io"
	"strings"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/fault"
)

// chooser is a file input that is ready for files.
type chooser struct {
	frame    frameID
	input    node
	multiple bool
}

// UploadFile gives files to a file input, or to the chooser that a button opens.
func (b *Browser) UploadFile(ctx context.Context, call *caps.Call, args api.UploadFileArgs) (*api.UploadResult, error) {
	switch {
	case count(args.Text != nil, args.Content != nil, len(args.Files) > 0) != 1:
		return nil, fault.New(fault.InvalidArgument, "Give exactly one of text, content and files.")
	case (args.Filename == "") == (len(args.Files) == 0):
		return nil, fault.New(fault.InvalidArgument, "text and content need a filename, and files take none.")
	}
	result := &api.UploadResult{}
	return result, b.take(ctx, call, &result.Report, thePage, func(t *turn) error {
		paths, err := b.stage(ctx, args)
		if err != nil {
			return err
		}
		into, err := t.findChooser(ctx, args.Selector, paceFor(duration(args.WaitTimeout)))
		if err != nil {
			return err
		}
		if len(paths) > 1 && !into.multiple {
			return fault.New(fault.InvalidArgument, "This input takes one file, not %d.", len(paths))
		}
		for _, path := range paths {
			result.Uploaded = append(result.Uploaded, path[strings.LastIndexAny(path, `/\`)+1:])
		}
		t.finished = true
		pending := b.conn.Send(ctx, "input.setFiles", object{"context": into.frame, "element": into.input, "files": paths})
		if _, err := b.reply[struct{}](ctx, into.frame, b.patience, pending); bidi.Code(err) == "unable to set file input" {
			return fault.New(fault.NotActionable, "The input does not take these files. It may be disabled.").Because(err)
		} else if err != nil {
			return asGone(err)
		}
		return t.thenSettle(ctx, nil)
	})
}

// stage puts the files where the browser can read them.
func (b *Browser) stage(ctx context.Context, args api.UploadFileArgs) ([]string, error) {
	if len(args.Files) == 0 {
		content, err := contentOf(args)
		if err != nil {
			return nil, err
		}
		path, err := b.opts.Transfer.Stage(ctx, args.Filename, content)
		return []string{path}, err
	}
	var paths []string
	for _, uri := range args.Files {
		content, file, err := b.opts.Files.Open(uri)
		if err != nil {
			return nil, err
		}
		path, err := b.opts.Transfer.Stage(ctx, file.Name, content)
		content.Close()
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func contentOf(args api.UploadFileArgs) (io.Reader, error) {
	if args.Text != nil {
		return strings.NewReader(*args.Text), nil
	}
	// Decoding twice keeps the file out of memory, and half of it from the browser.
	decoded := func() io.Reader {
		return base64.NewDecoder(base64.RawStdEncoding, strings.NewReader(strings.TrimRight(*args.Content, "=\r\n")))
	}
	if _, err := io.Copy(io.Discard, decoded()); err != nil {
		return nil, fault.New(fault.InvalidArgument, "content is not base64. For plain text, use text.")
	}
	return decoded(), nil
}

// findChooser finds the input that the element is or holds. Otherwise it clicks the element, to see which chooser opens.
func (t *turn) findChooser(ctx context.Context, selector api.Selector, pace *pacer) (*chooser, error) {
	var into *chooser
	err := t.withElement(ctx, "selector", selector, pace, func(f *frame, local api.Selector) error {
		start, err := t.startFor(ctx, f)
		if err != nil {
			return err
		}
		input, err := t.ask[struct {
			found
			Node     string `json:"node"`
			Multiple bool   `json:"multiple"`
		}](ctx, f.id, "fileInput", object{"selector": local, "start": start})
		if err == nil && input.Node != "" {
			t.began(f)
			input.record(t.call, "selector")
			into = &chooser{frame: f.id, input: node{input.Node}, multiple: input.Multiple}
		}
		return err
	})
	if err != nil || into != nil {
		return into, err
	}

	t.update(func() { t.chooser = nil })
	if err := t.strike(ctx, stroke{path: "selector", selector: selector, action: api.PointerActionClick, more: true}, pace); err != nil {
		return nil, err
	}
	_, err = t.await(ctx, time.Now().Add(t.settleBudget), func() bool { into = t.chooser; return into != nil })
	if err == nil && (into == nil || into.input.SharedID == "") {
		err = fault.New(fault.NotActionable, "%s was clicked, but it opened no file input's chooser. "+
			`Select the input itself, even if it is hidden: {"css": "input[type=file]"}.`, t.quote(selector))
	}
	return into, err
}
