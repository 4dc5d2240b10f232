package replicate

// Short cuts for the two commonest things in a view: entities that have long been
// still, and entities that change on every tick and go in every packet. They give
// the same bits as the general path in survey.go and codec.go.

import (
	"math"
	"math/bits"
)

// memo is a difference in mode 0 between public fields. It is the same for every
// viewer with the same baselines, so an entity remembers one for the tick, in a
// word that goroutines can share: the baselines' ages, the size, and the bits.
// A size of zero says that the difference is too long or in another mode.
type memo uint64

const (
	memoAgeBits  = 6
	memoKeyBits  = 2 * memoAgeBits
	memoSizeBits = 6
	memoBodyBits = 64 - memoKeyBits - memoSizeBits
)

func memoKey(newerAge, olderAge uint64) memo { return memo(olderAge<<memoAgeBits | newerAge) }

func (m memo) key() memo    { return m & (1<<memoKeyBits - 1) }
func (m memo) size() uint32 { return uint32(m>>memoKeyBits) & (1<<memoSizeBits - 1) }
func (m memo) body() uint64 { return uint64(m) >> (memoKeyBits + memoSizeBits) }

// steadyFor reports whether a public field changed on each of so many ticks up to
// now, without a teleport. Its version of n ticks ago is then n versions old.
func (e *entity) steadyFor(ticks, now uint64) bool {
	return e.changed == now && uint64(e.steady) >= ticks
}

// steadyDifference works out the memo of an entity that is steady for both ages in key.
func (t *table) steadyDifference(e *entity, key memo, line slope, remember bool) memo {
	body, size := t.shortDifference(t.current(e), t.version(e, int(key&(1<<memoAgeBits-1))), t.version(e, int(key>>memoAgeBits)), line)
	m := memo(body<<memoSizeBits|uint64(size))<<memoKeyBits | key
	if remember {
		e.memo.Store(uint64(m))
	}
	return m
}

// shortDifference is writeDifference for public fields, if that is in mode 0 and
// fits a memo; otherwise its size is 0.
func (l *layout) shortDifference(state, newer, older []uint32, line slope) (body uint64, size uint) {
	order := uint(line.order) & 7
	newer, older = newer[:len(state)], older[:len(state)]
	size = 1
	for i := range l.public {
		n := &l.public[i]
		code, from := state[n.word], newer[n.word]
		if !n.smooth || from == older[n.word] {
			if code != from || n.isText() && n.differs(state, newer) {
				return 0, 0
			}
			continue
		}
		// This is wire.Writer.Golomb.
		v := n.residual(code, line.predict(n, from, older[n.word]))
		m := v>>order + 1
		z := uint(bits.Len64(m)-1) & 63
		end := size + 2*z + 1 + order
		if end > memoBodyBits {
			return 0, 0
		}
		body |= ((m^1<<z|(v&(1<<order-1))<<z)<<1 | 1) << ((z + size) & 63)
		size = end
	}
	return body, size
}

// pace describes the baselines of a record that has been in every packet.
type pace struct {
	baselines uint64 // mask of the two packets
	olderTick uint64
	olderAge  uint64
	memo      memo // their key; zero if there are to be no runs
	line      slope

	slot    uint64 // the next packet's bit
	retired uint64 // the tick of the packet that last had it, if that arrived; or 0
}

func (v *Viewer) pace(runs bool) (p pace) {
	s, st := v.server, &v.stream
	everywhere := record{sent: math.MaxUint64}
	age := everywhere.olderAge(st)
	if !runs || age >= window || s.tick-st.tickAt(age) >= uint64(s.cfg.History) {
		return p
	}
	newerAge := s.tick - st.ticks[st.base%window]
	everywhere.retire(st)
	p = pace{olderTick: st.tickAt(age), slot: slotOf(st.seq + 1), retired: everywhere.settled}
	p.baselines, p.olderAge = slotOf(st.base)|slotOf(st.seq-uint64(age)), s.tick-p.olderTick
	p.memo, p.line = memoKey(newerAge, p.olderAge), newSlope(newerAge, p.olderAge)
	return p
}

// plain reports whether the entity is in view, with nothing about it that is
// particular to the viewer.
func (r *record) plain(e *entity) bool { return r.shape-1 < shapeReasons && e.flags&isSpecial == 0 }

// skipIdle returns how many of the first records have been held, unchanged, for
// a whole window of packets.
func (s *Server) skipIdle(records []record) int {
	entities := s.entities
	for i := range records {
		r := &records[i]
		if e := &entities[r.index]; r.sent != 0 || !r.plain(e) || r.settled < e.changed || r.settled < r.since {
			return i
		}
	}
	return len(records)
}

// encodeRun makes one update of as many of the first records as are of one kind,
// steady and at the pace, and returns how many those are.
func (s *Server) encodeRun(b *bench, records []record, p *pace, u update) int {
	entities := s.entities
	records = records[:min(len(records), math.MaxUint8)]
	u.kind = entities[records[0].index].kind
	from := b.arena.Len()
	var pending uint64 // bits not yet in the arena
	var size uint32
	n := 0
	for ; n < len(records); n++ {
		r := &records[n]
		e := &entities[r.index]
		if r.sent&p.baselines != p.baselines || r.gone != 0 || r.since > p.olderTick ||
			!r.plain(e) || e.kind != u.kind || !e.steadyFor(p.olderAge, s.tick) {
			break
		}
		m := memo(e.memo.Load())
		if m.key() != p.memo {
			m = s.tables[e.kind].steadyDifference(e, p.memo, p.line, true)
		}
		if m.size() == 0 {
			break
		}
		if size+m.size() >= 64 {
			b.arena.Bits(pending, int(size))
			pending, size = 0, 0
		}
		pending |= (m.body()<<1 | 1) << (size & 63) // the code for no gap, and the body
		size += m.size() + 1
		if r.sent&p.slot != 0 && p.retired != 0 {
			r.settled = p.retired
		}
		r.sent &^= p.slot
	}
	if n > 0 {
		b.arena.Bits(pending, int(size))
		u.count = uint8(n)
		u.take(&b.arena, from+1, formRanked) // the first gap is written with the update
		b.updates = append(b.updates, u)
	}
	return n
}
