package codec

import (
	"slices"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// MaxInputs is the most inputs in one acknowledgement.
const MaxInputs = 32

const (
	maxInputSeq = 1 << 62
	seqOrder    = 12
	sawOrder    = 7
)

// Stamp is an input less its content. Its ticks are a client's claims, so they may
// be anything, even negative.
type Stamp struct {
	Seq    uint64 // the input's number
	Tick   int64  // in which it should run
	Lead   int64  // how far that was ahead of the client's clock
	Saw    int64  // the tick being drawn, in InstantSteps
	Packet Seq    // the newest applied when that was drawn
}

// Inputs are consecutive inputs, oldest first.
type Inputs struct {
	Stamps []Stamp
	States []uint32 // one for each stamp
}

// State returns the content of the i'th input.
func (in *Inputs) State(i int) []uint32 {
	width := len(in.States) / len(in.Stamps)
	return in.States[i*width:][:width]
}

// Clear removes every input.
func (in *Inputs) Clear() { in.Stamps, in.States = in.Stamps[:0], in.States[:0] }

// MaxAckBits bounds a packet to the server that has one input.
func MaxAckBits(l *schema.Layout) Bits { return maxAckBits + 4*96 + 1 + MaxStateBits(l) }

// stampBefore returns what the first input is coded against, in an acknowledgement
// of the given packet and its tick.
func stampBefore(seq uint64, packet Seq, tick schema.Tick) Stamp {
	return Stamp{Seq: seq, Tick: int64(tick), Saw: int64(tick) * InstantSteps, Packet: packet}
}

// Write writes the newest count inputs, after an acknowledgement of packet.
func (in *Inputs) Write(w *wire.Writer, l *schema.Layout, count int, packet Seq, tick schema.Tick) {
	w.Golomb(uint64(count), 0)
	if count == 0 {
		return
	}
	first := len(in.Stamps) - count
	last := stampBefore(in.Stamps[first].Seq-1, packet, tick)
	w.Golomb(last.Seq, seqOrder)
	for i := first; i < len(in.Stamps); i++ {
		writeStamp(w, in.Stamps[i], last)
		last = in.Stamps[i]
		same := i > first && slices.Equal(in.State(i), in.State(i-1))
		if i > first {
			w.Bool(same)
		}
		if !same {
			WriteState(w, l, in.State(i), schema.AllFields)
		}
	}
}

// Read replaces the inputs with those that follow an acknowledgement of packet. The
// layout is nil if the schema has no input.
func (in *Inputs) Read(r *Reader, l *schema.Layout, packet Seq, tick schema.Tick) {
	in.Clear()
	count := int(r.Count(0, MaxInputs))
	if count == 0 {
		return
	}
	if l == nil {
		r.Fail("the schema has no input")
		return
	}
	last := stampBefore(r.Count(seqOrder, maxInputSeq), packet, tick)
	for i := range count {
		last = readStamp(r, last)
		if last.Packet > packet {
			r.Fail("an input is from the future")
		}
		var state []uint32
		in.States, state = sliceutil.Extend(in.States, l.Width)
		in.Stamps = append(in.Stamps, last)
		if same := i > 0 && r.Bool(); same {
			copy(state, in.State(i-1))
		} else {
			ReadState(r, l, state, schema.AllFields)
		}
	}
}

func writeStamp(w *wire.Writer, s, last Stamp) {
	w.Golomb(wire.Zigzag(s.Tick-last.Tick-1), 0)
	w.Golomb(wire.Zigzag(s.Lead-last.Lead), 0)
	w.Golomb(wire.Zigzag(s.Saw-last.Saw-InstantSteps), sawOrder)
	w.Golomb(wire.Zigzag(int64(s.Packet-last.Packet-1)), 0)
}

func readStamp(r *Reader, last Stamp) Stamp {
	step := func(order int) int64 { return wire.Unzigzag(r.Count(order, 1<<(TickBits+9))) }
	return Stamp{
		Seq:    last.Seq + 1,
		Tick:   last.Tick + 1 + step(0),
		Lead:   last.Lead + step(0),
		Saw:    last.Saw + InstantSteps + step(sawOrder),
		Packet: last.Packet + 1 + Seq(step(0)),
	}
}
