package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/browserflow/browserflow/internal/bus"
	"github.com/browserflow/browserflow/internal/wait"
)

const (
	// eventsKept is about how many events Redis keeps. A replica that starts reads them, and so knows the recent calls.
	eventsKept = 10_000
	// eventBatch is well under what a subscriber's queue holds.
	eventBatch = bus.QueueLimit / 5
	eventWait  = 5 * time.Second
)

// handedOver says that a stopping replica has left a browser for the others.
type handedOver struct{}

func (handedOver) Kind() string { return "lease.handed_over" }
func (handedOver) In() string   { return "" }

// decodeEvent returns nil for what a newer release may send.
func decodeEvent(kind, text string) bus.Event {
	switch kind {
	case bus.SessionOpened{}.Kind():
		return decodeAs[bus.SessionOpened](text)
	case bus.SessionEnded{}.Kind():
		return decodeAs[bus.SessionEnded](text)
	case bus.CallFinished{}.Kind():
		return decodeAs[bus.CallFinished](text)
	case bus.CallCancelled{}.Kind():
		return decodeAs[bus.CallCancelled](text)
	case bus.WorkspaceDeleted{}.Kind():
		return decodeAs[bus.WorkspaceDeleted](text)
	case handedOver{}.Kind():
		return handedOver{}
	}
	return nil
}

func decodeAs[E bus.Event](text string) bus.Event {
	var event E
	if json.Unmarshal([]byte(text), &event) != nil {
		return nil
	}
	return event
}

// startRelay carries the bus's events to and from the other replicas, through a Redis stream.
// stop returns once this replica's events have been sent.
func (r *Replica) startRelay() (stop func()) {
	outbox, sent := make(chan bus.Event, eventBatch), make(chan struct{})
	subscription := r.parts.Bus.Subscribe("replicas", func(event bus.Event) { outbox <- event })
	stopping, hurry := context.WithCancel(context.Background())
	go func() {
		defer close(sent)
		numbered := 0
		for event := range outbox {
			batch := []bus.Event{event}
			for range len(outbox) {
				batch = append(batch, <-outbox)
			}
			r.sendEvents(stopping, batch, numbered)
			numbered += len(batch)
		}
	}()
	r.workers.Go(r.receiveEvents)
	return func() {
		defer time.AfterFunc(redisWait, hurry).Stop()
		defer hurry()
		subscription.Stop()
		close(outbox)
		<-sent
	}
}

// sendEvents numbers the events, since the client sends a batch again if its answer is lost.
func (r *Replica) sendEvents(ctx context.Context, batch []bus.Event, numbered int) {
	ctx, cancel := context.WithTimeout(ctx, redisWait)
	defer cancel()
	pipe := r.registry.client.Pipeline()
	for i, event := range batch {
		// Whoever hears of a change reads the record next.
		if event.In() != "" {
			_ = r.parts.Workspaces.Flush(ctx, event.In()) // The session tries again by itself.
		}
		text, _ := json.Marshal(event) // An event holds only plain values.
		pipe.XAdd(ctx, &redis.XAddArgs{
			Stream: r.registry.prefix + "events", MaxLen: eventsKept, Approx: true,
			Values: []any{"version", formatVersion, "from", r.self.Process, "number", numbered + i + 1, "kind", event.Kind(), "event", text},
		})
	}
	if _, err := pipe.Exec(ctx); err != nil {
		slog.Debug("events did not reach the other replicas", "events", len(batch), "cause", err)
	}
}

func (r *Replica) receiveEvents() {
	heard := map[any]int{} // the last number from each replica
	for last := "0"; r.life.Err() == nil; {
		streams, err := r.registry.client.XRead(r.life, &redis.XReadArgs{
			Streams: []string{r.registry.prefix + "events", last}, Count: eventBatch, Block: eventWait,
		}).Result()
		if err != nil {
			if !errors.Is(err, redis.Nil) {
				wait.Sleep(r.life, renewEvery)
			}
			continue
		}
		for _, message := range streams[0].Messages {
			from := message.Values["from"]
			number, _ := strconv.Atoi(fmt.Sprint(message.Values["number"]))
			if last = message.ID; from != r.self.Process && number > heard[from] {
				heard[from] = number
				r.deliver(message.Values)
			}
		}
	}
}

func (r *Replica) deliver(fields map[string]any) {
	kind, _ := fields["kind"].(string)
	text, _ := fields["event"].(string)
	switch event := decodeEvent(kind, text); event {
	case nil:
	case handedOver{}:
		r.lookAround.Send()
	default:
		r.parts.Bus.Relay(event)
	}
}
