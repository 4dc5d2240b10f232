package conn

import (
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Inbox puts a replica's events in order.
type Inbox struct {
	catalog *schema.Catalog
	due     []DueEvent
	next    uint8       // the id to deliver next, which is never held
	held    []heldEvent // by id; made on first use
}

type heldEvent struct {
	state []uint32
	kind  uint8
	full  bool
}

// DueEvent is an event whose turn has come.
type DueEvent struct {
	Kind  uint8
	State []uint32
}

// NewInbox returns an empty inbox.
func NewInbox(c *schema.Catalog) Inbox { return Inbox{catalog: c} }

// Repeats reports whether a packet has a reliable event twice, or one already
// held. For a packet that restarts the stream, nothing counts as held.
func (in *Inbox) Repeats(events *codec.Events, restart bool) bool {
	var seen [codec.EventWindow]bool
	for _, a := range events.List {
		if !in.catalog.Events[a.Kind].Reliable {
			continue
		}
		if seen[a.ID] || !restart && in.held != nil && in.held[a.ID].full {
			return true
		}
		seen[a.ID] = true
	}
	return false
}

// Reset drops what is held, for a new stream.
func (in *Inbox) Reset() {
	in.next = 0
	for i := range in.held {
		in.held[i].full = false
	}
}

// Take takes a packet's events, none of which Repeats. It returns those that are due,
// with any that were waiting for them, which last until the next packet is read.
func (in *Inbox) Take(events *codec.Events) []DueEvent {
	in.due = in.due[:0]
	for _, a := range events.List {
		if in.catalog.Events[a.Kind].Reliable {
			in.takeInOrder(a, events.State(a))
		} else {
			in.due = append(in.due, DueEvent{a.Kind, events.State(a)})
		}
	}
	return in.due
}

func (in *Inbox) takeInOrder(a codec.ArrivedEvent, state []uint32) {
	if in.held == nil {
		in.held = make([]heldEvent, codec.EventWindow)
	}
	if a.ID != in.next {
		h := &in.held[a.ID]
		*h = heldEvent{state: append(h.state[:0], state...), kind: a.Kind, full: true}
		return
	}
	in.next++
	in.due = append(in.due, DueEvent{a.Kind, state})
	for h := &in.held[in.next]; h.full; h = &in.held[in.next] {
		h.full = false
		in.next++
		in.due = append(in.due, DueEvent{h.kind, h.state})
	}
}
