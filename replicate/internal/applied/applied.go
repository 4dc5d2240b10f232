// Package applied works out, on a server, which packets a client has applied.
//
// An acknowledgement settles numbered packets. A further packet's fate is in the
// channel's reports instead, and "missing" is not final there: it may yet arrive, and
// its messages are then never sent again. So a missing one is kept, and is passed on
// once a report shows it, or as filler just before it would be too old to apply.
package applied

import (
	"slices"

	"github.com/earshot-go/earshot/internal/ring"
	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/compose"
	"github.com/earshot-go/earshot/replicate/internal/format2"
)

type fate uint8

const (
	unknown fate = iota
	arrived
	lost
	filler
)

type packet struct {
	data    []byte
	seq     codec.Seq // its own, or for a further packet, that of the last numbered one
	section uint64    // for a further packet; otherwise 0
	fate    fate
}

const (
	// patience is for how many numbered packets a further one waits for a report.
	patience = 16
	// lastChance is after how many a missing one is passed on regardless.
	lastChance = codec.Window * 3 / 4
)

// Log is a [compose.Tap] that passes on the packets that arrived, in order.
type Log struct {
	sender *compose.Sender
	pass   func(packet []byte, filler bool)
	closed func()

	pending ring.Ring[packet]
	missing []packet  // further ones
	last    codec.Seq // the last numbered packet seen
	spare   sliceutil.FreeList[[]byte]
}

// New returns a log that calls pass for each packet, and closed when the viewer is.
func New(s *compose.Sender, pass func(packet []byte, filler bool), closed func()) *Log {
	return &Log{sender: s, pass: pass, closed: closed}
}

// Sent keeps a copy of a packet.
func (l *Log) Sent(data []byte, further bool) {
	stream := &l.sender.Stream
	if !further && stream.Last() == l.last {
		return // a probe, again
	}
	l.last = stream.Last()
	buf, _ := l.spare.Take()
	p := packet{data: append(buf[:0], data...), seq: l.last}
	if further {
		p.section = l.sender.Session.Sender().Sections()
	}
	if stream.Reliable() {
		p.fate = arrived
	}
	l.pending.Push(p)
	l.revive(func(p *packet) fate {
		if l.last-p.seq >= lastChance {
			return filler
		}
		return lost
	})
	l.flush()
}

// revive puts at the end of the queue each missing packet that judge no longer finds lost.
func (l *Log) revive(judge func(*packet) fate) {
	l.missing = slices.DeleteFunc(l.missing, func(p packet) bool {
		if p.fate = judge(&p); p.fate != lost {
			l.pending.Push(p)
		}
		return p.fate != lost
	})
}

// Received passes on what an acknowledgement has settled.
func (l *Log) Received(report *format2.Report) {
	stream := &l.sender.Stream
	for i := range l.pending.Len() {
		switch p := l.pending.At(i); {
		case p.fate != unknown:
		case p.section != 0:
			if p.fate = reported(report, p); p.fate == unknown && stream.Base() >= p.seq+patience {
				p.fate = filler
			} else if p.fate == lost {
				l.missing, p.data = append(l.missing, *p), nil
			}
		case p.seq > stream.Base():
		case stream.Arrived().Has(p.seq):
			p.fate = arrived
		default:
			p.fate = lost
		}
	}
	l.revive(func(p *packet) fate {
		if reported(report, p) == arrived {
			return arrived
		}
		return lost
	})
	l.flush()
}

func reported(report *format2.Report, p *packet) fate {
	switch back := report.Newest.From(p.section); {
	case !report.Present || back < 0:
		return unknown
	case report.Arrived(int(back)):
		return arrived
	}
	return lost
}

func (l *Log) flush() {
	for l.pending.Len() > 0 && l.pending.At(0).fate != unknown {
		l.release(l.pending.PopFront())
	}
}

func (l *Log) release(p packet) {
	if p.fate == arrived || p.fate == filler {
		l.pass(p.data, p.fate == filler)
	}
	if p.data != nil {
		l.spare.Put(p.data)
	}
}

// Restarting ends a stream. If its session carries on, the client may have taken
// messages from packets whose fate will never be known, so those are passed on too.
func (l *Log) Restarting(sameSession bool) {
	l.last = 0
	if !sameSession {
		l.Drain()
		return
	}
	l.revive(func(*packet) fate { return filler })
	for i := range l.pending.Len() {
		if p := l.pending.At(i); p.fate == unknown {
			p.fate = filler
		}
	}
	l.flush()
}

// Drain passes on the packets that are known to have arrived, and drops the rest.
func (l *Log) Drain() {
	l.missing = l.missing[:0]
	for l.pending.Len() > 0 {
		l.release(l.pending.PopFront())
	}
}

// Closing says that the viewer is closed.
func (l *Log) Closing() { l.closed() }
