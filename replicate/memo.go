package replicate

import "math/bits"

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

// steadyDifference works out a memo. Its size is 0 unless the entity is steady
// for both ages in key.
func (s *Server) steadyDifference(index uint32, key memo, line slope, remember bool) memo {
	e := &s.entities[index]
	newer, older := int(key&(1<<memoAgeBits-1)), int(key>>memoAgeBits)
	if !e.steadyFor(uint64(older), s.tick) {
		return key
	}
	t := s.tables[e.kind]
	body, size := t.shortDifference(t.current(e), t.version(e, newer), t.version(e, older), line)
	m := memo(body<<memoSizeBits|uint64(size))<<memoKeyBits | key
	if remember {
		s.memos[index].Store(uint64(m))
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
