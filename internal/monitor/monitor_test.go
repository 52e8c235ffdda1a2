package monitor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/browserflow/browserflow/internal/backend"
	"github.com/browserflow/browserflow/internal/bus"
	"github.com/browserflow/browserflow/internal/fault"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const timeout = 100 * time.Second

// world is a backend on a fake clock. It logs what is done to it, and when.
type world struct {
	*testing.T
	monitor *Monitor[*fakeLink]
	began   time.Time

	mu         sync.Mutex
	listing    backend.Listing
	listErr    error
	listTakes  time.Duration
	connectErr error
	quitErr    error
	lists      int
	log        []string
}

type fakeLink struct {
	world *world
	done  chan struct{}
	drop  func()
}

func (l *fakeLink) Done() <-chan struct{} { return l.done }
func (l *fakeLink) Abort()                { l.drop() }
func (l *fakeLink) Close(context.Context) { l.world.note("close"); l.drop() }

func inWorld(t *testing.T, opts Options, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, began: time.Now(), listing: backend.Listing{Nodes: 1, Sessions: map[string]time.Duration{}}}
		opts.List, opts.Bus = w.list, bus.New()
		defer opts.Bus.Subscribe("test", func(event bus.Event) {
			if ended, ok := event.(bus.SessionEnded); ok {
				w.note("published " + string(ended.Cause))
			}
		}).Stop()
		w.monitor = New[*fakeLink](opts)
		defer w.monitor.Close(t.Context())
		test(w)
	})
}

func (w *world) set(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *world) note(what string) {
	w.set(func() { w.log = append(w.log, fmt.Sprintf("%gs %s", time.Since(w.began).Seconds(), what)) })
}

// until lets time pass to a second on the world's clock, and checks what was logged meanwhile.
func (w *world) until(second float64, want ...string) {
	w.Helper()
	time.Sleep(time.Until(w.began.Add(time.Duration(second * float64(time.Second)))))
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Equal(w.log, want) {
		w.Fatalf("by %gs:\n got %q\nwant %q", second, w.log, want)
	}
	w.log = nil
}

func (w *world) list(context.Context) (backend.Listing, error) {
	w.mu.Lock()
	listing, err, takes := w.listing, w.listErr, w.listTakes
	listing.Sessions = maps.Clone(listing.Sessions)
	w.lists++
	w.mu.Unlock()
	time.Sleep(takes)
	return listing, err
}

func (w *world) newLink() *fakeLink {
	done := make(chan struct{})
	return &fakeLink{w, done, sync.OnceFunc(func() { close(done) })}
}

func (w *world) session(id string, idle time.Duration, owed bool) Session[*fakeLink] {
	w.set(func() { w.listing.Sessions[id] = idle })
	return Session[*fakeLink]{
		ID: id, IdleTimeout: idle, Owed: owed,
		Connect: func(context.Context) (*fakeLink, error) {
			w.note("connect")
			w.mu.Lock()
			defer w.mu.Unlock()
			if _, listed := w.listing.Sessions[id]; !listed {
				return nil, backend.ErrGone
			}
			if w.connectErr != nil {
				return nil, w.connectErr
			}
			return w.newLink(), nil
		},
		Quit: func(context.Context) error {
			w.note("quit")
			w.mu.Lock()
			defer w.mu.Unlock()
			return w.quitErr
		},
		Over: func(fate Fate) { w.note(string(fate)) },
	}
}

func (w *world) open(id string, idle time.Duration, owed bool) (*Watch[*fakeLink], *fakeLink) {
	link := w.newLink()
	return w.monitor.Opened(w.session(id, idle, owed), link), link
}

func (w *world) unlist(id string) { w.set(func() { delete(w.listing.Sessions, id) }) }

func (w *world) hold(watch *Watch[*fakeLink]) (done func()) {
	w.Helper()
	_, done, err := watch.Hold(w.Context())
	if err != nil {
		w.Fatal(err)
	}
	return done
}

