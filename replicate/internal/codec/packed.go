package codec

import (
	"encoding/binary"
	"math/bits"

	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// Packed is a difference in mode 0 between public fields, in one word: its size, and
// then its bits. Zero says that the difference is too long or in another mode.
type Packed uint64

const (
	packedSizeBits = 6
	// MaxPackedBits is the longest difference that can be packed.
	MaxPackedBits = 56
)

// NewPacked packs a difference of at most [MaxPackedBits].
func NewPacked(body uint64, size uint) Packed { return Packed(body<<packedSizeBits | uint64(size)) }

// Size returns how many bits the difference has.
func (p Packed) Size() uint32 { return uint32(p) & (1<<packedSizeBits - 1) }

// Body returns those bits.
func (p Packed) Body() uint64 { return uint64(p) >> packedSizeBits }

// Pack is [WriteDifference] for the public lanes, if the result can be packed.
func Pack(l *schema.Layout, state, newer, older []uint32, line Slope) Packed {
	order := uint(line.order) & 7
	newer, older = newer[:len(state)], older[:len(state)]
	body, size := uint64(0), uint(1)
	for i := range l.Public {
		n := &l.Public[i]
		code, from := state[n.Word], newer[n.Word]
		if !n.Smooth || from == older[n.Word] {
			if code != from || n.IsText() && n.Differs(state, newer) {
				return 0
			}
			continue
		}
		// This is wire.Writer.Golomb.
		v := Residual(n, code, line.predict(n, from, older[n.Word]))
		m := v>>order + 1
		z := uint(bits.Len64(m)-1) & 63
		end := size + 2*z + 1 + order
		if end > MaxPackedBits {
			return 0
		}
		body |= ((m^1<<z|(v&(1<<order-1))<<z)<<1 | 1) << ((z + size) & 63)
		size = end
	}
	return NewPacked(body, size)
}

// Skip stands in a run for an entity with no difference.
const Skip Packed = 1 << 63

// maxRunGap is the most entities in a row that a run passes over.
const maxRunGap = 7

// RunIDs holds the ranked id for each gap inside a run. None has more than 7 bits.
type RunIDs [maxRunGap + 1]Packed

// NewRunIDs tabulates a format's ranked ids.
func NewRunIDs(write func(w *wire.Writer, gap uint32)) (ids RunIDs) {
	for gap := range ids {
		var w wire.Writer
		write(&w, uint32(gap))
		ids[gap] = NewPacked(uint64(w.Bytes()[0]), uint(w.Len()))
	}
	return ids
}

// AppendRun appends differences, each after its id, up to the first zero or too long a
// gap, and pads them to whole words. It returns their size and number, and how much of run
// lies up to the last of them.
func AppendRun(dst []byte, run []Packed, ids *RunIDs) (out []byte, size Bits, count, span int) {
	var pending uint64 // the bits that follow dst
	var used uint32
	from, gap := len(dst), 0
	for _, p := range run {
		bits, n := p.Body()<<NoGapBits|1, p.Size()+NoGapBits // as in both formats
		if p.Size() == 0 {
			if p == 0 || gap == maxRunGap {
				break
			}
			gap++
			continue
		}
		if gap > 0 {
			id := ids[gap%len(ids)]
			bits, n, span, gap = p.Body()<<id.Size()|id.Body(), id.Size()+p.Size(), span+gap, 0
		}
		pending, used, count = pending|bits<<(used&63), used+n, count+1
		if used >= 64 {
			dst, used = binary.LittleEndian.AppendUint64(dst, pending), used-64
			pending = bits >> ((n - used) & 63)
		}
	}
	return binary.LittleEndian.AppendUint64(dst, pending), BitsIn(len(dst)-from) + Bits(used), count, span + count
}

// WriteAfter writes the id for a gap that is in the table, and a packed difference's body.
func (ids *RunIDs) WriteAfter(w *wire.Writer, gap uint32, body uint64, size uint32) {
	id := ids[gap]
	w.Bits(body<<id.Size()|id.Body(), int(id.Size()+size))
}
