package replicate

import "github.com/earshot-go/earshot/wire"

// update is one entity's news, encoded and waiting for a place in the packet.
type update struct {
	body   uint64 // its bits, or if there are more than inlineBits, where they start in the arena
	size   uint32 // of the body, in bits
	record uint32 // its place in the viewer's records
	id     uint32 // its rank among the entities held at the base, or if keyed its index
	keyed  bool
	gone   bool
	kind   uint8
}

const inlineBits = 56

// survey encodes the news of every record, and drops the records that are spent.
//
// An entity whose present state is in a packet still in flight has no news. If
// that packet turns out to be lost, it has again.
func (v *Viewer) survey(b *bench) {
	s, st := v.server, &v.stream
	b.updates, b.own, b.synced = b.updates[:0], -1, false
	b.arena.Reset(b.memory[:0])
	open, hoped := st.open(), st.arrived|st.flying
	var rank uint32
	var spent, inView int
	for i := range v.records {
		r := &v.records[i]
		r.retire(st)
		held, told := r.heldAfter(st, st.arrived), r.heldAfter(st, hoped)
		u := update{record: uint32(i), id: rank}
		if held != 0 {
			rank++
		}
		if r.shape == 0 {
			if held == 0 && r.sent&st.flying == 0 {
				spent++
			} else if told != 0 {
				b.addDeparture(r, u)
			}
			continue
		}
		inView++
		e := &s.entities[r.index]
		changed := e.changed
		if e.flags&isSpecial != 0 || r.shape > shapeSighting {
			changed = max(changed, v.reshape(r, e))
		}
		changed = max(changed, r.since)
		if r.shape&shapeFollowed != 0 {
			// Every packet that says which input was last run must leave this state exact.
			told, b.synced = held, held >= changed
		}
		if told >= changed {
			r.wait = 0
			continue
		}
		u.kind = e.kind
		if open && (held < r.since || !v.encodeDifference(b, r, e, held, &u)) {
			if !v.parentPresent(r) {
				continue
			}
			v.encodeWhole(b, r, e, held, &u)
		}
		if r.shape&shapeFollowed != 0 {
			b.own = len(b.updates)
		}
		b.updates = append(b.updates, u)
	}
	b.memory = b.arena.Bytes()
	v.stats.InView = inView
	if spent > 0 {
		v.dropSpent(b)
	}
}

// dropSpent removes the records of entities that no client can hold any more.
func (v *Viewer) dropSpent(b *bench) {
	st := &v.stream
	kept, from, next := 0, 0, 0
	for i := range len(v.records) + 1 {
		if i < len(v.records) {
			r := &v.records[i]
			if r.shape != 0 || r.sent&st.flying != 0 || r.heldAfter(st, st.arrived) != 0 {
				continue
			}
		}
		if shift := uint32(from - kept); shift > 0 {
			copy(v.records[kept:], v.records[from:i])
		}
		for ; next < len(b.updates) && int(b.updates[next].record) < i; next++ {
			b.updates[next].record -= uint32(from - kept)
		}
		kept, from = kept+i-from, i+1
	}
	v.records = v.records[:kept]
}

func (v *Viewer) parentPresent(r *record) bool {
	s := v.server
	if s.children == 0 || s.details[r.index].parent == 0 {
		return true
	}
	parent := v.record(s.details[r.index].parent)
	return parent != nil && parent.shape != 0 && parent.present(&v.stream)
}

// take ends the body that began at the given bit of the arena.
func (b *bench) take(u *update, mark wire.Mark, from int) {
	u.body, u.size = uint64(from), uint32(b.arena.Len()-from)
	if u.size <= inlineBits {
		var r wire.Reader
		r.Reset(b.arena.Bytes()[from/8:])
		r.Bits(from % 8)
		u.body = r.Bits(int(u.size))
		b.arena.Undo(mark)
	}
}

func (b *bench) addDeparture(r *record, u update) {
	mark, from := b.arena.Mark(), b.arena.Len()
	b.arena.Golomb(uint64(r.generation), 0)
	b.arena.Bool(true)
	b.arena.Bool(r.destroyed)
	u.id, u.keyed, u.gone = r.index, true, true
	b.take(&u, mark, from)
	b.updates = append(b.updates, u)
}

func (v *Viewer) encodeWhole(b *bench, r *record, e *entity, held uint64, u *update) {
	s, w := v.server, &b.arena
	t := s.tables[e.kind]
	mark, from := w.Mark(), w.Len()
	w.Golomb(uint64(r.generation), 0)
	w.Bool(false)
	w.Bits(uint64(e.kind), choiceBits(len(s.tables)))
	w.Bool(r.shape != shapeNear)
	if r.shape != shapeNear {
		w.Bits(uint64(r.shape), shapeBits+len(t.refs))
	}
	t.timing(e.row, held, r.since, s.tick).write(w)
	t.writeWhole(w, t.current(e.row), r.shape)
	u.id, u.keyed = r.index, true
	b.take(u, mark, from)
}

// A short difference between public fields is the same for every viewer with the
// same baselines, so an entity remembers the last one in a single word: the ages
// of the two baselines, the size, and the bits.
const (
	memoKeyBits  = 12
	memoSizeBits = 6
	memoBodyBits = 64 - memoKeyBits - memoSizeBits
)

// memoKey returns 0 for a difference that is not to be shared.
func memoKey(sh shape, now, newer, older uint64) uint64 {
	if sh > shapeSighting || now-newer >= MaxHistory {
		return 0
	}
	if older == 0 {
		return now - newer
	}
	return (now-older)<<6 | (now - newer)
}

// encodeDifference reports false if the entity is better sent whole.
func (v *Viewer) encodeDifference(b *bench, r *record, e *entity, held uint64, u *update) bool {
	s := v.server
	older := r.older(&v.stream)
	if older < r.since || s.tick-older >= uint64(s.cfg.History) {
		older = 0
	}
	key := memoKey(r.shape, s.tick, held, older)
	if memo := e.memo.Load(); memo&(1<<memoKeyBits-1) == key && key != 0 {
		u.size, u.body = uint32(memo>>memoKeyBits&(1<<memoSizeBits-1)), memo>>(memoKeyBits+memoSizeBits)
		return true
	}

	t := s.tables[e.kind]
	var base baselines
	var ok bool
	if base.newer, ok = t.stateAt(e.row, r.shape, held, s.tick); !ok {
		return false
	}
	m := t.timing(e.row, held, 0, s.tick)
	if older != 0 && m == (timing{}) && t.rows[e.row].jumps.last <= older {
		base.older, base.slope = t.recent(e.row, older), newSlope(s.tick-held, s.tick-older)
	}
	mark, from := b.arena.Mark(), b.arena.Len()
	t.writeDifference(&b.arena, t.current(e.row), r.shape, &base, m)
	if b.arena.Len()-from > s.catalog.maxBodyBits(t.layout) {
		b.arena.Undo(mark)
		return false
	}
	b.take(u, mark, from)
	if key != 0 && u.size <= memoBodyBits {
		e.memo.Store((u.body<<memoSizeBits|uint64(u.size))<<memoKeyBits | key)
	}
	return true
}