func TestOneListingATickServesEveryWatchAndNoneIsTakenWithout(t *testing.T) {
	inWorld(t, Options{}, func(w *world) {
		w.until(100)
		var watches []*Watch[*fakeLink]
		for i := range 50 {
			watch, _ := w.open(fmt.Sprint(i), time.Hour, false)
			watches = append(watches, watch)
		}
		w.until(200)
		for _, watch := range watches {
			watch.Release(w.Context())
		}
		w.until(1000, slices.Repeat([]string{"200s close"}, 50)...)
		if w.lists != 3 || w.monitor.Count() != 0 {
			w.Errorf("%d listings were taken, and %d watches are left", w.lists, w.monitor.Count())
		}
	})
}

func TestGoneIsTwoMissesInARow(t *testing.T) {
	inWorld(t, Options{}, func(w *world) {
		_, link := w.open("a", time.Hour, false)
		w.unlist("a")
		w.until(31)
		w.set(func() { w.listing.Sessions["a"] = time.Hour })
		w.until(61)
		w.unlist("a")
		w.until(500, "120.75s lost", "120.75s published gone")
		if !ended(link) {
			w.Error("the dead session's link was left open")
		}
	})
}

func TestAFailedListingSaysNothing(t *testing.T) {
	inWorld(t, Options{}, func(w *world) {
		w.open("a", time.Hour, false)
		w.set(func() { w.listing, w.listErr = backend.Listing{Nodes: 1}, errors.New("refused") })
		w.until(3000)
	})
}

func TestAListingSaysNothingOfALaterWatch(t *testing.T) {
	inWorld(t, Options{}, func(w *world) {
		w.set(func() { w.listTakes = 5 * time.Second })
		w.open("a", time.Hour, false)
		w.until(32)
		w.monitor.Adopt(w.session("b", time.Hour, false), time.Now())
		w.until(100)
	})
}

func TestNoNodesIsAMissOnlyAfterTheTimeoutAndATick(t *testing.T) {
	inWorld(t, Options{}, func(w *world) {
		w.open("a", timeout, false)
		listed := w.listing
		w.set(func() { w.listing = backend.Listing{} })
		w.until(130, "100s close")
		w.set(func() { w.listing = listed }) // A listing with a node starts the run again.
		w.until(160)
		w.set(func() { w.listing = backend.Listing{} })
		// The run starts at 181.25 s, and its listings at 332.5 s and 362.75 s are misses.
		w.until(1000, "362.75s reaped", "362.75s published gone")
	})
}

func TestTheDeadlineClosesTheLinkAndTheNextCallHoldsItAgain(t *testing.T) {
	inWorld(t, Options{}, func(w *world) {
		watch, _ := w.open("a", timeout, true)
		w.until(60)
		w.hold(watch)()
		w.until(200, "160s close")
		if _, held := watch.Link(); held {
			w.Error("a link is held past the deadline")
		}
		w.hold(watch)()
		w.until(400, "200s connect", "300s close")
		w.unlist("a")
		w.until(1000, "453.5s reaped", "453.5s published gone")
	})
}

func TestTheDeadlineNeverFallsUnderACall(t *testing.T) {
	inWorld(t, Options{}, func(w *world) {
		watch, _ := w.open("a", timeout, false)
		done := w.hold(watch)
		w.until(250)
		done()
		w.until(400, "350s close")
	})
}

func TestAnUnknownTimeoutIsTheGridsDefaultUntilItIsListed(t *testing.T) {
	inWorld(t, Options{}, func(w *world) {
		w.open("never listed", 0, false)
		watch, _ := w.open("listed later", 0, false)
		w.set(func() { w.listing.Sessions["listed later"] = timeout })
		w.until(400, "100s close", "300s close")
		if watch.Timeout() != timeout {
			w.Errorf("timeout = %v", watch.Timeout())
		}
	})
}

func TestEndAtDeadlineQuitsAndTriesAgain(t *testing.T) {
	inWorld(t, Options{EndAtDeadline: true}, func(w *world) {
		w.open("a", timeout, true)
		w.set(func() { w.quitErr = errors.New("refused") })
		w.until(102, "100s quit", "101s quit")
		w.set(func() { w.quitErr = nil })
		w.until(500, "103s quit", "103s reaped", "103s published ended")
	})
}

func TestLocallyTheMonitorPlaysTheNode(t *testing.T) {
	inWorld(t, Options{Local: true}, func(w *world) {
		w.open("for ever", 0, false)
		watch, _ := w.open("a", timeout, false)
		w.until(5000, "100s quit", "100s reaped", "100s published gone")
		if _, _, err := watch.Hold(w.Context()); !errors.Is(err, backend.ErrGone) {
			w.Errorf("holding a reaped session: %v", err)
		}
		w.until(5001)
	})
}

