package page

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	_ "image/jpeg" // for image.DecodeConfig
	_ "image/png"
	"path"
	"strings"
	"time"

	"github.com/browserflow/browserflow/gen/api"
	"github.com/browserflow/browserflow/gen/caps"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/fault"
	"github.com/browserflow/browserflow/internal/files"
)

const (
	// longestSide is the most pixels a side that browsers draw reliably.
	longestSide = 16384
	jpegQuality = 0.8
	// drawPatience is how long a picture or a print may take.
	drawPatience = 30 * time.Second
)

type box struct {
	point
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// measures are a document's scroll position and size, and its viewport's size.
type measures struct {
	box
	ViewWidth  int `json:"viewWidth"`
	ViewHeight int `json:"viewHeight"`
}

type drawing struct {
	Data []byte `json:"data"`
}

// Screenshot pictures the viewport, an element or the whole page, at full size.
func (b *Browser) Screenshot(ctx context.Context, call *caps.Call, args api.ScreenshotArgs) (*api.ScreenshotResult, error) {
	if args.Selector != nil && args.FullPage {
		return nil, fault.New(fault.InvalidArgument, "Give at most one of selector and full_page.")
	}
	format := cmp.Or(args.Format, api.ImageFormatPng)
	result := &api.ScreenshotResult{}
	err := b.read(ctx, call, args.URL, &result.Report, func(ctx context.Context, top frameID) error {
		params, cut, err := b.framing(ctx, call, top, args)
		if err != nil {
			return err
		}
		if cut {
			result.Warning = fmt.Sprintf("The picture stops at %d pixels. Scroll, and take the rest without full_page.", longestSide)
		}
		result.Image, err = b.capture(ctx, format, params)
		return err
	})
	if err != nil {
		return nil, err
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(result.Image))
	if err != nil {
		return nil, err
	}
	result.Width, result.Height = size.Width, size.Height
	if args.Save {
		result.File, err = b.save(files.Screenshots, args.Filename, "screenshot", string(format), result.Image)
	}
	return result, err
}

// framing says which part of the page to picture, and whether that leaves some of it out.
func (b *Browser) framing(ctx context.Context, call *caps.Call, top frameID, args api.ScreenshotArgs) (params object, cut bool, err error) {
	if args.Selector == nil && !args.FullPage {
		return object{}, false, nil
	}
	var area box
	if args.Selector != nil {
		if area, err = b.boxOf(ctx, call, *args.Selector, paceFor(duration(args.WaitTimeout))); err != nil {
			return nil, false, err
		}
	}
	page, err := b.ask[measures](ctx, top, "measure", nil)
	origin := "document"
	switch {
	case args.FullPage:
		area = box{Width: page.Width, Height: page.Height}
	case area.X >= 0 && area.Y >= 0 && area.X+area.Width <= float64(page.ViewWidth) && area.Y+area.Height <= float64(page.ViewHeight):
		origin = "viewport" // Drawing beyond it makes the page lay itself out again.
	default:
		area.X, area.Y = area.X+page.X, area.Y+page.Y
	}
	clip := object{"type": "box", "x": area.X, "y": area.Y, "width": min(area.Width, longestSide), "height": min(area.Height, longestSide)}
	return object{"origin": origin, "clip": clip}, max(area.Width, area.Height) > longestSide, err
}

// boxOf scrolls an element into view, and gives its box in the tab's viewport.
func (b *Browser) boxOf(ctx context.Context, call *caps.Call, selector api.Selector, pace *pacer) (area box, err error) {
	err = b.withElement(ctx, "selector", selector, pace, func(f *frame, local api.Selector) error {
		it, err := b.ask[struct {
			found
			box
		}](ctx, f.id, "frameElement", query{Selector: local})
		if err != nil {
			return err
		}
		it.record(call, "selector")
		corner, scale, err := b.lift(ctx, f, it.point, false)
		area = box{corner, max(it.Width*scale, 1), max(it.Height*scale, 1)}
		return err
	})
	return area, err
}

func (b *Browser) capture(ctx context.Context, format api.ImageFormat, params object) ([]byte, error) {
	if format == api.ImageFormatJpeg {
		params["format"] = object{"type": "image/jpeg", "quality": jpegQuality}
	}
	return b.draw(ctx, "browsingContext.captureScreenshot", params)
}

// draw has the browser picture or print the current tab, with its secrets obscured.
func (b *Browser) draw(ctx context.Context, method string, params object) ([]byte, error) {
	tab := b.tab()
	if err := cmp.Or(b.locked(b.blocked), b.obscureSecrets(ctx, tab)); err != nil {
		return nil, err
	}
	params["context"] = tab.id
	drawn, err := b.reply[drawing](ctx, tab.id, drawPatience, b.conn.Send(ctx, method, params))
	if code := bidi.Code(err); code == "unable to capture screen" || code == "unsupported operation" {
		return nil, fault.New(fault.NotActionable, "The browser cannot draw this: it is empty, or lies outside the page.").Because(err)
	}
	return drawn.Data, asGone(err)
}

// Peek is a JPEG of the current tab, with its secrets obscured. It takes no turn.
func (b *Browser) Peek(ctx context.Context) ([]byte, error) {
	if b.locked(func() bool { return b.current.silent }) {
		return nil, errSilent
	}
	return b.capture(ctx, api.ImageFormatJpeg, object{})
}

// Print stores the page as a PDF or as HTML.
func (b *Browser) Print(ctx context.Context, call *caps.Call, args api.PrintArgs) (*api.PrintResult, error) {
	format := cmp.Or(args.Format, api.PrintFormatPdf)
	result := &api.PrintResult{}
	var content []byte
	err := b.read(ctx, call, args.URL, &result.Report, func(ctx context.Context, top frameID) (err error) {
		if format == api.PrintFormatHTML {
			html, err := b.ask[string](ctx, top, "source", nil)
			content = []byte(b.mask(html))
			return err
		}
		params := object{"background": args.Background, "page": paperSize(args.Paper)}
		if args.Landscape {
			params["orientation"] = "landscape"
		}
		content, err = b.draw(ctx, "browsingContext.print", params)
		return err
	})
	if err != nil {
		return nil, err
	}
	result.File, err = b.save(files.Kept, args.Filename, "page", string(format), content)
	return result, err
}

// paperSize is in centimetres.
func paperSize(paper api.Paper) object {
	size := map[api.Paper][2]float64{
		api.PaperLetter: {21.59, 27.94}, api.PaperLegal: {21.59, 35.56}, api.PaperTabloid: {27.94, 43.18},
		api.PaperA3: {29.7, 42}, api.PaperA4: {21, 29.7}, api.PaperA5: {14.8, 21},
	}[cmp.Or(paper, api.PaperLetter)]
	return object{"width": size[0], "height": size[1]}
}

// save stores a file under a name that ends as its format requires.
func (b *Browser) save(folder files.Folder, name, stem, extension string, content []byte) (*api.File, error) {
	name = cmp.Or(name, stem+time.Now().UTC().Format("-20060102-150405"))
	given := strings.ToLower(strings.TrimPrefix(path.Ext(name), "."))
	if given != extension && given+extension != "jpgjpeg" && given+extension != "htmhtml" {
		name += "." + extension
	}
	file, err := b.opts.Files.Save(folder, name, bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	return &file, nil
}
