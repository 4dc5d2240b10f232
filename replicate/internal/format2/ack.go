package format2

import (
	"time"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/wire"
)

// A packet to the server is the start below, receipts and inputs as in format 1 with
// an Arrival between them, a flag for a channel's part, and extensions.

const (
	heldOrder = 4
	maxHeld   = 1<<16 - 1

	// MaxAckExtraBits bounds what that adds to format 1's, less the channel's part.
	MaxAckExtraBits codec.Bits = 1 + 16 + (2*16 + 1 - heldOrder) + 2
)

// WriteAckStart starts a packet to the server, with the newest packet applied.
func WriteAckStart(w *wire.Writer, epoch uint32, newest codec.Seq) {
	writeStart(w, epoch, newest, true)
}

// ReadAckStart returns the packet that an acknowledgement names, as format 1 would,
// for a server whose last is given. One of another stream is stale.
func ReadAckStart(r *codec.Reader, epoch uint32, last codec.Seq) (codec.Preamble, error) {
	ahead, err := readStart(r, epoch, last, true)
	if err == nil && max(ahead, -ahead) >= codec.Window {
		err = errs.ErrStale
	}
	return codec.Preamble{Epoch: uint16(epoch), Seq: uint16(int64(last) + ahead)}, err
}

// Arrival says when the newest packet applied reached the client.
type Arrival struct {
	Known bool
	At    uint16        // the low bits of the client's clock, in milliseconds
	Held  time.Duration // since then, to the millisecond
}

// NewArrival describes a packet that arrived at one time, at another.
func NewArrival(at, now time.Duration) Arrival {
	return Arrival{true, uint16(at.Milliseconds()), min(max(now-at, 0), maxHeld*time.Millisecond)}
}

// Write writes the arrival.
func (a Arrival) Write(w *wire.Writer) {
	w.Bool(a.Known)
	if a.Known {
		w.Bits(uint64(a.At), 16)
		w.Golomb(uint64(a.Held.Milliseconds()), heldOrder)
	}
}

// ReadArrival reads an arrival.
func ReadArrival(r *codec.Reader) (a Arrival) {
	a.Known = r.Bool()
	if a.Known {
		a.At, a.Held = uint16(r.Bits(16)), time.Duration(r.Count(heldOrder, maxHeld))*time.Millisecond
	}
	return a
}
