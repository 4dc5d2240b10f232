package conn

import (
	"math/bits"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// State is what a stream may send next.
//
//	Greeting ──acknowledged──▶ Open ──window fills──▶ Throttled ──probe sent──▶ Probing
//	                             ▲──────────────acknowledged─────────┴──────────────┘
//
// A window that fills before the first acknowledgement goes from Greeting to
// Throttled. A reliable stream is Open from its first packet, and never probes.
type State uint8

// The states of a stream.
const (
	Greeting  State = iota // news, after a greeting, since no packet is known to have arrived
	Open                   // news, against the base
	Throttled              // no news: the window's last place is kept for a probe
	Probing                // only that probe, again
)

func (s State) String() string { return [...]string{"greeting", "open", "throttled", "probing"}[s] }

// probeEvery is how often a stream with a full window repeats its last packet.
const probeEvery = 200 * time.Millisecond

// Stream numbers a viewer's packets and tracks which ones arrived.
type Stream struct {
	greeting codec.Greeting
	reliable bool

	// confirmed <= base <= seq < confirmed+Window. Base is confirmed on an
	// unreliable stream, and seq on a reliable one.
	confirmed codec.Seq // the newest acknowledged
	base      codec.Seq // the newest known to arrive, on which the next one builds
	seq       codec.Seq // the last sent
	news      codec.Seq // the last that said anything; at most seq

	arrived PacketSet // of those up to base; the others up to base were lost
	flying  PacketSet // exactly those after base

	// These are indexed like a PacketSet. Ticks rise with the packets' numbers.
	ticks  [codec.Window]schema.Tick
	backs  [codec.Window]uint8 // how far back each packet's base was
	sentAt [codec.Window]time.Duration
	costs  [codec.Window]codec.Bits // with whatever else went on the same tick

	lastSent, lastHeard time.Duration
	progressed          schema.Tick // the tick after which confirmed last rose
	overdue             bool        // the client answers, but without the last packet, which it should have by now
}

// Start begins a stream, in place of any earlier one.
func (s *Stream) Start(greeting codec.Greeting, reliable bool) {
	*s = Stream{greeting: greeting, reliable: reliable}
}

// State returns what the stream may send next.
func (s *Stream) State() State {
	switch {
	case s.seq-s.confirmed == codec.Window-1:
		return Probing
	case !s.CarriesNews():
		return Throttled
	case s.base == 0:
		return Greeting
	}
	return Open
}

// CarriesNews reports whether the state is [Greeting] or [Open].
func (s *Stream) CarriesNews() bool { return s.seq-s.confirmed < codec.Window-2 }

// Reliable reports whether every packet arrives, in order.
func (s *Stream) Reliable() bool { return s.reliable }

// Epoch returns the stream's number.
func (s *Stream) Epoch() uint32 { return s.greeting.Epoch }

// Last returns the last packet sent.
func (s *Stream) Last() codec.Seq { return s.seq }

// Next returns the packet being built.
func (s *Stream) Next() codec.Seq { return s.seq + 1 }

// Base returns the newest packet known to arrive.
func (s *Stream) Base() codec.Seq { return s.base }

// Arrived returns the packets known to arrive.
func (s *Stream) Arrived() PacketSet { return s.arrived }

// Flying returns the packets whose fate is unknown.
func (s *Stream) Flying() PacketSet { return s.flying }

// ByAge orders a set from the last packet sent backwards.
func (s *Stream) ByAge(set PacketSet) AgeSet {
	return AgeSet(bits.RotateLeft64(uint64(set), int(^s.seq%codec.Window)))
}

// SeqAt returns the packet of an age.
func (s *Stream) SeqAt(age Age) codec.Seq { return s.seq - codec.Seq(age) }

// TickOf returns the tick of a packet within the window.
func (s *Stream) TickOf(seq codec.Seq) schema.Tick { return s.ticks[seq%codec.Window] }

// SentAt returns when a packet within the window was first sent.
func (s *Stream) SentAt(seq codec.Seq) time.Duration { return s.sentAt[seq%codec.Window] }

// TickAt returns the tick of the packet of an age.
func (s *Stream) TickAt(age Age) schema.Tick { return s.ticks[(s.seq-codec.Seq(age))%codec.Window] }

// BaseAt returns the age of the base of the packet of an age.
func (s *Stream) BaseAt(age Age) Age { return age + Age(s.backs[s.SeqAt(age)%codec.Window]) }

// Silence returns the time since the client last acknowledged a new packet, or was
// heard with none left to acknowledge. It starts at the first packet.
func (s *Stream) Silence(now time.Duration) time.Duration {
	if s.seq == 0 {
		return 0
	}
	return max(now-s.lastHeard, 0)
}

// WantsPacket reports whether a packet is due even without news. While news is in
// flight, empty packets draw the acknowledgement that reveals its loss. A lost
// keep-alive is made up for, so that it does not pass for a long silence.
func (s *Stream) WantsPacket(now, keepAlive time.Duration) bool {
	return s.seq == 0 || s.news > s.base || now-s.lastSent >= keepAlive || s.overdue && now-s.lastSent >= probeEvery
}

// WantsProbe reports whether a stream that carries no news should probe. A client
// that is answering must get its places in the window back for news.
func (s *Stream) WantsProbe(tick schema.Tick, now time.Duration) bool {
	return !s.reliable && now-s.lastSent >= probeEvery && tick-s.progressed > schema.TicksIn(probeEvery, s.greeting.Interval)
}

// WriteHeader writes the header of the next packet, or while probing, that of the last.
func (s *Stream) WriteHeader(w *wire.Writer, tick schema.Tick) {
	seq := s.Next()
	if s.State() == Probing {
		seq, tick = s.seq, s.TickOf(s.seq)
	}
	h := codec.Header{Preamble: codec.Preamble{Epoch: uint16(s.greeting.Epoch), Seq: uint16(seq)}, Number: seq, Greeting: s.greeting, Tick: tick}
	if s.base != 0 {
		h.Back, h.Elapsed = seq-s.base, tick-s.TickOf(s.base)
	}
	if s.greeting.Format == format2.Version {
		format2.WriteHeader(w, &h)
	} else {
		h.Write(w)
	}
}

// Sent records that the packet which WriteHeader began has gone.
func (s *Stream) Sent(tick schema.Tick, now time.Duration, news bool) {
	s.lastSent = now
	if s.State() == Probing {
		return
	}
	s.seq++
	i := s.seq % codec.Window
	s.ticks[i], s.backs[i], s.sentAt[i], s.costs[i] = tick, uint8(s.seq-s.base), now, 0
	s.arrived &^= Only(s.seq)
	s.flying |= Only(s.seq)
	if news || s.base == 0 {
		s.news = s.seq
	}
	if s.seq == 1 {
		s.lastHeard = now
	}
	if s.reliable {
		s.settle(Ack{Newest: s.seq})
	}
}

// Charge adds a cost to the last packet sent: its own, or that of a further packet
// on the same tick, which has no number. The path counts it as in flight until that
// packet's fate is known, and then as sharing it.
func (s *Stream) Charge(cost codec.Bits, path *Path, now time.Duration) {
	if s.seq > s.confirmed {
		s.costs[s.seq%codec.Window] += cost
		path.control.Sent(int64(cost), now)
	}
}
