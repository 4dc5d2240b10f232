package codec

import (
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// WriteState writes, whole, the lanes of a state that sh shows.
func WriteState(w *wire.Writer, l *schema.Layout, state []uint32, sh schema.Shape) {
	for i := range l.Lanes {
		switch n := &l.Lanes[i]; {
		case !sh.Has(n.Need):
		case n.IsText():
			WriteLane(w, n, state)
		default:
			w.Bits(uint64(state[n.Word]), int(n.Bits))
		}
	}
}

// ReadState fills state, with zeros for the lanes that sh does not show.
func ReadState(r *Reader, l *schema.Layout, state []uint32, sh schema.Shape) {
	clear(state)
	r.Mark(l, HeadPart)
	for i := range l.Lanes {
		if n := &l.Lanes[i]; sh.Has(n.Need) {
			ReadLane(r, n, state)
			r.Mark(l, Part(n.Word))
		}
	}
}

// MaxStateBits bounds a whole state.
func MaxStateBits(l *schema.Layout) (size Bits) {
	for _, n := range l.Lanes {
		size += Bits(n.Bits)
	}
	for _, n := range l.Texts {
		size += BitsIn(int(n.Max))
	}
	return size
}

// WriteLane writes one lane whole.
func WriteLane(w *wire.Writer, n *schema.Lane, state []uint32) {
	words := n.Of(state)
	w.Bits(uint64(words[0]), int(n.Bits))
	if n.IsText() {
		for i := range int(words[0]) {
			w.Bits(uint64(schema.TextByte(words, i)), 8)
		}
	}
}

// ReadLane reads one lane whole.
func ReadLane(r *Reader, n *schema.Lane, state []uint32) {
	words := n.Of(state)
	clear(words)
	words[0] = uint32(r.AtMost(r.Bits(int(n.Bits)), uint64(n.Max)))
	if n.IsText() {
		for i := range int(words[0]) {
			schema.SetTextByte(words, i, byte(r.Bits(8)))
		}
	}
}

// MaxTimingBits is the longest that a timing can be.
const MaxTimingBits = 1 + 2*13

// WriteTiming writes a timing.
func WriteTiming(w *wire.Writer, m schema.Timing) {
	w.Bool(m != schema.Timing{})
	if m != (schema.Timing{}) {
		w.Golomb(uint64(m.Hold), 0)
		w.Golomb(uint64(m.Jump), 0)
	}
}

// ReadTiming reads a timing.
func ReadTiming(r *Reader) (m schema.Timing) {
	if present := r.Bool(); present {
		m.Hold = uint8(r.Count(0, schema.MaxTiming))
		m.Jump = uint8(r.Count(0, schema.MaxTiming))
	}
	return m
}
