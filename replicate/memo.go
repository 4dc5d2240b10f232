package replicate

import "math/bits"

// memo is a difference in mode 0 between public fields, in one word: its size, and
// then its bits. Zero says that the difference is too long or in another mode.
type memo uint64

const (
	memoSizeBits = 6
	memoBodyBits = 56
)

func (m memo) size() uint32 { return uint32(m) & (1<<memoSizeBits - 1) }
func (m memo) body() uint64 { return uint64(m) >> memoSizeBits }

// ages is how many ticks old a pair of baselines is.
type ages uint16

func newAges(newer, older uint64) ages { return ages(older*MaxHistory + newer) }

func (a ages) newer() int   { return int(a % MaxHistory) }
func (a ages) older() int   { return int(a / MaxHistory) }
func (a ages) slope() slope { return newSlope(uint64(a.newer()), uint64(a.older())) }

// steadyFor reports whether a public field changed on each of so many ticks up to
// now, without a teleport. Its version of n ticks ago is then n versions old.
func (e *entity) steadyFor(ticks, now uint64) bool {
	return e.changed == now && uint64(e.steady) >= ticks
}

// steadyDifference returns zero unless the entity is steady for both ages.
func (s *Server) steadyDifference(e *entity, a ages, line slope) memo {
	if !e.steadyFor(uint64(a.older()), s.tick) {
		return 0
	}
	t := s.tables[e.kind]
	body, size := t.shortDifference(t.current(e), t.version(e, a.newer()), t.version(e, a.older()), line)
	return memo(body<<memoSizeBits | uint64(size))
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
