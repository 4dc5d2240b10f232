package codec

import (
	"fmt"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

const (
	version      = 1
	versionBits  = 4
	lowBits      = 16 // of an epoch or a packet's number
	preambleBits = versionBits + 1 + 2*lowBits

	tickBits      = 40 // 34 years at 1,000 ticks a second
	intervalBits  = 30
	historyBits   = 6
	greetingBits  = lowBits + 32 + intervalBits + historyBits + lowBits + tickBits
	maxHeaderBits = preambleBits + 1 + greetingBits

	baseOrder = 2
)

// TickLimit is the first tick that a packet cannot carry.
const TickLimit = 1 << tickBits

// Preamble starts a packet in either direction, with the low bits of an epoch and
// of a packet's number.
type Preamble struct{ Epoch, Seq uint16 }

func (p Preamble) write(w *wire.Writer, upstream bool) {
	w.Bits(version, versionBits)
	w.Bool(upstream)
	w.Bits(uint64(p.Epoch), lowBits)
	w.Bits(uint64(p.Seq), lowBits)
}

func readPreamble(r *Reader, upstream bool) (Preamble, error) {
	if got := r.Bits(versionBits); got != version && r.OK() {
		return Preamble{}, fmt.Errorf("%w: %d, want %d", errs.ErrVersion, got, version)
	}
	if direction := r.Bool(); direction != upstream {
		r.Fail("it is going the wrong way")
	}
	p := Preamble{Epoch: uint16(r.Bits(lowBits)), Seq: uint16(r.Bits(lowBits))}
	return p, r.Err()
}

// Greeting is what a replica must learn before it can read a stream. It is the
// same in every packet of the stream that has one.
type Greeting struct {
	Epoch       uint32
	Checksum    uint32
	Interval    time.Duration
	History     schema.Tick
	PacketBytes int
}

// Header starts a packet to a client. It has a greeting and a tick while Back is
// zero, and afterwards counts both from the base.
type Header struct {
	Preamble
	Back     Seq         // how many packets ago the base was
	Elapsed  schema.Tick // since the base; at least Back
	Greeting Greeting
	Tick     schema.Tick
}

// Write writes the header.
func (h *Header) Write(w *wire.Writer) {
	h.write(w, false)
	w.Bool(h.Back == 0)
	if h.Back != 0 {
		w.Golomb(uint64(h.Back-1), baseOrder)
		w.Golomb(uint64(h.Elapsed)-uint64(h.Back), 0)
		return
	}
	g := &h.Greeting
	w.Bits(uint64(g.Epoch>>lowBits), lowBits)
	w.Bits(uint64(g.Checksum), 32)
	w.Bits(uint64(g.Interval), intervalBits)
	w.Bits(uint64(g.History-1), historyBits)
	w.Bits(uint64(g.PacketBytes), lowBits)
	w.Bits(uint64(h.Tick), tickBits)
}

// ReadHeader reads a header.
func ReadHeader(r *Reader) (h Header, err error) {
	if h.Preamble, err = readPreamble(r, false); err != nil {
		return h, err
	}
	if greets := r.Bool(); !greets {
		h.Back = Seq(r.count(baseOrder, Window-2) + 1)
		h.Elapsed = schema.Tick(uint64(h.Back) + r.count(0, TickLimit))
		return h, r.Err()
	}
	g := &h.Greeting
	g.Epoch = uint32(r.Bits(lowBits))<<lowBits | uint32(h.Epoch)
	g.Checksum = uint32(r.Bits(32))
	g.Interval = time.Duration(r.Bits(intervalBits))
	g.History = schema.Tick(r.Bits(historyBits) + 1)
	g.PacketBytes = int(r.Bits(lowBits))
	h.Tick = schema.Tick(r.Bits(tickBits))
	if h.Seq == 0 || h.Seq >= Window || h.Tick == 0 || g.Interval < time.Millisecond || g.Interval > time.Second {
		r.Fail("its greeting is out of range")
	}
	return h, r.Err()
}
