package reliable

import (
	"iter"
	"slices"

	"github.com/earshot-go/earshot/internal/ring"
	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/wire"
)

// minFragment is the fewest bytes worth cutting from a longer message.
const minFragment = 16

// MinRoom is enough room for some fragment of any message.
const MinRoom = format2.MaxFragmentOverhead + 8*minFragment

// pooledBytes is the largest buffer that is kept to use again.
const pooledBytes = 1024

// span is a stretch of a message's units: one for each byte, and one for its end.
type span struct{ from, to int }

// outgoing is a message that has not been taken. Each unit before next is either
// in flight, in lost, or has arrived.
type outgoing struct {
	data      []byte
	shared    bool // data is the caller's
	cancelled bool // it has no data, and says so
	next      int
	lost      []span
	arrived   int // bytes
}

// due returns the units to send next, which may be none.
func (m *outgoing) due() span {
	if len(m.lost) > 0 {
		return m.lost[0]
	}
	return span{m.next, len(m.data) + 1}
}

// sent records the start of what was due.
func (m *outgoing) sent(s span) {
	switch {
	case len(m.lost) == 0:
		m.next = s.to
	case s.to < m.lost[0].to:
		m.lost[0].from = s.to
	default:
		m.lost = slices.Delete(m.lost, 0, 1)
	}
}

func (m *outgoing) lose(s span) {
	if last := len(m.lost) - 1; last >= 0 && m.lost[last].to == s.from {
		m.lost[last].to = s.to
	} else {
		m.lost = append(m.lost, s)
	}
}

// outStream is the messages of one stream that have not been taken.
type outStream struct {
	queue   ring.Ring[outgoing]
	taken   uint64 // the number of the first in the queue
	started uint64 // no message from this one on has had a fragment sent; at least taken
	bytes   int64  // in the queue
}

// find returns nil for a message that has been taken.
func (s *outStream) find(id uint64) *outgoing {
	if id < s.taken {
		return nil
	}
	return s.queue.At(int(id - s.taken))
}

// flight is a fragment whose fate is unknown.
type flight struct {
	span
	section, message uint64
	stream           format2.StreamID
	cancelled        bool
}

// Gate says whether a message may go in the packet being built. One that may not
// holds back those after it in its stream.
type Gate interface {
	Admits(stream format2.StreamID, message uint64) bool
}

// Sender is the sending half of a channel.
type Sender struct {
	limits  Limits
	streams [format2.Streams]outStream
	spare   sliceutil.FreeList[[]byte]

	sections uint64            // with fragments, so far; they count from 1
	flights  ring.Ring[flight] // in order of section
	previous format2.Fragment  // in the section being written
	open     bool              // that section has fragments
}

// SetLimits must be given the receiver's.
func (s *Sender) SetLimits(l Limits) { s.limits = l }

// Push queues a copy of a message within its stream's limit, and returns its number.
func (s *Sender) Push(stream format2.StreamID, data []byte) uint64 {
	buf, _ := s.spare.Take()
	return s.push(stream, outgoing{data: append(buf[:0], data...)})
}

// PushShared is Push without the copy. The data must not change until it is taken.
func (s *Sender) PushShared(stream format2.StreamID, data []byte) uint64 {
	return s.push(stream, outgoing{data: data, shared: true})
}

func (s *Sender) push(stream format2.StreamID, m outgoing) uint64 {
	out := &s.streams[stream]
	out.queue.Push(m)
	out.bytes += int64(len(m.data))
	return s.Next(stream) - 1
}

// Cancel replaces a message with the news that it was cancelled, unless it is taken.
func (s *Sender) Cancel(stream format2.StreamID, id uint64) {
	out := &s.streams[stream]
	if m := out.find(id); m != nil && !m.cancelled {
		out.bytes -= int64(len(m.data))
		*m = outgoing{cancelled: true}
	}
}

// Next returns the number that a stream's next message will have.
func (s *Sender) Next(stream format2.StreamID) uint64 { return s.Taken(stream) + uint64(s.Len(stream)) }

// Taken returns how many of a stream's messages the other end is known to have taken.
func (s *Sender) Taken(stream format2.StreamID) uint64 { return s.streams[stream].taken }

// Sections returns how many sections have had fragments.
func (s *Sender) Sections() uint64 { return s.sections }

// Len returns how many of a stream's messages have not been taken.
func (s *Sender) Len(stream format2.StreamID) int { return s.streams[stream].queue.Len() }

// Bytes returns the size of those.
func (s *Sender) Bytes(stream format2.StreamID) int64 { return s.streams[stream].bytes }

// Started reports whether any of a message, or of a later one, has been sent.
func (s *Sender) Started(stream format2.StreamID, id uint64) bool {
	return id < s.streams[stream].started
}

// Arrived returns how many bytes of a message are known to have arrived, or 0 once it is taken.
func (s *Sender) Arrived(stream format2.StreamID, id uint64) int {
	if m := s.streams[stream].find(id); m != nil {
		return m.arrived
	}
	return 0
}

