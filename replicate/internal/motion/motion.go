// Package motion is how format 2 codes the difference between an entity's states.
package motion

import (
	"math/bits"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// A difference refers to as many as three acknowledged states: A, the
// newest, then B and C. A smooth lane that is not the same in all of them is moving,
// and carries its residual from the line through A and B, or from the parabola
// through all three. The order of the residual's code follows how far those two
// guesses lie apart, so nothing is learned and the bits depend only on the states
// and their ages.
//
// The mode starts in the low bit of the id, so the usual update spends one bit on both:
//
//	0    moving lanes carry their residual; every other lane is unchanged
//	1 0  likewise, but every other lane says whether it changed
//	1 1  a timing, then every lane says whether it changed; A is enough
//
// All arithmetic on a lane is modulo its width.

const (
	// weightBits is how many bits of fraction a weight has, and so a line, a bend
	// and a spread.
	weightBits = 12
	halfStep   = 1 << (weightBits - 1)
	// maxWeight keeps a guess below 2^53.
	maxWeight = 1 << 20
	// riceSteps is how many steps a residual's code takes before they start to double.
	riceSteps = 3

	// MaxLaneBits bounds how much longer a smooth lane is than twice its width.
	MaxLaneBits = 1 + riceSteps
	// MaxModeBits bounds what lies between the id and the lanes.
	MaxModeBits = 1 + codec.MaxTimingBits

	// MaxAge is the most ticks old that A may be.
	MaxAge schema.Tick = 1<<16 - 1
	// GapToC is how many ticks at least lie between B and C.
	GapToC schema.Tick = 3
)

// GapToB returns how many ticks at least lie between A and B, when A is age ticks
// old. Adjacent baselines would magnify rounding error over a long prediction.
func GapToB(age schema.Tick) schema.Tick { return 1 + age/4 }

// Ages holds all that a difference needs to know of its baselines' ticks.
type Ages struct {
	age            int64 // of A
	slope          int64 // the weight of a − b in the line
	newer, older   int64 // the weights of a − b and b − c in the bend; older is 0 without C
	noise          int64 // the total bend that rounding alone may explain
	loose, precise int64 // the least spread about the line, and about the parabola
}

// NewAges takes how many ticks old the baselines are: 0 < a < b < c < 65,536, with
// 0 for one that is absent.
func NewAges(a, b, c schema.Tick) Ages {
	age := int64(a)
	g := Ages{age: age, loose: age << (weightBits - 1), precise: age * age << (weightBits - 5)}
	if b == 0 {
		return g
	}
	ab := int64(b - a)
	g.slope = min(age<<weightBits/ab, maxWeight)
	g.newer = g.slope / 4
	if c != 0 {
		reach, bc, ac := age*int64(b)<<weightBits, int64(c-b), int64(c-a)
		if newer, older := reach/(ab*ac), reach/(bc*ac); max(newer, older) <= maxWeight {
			g.newer, g.older = newer, older
		}
	}
	g.noise = 2 * (g.newer + g.older)
	return g
}

// trend returns how far the line takes a lane from a, and how much further the parabola does.
func (g *Ages) trend(n *schema.Lane, a, b, c uint32) (line, bend int64) {
	step := n.Distance(a, b)
	return step * g.slope, step*g.newer - n.Distance(b, c)*g.older
}

// spreads returns the size to expect of the residuals of lanes that are not angular,
// without and with the curve. They share it, since what turns or jolts a body shows
// on all its axes.
func (g *Ages) spreads(totalBend int64) (straight, curved int64) {
	return totalBend>>2 + totalBend>>5 + g.loose, totalBend>>3 + g.precise
}

// angularSpreads is [Ages.spreads] for one angular lane.
func (g *Ages) angularSpreads(width uint8, line, bend int64) (straight, curved int64) {
	least, size := g.age<<min(width, 16), magnitude(bend)
	return (magnitude(line)+size)*3>>3 + least, size>>1 + least>>3
}

func magnitude(v int64) int64 { return (v ^ v>>63) - v>>63 }

func spreadOrder(width uint8, spread int64) int {
	return min(bits.Len64(uint64(spread)>>(weightBits-1)|1), int(width)) - 1
}

// missLimit is the total miss below which the writer chooses the parabola. A reader
// does not depend on it.
func missLimit(totalBend int64) int64 { return totalBend - totalBend>>2 }

// Baselines is the acknowledged states that a difference refers to.
type Baselines struct {
	A, B, C []uint32 // B is nil if absent; C is B if absent
	Ages    *Ages
}

func (b *Baselines) moving(n *schema.Lane, m codec.Mode) bool {
	return n.Smooth && m.Predicted && (b.A[n.Word] != b.B[n.Word] || b.B[n.Word] != b.C[n.Word])
}

func (b *Baselines) trend(n *schema.Lane) (line, bend int64) {
	return b.Ages.trend(n, b.A[n.Word], b.B[n.Word], b.C[n.Word])
}

// totalBend adds up the bends of the lanes that may follow the parabola.
func (b *Baselines) totalBend(l *schema.Layout, sh schema.Shape, m codec.Mode) (total int64) {
	for i := range l.Lanes {
		if n := &l.Lanes[i]; sh.Has(n.Need) && b.moving(n, m) && !n.Angular {
			_, bend := b.trend(n)
			total += magnitude(bend)
		}
	}
	return total
}

// totalMiss adds up how far the moving lanes lie from their curved guesses.
func (b *Baselines) totalMiss(l *schema.Layout, state []uint32, sh schema.Shape, m codec.Mode) (total int64) {
	for i := range l.Lanes {
		if n := &l.Lanes[i]; sh.Has(n.Need) && b.moving(n, m) {
			line, bend := b.trend(n)
			if !n.Angular {
				line += bend
			}
			total += magnitude(n.Distance(state[n.Word], b.A[n.Word])<<weightBits - line)
		}
	}
	return total
}

// guess returns a moving lane's predicted code, and the order of its residual.
func (b *Baselines) guess(n *schema.Lane, totalBend int64, curved bool) (code uint32, order int) {
	line, bend := b.trend(n)
	spread, curvedSpread := b.Ages.spreads(totalBend)
	if n.Angular {
		spread, curvedSpread = b.Ages.angularSpreads(n.Bits, line, bend)
		bend = 0
	}
	if curved {
		line, spread = line+bend, curvedSpread
	}
	return b.A[n.Word] + uint32((line+halfStep)>>weightBits), spreadOrder(n.Bits, spread)
}

// startOrder is the order for a smooth lane that changed though it was not moving.
func (b *Baselines) startOrder(n *schema.Lane, m codec.Mode) int {
	ticks := uint64(b.Ages.age)
	if m.Timing.Hold != 0 {
		ticks = uint64(m.Timing.Hold)
	}
	order := bits.Len64(ticks)
	switch {
	case n.Angular:
		order += max(0, min(int(n.Bits), 16)-10)
	case !m.Predicted:
		order += 2
	}
	return max(min(order, int(n.Bits)-1), 0)
}

// ModeFor returns the shortest mode that can carry a state and its timing.
func ModeFor(l *schema.Layout, state []uint32, sh schema.Shape, b *Baselines, timing schema.Timing) codec.Mode {
	if b.B == nil || timing != (schema.Timing{}) {
		return codec.Mode{Flagged: true, Timing: timing}
	}
	m := codec.Mode{Predicted: true}
	for i := range l.Lanes {
		if n := &l.Lanes[i]; sh.Has(n.Need) && !b.moving(n, m) && n.Differs(state, b.A) {
			m.Flagged = true
			break
		}
	}
	return m
}

func motionID(gap uint32, flagged bool) uint64 {
	if flagged {
		return uint64(gap)<<1 | 1
	}
	return uint64(gap) << 1
}

// WriteID writes a ranked id, with the first bit of its mode.
func WriteID(w *wire.Writer, gap uint32, flagged bool) { w.Golomb(motionID(gap, flagged), 0) }

// IDBits returns the size of what [WriteID] writes.
func IDBits(gap uint32, flagged bool) codec.Bits {
	return codec.GolombBits(motionID(gap, flagged), 0)
}

// ReadID reads a ranked id, whose gap may not exceed left, and the whole
// mode, which says whether B is needed.
func ReadID(r *codec.Reader, left int) (gap int, m codec.Mode) {
	id := r.Count(0, uint64(left)<<1|1)
	m.Flagged, m.Predicted = id&1 != 0, true
	if m.Flagged {
		m.Predicted = !r.Bool()
	}
	if !m.Predicted {
		m.Timing = codec.ReadTiming(r)
	}
	return int(id >> 1), m
}

// Write writes what follows the id: the rest of the mode, which must be that
// of [ModeFor], and the lanes that sh shows.
func Write(w *wire.Writer, l *schema.Layout, state []uint32, sh schema.Shape, b *Baselines, m codec.Mode) {
	if m.Flagged {
		w.Bool(!m.Predicted)
	}
	if !m.Predicted {
		codec.WriteTiming(w, m.Timing)
	}
	totalBend, curved := b.totalBend(l, sh, m), false
	if totalBend > b.Ages.noise {
		curved = b.totalMiss(l, state, sh, m) < missLimit(totalBend)
		w.Bool(curved)
	}
	for i := range l.Lanes {
		switch n := &l.Lanes[i]; {
		case !sh.Has(n.Need):
		case b.moving(n, m):
			guess, order := b.guess(n, totalBend, curved)
			writeRice(w, codec.Residual(n, state[n.Word], guess), order)
		case !m.Flagged:
		case !n.Smooth:
			codec.WriteChange(w, n, state, b.A)
		case state[n.Word] == b.A[n.Word]:
			w.Bool(false)
		default:
			w.Bool(true)
			writeRice(w, codec.Residual(n, state[n.Word], b.A[n.Word])-1, b.startOrder(n, m))
		}
	}
}

// Read reads what follows the mode. If that is predicted, b must have B. The
// state may not share memory with a baseline.
func Read(r *codec.Reader, l *schema.Layout, state []uint32, sh schema.Shape, b *Baselines, m codec.Mode) {
	copy(state, b.A)
	totalBend, curved := b.totalBend(l, sh, m), false
	if totalBend > b.Ages.noise {
		curved = r.Bool()
	}
	r.Mark(l, codec.HeadPart)
	for i := range l.Lanes {
		switch n := &l.Lanes[i]; {
		case !sh.Has(n.Need):
		case b.moving(n, m):
			guess, order := b.guess(n, totalBend, curved)
			state[n.Word] = codec.AddResidual(r, n, guess, readRice(r, n, order))
		case !m.Flagged:
		case !n.Smooth:
			codec.ReadChange(r, n, state)
		default:
			if changed := r.Bool(); changed {
				state[n.Word] = codec.AddResidual(r, n, state[n.Word], readRice(r, n, b.startOrder(n, m))+1)
			}
		}
		r.Mark(l, codec.Part(l.Lanes[i].Word))
	}
}

// writeRice writes a Rice code that turns into an Exp-Golomb code, so that a bad
// guess costs only its logarithm.
func writeRice(w *wire.Writer, v uint64, order int) {
	steps := min(v>>order, riceSteps)
	w.Bits(0, int(steps))
	w.Golomb(v-steps<<order, order)
}

// readRice refuses a value wider than the lane.
func readRice(r *codec.Reader, n *schema.Lane, order int) uint64 {
	limit := uint64(1)<<n.Bits - 1
	for steps := range uint64(riceSteps) {
		if last := r.Bool(); last {
			return r.AtMost(steps<<order|r.Bits(order), limit)
		}
	}
	return r.AtMost(riceSteps<<order+r.Count(order, limit), limit)
}
