package replicate

import "github.com/earshot-go/earshot/wire"

// ready reports whether an event can go in the packet being built, and works out
// which of its references may be named.
func (v *Viewer) ready(m *message) bool {
	if !m.due() {
		return false
	}
	ready := v.acquaintance(m.subject) != awaited
	m.shown = 0
	for i, key := range m.refs {
		switch v.acquaintance(key) {
		case met:
			m.met |= 1 << i
		case arriving:
			m.shown |= 1 << i
		case awaited:
			ready = false
		}
	}
	m.shown |= m.met
	return ready
}

// acquaintance is how a client stands with an entity that an event names.
type acquaintance uint8

const (
	stranger acquaintance = iota // not in view
	awaited                      // in view, and yet to arrive
	arriving                     // in the packet being built
	met                          // held, or held until it was destroyed
)

func (v *Viewer) acquaintance(key Key) acquaintance {
	if key == 0 {
		return stranger
	}
	s, st := v.server, &v.stream
	switch sh, r, _ := v.lookUp(key); {
	case sh == 0 && r.destroyed && r.heldAfter(st, st.arrived) != 0, sh != 0 && r.present(st):
		return met
	case sh != 0 && r.sent&slotOf(st.seq+1) != 0:
		return arriving
	case sh != 0, s.Alive(key) && s.live(key) == nil: // or its first tick is to come
		return awaited
	}
	return stranger
}

// messageDemand measures the events and crowd that are ready, up to room.
func (v *Viewer) messageDemand(room int) (d demand) {
	add := func(bits int) {
		if d.total += bits; d.first == 0 {
			d.first = bits
		}
	}
	for n := range messageLanes {
		lane := (v.outbox.turn + n) % messageLanes
		if lane == crowdLane {
			if v.crowd.delivery.due() {
				add(v.crowd.bits)
			}
			continue
		}
		queue := &v.outbox.queues[lane]
		for i := 0; i < min(queue.Len(), eventWindow) && d.total <= max(room, 0); i++ {
			if m := *queue.At(i); v.ready(m) {
				add(m.maxBits)
			}
		}
	}
	return d
}

// writeMessages ends a packet of at most room bits with its events and crowd, and
// reports whether there were any.
func (v *Viewer) writeMessages(w *wire.Writer, room int) bool {
	start, limit, crowd := w.Len(), room-2, false
	for n := range messageLanes {
		if lane := (v.outbox.turn + n) % messageLanes; lane != crowdLane {
			v.writeEvents(w, lane, limit)
		} else if crowd = v.crowd.delivery.due() && w.Len()+v.crowd.bits <= limit; crowd {
			limit -= v.crowd.bits
		}
	}
	wrote := crowd || w.Len() > start
	w.Bool(false)
	if w.Bool(crowd); crowd {
		v.writeCrowd(w)
	}
	return wrote
}

// writeEvents writes from one queue while the packet stays within limit bits.
func (v *Viewer) writeEvents(w *wire.Writer, lane, limit int) {
	queue := &v.outbox.queues[lane]
	for i := range min(queue.Len(), eventWindow) {
		m := *queue.At(i)
		if !v.ready(m) {
			continue
		}
		if w.Len()+m.maxBits > limit {
			return
		}
		w.Bool(true)
		w.Bits(uint64(m.kind), choiceBits(len(v.server.catalog.events)))
		if lane == reliableQueue {
			w.Bits(v.outbox.firstID+uint64(i), eventIDBits)
		}
		w.Copy(m.payload, 0, m.payloadBits)
		for j, key := range m.refs {
			shown := m.shown>>j&1 != 0
			if w.Bool(shown); shown {
				w.Bits(uint64(key.Index()), indexBits)
				w.Bits(uint64(key.Generation()), generationBits)
			}
		}
		m.delivery = delivery{sentIn: v.stream.seq + 1, done: lane == unreliableQueue}
	}
}
