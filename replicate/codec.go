package replicate

// A state travels whole, or as a difference from a baseline that the client has
// acknowledged. A difference starts with its mode:
//
//	0    smooth lanes that moved between two baselines carry their residual from
//	     the line through both; every other lane is unchanged
//	1 0  likewise, but every other lane says whether it changed
//	1 1  a timing, then every lane says whether it changed; one baseline is enough
//
// All arithmetic on a lane is modulo its width, which also suits angles.

import (
	"math/bits"
	"slices"

	"github.com/earshot-go/earshot/wire"
)

// rawBits is the widest lane whose new code is cheaper than its difference.
const rawBits = 4

func signExtend(v uint64, bits uint8) int64 {
	shift := (64 - bits) & 63
	return int64(v<<shift) >> shift
}

// slope predicts a lane from its codes at two baselines.
type slope struct {
	ratio int64 // ticks since the newer baseline over ticks between the two, in 65536ths
	order int   // of the residuals' code: errors grow with the distance predicted
}

// newSlope takes how many ticks old the two baselines are: 0 < newer < older < MaxHistory.
func newSlope(newer, older uint64) slope {
	return slope{int64(uint32(newer) << 16 / uint32(older-newer)), bits.Len64(newer) - 1}
}

func (s slope) predict(n *lane, newer, older uint32) uint32 {
	return newer + uint32((signExtend(uint64(newer-older), n.bits)*s.ratio+1<<15)>>16)
}

func (n *lane) residual(code, from uint32) uint64 {
	return wire.Zigzag(signExtend(uint64(code-from), n.bits))
}

func (n *lane) differs(a, b []uint32) bool {
	if n.isText() {
		return !slices.Equal(n.of(a), n.of(b))
	}
	return a[n.word] != b[n.word]
}

// moving reports whether the lane is predicted; older is nil with one baseline.
func (n *lane) moving(newer, older []uint32) bool {
	return n.smooth && older != nil && newer[n.word] != older[n.word]
}

// changeOrder is the order of the code for a change that nothing predicted.
func (n *lane) changeOrder() int { return int(n.bits) / 4 }

func (n *lane) writeWhole(w *wire.Writer, state []uint32) {
	words := n.of(state)
	w.Bits(uint64(words[0]), int(n.bits))
	if n.isText() {
		for i := range int(words[0]) {
			w.Bits(uint64(textByte(words, i)), 8)
		}
	}
}

func (n *lane) readWhole(r *reader, state []uint32) {
	words := n.of(state)
	clear(words)
	words[0] = uint32(r.atMost(r.Bits(int(n.bits)), uint64(n.max)))
	if n.isText() {
		for i := range int(words[0]) {
			setTextByte(words, i, byte(r.Bits(8)))
		}
	}
}

func (n *lane) readResidual(r *reader, from uint32, residual uint64) uint32 {
	code := uint64(from+uint32(wire.Unzigzag(residual))) & (1<<n.bits - 1)
	return uint32(r.atMost(code, uint64(n.max)))
}

func (l *layout) writeWhole(w *wire.Writer, state []uint32, sh shape) {
	for i := range l.lanes {
		if n := &l.lanes[i]; sh.has(n.need) {
			n.writeWhole(w, state)
		}
	}
}

// readWhole fills state, with zeros for the lanes that sh does not show.
func (l *layout) readWhole(r *reader, state []uint32, sh shape) {
	clear(state)
	for i := range l.lanes {
		if n := &l.lanes[i]; sh.has(n.need) {
			n.readWhole(r, state)
		}
	}
}

// baselines are the acknowledged states that a difference refers to.
type baselines struct {
	newer, older []uint32 // older is nil in mode 1 1
	slope        slope
}

func (l *layout) writeDifference(w *wire.Writer, state []uint32, sh shape, b *baselines, m timing) {
	flagged := b.older == nil
	for i := 0; i < len(l.lanes) && !flagged; i++ {
		n := &l.lanes[i]
		flagged = sh.has(n.need) && !n.moving(b.newer, b.older) && n.differs(state, b.newer)
	}
	w.Bool(flagged)
	if flagged {
		w.Bool(b.older == nil)
	}
	if b.older == nil {
		m.write(w)
	}
	for i := range l.lanes {
		switch n := &l.lanes[i]; {
		case !sh.has(n.need):
		case n.moving(b.newer, b.older):
			guess := b.slope.predict(n, b.newer[n.word], b.older[n.word])
			w.Golomb(n.residual(state[n.word], guess), b.slope.order)
		case flagged:
			n.writeChange(w, state, b.newer)
		}
	}
}

func (n *lane) writeChange(w *wire.Writer, state, from []uint32) {
	changed := n.differs(state, from)
	w.Bool(changed)
	switch {
	case !changed:
	case n.isText() || n.bits <= rawBits:
		n.writeWhole(w, state)
	default:
		w.Golomb(n.residual(state[n.word], from[n.word])-1, n.changeOrder())
	}
}

// readMode reads the start of a difference.
func readMode(r *reader) (flagged, predicted bool, m timing) {
	if !r.Bool() {
		return false, true, m
	}
	if !r.Bool() {
		return true, true, m
	}
	return true, false, readTiming(r)
}

// readDifference reads what follows the mode.
func (l *layout) readDifference(r *reader, state []uint32, sh shape, b *baselines, flagged bool) {
	copy(state, b.newer)
	for i := range l.lanes {
		switch n := &l.lanes[i]; {
		case !sh.has(n.need):
		case n.moving(b.newer, b.older):
			guess := b.slope.predict(n, b.newer[n.word], b.older[n.word])
			state[n.word] = n.readResidual(r, guess, r.Golomb(b.slope.order))
		case !flagged || !r.Bool():
		case n.isText() || n.bits <= rawBits:
			n.readWhole(r, state)
		default:
			state[n.word] = n.readResidual(r, b.newer[n.word], r.Golomb(n.changeOrder())+1)
		}
	}
}

// maxTimingBits is the longest that a timing can be.
const maxTimingBits = 1 + 2*13

func (m timing) write(w *wire.Writer) {
	w.Bool(m != timing{})
	if m != (timing{}) {
		w.Golomb(uint64(m.hold), 0)
		w.Golomb(uint64(m.jump), 0)
	}
}

func readTiming(r *reader) (m timing) {
	if r.Bool() {
		m.hold = uint8(r.count(0, maxTiming))
		m.jump = uint8(r.count(0, maxTiming))
	}
	return m
}

// olderGap returns how many packets at least lie between the two baselines,
// when the newer is age packets old. Adjacent ones would magnify rounding error.
func olderGap(age uint64) uint64 { return max(1, age/2) }
