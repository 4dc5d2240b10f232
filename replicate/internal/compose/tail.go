package compose

import (
	"cmp"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/reliable"
	"github.com/earshot-go/earshot/wire"
)

// A packet's tail is what follows its entities. Each format has its own.

// minBulk is the least credit for which room is kept for bulk.
const minBulk codec.Bits = 8 * 32

// demand is what the tail has ready.
type demand struct {
	conn.Demand            // all that may take its share of a full packet
	bulk        codec.Bits // and what else would like to go
	bulkRoom    codec.Bits // the part of Total that is kept for that

	// In format 2:
	bySource [sourceCount]codec.Bits
	overhead codec.Bits // of the channel's part
}

// measure returns what is ready, up to a packetful.
func (c *composer) measure() (d demand) {
	s := c.sender
	if s.Session != nil {
		return c.measureSession()
	}
	for _, from := range s.turns.sources() {
		if from != crowdSource {
			s.Outbox.Measure(&d.Demand, conn.Queue(from), c.room, &s.View)
		} else if s.View.Crowd.Delivery.Due() {
			d.Add(s.View.Crowd.Bits())
		}
	}
	return d
}

func (c *composer) measureSession() (d demand) {
	s := c.sender
	ready := s.Session.Measure(c.room)
	d.bulk, d.overhead = ready.Bulk, ready.Overhead
	if ready.Bulk == 0 {
		s.bulkCredit = 0
	} else if s.bulkCredit >= minBulk {
		d.bulkRoom = min(ready.Bulk, s.bulkCredit+format2.MaxFragmentOverhead, max(c.room/2, reliable.MinRoom))
	}
	var first [sourceCount]codec.Bits
	if content := ready.Urgent + d.bulkRoom; content+ready.Bulk > 0 || ready.Chatter {
		d.bySource[reliableSource], first[reliableSource] = ready.Overhead+content, ready.Overhead+min(content, reliable.MinRoom)
	}
	d.bySource[unreliableSource], first[unreliableSource] = ready.Unreliable, ready.FirstUnreliable
	if s.View.Crowd.Delivery.Due() && s.Session.Ready() {
		d.bySource[crowdSource], first[crowdSource] = s.View.Crowd.Bits(), s.View.Crowd.Bits()
	}
	for _, from := range s.turns.sources() {
		d.First, d.Total = cmp.Or(d.First, first[from]), d.Total+d.bySource[from]
	}
	return d
}

// writeTail ends the packet with what fits, and reports whether that is anything.
func (c *composer) writeTail(d *demand) bool {
	if c.sender.Session != nil {
		return c.writeExtras(d)
	}
	s, w := c.sender, &c.out
	crowd, withCrowd := &s.View.Crowd, false
	start, limit := codec.Written(w), c.room-codec.EndBits
	for _, from := range s.turns.sources() {
		if from != crowdSource {
			s.Outbox.Send(w, s.Stream.Next(), conn.Queue(from), limit, &s.View)
		} else if crowd.Delivery.Due() && codec.Written(w)+crowd.Bits() <= limit {
			withCrowd, limit = true, limit-crowd.Bits()
			crowd.Delivery.Sent(s.Stream.Next())
		}
	}
	withEvents := codec.Written(w) > start
	codec.EndEvents(w)
	codec.WriteCrowd(w, withCrowd, crowd.Summaries())
	return withEvents || withCrowd
}

// writeExtras is writeTail in format 2, whose parts have a fixed order. So the room
// is shared out first, by turns, and the channel, which is last, takes what is left.
func (c *composer) writeExtras(d *demand) bool {
	s, w := c.sender, &c.out
	w.Bool(d.Total > 0)
	if d.Total == 0 {
		return false
	}
	share := s.turns.share(d.bySource, c.room-codec.Written(w)-(format2.EndBits-1))
	s.Session.WriteUnreliable(w, c.tick, codec.Written(w)+share[unreliableSource])
	crowd := &s.View.Crowd
	codec.WriteCrowd(w, share[crowdSource] > 0, crowd.Summaries())
	if share[crowdSource] > 0 {
		crowd.Delivery.Sent(s.Stream.Next())
	}
	bulk := s.Session.WriteChannel(w, c.room-1, min(d.bulkRoom, share[reliableSource]/2))
	format2.EndExtensions(w)
	if d.bulk > 0 {
		s.bulkCredit = min(max(s.bulkCredit+s.Pacer.Cost(codec.Written(w))/4-codec.BitsIn(bulk), -minBulk), s.Pacer.PacketSize())
	}
	return true
}

// AppendFurther appends a packet of messages alone, if this tick's numbered packet
// has gone, and left both messages to send and room for them.
func (s *Sender) AppendFurther(dst []byte) []byte {
	if s.Session == nil || s.served != s.shared.World.Tick() || s.outcome != SentPacket {
		return dst
	}
	room := s.Pacer.Spare()
	ready := s.Session.Measure(room)
	content := ready.Urgent + ready.Bulk
	if content == 0 || room < min(format2.FurtherBits+ready.Overhead+content, s.Pacer.MaxRoom()/2+reliable.MinRoom, s.Pacer.MaxRoom()) {
		return dst
	}
	var w wire.Writer
	w.Reset(dst)
	format2.WriteFurtherHeader(&w, s.Stream.Epoch(), s.Stream.Last())
	sections := s.Session.Sender().Sections()
	s.Session.WriteChannel(&w, room-1, 0)
	format2.EndExtensions(&w)
	if s.Session.Sender().Sections() == sections {
		return dst
	}
	s.charge(codec.Written(&w), s.shared.Clock.Now())
	return s.sent(w.Bytes(), len(dst), true)
}
