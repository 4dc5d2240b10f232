package conn

import (
	"fmt"

	"github.com/earshot-go/earshot/delta"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// Position is a packet's place in its stream.
type Position struct {
	codec.Greeting
	Seq, Base codec.Seq // Base < Seq, unless both are 0
	Tick      schema.Tick
}

// Receiver is the client's end of a stream: it accepts each packet that is newer
// than the last, and says which it has applied. The zero value has no stream.
type Receiver struct {
	newest  Position // Seq is 0 while there is no stream
	applied delta.AckWindow
	ticks   [codec.Window]schema.Tick // of the applied packets, indexed like a PacketSet
}

// Newest returns the position of the newest packet applied.
func (r *Receiver) Newest() *Position { return &r.newest }

// Locate returns where a header stands, and whether it begins a new stream, or why
// its packet is refused. It changes nothing.
func (r *Receiver) Locate(h *codec.Header, checksum uint32) (p Position, restart bool, err error) {
	if h.Back != 0 {
		p, err = r.locateAfterBase(h)
		return p, false, err
	}
	newest := &r.newest
	p = Position{Greeting: h.Greeting, Seq: codec.Seq(h.Seq), Tick: h.Tick}
	restart = newest.Seq == 0 || int32(p.Epoch-newest.Epoch) > 0
	switch {
	case p.Format != format2.Version && p.Checksum != checksum:
		err = fmt.Errorf("%w: the server's is %08x and this one is %08x", errs.ErrSchema, p.Checksum, checksum)
	case restart:
	case p.Epoch != newest.Epoch || p.Seq <= newest.Seq:
		err = errs.ErrStale
	case p.Greeting != newest.Greeting || newest.Base != 0 || p.Tick <= newest.Tick:
		err = codec.Malformed("its greeting is out of order")
	}
	return p, restart, err
}

func (r *Receiver) locateAfterBase(h *codec.Header) (Position, error) {
	newest := &r.newest
	ahead := int16(h.Seq - uint16(newest.Seq))
	if newest.Seq == 0 || h.Epoch != uint16(newest.Epoch) || ahead <= 0 {
		return Position{}, errs.ErrStale
	}
	p := Position{Greeting: newest.Greeting, Seq: newest.Seq + codec.Seq(ahead)}
	p.Base = p.Seq - h.Back
	p.Tick = r.ticks[p.Base%codec.Window] + h.Elapsed
	switch {
	case p.Base < newest.Base || p.Base > newest.Seq || !r.applied.Contains(uint64(p.Base)):
		return p, codec.Malformed("it builds on a packet that was never applied")
	case p.Tick <= newest.Tick || p.Tick >= codec.TickLimit:
		return p, codec.Malformed("its tick is out of order")
	}
	return p, nil
}

// Applied records the packet that Locate has just placed.
func (r *Receiver) Applied(p Position) {
	r.newest = p
	r.applied.Observe(uint64(p.Seq))
	r.ticks[p.Seq%codec.Window] = p.Tick
}

// Reset ends the stream. What its greeting said stays known.
func (r *Receiver) Reset() {
	r.newest = Position{Greeting: r.newest.Greeting}
	r.applied.Reset()
}

// WriteAck starts a packet to the server. There must be a stream.
func (r *Receiver) WriteAck(w *wire.Writer, arrival format2.Arrival) {
	p := &r.newest
	_, earlier, _ := r.applied.Encode()
	receipts := codec.Receipts{Count: p.Seq - p.Base - 1, Applied: earlier}
	if p.Format != format2.Version {
		codec.WriteAck(w, codec.Preamble{Epoch: uint16(p.Epoch), Seq: uint16(p.Seq)}, receipts)
		return
	}
	format2.WriteAckStart(w, p.Epoch, p.Seq)
	receipts.Write(w)
	arrival.Write(w)
}
