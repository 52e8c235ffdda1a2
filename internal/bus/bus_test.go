package bus

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// It reads the source, so that a new event or field cannot escape it.
func TestEventsCarryNoValues(t *testing.T) {
	allowed := map[string]string{
		"Workspace": "string", "SessionID": "string", "Browser": "string", "Cause": "Cause", "At": "time.Time",
		"Tool": "string", "Surface": "string", "Outcome": "string", "Code": "string",
		"Duration": "time.Duration", "Errors": "int", "FailedRequests": "int",
	}
	source, err := parser.ParseFile(token.NewFileSet(), "events.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	events := 0
	for node := range ast.Preorder(source) {
		event, ok := node.(*ast.StructType)
		if !ok {
			continue
		}
		events++
		for _, field := range event.Fields.List {
			kind := types.ExprString(field.Type)
			if len(field.Names) == 0 {
				t.Errorf("an event embeds %s", kind)
			}
			for _, name := range field.Names {
				if allowed[name.Name] != kind {
					t.Errorf("the field %s %s could carry a value", name, kind)
				}
			}
		}
	}
	if events < 3 {
		t.Errorf("found only %d events", events)
	}
}

func collect(into *[]string) func(Event) {
	return func(event Event) { *into = append(*into, event.Kind()+" "+event.In()) }
}

func TestSubscribersHearEventsInOrderUntilStopped(t *testing.T) {
	b := New()
	var here, everywhere []string
	local, all := b.Subscribe("local", collect(&here)), b.SubscribeEverywhere("all", collect(&everywhere))
	b.Publish(SessionOpened{Workspace: "a"})
	b.Relay(CallFinished{Workspace: "b"})
	b.Publish(SessionEnded{Workspace: "a"})
	local.Stop()
	all.Stop()
	all.Stop()
	b.Publish(SessionOpened{Workspace: "late"})

	if want := []string{"session.opened a", "session.ended a"}; !slices.Equal(here, want) {
		t.Errorf("the local subscriber heard %q", here)
	}
	if want := []string{"session.opened a", "call.finished b", "session.ended a"}; !slices.Equal(everywhere, want) {
		t.Errorf("the other subscriber heard %q", everywhere)
	}
}

func TestAStuckSubscriberLosesEventsAndDelaysNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, unstick := New(), make(chan struct{})
		var heard []string
		handled := 0
		stuck := b.Subscribe("stuck", func(Event) { <-unstick; handled++ })
		quick := b.Subscribe("quick", collect(&heard))
		for range 1 + QueueLimit + 7 {
			b.Publish(CallFinished{})
			synctest.Wait()
		}
		close(unstick)
		stuck.Stop()
		quick.Stop()

		if len(heard) != 1+QueueLimit+7 || handled != 1+QueueLimit {
			t.Errorf("the quick one heard %d and the stuck one %d", len(heard), handled)
		}
		if want := []Stat{{"quick", 0, 1}, {"stuck", 7, QueueLimit}}; !slices.Equal(b.Stats(), want) {
			t.Errorf("stats = %v", b.Stats())
		}
	})
}

func TestASubscriberOutlivesItsPanic(t *testing.T) {
	b, calls := New(), 0
	s := b.Subscribe("faulty", func(Event) { calls++; panic("a bug") })
	b.Publish(CallFinished{})
	b.Publish(CallFinished{})
	s.Stop()
	if calls != 2 {
		t.Errorf("it was called %d times", calls)
	}
}
