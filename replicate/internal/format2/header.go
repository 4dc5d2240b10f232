package format2

import (
	"time"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// Version is the format's number, which starts each packet.
const Version = 2

const (
	historyBits = 11
	seqBits     = 6
	baseOrder   = 2

	maxHeaderBits = codec.VersionBits + serialBits + 2 + 2*32 + seqBits + codec.IntervalBits + historyBits + 16 + codec.TickBits
	// MaxFrameBits bounds a packet less its updates and its extras.
	MaxFrameBits = maxHeaderBits + codec.MaxStatusBits + codec.ShortListBits + TailBits
	// TailBits are the synced flag, and the flags of the extras.
	TailBits codec.Bits = 1 + EndBits
	// EndBits are those flags: of any extra, an event, the crowd, a channel's part and an extension.
	EndBits codec.Bits = 5

	// FurtherBits are a further packet less its channel's part.
	FurtherBits codec.Bits = codec.VersionBits + serialBits + 2 + 1

	// MaxHistory is the most ticks that a baseline may reach back.
	MaxHistory = 1<<historyBits - 1
)

// tag stands for an epoch, a packet's number and a direction at once. Fewer than a
// window of tags are right at any time, and those of nearby epochs lie far apart.
func tag(epoch uint32, seq codec.Seq, upstream bool) uint64 {
	const golden = 648055 // 2^20 over the golden ratio
	t := uint64(epoch)*golden + uint64(seq)
	if upstream {
		t += 1 << (serialBits - 1)
	}
	return t
}

func writeStart(w *wire.Writer, epoch uint32, seq codec.Seq, upstream bool) {
	w.Bits(Version, codec.VersionBits)
	SerialOf(tag(epoch, seq, upstream)).write(w)
}

// readStart returns how far beyond seq a packet's number is, if it is of this epoch.
func readStart(r *codec.Reader, epoch uint32, seq codec.Seq, upstream bool) (ahead int64, err error) {
	if err := codec.ReadVersion(r, Version); err != nil {
		return 0, err
	}
	return readSerial(r).From(tag(epoch, seq, upstream)), r.Err()
}

// WriteHeader writes the header of a numbered packet.
func WriteHeader(w *wire.Writer, h *codec.Header) {
	g := &h.Greeting
	writeStart(w, g.Epoch, h.Number, false)
	w.Bool(h.Back == 0)
	if h.Back != 0 {
		w.Golomb(uint64(h.Back-1), baseOrder)
		w.Golomb(uint64(h.Elapsed)-uint64(h.Back), 0)
		return
	}
	w.Bool(false)
	w.Bits(uint64(g.Epoch), 32)
	w.Bits(uint64(g.Session), 32)
	w.Bits(uint64(h.Number), seqBits)
	w.Bits(uint64(g.Interval), codec.IntervalBits)
	w.Bits(uint64(g.History), historyBits)
	w.Bits(uint64(g.PacketBytes), 16)
	w.Bits(uint64(h.Tick), codec.TickBits)
}

// WriteFurtherHeader starts a packet that follows the numbered one, last, on its tick.
func WriteFurtherHeader(w *wire.Writer, epoch uint32, last codec.Seq) {
	writeStart(w, epoch, last, false)
	w.Bits(0b11, 2)
}

// ReadHeader reads a header, for a client whose newest packet is seq of epoch, or
// that has none. A further packet's says only that it belongs to that stream.
func ReadHeader(r *codec.Reader, epoch uint32, seq codec.Seq) (h codec.Header, further bool, err error) {
	ahead, err := readStart(r, epoch, seq, false)
	if err != nil {
		return h, false, err
	}
	if ordinary := !r.Bool(); ordinary {
		h.Preamble = codec.Preamble{Epoch: uint16(epoch), Seq: uint16(int64(seq) + ahead)}
		h.Back = codec.Seq(r.Count(baseOrder, codec.Window-2) + 1)
		h.Elapsed = schema.Tick(uint64(h.Back) + r.Count(0, codec.TickLimit))
	} else {
		further = r.Bool()
	}
	switch {
	case h.Back == 0 && !further:
		h = readGreeting(r, SerialOf(tag(epoch, seq, false)+uint64(ahead)))
	case r.OK() && (seq == 0 || max(ahead, -ahead) >= codec.Window):
		return h, further, errs.ErrStale
	}
	return h, further, r.Err()
}

func readGreeting(r *codec.Reader, tagged Serial) (h codec.Header) {
	g := &h.Greeting
	g.Format, g.Epoch, g.Session = Version, uint32(r.Bits(32)), uint32(r.Bits(32))
	h.Preamble = codec.Preamble{Epoch: uint16(g.Epoch), Seq: uint16(r.Bits(seqBits))}
	g.Interval = time.Duration(r.Bits(codec.IntervalBits))
	g.History = schema.Tick(r.Bits(historyBits))
	g.PacketBytes = int(r.Bits(16))
	h.Tick = schema.Tick(r.Bits(codec.TickBits))
	if !h.GreetsInRange() || tagged != SerialOf(tag(g.Epoch, codec.Seq(h.Seq), false)) {
		r.Fail("its greeting is out of range")
	}
	return h
}

// WriteEmpty ends a packet that has only a header.
func WriteEmpty(w *wire.Writer) {
	codec.InputStatus{}.Write(w)
	codec.WriteRankedCount(w, 0)
	codec.WriteKeyedCount(w, 0)
	w.Bits(0, 2) // not synced, and no extras
}

// EndExtensions ends a packet, with no extension.
func EndExtensions(w *wire.Writer) { w.Bool(false) }

// SkipExtensions passes over the sections that a later release may add.
func SkipExtensions(r *codec.Reader) {
	for more := r.Bool(); more && r.OK(); more = r.Bool() {
		for left := int(r.Count(lengthOrder, 8*codec.MaxPacket)); left > 0; left -= 64 {
			r.Bits(min(left, 64))
		}
	}
}
