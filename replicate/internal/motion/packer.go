package motion

import (
	"math/bits"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// ricePrefix returns the bits of [writeRice] before the low ones, for a value
// whose other bits are high.
func ricePrefix(high uint64) (prefix uint64, size uint) {
	steps := min(high, riceSteps)
	m := high - steps + 1
	z := uint(bits.Len64(m) - 1)
	return ((m^1<<z)<<1 | 1) << (uint(steps) + z), uint(steps) + 2*z + 1
}

// shortPrefixes holds the first values of [ricePrefix]. It never changes.
var shortPrefixes = func() (table [64]struct{ prefix, size uint16 }) {
	for high := range table {
		prefix, size := ricePrefix(uint64(high))
		table[high].prefix, table[high].size = uint16(prefix), uint16(size)
	}
	return table
}()

// maxPackedLanes is the most smooth lanes that a [Packer] takes.
const maxPackedLanes = 10

// Packer packs the public lanes of one layout. It never changes once made.
type Packer struct {
	smooth []packedLane
	others []uint32 // every word of the other lanes
}

type packedLane struct {
	word, half uint32 // half is 2^(width − 1)
	width      uint8
	angular    bool
}

// distance is [schema.Lane.Distance] without a variable shift.
func (n *packedLane) distance(difference uint32) int64 {
	return int64(int32((difference+n.half)&(2*n.half-1) - n.half))
}

// NewPacker prepares to pack states of a layout.
func NewPacker(l *schema.Layout) *Packer {
	p := new(Packer)
	for i := range l.Public {
		n := &l.Public[i]
		if n.Smooth {
			p.smooth = append(p.smooth, packedLane{n.Word, 1 << (n.Bits - 1), n.Bits, n.Angular})
			continue
		}
		for word := range uint32(n.Span) {
			p.others = append(p.others, n.Word+word)
		}
	}
	return p
}

// laneTrend is what the packer's first pass finds out about a lane.
type laneTrend struct {
	short      int64 // how far the line falls short of the new code
	line, bend int64
	moving     int64 // a mask
}

// Pack is [Write] for the public lanes, without a timing. It returns zero
// unless the mode is 0, there are at most [maxPackedLanes] smooth lanes, and they
// take from 1 to 56 bits. Without C, pass b for c.
//
// Whatever depends on the states is a mask, since a branch would often be mispredicted.
func (p *Packer) Pack(state, a, b, c []uint32, g *Ages) codec.Packed {
	smooth := p.smooth
	if len(smooth) > maxPackedLanes {
		return 0
	}
	a, b, c = a[:len(state)], b[:len(state)], c[:len(state)]
	for _, word := range p.others {
		if state[word] != a[word] {
			return 0
		}
	}
	var trends [maxPackedLanes]laneTrend
	var totalBend, totalMiss int64
	for i := range smooth {
		n, t := &smooth[i], &trends[i]
		change, step, before := state[n.word]-a[n.word], a[n.word]-b[n.word], b[n.word]-c[n.word]
		t.moving = -int64(step|before) >> 63
		if int64(change)&^t.moving != 0 {
			return 0
		}
		newer := n.distance(step)
		line, bend := newer*g.slope, newer*g.newer-n.distance(before)*g.older
		short := n.distance(change)<<weightBits - line
		t.short, t.line, t.bend = short, line, bend
		if !n.angular {
			totalBend += magnitude(bend)
			short -= bend
		}
		totalMiss += magnitude(short)
	}
	said := (g.noise - totalBend) >> 63
	curved := said & ((totalMiss - missLimit(totalBend)) >> 63)
	body, size := uint64(curved&1), uint(said&1)
	straight, tight := g.spreads(totalBend)
	shared := straight ^ (straight^tight)&curved
	for i := range smooth {
		n, t := &smooth[i], &trends[i]
		short, spread := t.short-t.bend&curved, shared
		if n.angular {
			straight, tight := g.angularSpreads(n.width, t.line, t.bend)
			short, spread = t.short, straight^(straight^tight)&curved
		}
		v := wire.Zigzag(n.distance(uint32((short + halfStep - 1) >> weightBits)))
		order := uint(spreadOrder(n.width, spread)) & 63
		high := v >> order
		known := shortPrefixes[high%uint64(len(shortPrefixes))]
		prefix, length := uint64(known.prefix), uint(known.size)
		if high >= uint64(len(shortPrefixes)) {
			prefix, length = ricePrefix(high)
		}
		body |= (prefix | (v-high<<order)<<(length&63)) & uint64(t.moving) << (size & 63)
		size += (length + order) & uint(t.moving)
	}
	if size > codec.MaxPackedBits {
		return 0
	}
	return codec.NewPacked(body, size)
}
