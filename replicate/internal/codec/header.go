package codec

import (
	"fmt"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// The widths of a header's parts.
const (
	version      = 1
	VersionBits  = 4
	lowBits      = 16 // of an epoch or a packet's number
	preambleBits = VersionBits + 1 + 2*lowBits

	TickBits      = 40 // 34 years at 1,000 ticks a second
	IntervalBits  = 30
	historyBits   = 6
	greetingBits  = lowBits + 32 + IntervalBits + historyBits + lowBits + TickBits
	maxHeaderBits = preambleBits + 1 + greetingBits

	baseOrder = 2
)

// TickLimit is the first tick that a packet cannot carry.
const TickLimit = 1 << TickBits

// Preamble starts a packet in either direction, with the low bits of an epoch and
// of a packet's number.
type Preamble struct{ Epoch, Seq uint16 }

func (p Preamble) write(w *wire.Writer, upstream bool) {
	w.Bits(version, VersionBits)
	w.Bool(upstream)
	w.Bits(uint64(p.Epoch), lowBits)
	w.Bits(uint64(p.Seq), lowBits)
}

// VersionOf returns the format that a packet claims, or 0 if it is empty.
func VersionOf(packet []byte) int {
	if len(packet) == 0 {
		return 0
	}
	return int(packet[0] % (1 << VersionBits))
}

// ReadVersion refuses a packet that is not of the given format.
func ReadVersion(r *Reader, want uint64) error {
	if got := r.Bits(VersionBits); got != want && r.OK() {
		return fmt.Errorf("%w: %d", errs.ErrVersion, got)
	}
	return nil
}

func readPreamble(r *Reader, upstream bool) (Preamble, error) {
	if err := ReadVersion(r, version); err != nil {
		return Preamble{}, err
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
	Format      int
	Epoch       uint32
	Checksum    uint32 // format 1 only
	Session     uint32 // format 2 only: the epoch of the stream with which its messages began
	Interval    time.Duration
	History     schema.Tick
	PacketBytes int
}

// Header starts a packet to a client. It has a greeting and a tick while Back is
// zero, and afterwards counts both from the base.
type Header struct {
	Preamble
	Number   Seq         // whole; for writing only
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
	w.Bits(uint64(g.Interval), IntervalBits)
	w.Bits(uint64(g.History-1), historyBits)
	w.Bits(uint64(g.PacketBytes), lowBits)
	w.Bits(uint64(h.Tick), TickBits)
}

// ReadHeader reads a header.
func ReadHeader(r *Reader) (h Header, err error) {
	if h.Preamble, err = readPreamble(r, false); err != nil {
		return h, err
	}
	if greets := r.Bool(); !greets {
		h.Back = Seq(r.Count(baseOrder, Window-2) + 1)
		h.Elapsed = schema.Tick(uint64(h.Back) + r.Count(0, TickLimit))
		return h, r.Err()
	}
	g := &h.Greeting
	g.Format = version
	g.Epoch = uint32(r.Bits(lowBits))<<lowBits | uint32(h.Epoch)
	g.Checksum = uint32(r.Bits(32))
	g.Interval = time.Duration(r.Bits(IntervalBits))
	g.History = schema.Tick(r.Bits(historyBits) + 1)
	g.PacketBytes = int(r.Bits(lowBits))
	h.Tick = schema.Tick(r.Bits(TickBits))
	if !h.GreetsInRange() {
		r.Fail("its greeting is out of range")
	}
	return h, r.Err()
}

// GreetsInRange reports whether a header with a greeting could be a server's.
func (h *Header) GreetsInRange() bool {
	return h.Seq != 0 && h.Seq < Window && h.Tick != 0 && h.Greeting.Interval >= time.Millisecond && h.Greeting.Interval <= time.Second
}