func TestADroppedLinkAndOneMissAreGone(t *testing.T) {
	inWorld(t, Options{}, func(w *world) {
		_, link := w.open("a", timeout, true)
		w.until(5)
		w.unlist("a")
		link.drop()
		w.until(500, "5s lost", "5s published gone")
	})
}

func TestAnOwedSessionIsReconnectedWithBackOffUntilItsDeadline(t *testing.T) {
	inWorld(t, Options{}, func(w *world) {
		watch, link := w.open("a", timeout, true)
		w.set(func() { w.connectErr = errors.New("refused") })
		link.drop()
		w.until(500, "1s connect", "2s connect", "4s connect", "8s connect", "16s connect", "32s connect", "62s connect", "92s connect")

		w.set(func() { w.connectErr = nil })
		w.hold(watch)()
		link, _ = watch.Link()
		link.drop()
		w.until(510, "500s connect", "501s connect")
	})
}

func TestASessionThatIsOwedNothingIsReconnectedByItsNextCall(t *testing.T) {
	inWorld(t, Options{}, func(w *world) {
		watch, link := w.open("a", timeout, false)
		link.drop()
		w.until(50)
		w.hold(watch)()
		w.until(51, "50s connect")
	})
}

func TestACallOnASilentLinkFindsOutAtOnce(t *testing.T) {
	inWorld(t, Options{}, func(w *world) {
		watch, link := w.open("a", timeout, false)
		defer w.hold(watch)()
		w.monitor.Stalled("a") // only slow
		w.until(3)
		w.unlist("a")
		w.until(10, "4.5s lost", "4.5s published lost")
		if !ended(link) {
			w.Error("the call is still waiting on the link")
		}
	})
}

func TestACallFindsAReapedSessionLostOnce(t *testing.T) {
	inWorld(t, Options{}, func(w *world) {
		watch, _ := w.open("a", timeout, false)
		w.until(110, "100s close")
		w.unlist("a")
		if _, _, err := watch.Hold(w.Context()); !errors.Is(err, backend.ErrGone) {
			w.Errorf("got %v", err)
		}
		watch.Abandon()
		w.until(500, "110s connect", "110s reaped", "110s published lost")
	})
}

func TestAHubWithoutNodesDoesNotCostACallItsSession(t *testing.T) {
	inWorld(t, Options{}, func(w *world) {
		watch, link := w.open("a", timeout, false)
		listed := w.listing
		w.set(func() { w.listing = backend.Listing{} })
		link.drop()
		if _, _, err := watch.Hold(w.Context()); !fault.Is(err, fault.BackendUnavailable) {
			w.Errorf("got %v", err)
		}
		w.set(func() { w.listing, w.log = listed, nil })
		w.until(5)
		w.hold(watch)()
		w.until(6, "5s connect")
	})
}

func TestAFailedEndLeavesTheWatchForAnotherTry(t *testing.T) {
	inWorld(t, Options{}, func(w *world) {
		watch, _ := w.open("a", timeout, false)
		w.set(func() { w.quitErr = errors.New("refused") })
		if watch.End(w.Context()) == nil {
			w.Error("the failure was hidden")
		}
		w.until(1, "0s quit")
		w.set(func() { w.quitErr = nil })
		if err := watch.End(w.Context()); err != nil {
			w.Error(err)
		}
		w.unlist("a")
		w.until(500, "1s quit", "1s published ended")
	})
}

func TestAdoptedSessions(t *testing.T) {
	inWorld(t, Options{}, func(w *world) {
		w.monitor.Adopt(w.session("owed", timeout, true), time.Now().Add(-40*time.Second))
		w.monitor.Adopt(w.session("overdue", timeout, true), time.Now().Add(-timeout))
		w.monitor.Adopt(w.session("plain", timeout, false), time.Now())
		w.until(70, "0s connect", "60s close")

		gone := w.session("gone", timeout, false)
		w.unlist("gone")
		w.monitor.Adopt(gone, time.Now().Add(-time.Hour))
		w.until(71, "70s reaped", "70s published gone")
	})
}
