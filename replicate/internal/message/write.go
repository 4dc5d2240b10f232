package message

import (
	"cmp"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// This file puts a session's messages into packets.

// Urgent streams go before bulk ones, which get what is left.
var (
	urgentStreams = [...]format2.StreamID{format2.Control, format2.Calls, format2.Events}
	bulkStreams   = [...]format2.StreamID{format2.Collections, format2.Payloads}
)

// Demand is how many bits a session has ready for a packet, each up to about a packetful.
type Demand struct {
	FirstUnreliable, Unreliable codec.Bits
	Urgent, Bulk                codec.Bits
	// Overhead is what the channel's part takes besides, and is needed even without
	// those if there is Chatter.
	Overhead codec.Bits
	Chatter  bool
}

// Measure returns what is ready, or will be if the awaited entities are in the packet.
func (s *Server) Measure(room codec.Bits) Demand {
	d := Demand{Overhead: s.channel.Overhead(), Chatter: s.channel.Chatter()}
	for _, stream := range urgentStreams {
		d.Urgent += s.channel.Sender.Demand(stream, room, s)
	}
	for _, stream := range bulkStreams {
		d.Bulk += s.channel.Sender.Demand(stream, room, nil)
	}
	for event := range s.unreliable.unsent {
		if s.ready && d.Unreliable <= room && event.shown(s.view) {
			d.Unreliable += UnreliableBits(event)
			d.FirstUnreliable = cmp.Or(d.FirstUnreliable, d.Unreliable)
		}
	}
	return d
}

// WriteUnreliable writes the list of unreliable events into the packet of a tick,
// while that stays within limit.
func (s *Server) WriteUnreliable(w *wire.Writer, tick schema.Tick, limit codec.Bits) {
	for d := range s.unreliable.unsent {
		if !s.ready || !d.shown(s.view) {
			continue
		}
		if codec.Written(w)+UnreliableBits(d) > limit {
			break
		}
		w.Bool(true)
		format2.Head{Kind: d.Head.Kind, Number: uint64(tick - d.Tick)}.Write(w)
		d.Body.Write(w)
		d.Tick = gone
	}
	w.Bool(false)
}

// WriteChannel writes the channel's part, or the flag for none, within limit. The
// last bulkRoom of that is not for urgent streams. It returns the bytes of bulk
// that it holds.
func (s *Server) WriteChannel(w *wire.Writer, limit, bulkRoom codec.Bits) (bulk int) {
	s.channel.Write(w, limit, func(limit codec.Bits) {
		for _, stream := range urgentStreams {
			s.channel.Sender.Send(w, stream, limit-bulkRoom, s)
		}
		for n := range bulkStreams {
			bulk += s.channel.Sender.Send(w, bulkStreams[(s.bulkFirst+n)%len(bulkStreams)], limit, nil)
		}
	})
	if bulk > 0 {
		s.bulkFirst = (s.bulkFirst + 1) % len(bulkStreams)
	}
	return bulk
}
