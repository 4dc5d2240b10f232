package conn

import (
	"time"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Ack is an acknowledgement that fits its stream.
type Ack struct {
	Newest  codec.Seq // the newest packet applied
	Earlier codec.Receipts
	Arrival format2.Arrival // of the newest

	// The caller of ReadAck fills in the rest. Arrived is the time of the last tick
	// unless Timed.
	Arrived time.Duration
	Timed   bool
}

// ReadAck reads the start of a packet from the client, and changes nothing.
func (s *Stream) ReadAck(r *codec.Reader) (Ack, error) {
	p, err := s.readAckStart(r)
	age := int16(uint16(s.seq) - p.Seq)
	switch {
	case err != nil:
		return Ack{}, err
	case p.Epoch != uint16(s.greeting.Epoch):
		return Ack{}, errs.ErrStale
	case age < 0 || codec.Seq(age) >= s.seq:
		return Ack{}, codec.Malformed("it acknowledges a packet that was never sent")
	case age >= codec.Window:
		return Ack{}, errs.ErrStale
	}
	a := Ack{Newest: s.SeqAt(Age(age))}
	a.Earlier = codec.ReadReceipts(r, a.Newest)
	if a.Newest > s.base+a.Earlier.Count+1 {
		r.Fail("it leaves out packets")
	}
	if s.greeting.Format == format2.Version {
		a.Arrival = format2.ReadArrival(r)
	}
	return a, r.Err()
}

func (s *Stream) readAckStart(r *codec.Reader) (codec.Preamble, error) {
	if s.greeting.Format == format2.Version {
		return format2.ReadAckStart(r, s.greeting.Epoch, s.seq)
	}
	return codec.ReadAckPreamble(r)
}

// Acknowledge takes what ReadAck gave, and tells path of each packet that it
// confirms. It reports whether the base moved, so that deliveries must be settled.
func (s *Stream) Acknowledge(a Ack, path *Path, tick schema.Tick) bool {
	if a.Newest > s.confirmed || s.confirmed == s.seq {
		s.lastHeard, s.overdue = max(s.lastHeard, a.Arrived), false
	} else if a.Arrived-s.lastSent >= max(probeEvery, 2*path.RoundTrip()) {
		s.overdue = !s.reliable
	}
	moved := a.Newest > s.base
	if moved {
		s.settle(a)
	}
	if a.Newest <= s.confirmed {
		return moved
	}
	for seq := s.confirmed + 1; seq <= a.Newest; seq++ {
		path.observeFate(s.arrived.Has(seq), s.costs[seq%codec.Window])
	}
	if probe := a.Newest-s.confirmed == codec.Window-1; !probe { // which may have been repeated
		path.observeRoundTrip(&a, s.SentAt(a.Newest))
	}
	s.confirmed, s.progressed = a.Newest, tick
	return moved
}

// settle gives every packet up to the newest acknowledged its fate.
func (s *Stream) settle(a Ack) {
	for seq, got := a.Newest, PacketSet(a.Earlier.Applied<<1|1); seq > s.base; seq, got = seq-1, got>>1 {
		s.flying &^= Only(seq)
		s.arrived |= got & 1 << (seq % codec.Window)
	}
	s.base = a.Newest
}

// Delivery tracks something that is sent again if its packet is lost. The zero
// value waits to be sent.
type Delivery struct {
	sentIn codec.Seq // 0 unless it is in flight
	done   bool
}

// Due reports whether it waits to be sent.
func (d *Delivery) Due() bool { return !d.done && d.sentIn == 0 }

// Sent records that it is in the packet seq.
func (d *Delivery) Sent(seq codec.Seq) { *d = Delivery{sentIn: seq} }

// Finish records that it need never be sent again.
func (d *Delivery) Finish() { *d = Delivery{done: true} }

// Settle must follow every move of the stream's base.
func (d *Delivery) Settle(s *Stream) {
	if d.sentIn != 0 && d.sentIn <= s.base {
		*d = Delivery{done: s.arrived.Has(d.sentIn)}
	}
}
