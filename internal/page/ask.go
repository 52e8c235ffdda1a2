package page

import (
	"context"
	_ "embed"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bidi"
	"github.com/browserflow/browserflow/internal/fault"
)

//go:generate node script/build.ts

var (
	//go:embed sandbox.gen.js
	sandboxScript string
	//go:embed watch.gen.js
	watchScript string
	//go:embed popup.gen.js
	popupScript string
)

const (
	sandbox = "browserflow"
	// entry calls the library, or gives undefined in a document that lacks it.
	entry = "(...given) => globalThis.browserflow?.(...given)"

	leastPatience = 3 * time.Second
	mostPatience  = 10 * time.Second
	// lostRefs is the most refs that a command whose reply was never read may have used.
	lostRefs = 200
)

var (
	errGone   = fault.New(fault.NotFound, "The page navigated away during the call. Look at the page, and try again.")
	errSilent = fault.New(fault.Timeout, "The page does not answer: it is busy, hung or crashed. "+
		"The next call goes on if it has recovered, and otherwise replaces the tab.")
)

var lenient = jsontext.AllowInvalidUTF8(true)

// problem is why a page-side command did nothing.
type problem struct {
	Code    fault.Code `json:"code"`
	Message string     `json:"message"`
	// Final means that waiting cannot help.
	Final bool `json:"final"`
}

func (p *problem) Error() string { return p.Message }

// Unwrap gives the coded error that a caller sees.
func (p *problem) Unwrap() error {
	if p.Code == fault.Internal {
		return errors.New(p.Message)
	}
	return fault.New(p.Code, "%s", p.Message).Retry(!p.Final)
}

// evaluation is BiDi's result of running a script.
type evaluation struct {
	Result struct {
		Type  string         `json:"type"`
		Value jsontext.Value `json:"value"`
	} `json:"result"`
	Exception *struct {
		Text string `json:"text"`
	} `json:"exceptionDetails"`
}

// preload has every new document run our scripts ahead of its own.
func (b *Browser) preload(ctx context.Context) []*bidi.Pending {
	var pending []*bidi.Pending
	if b.opts.Kind == backend.Chrome {
		pending = append(pending, b.conn.Send(ctx, "script.addPreloadScript", object{"functionDeclaration": popupScript}))
	}
	return append(pending,
		b.conn.Send(ctx, "script.addPreloadScript", object{"functionDeclaration": watchScript}),
		b.conn.Send(ctx, "script.addPreloadScript", object{"functionDeclaration": sandboxScript, "sandbox": sandbox}),
	)
}

// load runs our scripts in a document that was there before them.
func (b *Browser) load(ctx context.Context, id frameID) error {
	watch := b.callFunction(ctx, object{"context": id}, watchScript)
	library := b.callFunction(ctx, object{"context": id, "sandbox": sandbox}, sandboxScript)
	_, watchErr := b.reply[evaluation](ctx, id, b.patience, watch)
	if watchErr != nil {
		return asGone(watchErr)
	}
	_, err := b.reply[evaluation](ctx, id, b.patience, library)
	return asGone(err)
}

func (b *Browser) callFunction(ctx context.Context, target object, declaration string, arguments ...object) *bidi.Pending {
	return b.conn.Send(ctx, "script.callFunction", object{
		"target": target, "functionDeclaration": declaration, "arguments": arguments, "awaitPromise": true,
		"serializationOptions": object{"maxObjectDepth": 1, "maxDomDepth": 0},
	})
}

// reply waits for the answer to a command that the frame's page must take part
// in. A dialog, the end of the frame or the limit cuts the wait short.
func (b *Browser) reply[T any](ctx context.Context, id frameID, limit time.Duration, pending *bidi.Pending) (T, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errSilent)
	defer cancel()
	f, _ := b.frame(id)
	ctx, stop := b.unless(ctx, func() error {
		if f != nil && f.gone {
			return errGone
		}
		return b.blocked()
	})
	defer stop()
	result, err := pending.Wait[T](ctx)
	// A command whose context ended before it was sent does not know why.
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = context.Cause(ctx)
	}
	return result, err
}

// asGone reads the browser's refusal of one of our own commands. Each browser
// has many ways to say that the document went away, and no other cause is left.
func asGone(err error) error {
	if bidi.Code(err) != "" {
		return fmt.Errorf("%w: %w", errGone, err)
	}
	return err
}

// identity is what a document says about itself with every answer.
type identity struct {
	URL   string  `json:"url"`
	Title string  `json:"title"`
	Born  float64 `json:"born"`
	// Partial means that more of the document is still to come.
	Partial bool `json:"partial"`
}

