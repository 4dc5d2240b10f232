package codec

import (
	"math/bits"

	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// A state travels whole, or as a difference from a baseline that the client has
// acknowledged. A difference starts with its mode:
//
//	0    smooth lanes that moved between two baselines carry their residual from
//	     the line through both; every other lane is unchanged
//	1 0  likewise, but every other lane says whether it changed
//	1 1  a timing, then every lane says whether it changed; one baseline is enough
//
// All arithmetic on a lane is modulo its width, which also suits angles.

// rawBits is the widest lane whose new code is cheaper than its difference.
const rawBits = 4

// OlderGap returns how many packets at least lie between the two baselines,
// when the newer is age packets old. Adjacent ones would magnify rounding error.
func OlderGap(age Seq) Seq { return max(1, age/2) }

// Slope predicts a lane from its codes at two baselines.
type Slope struct {
	ratio int64 // ticks since the newer baseline over ticks between the two, in 65536ths
	order int   // of the residuals' code: errors grow with the distance predicted
}

// NewSlope takes how old the two baselines are: 0 < newer < older < MaxHistory.
func NewSlope(newer, older schema.Tick) Slope {
	return Slope{int64(uint32(newer) << 16 / uint32(older-newer)), bits.Len64(uint64(newer)) - 1}
}

func (s Slope) predict(n *schema.Lane, newer, older uint32) uint32 {
	return newer + uint32((n.Distance(newer, older)*s.ratio+1<<15)>>16)
}

// Baselines are the acknowledged states that a difference refers to.
type Baselines struct {
	Newer, Older []uint32 // Older is nil in mode 1 1
	Slope        Slope
}

// moving reports whether a lane is predicted.
func (b *Baselines) moving(n *schema.Lane) bool {
	return n.Smooth && b.Older != nil && b.Newer[n.Word] != b.Older[n.Word]
}

func (b *Baselines) guess(n *schema.Lane) uint32 {
	return b.Slope.predict(n, b.Newer[n.Word], b.Older[n.Word])
}

// Mode is the start of a difference.
type Mode struct {
	Flagged   bool // lanes that are not predicted say whether they changed
	Predicted bool // there is an older baseline
	Timing    schema.Timing
}

// WriteDifference writes a mode and the lanes that sh shows. The timing counts
// only without an older baseline.
func WriteDifference(w *wire.Writer, l *schema.Layout, state []uint32, sh schema.Shape, b *Baselines, m schema.Timing) {
	flagged := b.Older == nil || changedUnpredicted(l, state, sh, b)
	w.Bool(flagged)
	if flagged {
		w.Bool(b.Older == nil)
	}
	if b.Older == nil {
		WriteTiming(w, m)
	}
	for i := range l.Lanes {
		switch n := &l.Lanes[i]; {
		case !sh.Has(n.Need):
		case b.moving(n):
			w.Golomb(Residual(n, state[n.Word], b.guess(n)), b.Slope.order)
		case flagged:
			WriteChange(w, n, state, b.Newer)
		}
	}
}

func changedUnpredicted(l *schema.Layout, state []uint32, sh schema.Shape, b *Baselines) bool {
	for i := range l.Lanes {
		if n := &l.Lanes[i]; sh.Has(n.Need) && !b.moving(n) && n.Differs(state, b.Newer) {
			return true
		}
	}
	return false
}

// ReadMode reads the start of a difference, which says what baselines it needs.
func ReadMode(r *Reader) (m Mode) {
	m.Flagged, m.Predicted = r.Bool(), true
	if m.Flagged {
		m.Predicted = !r.Bool()
	}
	if !m.Predicted {
		m.Timing = ReadTiming(r)
	}
	return m
}

// ReadDifference reads what follows the mode.
func ReadDifference(r *Reader, l *schema.Layout, state []uint32, sh schema.Shape, b *Baselines, m Mode) {
	copy(state, b.Newer)
	r.Mark(l, HeadPart)
	for i := range l.Lanes {
		switch n := &l.Lanes[i]; {
		case !sh.Has(n.Need):
		case b.moving(n):
			state[n.Word] = AddResidual(r, n, b.guess(n), r.Golomb(b.Slope.order))
		case m.Flagged:
			ReadChange(r, n, state)
		}
		r.Mark(l, Part(l.Lanes[i].Word))
	}
}

// changeOrder is the order of the code for a change that nothing predicted.
func changeOrder(n *schema.Lane) int { return int(n.Bits) / 4 }

// WriteChange writes whether a lane differs from a baseline's, and if so, how.
func WriteChange(w *wire.Writer, n *schema.Lane, state, from []uint32) {
	changed := n.Differs(state, from)
	w.Bool(changed)
	switch {
	case !changed:
	case n.IsText() || n.Bits <= rawBits:
		WriteLane(w, n, state)
	default:
		w.Golomb(Residual(n, state[n.Word], from[n.Word])-1, changeOrder(n))
	}
}

// ReadChange reads a lane of a state that holds the baseline.
func ReadChange(r *Reader, n *schema.Lane, state []uint32) {
	switch changed := r.Bool(); {
	case !changed:
	case n.IsText() || n.Bits <= rawBits:
		ReadLane(r, n, state)
	default:
		state[n.Word] = AddResidual(r, n, state[n.Word], r.Golomb(changeOrder(n))+1)
	}
}

// Residual returns the number that leads from one code of a lane to another.
func Residual(n *schema.Lane, code, from uint32) uint64 { return wire.Zigzag(n.Distance(code, from)) }

// AddResidual undoes Residual, and refuses a code out of range.
func AddResidual(r *Reader, n *schema.Lane, from uint32, residual uint64) uint32 {
	code := uint64(from+uint32(wire.Unzigzag(residual))) & (1<<n.Bits - 1)
	return uint32(r.AtMost(code, uint64(n.Max)))
}
