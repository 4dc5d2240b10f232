package replicate

import "github.com/earshot-go/earshot/wire"

// take ends the body that began at the given bit of the arena.
func (u *update) take(arena *wire.Writer, from int, f form) {
	u.body, u.size, u.form = uint64(from), uint32(arena.Len()-from), f
}

func (b *bench) addDeparture(n *entry, r *record, u *update) {
	w := &b.arena
	from := w.Len()
	w.Golomb(uint64(n.generation), 0)
	w.Bool(true)
	w.Bool(r.destroyed)
	u.id = n.index
	u.take(w, from, formDeparture)
	b.updates = append(b.updates, *u)
}

func (v *Viewer) encodeWhole(b *bench, n *entry, r *record, held uint64, u *update) {
	s, w := v.server, &b.arena
	t, e, from := s.tables[n.kind], &s.entities[n.index], w.Len()
	w.Golomb(uint64(n.generation), 0)
	w.Bool(false)
	w.Bits(uint64(e.kind), choiceBits(len(s.tables)))
	w.Bool(n.shape != shapeNear)
	if n.shape != shapeNear {
		w.Bits(uint64(n.shape), shapeBits+len(t.refs))
	}
	t.timing(e, held, r.since, s.tick).write(w)
	t.writeWhole(w, t.current(e), n.shape)
	u.id = n.index
	u.take(w, from, formWhole)
}

// encodeDifference reports false if the entity is better sent whole.
func (v *Viewer) encodeDifference(b *bench, n *entry, r *record, held uint64, u *update) bool {
	s := v.server
	t, e := s.tables[n.kind], &s.entities[n.index]
	older := r.older(&v.stream)
	if older < r.since || s.tick-older >= uint64(s.cfg.History) {
		older = 0
	}
	if older != 0 && n.shape <= shapeSighting && !s.slow {
		var m memo
		a := newAges(s.tick-held, s.tick-older)
		if sheet := s.sheets.sheet(a); sheet != nil {
			m = sheet[n.index]
		} else {
			m = s.steadyDifference(e, a, a.slope())
		}
		if m != 0 {
			u.body, u.size = m.body(), m.size()
			b.usage.add(a, 1)
			return true
		}
	}

	var base baselines
	var ok bool
	if base.newer, ok = t.stateAt(e, n.shape, held, s.tick); !ok {
		return false
	}
	m := t.timing(e, held, 0, s.tick)
	if older != 0 && m == (timing{}) && t.rows[e.row].jumps.last <= older {
		base.older, base.slope = t.recent(e, older), newSlope(s.tick-held, s.tick-older)
	}
	mark, from := b.arena.Mark(), b.arena.Len()
	t.writeDifference(&b.arena, t.current(e), n.shape, &base, m)
	if b.arena.Len()-from > t.maxBodyBits {
		b.arena.Undo(mark)
		return false
	}
	u.take(&b.arena, from, formRanked)
	return true
}
