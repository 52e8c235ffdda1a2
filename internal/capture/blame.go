package capture

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// BiDi does not say what led to an error. For a request, Source.Background does, and for a console
// error its stamp. Without one, the evidence is what it came right after, and the page's habits.

const (
	// echoWindow is how soon after a request fails an error may be the page's answer to it.
	echoWindow    = 100 * time.Millisecond
	maxEchoes     = 16
	maxHabits     = 512
	maxNamedBytes = 300
)

// trouble is a console error, or a failed document, fetch or XHR request.
type trouble struct {
	visit   *visit
	habit   *habit
	request *request // nil for a console error
	at      time.Time

	owner owner
	// logged tells console.error from an uncaught error.
	logged bool
	echoOf []echo
}

// echo is a failed request that an error came right after.
type echo struct {
	request *request
	// pairs counts how often such an error has followed such a failure.
	pairs *habit
	// usual means that nearly all such failures have been followed by it.
	usual bool
}

// failure is what is known of a failed request.
type failure struct {
	signature  signature
	at         time.Time
	ordinal    int         // its place among the failures with that signature, from 1
	unprompted bool        // its like had failed while no call was running
	echoed     []signature // the errors that have been paired with it
}

// signature is the same for each round of a poll.
type signature uint64

// habit is what the current page has shown of one signature.
type habit struct {
	count      int
	unprompted bool      // it has happened while no call was running
	reported   bool      // a result has pointed at it as earlier
	afterPoll  *habit    // for an error that a poll's failures explain: how often they have
	action     time.Time // when the last action began whose own work it came from
}

type habits map[signature]*habit

func (t *Tap) habitOf(s signature) *habit {
	v := t.buffer.current()
	if v.habits[s] == nil {
		if v.habits == nil || len(v.habits) >= maxHabits {
			v.habits = habits{}
		}
		v.habits[s] = &habit{}
	}
	v.habits[s].count++
	return v.habits[s]
}

func (r *request) countsInHint() bool {
	return r.Type == "document" || r.Type == "fetch" || r.Type == "xhr"
}

func (t *Tap) noteFailure(r *request, at time.Time) {
	if !r.countsInHint() {
		return
	}
	outcome := cmp.Or(r.Error, strconv.Itoa(r.Status))
	if r.visit.firstError == "" {
		r.visit.firstError = fmt.Sprintf("%s %s failed with %s (request %s)", r.Method, clip(r.URL, maxNamedBytes), outcome, r.ID)
	}
	shape := []string{withoutQuery(r.URL)}
	for _, field := range queryFields(r.URL) {
		shape = append(shape, field.Name)
	}
	signed := sign(r.Method+outcome, withoutNumbers(strings.Join(shape, " ")))
	habit := t.habitOf(signed)
	r.failure = failure{signature: signed, at: at, ordinal: habit.count, unprompted: habit.unprompted}
	t.failures, _ = push(t.failures, r, maxEchoes)
	t.note(trouble{visit: r.visit, habit: habit, request: r, at: at})
}

func (t *Tap) noteError(row *entry, e *logEvent, owner owner, at time.Time) {
	signed := sign(withoutNumbers(row.Text), string(owner)+e.callSite())
	echoes := t.findEchoes(signed, at)
	if len(echoes) == 0 && t.cutOffByLeaving(row, e) {
		return
	}
	if row.visit.firstError == "" {
		row.visit.firstError = clip(row.Text, maxNamedBytes)
		if row.Source != "" {
			row.visit.firstError += " (" + row.Source + ")"
		}
	}
	habit := t.habitOf(signed)
	// What an action leaves to fail later is news after each action.
	if began := t.source.Action().Began; owner == byAction && !habit.action.Equal(began) {
		habit.action, habit.reported = began, false
	}
	t.note(trouble{visit: row.visit, habit: habit, at: at, owner: owner, logged: e.Type != "javascript", echoOf: echoes})
}

