package conn

import (
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// This file has what a keyframe needs of a client's end.

// TickOf returns the tick of a packet from the newest's base on, if it was applied.
func (r *Receiver) TickOf(seq codec.Seq) (schema.Tick, bool) {
	return r.ticks[seq%codec.Window], r.applied.Contains(uint64(seq))
}

// Save writes the events that are held back.
func (in *Inbox) Save(w *wire.Writer) {
	w.Bits(uint64(in.next), 8)
	for id, h := range in.held {
		if h.full {
			w.Bool(true)
			w.Bits(uint64(id), 8)
			w.Bits(uint64(h.kind), 8)
			codec.WriteState(w, in.catalog.Events[h.kind].Layout, h.state, schema.AllFields)
		}
	}
	w.Bool(false)
}

// Load reads them into an empty inbox.
func (in *Inbox) Load(r *codec.Reader) {
	in.next, in.held = uint8(r.Bits(8)), make([]heldEvent, codec.EventWindow)
	for more := r.Bool(); more && r.OK(); more = r.Bool() {
		id, kind := uint8(r.Bits(8)), uint8(r.Bits(8))
		if id == in.next || in.held[id].full || int(kind) >= len(in.catalog.Events) {
			r.Fail("an event that is held back is out of place")
			return
		}
		l := in.catalog.Events[kind].Layout
		in.held[id] = heldEvent{state: make([]uint32, l.Width), kind: kind, full: true}
		codec.ReadState(r, l, in.held[id].state, schema.AllFields)
	}
}
