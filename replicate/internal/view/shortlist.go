package view

import (
	"github.com/earshot-go/earshot/replicate/internal/batch"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// A view that is over its budget has more news than any packet takes, so it ranks
// first, and encodes only a shortlist.

const (
	minTypical codec.Bits = 4 // the least size that is expected of an update
	// spareUpdates is how many more than should fit go on a shortlist, beside a sixteenth.
	spareUpdates = 6
)

// deferMovers is a fast path for the first entries, for as long as they are of one kind,
// held, and either idle or plain and changed in this tick. It returns how many those are.
func (c *collector) deferMovers(entries []entry, u batch.Update) int {
	w, st, records, now := c.world, c.stream, c.ledger.records, c.world.Tick()
	if !c.mayDefer(&entries[0]) || c.shared.farRates[u.Kind].Every != 0 || c.second == nil && w.HasChildren() {
		return 0
	}
	updates := c.batch.Updates
	u.Form = batch.Deferred
	i := 0
	for ; i < len(entries); i++ {
		n := &entries[i]
		if n.stillIdle(w, c.last) {
			continue
		}
		e, r := w.Entity(n.index), &records[n.record]
		if n.path != pathFull || n.kind != u.Kind || n.shape != schema.Near || e.Changed() != now || e.HasPrivate() || r.orphan {
			break
		}
		r.Retire(st)
		held := r.HeldAfter(st, st.Arrived())
		if held == 0 {
			break
		}
		updates = append(updates, u)
		last := &updates[len(updates)-1]
		last.Entry, last.ID, last.Body = u.Entry+uint32(i), u.ID+uint32(i), uint64(held)
	}
	c.scratch.deferred = c.scratch.deferred || len(updates) > len(c.batch.Updates)
	c.batch.Updates = updates
	return i
}

// Encode gives deferred updates their bodies. If the best of them are enough to
// overflow room, the rest must wait, and leave the batch.
func (v *View) Encode(s *Scratch, room codec.Bits) {
	if !s.deferred {
		return
	}
	s.deferred = false
	b, c := &s.Batch, v.newCollector(s)
	fit := int(max(room, 0) / max(v.typical, minTypical))
	for length := fit + fit/16 + spareUpdates; length < len(b.Updates); length += length / 4 {
		v.scoreOnce(s)
		places := b.Shortlist(&s.ranking, length)
		s.prefetched = c.prefetchStates(places)
		size := b.NewTally()
		for _, i := range places {
			c.encodeDeferred(&b.Updates[i])
			size.Add(&b.Updates[i])
		}
		if size.Bits() > room {
			b.KeepShortlist(&s.ranking, size, v.postpone)
			return
		}
	}
	for i := range b.Updates {
		c.encodeDeferred(&b.Updates[i])
	}
	b.End()
}

func (c *collector) encodeDeferred(u *batch.Update) {
	if u.Form == batch.Deferred {
		n := &c.ledger.entries[u.Entry]
		c.encodeState(n, &c.ledger.records[n.record], schema.Tick(u.Body), u)
	}
}
