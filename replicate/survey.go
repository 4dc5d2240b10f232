package replicate

import "github.com/earshot-go/earshot/wire"

// update is one entity's news, encoded and waiting for a place in the packet. While
// there is room for everything, it may stand for a run of neighbours instead.
type update struct {
	body   uint64 // its bits if inline, or else where they start in the arena
	size   uint32 // of the body, in bits
	record uint32 // its place in the viewer's records
	id     uint32 // its rank among the entities held at the base, or if keyed its index
	count  uint8  // entities; the body of a run includes the gaps inside it
	kind   uint8
	form   form
}

type form uint8

const (
	formInline form = iota
	formRanked
	formWhole
	formDeparture
)

func (u *update) keyed() bool { return u.form >= formWhole }

// survey encodes the news of every record, and lists the records that are spent.
// With runs, it takes short cuts whose updates cannot be ranked.
//
// An entity whose present state is in a packet still in flight has no news. If
// that packet turns out to be lost, it has again.
func (v *Viewer) survey(b *bench, runs bool) {
	s, st := v.server, &v.stream
	b.updates, b.spent, b.own, b.synced = b.updates[:0], b.spent[:0], -1, false
	b.arena.Reset(b.memory[:0])
	open, hoped := st.open(), st.arrived|st.flying
	pace := v.pace(runs && open)
	var rank uint32
	var unseen int
	for i := 0; i < len(v.records); i++ {
		r := &v.records[i]
		n := 0
		if r.sent == 0 {
			n = s.skipIdle(v.records[i:])
		} else if r.sent&pace.baselines == pace.baselines && pace.memo != 0 {
			n = s.encodeRun(b, v.records[i:], &pace, update{record: uint32(i), id: rank})
		}
		if n > 0 {
			i, rank = i+n-1, rank+uint32(n)
			continue
		}

		r.retire(st)
		held, told := r.heldAfter(st, st.arrived), r.heldAfter(st, hoped)
		u := update{record: uint32(i), id: rank, count: 1}
		if held != 0 {
			rank++
		}
		if r.shape == 0 {
			unseen++
			if held == 0 && r.sent&st.flying == 0 {
				b.spent = append(b.spent, uint32(i))
			} else if told != 0 {
				b.addDeparture(r, u)
			}
			continue
		}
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
	v.stats.InView = len(v.records) - unseen
}

// dropSpent removes the records of entities that the client cannot hold any more.
func (v *Viewer) dropSpent(b *bench) {
	for n, i := range b.spent {
		end := uint32(len(v.records))
		if n+1 < len(b.spent) {
			end = b.spent[n+1]
		}
		copy(v.records[i-uint32(n):], v.records[i+1:end])
	}
	v.records = v.records[:len(v.records)-len(b.spent)]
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
func (u *update) take(arena *wire.Writer, from int, f form) {
	u.body, u.size, u.form = uint64(from), uint32(arena.Len()-from), f
}

func (b *bench) addDeparture(r *record, u update) {
	w := &b.arena
	from := w.Len()
	w.Golomb(uint64(r.generation), 0)
	w.Bool(true)
	w.Bool(r.destroyed)
	u.id = r.index
	u.take(w, from, formDeparture)
	b.updates = append(b.updates, u)
}

func (v *Viewer) encodeWhole(b *bench, r *record, e *entity, held uint64, u *update) {
	s, w := v.server, &b.arena
	t, from := s.tables[e.kind], w.Len()
	w.Golomb(uint64(r.generation), 0)
	w.Bool(false)
	w.Bits(uint64(e.kind), choiceBits(len(s.tables)))
	w.Bool(r.shape != shapeNear)
	if r.shape != shapeNear {
		w.Bits(uint64(r.shape), shapeBits+len(t.refs))
	}
	t.timing(e, held, r.since, s.tick).write(w)
	t.writeWhole(w, t.current(e), r.shape)
	u.id = r.index
	u.take(w, from, formWhole)
}

// encodeDifference reports false if the entity is better sent whole.
func (v *Viewer) encodeDifference(b *bench, r *record, e *entity, held uint64, u *update) bool {
	s := v.server
	t := s.tables[e.kind]
	older := r.older(&v.stream)
	if older < r.since || s.tick-older >= uint64(s.cfg.History) {
		older = 0
	}
	if older != 0 && r.shape <= shapeSighting && e.steadyFor(s.tick-older, s.tick) {
		memo, key := memo(e.memo.Load()), memoKey(s.tick-held, s.tick-older)
		if memo.key() != key {
			memo = t.steadyDifference(e, key, newSlope(s.tick-held, s.tick-older), memo == 0)
		}
		if u.body, u.size = memo.body(), memo.size(); u.size != 0 {
			return true
		}
	}

	var base baselines
	var ok bool
	if base.newer, ok = t.stateAt(e, r.shape, held, s.tick); !ok {
		return false
	}
	m := t.timing(e, held, 0, s.tick)
	if older != 0 && m == (timing{}) && t.rows[e.row].jumps.last <= older {
		base.older, base.slope = t.recent(e, older), newSlope(s.tick-held, s.tick-older)
	}
	mark, from := b.arena.Mark(), b.arena.Len()
	t.writeDifference(&b.arena, t.current(e), r.shape, &base, m)
	if b.arena.Len()-from > t.maxBodyBits {
		b.arena.Undo(mark)
		return false
	}
	u.take(&b.arena, from, formRanked)
	return true
}
