package codec

import (
	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

const (
	eventIDBits = 8
	// EventWindow is how far sending may run ahead of the oldest reliable event not
	// yet acknowledged, and so how many a replica may have to hold back.
	EventWindow = 1 << eventIDBits

	maxEventsInPacket = 2 * EventWindow
	keyBits           = schema.IndexBits + schema.GenerationBits
)

// Event is an event encoded ahead, but for its references: which of those may be
// named depends on the packet.
type Event struct {
	Kind     uint8
	Body     []byte
	BodyBits int
	Refs     []schema.Key
}

// Encode makes e the event of a kind and a state, in the memory that it has.
func (e *Event) Encode(c *schema.Catalog, kind uint8, state []uint32) {
	l := c.Events[kind].Layout
	var w wire.Writer
	w.Reset(e.Body[:0])
	WriteState(&w, l, state, 0)
	*e = Event{Kind: kind, Body: w.Bytes(), BodyBits: w.Len(), Refs: e.Refs[:0]}
	for i := range l.Refs {
		e.Refs = append(e.Refs, l.Target(state, i))
	}
}

// CopyFrom makes e a copy of another, in the memory that it has.
func (e *Event) CopyFrom(other *Event) {
	*e = Event{other.Kind, append(e.Body[:0], other.Body...), other.BodyBits, append(e.Refs[:0], other.Refs...)}
}

// MaxBits bounds what Write writes.
func (e *Event) MaxBits(c *schema.Catalog) Bits {
	return Bits(1 + ChoiceBits(len(c.Events)) + eventIDBits + len(e.Refs)*(1+keyBits) + e.BodyBits)
}

// Write writes the event, with its id if it is reliable, naming Refs[i] if bit i of
// named is set.
func (e *Event) Write(w *wire.Writer, c *schema.Catalog, id, named uint8) {
	w.Bool(true)
	w.Bits(uint64(e.Kind), ChoiceBits(len(c.Events)))
	if c.Events[e.Kind].Reliable {
		w.Bits(uint64(id), eventIDBits)
	}
	w.Copy(e.Body, 0, e.BodyBits)
	for i, key := range e.Refs {
		w.Bool(named>>i&1 != 0)
		if named>>i&1 != 0 {
			w.Bits(uint64(key.Index()), schema.IndexBits)
			w.Bits(uint64(key.Generation()), schema.GenerationBits)
		}
	}
}

// EndEvents follows a packet's last event.
func EndEvents(w *wire.Writer) { w.Bool(false) }

// Events are those of one packet, as read.
type Events struct {
	List   []ArrivedEvent
	states []uint32
}

// ArrivedEvent is one of [Events].
type ArrivedEvent struct {
	Kind, ID uint8
	from, to int // in states
}

// State returns the content of one of the events.
func (e *Events) State(a ArrivedEvent) []uint32 { return e.states[a.from:a.to] }

// Read replaces the events with a packet's.
func (e *Events) Read(r *Reader, c *schema.Catalog) {
	e.List, e.states = e.List[:0], e.states[:0]
	for more := r.Bool(); more && r.OK(); more = r.Bool() {
		a := ArrivedEvent{Kind: uint8(r.Bits(ChoiceBits(len(c.Events)))), from: len(e.states)}
		if int(a.Kind) >= len(c.Events) || len(e.List) == maxEventsInPacket {
			r.Fail("an event is unknown, or there are too many")
			return
		}
		l := c.Events[a.Kind]
		if l.Reliable {
			a.ID = uint8(r.Bits(eventIDBits))
		}
		var state []uint32
		e.states, state = sliceutil.Extend(e.states, l.Width)
		ReadState(r, l.Layout, state, 0)
		for i := range l.Refs {
			if named := r.Bool(); named {
				l.SetTarget(state, i, schema.NewKey(uint32(r.Bits(schema.IndexBits)), uint16(r.Bits(schema.GenerationBits))))
			}
			r.Mark(l.Layout, Part(l.Refs[i].Word))
		}
		a.to = len(e.states)
		e.List = append(e.List, a)
	}
}
