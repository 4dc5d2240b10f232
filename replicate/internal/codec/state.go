package codec

import (
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// WriteState writes, whole, the lanes of a state that sh shows.
func WriteState(w *wire.Writer, l *schema.Layout, state []uint32, sh schema.Shape) {
	for i := range l.Lanes {
		if n := &l.Lanes[i]; sh.Has(n.Need) {
			writeLane(w, n, state)
		}
	}
}

// ReadState fills state, with zeros for the lanes that sh does not show.
func ReadState(r *Reader, l *schema.Layout, state []uint32, sh schema.Shape) {
	clear(state)
	for i := range l.Lanes {
		if n := &l.Lanes[i]; sh.Has(n.Need) {
			readLane(r, n, state)
		}
	}
}

func maxStateBits(l *schema.Layout) (size Bits) {
	for _, n := range l.Lanes {
		size += Bits(n.Bits)
	}
	for _, n := range l.Texts {
		size += BitsIn(int(n.Max))
	}
	return size
}

func writeLane(w *wire.Writer, n *schema.Lane, state []uint32) {
	words := n.Of(state)
	w.Bits(uint64(words[0]), int(n.Bits))
	if n.IsText() {
		for i := range int(words[0]) {
			w.Bits(uint64(schema.TextByte(words, i)), 8)
		}
	}
}

func readLane(r *Reader, n *schema.Lane, state []uint32) {
	words := n.Of(state)
	clear(words)
	words[0] = uint32(r.atMost(r.Bits(int(n.Bits)), uint64(n.Max)))
	if n.IsText() {
		for i := range int(words[0]) {
			schema.SetTextByte(words, i, byte(r.Bits(8)))
		}
	}
}

// maxTimingBits is the longest that a timing can be.
const maxTimingBits = 1 + 2*13

func writeTiming(w *wire.Writer, m schema.Timing) {
	w.Bool(m != schema.Timing{})
	if m != (schema.Timing{}) {
		w.Golomb(uint64(m.Hold), 0)
		w.Golomb(uint64(m.Jump), 0)
	}
}

func readTiming(r *Reader) (m schema.Timing) {
	if present := r.Bool(); present {
		m.Hold = uint8(r.count(0, schema.MaxTiming))
		m.Jump = uint8(r.count(0, schema.MaxTiming))
	}
	return m
}