// ready yields each message of a stream that has something to send now. The gate may be nil.
func (s *Sender) ready(stream format2.StreamID, gate Gate) iter.Seq2[uint64, *outgoing] {
	return func(yield func(uint64, *outgoing) bool) {
		if s.flights.Len() > 0 && s.sections >= s.flights.At(0).section+format2.SectionWindow-1 {
			return
		}
		out, room := &s.streams[stream], s.limits[stream]
		for i := range min(out.queue.Len(), format2.MessageWindow) {
			id, m := out.taken+uint64(i), out.queue.At(i)
			room -= len(m.data)
			due := m.due()
			if room < 0 || due.from < due.to && (gate != nil && !gate.Admits(stream, id) || !yield(id, m)) {
				return
			}
		}
	}
}

// Due yields the number of each message of a stream that waits to be sent.
func (s *Sender) Due(stream format2.StreamID) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for id := range s.ready(stream, nil) {
			if !yield(id) {
				return
			}
		}
	}
}

// Demand returns about how much a stream has to send now, stopping once that exceeds room.
func (s *Sender) Demand(stream format2.StreamID, room codec.Bits, gate Gate) (total codec.Bits) {
	const usualOverhead = 20 // of a fragment that follows another
	for _, m := range s.ready(stream, gate) {
		if total == 0 {
			total = format2.MaxFragmentOverhead
		}
		bytes := len(m.data) - min(m.next, len(m.data))
		for _, lost := range m.lost {
			bytes += lost.to - lost.from
		}
		total += usualOverhead + codec.BitsIn(bytes)
		if total > room {
			break
		}
	}
	return total
}

// Send writes a stream's fragments while the packet stays within limit, and returns
// how many bytes of messages those hold.
func (s *Sender) Send(w *wire.Writer, stream format2.StreamID, limit codec.Bits, gate Gate) (bytes int) {
	for id, m := range s.ready(stream, gate) {
		for due := m.due(); due.from < due.to; due = m.due() {
			f, units, ok := s.cut(stream, id, m, limit-codec.Written(w))
			if !ok {
				return bytes
			}
			f.Write(w, s.last())
			s.previous, s.open = format2.Fragment{Stream: stream, Message: f.Message}, true
			m.sent(units)
			s.flights.Push(flight{units, s.sections + 1, id, stream, m.cancelled})
			s.streams[stream].started = max(s.streams[stream].started, id+1)
			bytes += len(f.Data)
		}
	}
	return bytes
}

func (s *Sender) last() *format2.Fragment {
	if !s.open {
		return nil
	}
	return &s.previous
}

// cut returns as much of what is due as fits in room, unless that is too little.
func (s *Sender) cut(stream format2.StreamID, id uint64, m *outgoing, room codec.Bits) (f format2.Fragment, units span, ok bool) {
	units = m.due()
	f = format2.Fragment{Stream: stream, Message: format2.SerialOf(id), Cancelled: m.cancelled, Offset: units.from}
	want := min(units.to, len(m.data)) - units.from
	room -= f.Overhead(s.last(), min(want, codec.MaxPacket))
	if room < codec.BitsIn(min(want, minFragment)) {
		return f, units, false
	}
	if room < codec.BitsIn(want) {
		units.to = units.from + int(room/8)
	}
	f.Data, f.Last = m.data[units.from:min(units.to, len(m.data))], units.to > len(m.data)
	return f, units, true
}

func (s *Sender) endSection() format2.Poll {
	if s.open {
		s.sections, s.open = s.sections+1, false
	}
	return format2.Poll{Streams: s.outstanding(), Section: format2.SerialOf(s.sections)}
}

func (s *Sender) outstanding() (set format2.StreamSet) {
	for id := range s.streams {
		if s.streams[id].started > s.streams[id].taken {
			set |= 1 << id
		}
	}
	return set
}

// fits reports whether a report speaks only of what has been sent.
func (s *Sender) fits(report *format2.Report) bool {
	if !report.Present {
		return true
	}
	for id := range format2.StreamID(format2.Streams) {
		if report.Streams.Has(id) && report.Taken[id].From(s.streams[id].started) > 0 {
			return false
		}
	}
	return report.Newest.From(s.sections) <= 0
}

func (s *Sender) settle(report *format2.Report) {
	if !report.Present {
		return
	}
	for id := range format2.StreamID(format2.Streams) {
		if out := &s.streams[id]; report.Streams.Has(id) {
			s.drop(out, min(report.Taken[id].From(out.taken), int64(out.started-out.taken)))
		}
	}
	newest := int64(s.sections) + report.Newest.From(s.sections)
	for s.flights.Len() > 0 && int64(s.flights.At(0).section) <= newest {
		f := s.flights.PopFront()
		switch m := s.streams[f.stream].find(f.message); {
		case m == nil || m.cancelled != f.cancelled:
		case report.Arrived(int(newest - int64(f.section))):
			m.arrived += min(f.to, len(m.data)) - f.from
		default:
			m.lose(f.span)
		}
	}
	if s.outstanding() == 0 {
		s.flights.Clear() // no poll will ask about them
	}
}

// drop lets go of a stream's first n messages, which have been taken.
func (s *Sender) drop(out *outStream, n int64) {
	for range n {
		m := out.queue.PopFront()
		out.taken, out.bytes = out.taken+1, out.bytes-int64(len(m.data))
		if !m.shared && cap(m.data) <= pooledBytes {
			s.spare.Put(m.data)
		}
	}
}
