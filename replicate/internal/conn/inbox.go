package conn

import (
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Inbox puts a replica's events in order.
type Inbox struct {
	catalog  *schema.Catalog
	handlers []func(state []uint32) // by kind; any may be nil
	next     uint8                  // the id to deliver next, which is never held
	held     []heldEvent            // by id; made on first use
}

type heldEvent struct {
	state []uint32
	kind  uint8
	full  bool
}

// NewInbox returns an inbox with no handlers.
func NewInbox(c *schema.Catalog) Inbox {
	return Inbox{catalog: c, handlers: make([]func([]uint32), len(c.Events))}
}

// Handle sets the function that takes each event of a kind.
func (in *Inbox) Handle(kind int, handle func(state []uint32)) { in.handlers[kind] = handle }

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

// Deliver hands over a packet's events, and those that were waiting for them.
func (in *Inbox) Deliver(events *codec.Events) {
	for _, a := range events.List {
		if in.catalog.Events[a.Kind].Reliable {
			in.deliverInOrder(a, events.State(a))
		} else {
			in.handle(a.Kind, events.State(a))
		}
	}
}

func (in *Inbox) deliverInOrder(a codec.ArrivedEvent, state []uint32) {
	if in.held == nil {
		in.held = make([]heldEvent, codec.EventWindow)
	}
	if a.ID != in.next {
		h := &in.held[a.ID]
		*h = heldEvent{state: append(h.state[:0], state...), kind: a.Kind, full: true}
		return
	}
	in.next++
	in.handle(a.Kind, state)
	for h := &in.held[in.next]; h.full; h = &in.held[in.next] {
		h.full = false
		in.next++
		in.handle(h.kind, h.state)
	}
}

func (in *Inbox) handle(kind uint8, state []uint32) {
	if handle := in.handlers[kind]; handle != nil {
		handle(state)
	}
}