// question is a page-side command that has been sent.
type question struct {
	frame    frameID
	command  string
	argument any
	// cue ties a command to the follower behind it, which has follows set.
	cue     int
	follows bool

	pending *bidi.Pending
	err     error
}

// ask runs one of the page-side commands in a frame. Commands that may give out refs run one at a time.
func (b *Browser) ask[T any](ctx context.Context, id frameID, command string, argument any) (T, error) {
	return b.answer[T](ctx, b.post(ctx, id, command, argument), b.patience)
}

// tell is ask for a command that returns nothing.
func (b *Browser) tell(ctx context.Context, id frameID, command string, argument any) error {
	_, err := b.ask[jsontext.Value](ctx, id, command, argument)
	return err
}

func (b *Browser) post(ctx context.Context, id frameID, command string, argument any) question {
	return b.send(ctx, question{frame: id, command: command, argument: argument})
}

func (b *Browser) send(ctx context.Context, q question) question {
	text, err := json.Marshal(q.argument, lenient)
	if q.err = errors.Join(err, b.locked(b.blocked)); q.err != nil {
		return q
	}
	q.pending = b.callFunction(ctx, object{"context": q.frame, "sandbox": sandbox}, entry,
		object{"type": "string", "value": q.command},
		object{"type": "string", "value": string(text)},
		object{"type": "number", "value": b.locked(func() int { return b.memory.NextRef })},
		object{"type": "number", "value": q.cue},
		object{"type": "boolean", "value": q.follows})
	return q
}

func (b *Browser) answer[T any](ctx context.Context, q question, limit time.Duration) (T, error) {
	var envelope struct {
		Value   T        `json:"value"`
		Problem *problem `json:"problem"`
		NextRef int      `json:"nextRef"`
		identity
	}
	text, err := b.answerText(ctx, q, limit)
	if err == nil && text == "" && q.follows {
		return envelope.Value, errUncued
	}
	if err == nil && text == "" {
		if err = b.load(ctx, q.frame); err == nil {
			text, err = b.answerText(ctx, b.post(ctx, q.frame, q.command, q.argument), limit)
		}
		if err == nil && text == "" {
			err = errGone
		}
	}
	if err == nil {
		err = json.Unmarshal([]byte(text), &envelope, lenient)
	}
	if err != nil {
		return envelope.Value, err
	}
	b.update(func() {
		b.memory.NextRef = max(b.memory.NextRef, envelope.NextRef)
		if f := b.frames[q.frame]; f != nil {
			b.heard(f, envelope.identity)
		}
	})
	if envelope.Problem != nil {
		return envelope.Value, envelope.Problem
	}
	return envelope.Value, nil
}

// answerText is the command's JSON, or nothing if the document lacks the library or a follower had no cue.
func (b *Browser) answerText(ctx context.Context, q question, limit time.Duration) (string, error) {
	if q.err != nil {
		return "", q.err
	}
	answer, err := b.reply[evaluation](ctx, q.frame, limit, q.pending)
	switch {
	case err != nil:
		if err = asGone(err); !errors.Is(err, errGone) && q.command != "ping" {
			b.update(func() { b.memory.NextRef += lostRefs })
		}
		return "", err
	case answer.Exception != nil:
		return "", fmt.Errorf("%s: %s", q.command, answer.Exception.Text)
	case answer.Result.Type == "array":
		return withHandles(answer.Result.Value)
	case answer.Result.Type == "string":
		var text string
		err := json.Unmarshal(answer.Result.Value, &text, lenient)
		return text, err
	default:
		return "", nil
	}
}

// withHandles puts the ids of the windows and nodes that follow a reply's JSON in place of their placeholders.
func withHandles(value jsontext.Value) (string, error) {
	var parts []struct {
		Value    jsontext.Value `json:"value"`
		SharedID string         `json:"sharedId"`
	}
	var text string
	if err := json.Unmarshal(value, &parts, lenient); err != nil {
		return "", err
	}
	if err := json.Unmarshal(parts[0].Value, &text, lenient); err != nil {
		return "", err
	}
	var pairs []string
	for i, part := range parts[1:] {
		var window struct {
			Context string `json:"context"`
		}
		// A node has no context, and a window that has just closed has no value.
		_ = json.Unmarshal(part.Value, &window, lenient)
		pairs = append(pairs, fmt.Sprintf(`"\u0000handle%d"`, i), fmt.Sprintf("%q", window.Context+part.SharedID))
	}
	return strings.NewReplacer(pairs...).Replace(text), nil
}
