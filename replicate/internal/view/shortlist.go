package view

import (
	"github.com/earshot-go/earshot/internal/sliceutil"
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
func (c *collector) deferMovers(entries []entry, u *batch.Update) int {
	w, st, records, now := c.world, c.stream, c.ledger.records, c.world.Tick()
	may := c.mayDefer(&entries[0]) && c.shared.farRates[u.Kind].Every == 0 && (c.second != nil || !w.HasChildren())
	updates := c.batch.Updates
	i := 0
	for ; i < len(entries); i++ {
		n := &entries[i]
		if n.stillIdle(w, c.last) {
			continue
		}
		e, r := w.Entity(n.index), &records[n.record]
		if !may || n.path != pathFull || n.kind != u.Kind || n.shape != schema.Near || e.Changed() != now || e.HasPrivate() || r.orphan {
			break
		}
		r.Retire(st)
		held := r.HeldAfter(st, st.Arrived())
		if held == 0 {
			break
		}
		updates = append(updates, batch.Update{})
		last := &updates[len(updates)-1]
		last.Entry, last.ID, last.Body = u.Entry+uint32(i), u.ID+uint32(i), uint64(held)
		last.Count, last.Kind, last.Form = 1, u.Kind, batch.Deferred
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
		c.encodeDeferred(places)
		size := b.Measure(places)
		if size.Bits() > room {
			b.KeepShortlist(&s.ranking, size, v.postpone)
			return
		}
	}
	c.encodeDeferred(b.All(&s.ranking))
	b.End()
}

// encodeDeferred asks the cache for all the differences at once, which hides most of the
// wait for memory.
func (c *collector) encodeDeferred(places []uint32) {
	s, updates, l := c.scratch, c.batch.Updates, c.ledger
	s.wanted = sliceutil.Resized(s.wanted, len(places))
	for k, i := range places {
		u, want := &updates[i], &s.wanted[k]
		n := &l.entries[u.Entry]
		want.Index, want.Ages = n.index, 0
		if u.Form == batch.Deferred {
			want.Ages = c.packedAges(n, &l.records[n.record], schema.Tick(u.Body))
		}
	}
	s.packers.GetAll(&c.shared.cache, s.wanted)
	for k, i := range places {
		if u, want := &updates[i], &s.wanted[k]; want.Packed != 0 {
			c.usePacked(want.Packed, want.Ages, u)
		} else if u.Form == batch.Deferred {
			c.encodeUnpacked(&l.entries[u.Entry], l.recordAt(u.Entry), schema.Tick(u.Body), u)
		}
	}
}
