package page

import (
	"context"
	"errors"
	"time"
)

// errUncued is a follower's answer when the command before it left something for Go to do first.
var errUncued = errors.New("the follower did not run")

// follower is a command that is sent right behind the one that it depends on, without
// waiting for that one's answer. It runs only if that one gives it its cue.
type follower struct {
	question
	before progress
	// step says that it was sent for a flow's step, which asks for no changes.
	step bool
}

// lead sends a command, with a follower behind it if next names one.
func (t *turn) lead(ctx context.Context, f *frame, q, next question) question {
	q.frame, q.cue = f.id, t.newCue()
	before := t.progressOf(f)
	q = t.send(ctx, q)
	t.follow(ctx, f, before, q.cue, next)
	return q
}

func (t *turn) newCue() int {
	t.cues++
	return t.cues
}

// follow sends a follower. before is what the frame had been through when its leader was sent.
func (t *turn) follow(ctx context.Context, f *frame, before progress, cue int, next question) {
	t.follower = nil
	if next.command != "" {
		next.frame, next.cue, next.follows = f.id, cue, true
		if sent := t.send(ctx, next); sent.err == nil {
			t.follower = &follower{sent, before, t.call.Step}
		}
	}
}

// answerNext answers a question from its follower, if that has run in the document that is still there, or else asks it.
func (t *turn) answerNext[T any](ctx context.Context, f *frame, q question, limit time.Duration) (T, error) {
	sent := t.follower
	t.follower = nil
	if sent != nil && sent.frame == f.id && sent.command == q.command && sent.step == t.call.Step && sent.before == t.progressOf(f) {
		answer, err := t.answer[T](ctx, sent.question, limit)
		if errors.Is(err, errDialog) {
			t.follower = sent
		}
		if !errors.Is(err, errUncued) {
			return answer, err
		}
	}
	q.frame = f.id
	return t.answer[T](ctx, t.send(ctx, q), limit)
}
