package replicate

import "github.com/earshot-go/earshot/wire"

// The two lists of updates in a packet: their size, and their bits.

// tally adds up updates, which it must be given in order of key.
type tally struct {
	ranked, keyed       uint64
	nextRank, lastIndex uint32
	size                int
}

func (t *tally) add(u *update) {
	t.size += int(u.size)
	if u.keyed() {
		t.size += wire.GolombLen(uint64(u.id-t.lastIndex), indexOrder)
		t.keyed, t.lastIndex = t.keyed+1, u.id
	} else {
		t.size += wire.GolombLen(uint64(u.id-t.nextRank), 0)
		t.ranked, t.nextRank = t.ranked+uint64(u.count), u.id+uint32(u.count)
	}
}

// bits returns the size of the two lists.
func (t *tally) bits() int {
	return t.size + wire.GolombLen(t.ranked, countOrder) + wire.GolombLen(t.keyed, 0)
}

func measure(updates []update) (t tally) {
	for i := range updates {
		t.add(&updates[i])
	}
	return t
}

// writeUpdates writes both lists, and records that the next packet mentions them.
func (v *Viewer) writeUpdates(b *bench, total tally) {
	w, slot := &b.out, slotOf(v.stream.seq+1)
	keyed := b.chosen[:0]
	w.Golomb(total.ranked, countOrder)
	var next uint32
	for i := range b.updates {
		u := &b.updates[i]
		if u.form != formRun {
			r := v.recordOf(u)
			r.sent, r.wait = r.sent|slot, 0
		}
		if u.keyed() {
			keyed = append(keyed, uint32(i))
			continue
		}
		from := w.Len()
		if u.id == next && u.form == formInline {
			w.Bits(u.body<<1|1, int(u.size)+1) // the code for no gap, and the body
		} else {
			w.Golomb(uint64(u.id-next), 0)
			b.writeBody(u)
		}
		next = u.id + uint32(u.count)
		v.countSent(u, w.Len()-from)
	}
	w.Golomb(total.keyed, 0)
	next = 0
	for _, i := range keyed {
		u, from := &b.updates[i], w.Len()
		w.Golomb(uint64(u.id-next), indexOrder)
		b.writeBody(u)
		next = u.id
		if u.form == formDeparture {
			v.recordOf(u).gone |= slot
		} else {
			v.countSent(u, w.Len()-from)
		}
	}
	b.chosen = keyed
	b.synced = b.synced || b.own >= 0
}

func (b *bench) writeBody(u *update) {
	if u.form == formInline {
		b.out.Bits(u.body, int(u.size))
	} else {
		b.out.Copy(b.memory, int(u.body), int(u.size))
	}
}