// cutOffByLeaving reports the complaint of a page whose fetch the browser stopped in order to leave it.
func (t *Tap) cutOffByLeaving(row *entry, e *logEvent) bool {
	next := t.frames.heading[t.frames.tabOf(e.Source.Context)]
	return next != nil && next.visit.number > row.visit.number && slices.ContainsFunc(
		[]string{"NetworkError", "Failed to fetch", "AbortError"},
		func(complaint string) bool { return strings.Contains(row.Text, complaint) })
}

// findEchoes pairs an error with one request of each signature that has just failed, newest first.
func (t *Tap) findEchoes(of signature, at time.Time) (echoes []echo) {
	for _, r := range slices.Backward(t.failures) {
		failed := &r.failure
		alike := func(other echo) bool { return other.request.failure.signature == failed.signature }
		if at.Sub(failed.at) > echoWindow || slices.Contains(failed.echoed, of) || slices.ContainsFunc(echoes, alike) {
			continue
		}
		failed.echoed, _ = push(failed.echoed, of, maxEchoes)
		pairs := t.habitOf(failed.signature ^ of)
		echoes = append(echoes, echo{r, pairs, isNearlyAll(pairs.count, failed.ordinal)})
	}
	return echoes
}

// causedBy judges a trouble that landed during a call, once the call has claimed its requests.
func (tr trouble) causedBy(call *callWindow) bool {
	if tr.request != nil {
		return tr.request.call == call.number
	}
	// Firefox passes a worker's entries off as the page's, but they lack the stamp.
	ofWorker := tr.owner == byWorker || tr.owner == unstamped && tr.logged && call.action.HasWorkers
	switch {
	case !call.covers(tr.at), tr.owner == byBackground, ofWorker && !call.action.AskedWorker:
		return false
	// A page that is being left is told of no new action, so its last one seems to go on.
	case tr.owner == byAction && tr.visit == call.endsOn:
		return true
	case tr.owner == byAction, tr.owner == byUnknown:
		return !tr.habit.unprompted
	default:
		return tr.seemsCausedBy(call)
	}
}

// seemsCausedBy judges an error that has no stamp to go by.
func (tr trouble) seemsCausedBy(call *callWindow) bool {
	echoesOwn := false
	for i, echo := range tr.echoOf {
		r := echo.request
		switch polled := r.call == 0; {
		case r.call == call.number:
			echoesOwn = echoesOwn || echo.usual
		case polled && tr.habit.unprompted:
			return false
		case !echo.usual:
		case polled && r.failure.ordinal > 1:
			if isNearlyAll(echo.pairs.count+1, tr.habit.count) {
				tr.habit.afterPoll = echo.pairs
				return false
			}
		// With no habit to go by, only the very last failure is taken for the cause.
		case i == 0 && !r.failure.at.Before(call.began):
			return false
		}
	}
	// On a busy machine, a poll's error may come too late to be paired with its failure.
	explained := tr.habit.afterPoll != nil && isNearlyAll(tr.habit.afterPoll.count+1, tr.habit.count)
	return echoesOwn || !tr.habit.unprompted && !explained
}

// isNearlyAll errs towards no, since to hide a call's own error is the worse mistake.
func isNearlyAll(part, whole int) bool { return 8*part >= 7*whole }

// outlivedCall reports a request that a call started and did not wait for, or its echo.
// Unlike a poll's, that is news each time.
func (tr trouble) outlivedCall() bool {
	if tr.request != nil {
		return tr.request.call != 0
	}
	return !tr.habit.unprompted && len(tr.echoOf) > 0 && tr.echoOf[0].request.call != 0
}

func sign(what, where string) signature {
	hash := fnv.New64a()
	hash.Write([]byte(what + "\x00" + where))
	return signature(hash.Sum64())
}

// withoutNumbers drops each word that has a digit in it: a counter, a time or an id.
func withoutNumbers(text string) string {
	words := strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }), " ")
}
