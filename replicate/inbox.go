package replicate

// inbox puts a replica's events in order.
type inbox struct {
	handlers []func(state []uint32)
	next     uint8       // the low bits of the id to deliver next
	held     []heldEvent // by id; made on first use
	arrived  []arrival   // in the packet being applied
	states   []uint32
}

type heldEvent struct {
	state []uint32
	kind  uint8
	full  bool
}

type arrival struct {
	at       int // in states
	kind, id uint8
}

// readEvents parses the events of a packet. With restart, nothing is held.
func (in *inbox) read(r *reader, c *catalog, restart bool) {
	in.arrived, in.states = in.arrived[:0], in.states[:0]
	var seen [eventWindow]bool
	for r.Bool() && r.ok() {
		a := arrival{at: len(in.states), kind: uint8(r.Bits(choiceBits(len(c.events))))}
		if int(a.kind) >= len(c.events) || len(in.arrived) == 2*eventWindow {
			r.fail("an event is unknown, or there are too many")
			return
		}
		l := c.events[a.kind]
		if l.reliable {
			a.id = uint8(r.Bits(eventIDBits))
			if seen[a.id] || !restart && in.held != nil && in.held[a.id].full {
				r.fail("an event is repeated")
			}
			seen[a.id] = true
		}
		var state []uint32
		in.states, state = extend(in.states, l.width)
		l.readWhole(r, state, 0)
		for _, n := range l.refs {
			if r.Bool() {
				state[n.word], state[n.word+1] = uint32(r.Bits(indexBits)), uint32(r.Bits(generationBits))
			}
		}
		in.arrived = append(in.arrived, a)
	}
}

func (in *inbox) reset() {
	in.next = 0
	for i := range in.held {
		in.held[i].full = false
	}
}

// deliver hands over the packet's events, and those that were waiting for them.
func (in *inbox) deliver(c *catalog) {
	for _, a := range in.arrived {
		l := c.events[a.kind]
		state := in.states[a.at:][:l.width]
		if !l.reliable {
			in.handle(a.kind, state)
			continue
		}
		if in.held == nil {
			in.held = make([]heldEvent, eventWindow)
		}
		if a.id != in.next {
			h := &in.held[a.id]
			*h = heldEvent{state: append(h.state[:0], state...), kind: a.kind, full: true}
			continue
		}
		in.next++
		in.handle(a.kind, state)
		for h := &in.held[in.next]; h.full; h = &in.held[in.next] {
			h.full = false
			in.next++
			in.handle(h.kind, h.state)
		}
	}
}

func (in *inbox) handle(kind uint8, state []uint32) {
	if handle := in.handlers[kind]; handle != nil {
		handle(state)
	}
}
