// Package reliable carries messages of any size, exactly once and in order within
// each of a few streams, over packets that may be lost, repeated or reordered. Both
// ends of a connection are alike, and neither has a clock.
//
// A sender numbers each section of fragments, and polls in every packet until all
// that it has sent has been taken. The report that answers a poll settles every
// section up to it, so a loss is known after one round trip, and only what was lost
// is sent again. The report also counts the messages taken, which bounds what the
// receiver must hold. None of this depends on the connection, so it carries on over
// a new one.
package reliable

import (
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/wire"
)

// Limits gives, for each stream, the most bytes that may be sent and not yet taken,
// and so the largest message. A stream with none may not be used.
type Limits [format2.Streams]int

// Channel is one end. The zero value has sent and received nothing.
type Channel struct {
	Sender   Sender
	Receiver Receiver
	// Overhearing says that the packets it reads were meant for another end.
	Overhearing bool
}

// Part is what one packet has for a channel, as read.
type Part struct {
	report  format2.Report
	section format2.Section
}

// Clear empties the part.
func (p *Part) Clear() {
	p.report.Present = false
	p.section.Clear()
}

// ReadOptional parses a flag, and the part that may follow it, for Accept. It changes
// nothing in the channel.
func (c *Channel) ReadOptional(r *codec.Reader, p *Part) {
	p.Clear()
	if present := r.Bool(); !present {
		return
	}
	p.report.Read(r)
	p.section.Read(r)
	r.Mark(nil, codec.ChannelPart)
	if c.Overhearing {
		p.overhear()
	}
	if !c.Sender.fits(&p.report) {
		r.Fail("it reports on messages that were never sent")
	}
	if !c.Receiver.fits(&p.section) {
		r.Fail("a message is too large for its stream")
	}
}

// Accept takes a part that was read without fault.
func (c *Channel) Accept(p *Part) {
	c.Sender.settle(&p.report)
	c.Receiver.accept(&p.section)
}

// Chatter reports whether there is a report to give or a poll to make.
func (c *Channel) Chatter() bool { return c.Receiver.polled != 0 || c.Sender.outstanding() != 0 }

// Overhead bounds the size of the next part, less its fragments.
func (c *Channel) Overhead() codec.Bits {
	report := c.Receiver.report()
	return 1 + report.Bits() + format2.MaxSectionOverhead
}

// Write writes a flag, and a part if there is anything to say and the packet stays
// within limit. Fill is given the limit for its calls of Sender.Send.
func (c *Channel) Write(w *wire.Writer, limit codec.Bits, fill func(limit codec.Bits)) {
	start, report := w.Mark(), c.Receiver.report()
	w.Bool(true)
	report.Write(w)
	if codec.Written(w)+format2.MaxSectionOverhead <= limit {
		fill(limit - format2.MaxSectionOverhead)
		if c.Chatter() {
			c.Sender.endSection().Write(w)
			c.Receiver.polled = 0
			return
		}
	}
	w.Undo(start)
	w.Bool(false)
}

// WriteAll is Write for an end whose streams go in order of number, with no gate.
func (c *Channel) WriteAll(w *wire.Writer, limit codec.Bits) {
	c.Write(w, limit, func(limit codec.Bits) {
		for stream := range format2.StreamID(format2.Streams) {
			c.Sender.Send(w, stream, limit, nil)
		}
	})
}

// Wanted returns the least room in which WriteAll makes progress, or 0 if it has nothing to say.
func (c *Channel) Wanted() codec.Bits {
	for stream := range format2.StreamID(format2.Streams) {
		if demand := c.Sender.Demand(stream, 0, nil); demand > 0 {
			return c.Overhead() + min(demand, MinRoom)
		}
	}
	if c.Chatter() {
		return c.Overhead()
	}
	return 0
}
