package reliable

import (
	"math"
	"math/bits"
	"slices"

	"github.com/earshot-go/earshot/internal/ring"
	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/format2"
)

// incoming is a message that has not been taken.
type incoming struct {
	data      []byte   // up to the furthest byte so far
	have      []uint64 // a bit for each byte of data; nil if one fragment brought all
	count     int      // of bytes that have arrived
	ended     bool     // data has its full length
	cancelled bool
}

func (m *incoming) complete() bool { return m.cancelled || m.ended && m.count == len(m.data) }

// add takes a fragment that does not contradict the message's length.
func (m *incoming) add(f *format2.Fragment) {
	end := f.Offset + len(f.Data)
	whole := f.Offset == 0 && f.Last
	m.ended = m.ended || f.Last
	if whole {
		m.data, m.count, m.have = append(m.data[:0], f.Data...), end, nil
		return
	}
	m.data = append(m.data, make([]byte, max(end-len(m.data), 0))...)
	m.have = append(m.have, make([]uint64, (len(m.data)+63)/64-len(m.have))...)
	copy(m.data[f.Offset:], f.Data)
	for at := f.Offset; at < end; {
		n := min(end-at, 64-at%64)
		mask := math.MaxUint64 >> (64 - n) << (at % 64) &^ m.have[at/64]
		m.have[at/64] |= mask
		m.count, at = m.count+bits.OnesCount64(mask), at+n
	}
}

type inStream struct {
	queue ring.Ring[incoming] // at most format2.MessageWindow
	taken uint64              // the number of the first in the queue
	bytes int                 // in the queue; at most the stream's limit
}

// Message is one that has arrived whole, or was cancelled.
type Message struct {
	Data      []byte
	Cancelled bool
}

// Receiver is the receiving half of a channel.
type Receiver struct {
	limits  Limits
	streams [format2.Streams]inStream
	spare   sliceutil.FreeList[[]byte]

	newest  uint64                             // the highest section in any poll
	arrived [format2.SectionWindow / 64]uint64 // a bit for each section up to that, in a ring
	polled  format2.StreamSet                  // since the last report
}

// SetLimits bounds what the other end may send.
func (r *Receiver) SetLimits(l Limits) { r.limits = l }

// Peek returns a stream's next message, if it is complete. Its data is valid until Take.
func (r *Receiver) Peek(stream format2.StreamID) (Message, bool) {
	if in := &r.streams[stream]; in.queue.Len() > 0 && in.queue.At(0).complete() {
		m := in.queue.At(0)
		return Message{m.data, m.cancelled}, true
	}
	return Message{}, false
}

// Take lets go of the message that Peek gave.
func (r *Receiver) Take(stream format2.StreamID) {
	if data := r.Keep(stream); cap(data) <= pooledBytes {
		r.spare.Put(data)
	}
}

// Keep is Take, but gives the caller the message's data.
func (r *Receiver) Keep(stream format2.StreamID) []byte {
	in := &r.streams[stream]
	m := in.queue.PopFront()
	in.taken, in.bytes = in.taken+1, in.bytes-len(m.data)
	return m.data
}

// Taken returns how many of a stream's messages have been taken.
func (r *Receiver) Taken(stream format2.StreamID) uint64 { return r.streams[stream].taken }

// Progress returns how many bytes of a stream's next message have arrived.
func (r *Receiver) Progress(stream format2.StreamID) int {
	if in := &r.streams[stream]; in.queue.Len() > 0 {
		return in.queue.At(0).count
	}
	return 0
}

func (r *Receiver) fits(s *format2.Section) bool {
	return !slices.ContainsFunc(s.Fragments, func(f format2.Fragment) bool {
		return r.limits[f.Stream] == 0 || f.Offset+len(f.Data) > r.limits[f.Stream]
	})
}

func (r *Receiver) accept(s *format2.Section) {
	if s.Poll.Streams == 0 {
		return
	}
	r.polled |= s.Poll.Streams
	ahead := s.Poll.Section.From(r.newest)
	for n := range min(ahead, format2.SectionWindow) {
		r.mark(r.newest+1+uint64(n), false)
	}
	r.newest += uint64(max(ahead, 0))
	all := true
	for i := range s.Fragments {
		stored := r.store(&s.Fragments[i])
		all = all && stored
	}
	if back := -min(ahead, 0); len(s.Fragments) > 0 && all && back < format2.SectionWindow {
		r.mark(r.newest-uint64(back), true)
	}
}

func (r *Receiver) mark(section uint64, arrived bool) {
	word, bit := &r.arrived[section%format2.SectionWindow/64], uint64(1)<<(section%64)
	*word &^= bit
	if arrived {
		*word |= bit
	}
}

// maxLeap is how many more of a message's bytes may be missing than have arrived. So
// a few bytes at a far offset cannot make the receiver allocate a whole payload.
const maxLeap = 1 << 16

// store reports false for a fragment that a correct sender would have held back, or
// that is too far ahead. Its section then counts as lost.
func (r *Receiver) store(f *format2.Fragment) bool {
	in := &r.streams[f.Stream]
	place := f.Message.From(in.taken)
	if place < 0 || place >= format2.MessageWindow {
		return place < 0
	}
	for in.queue.Len() <= int(place) {
		buf, _ := r.spare.Take()
		in.queue.Push(incoming{data: buf[:0]})
	}
	m, end := in.queue.At(int(place)), f.Offset+len(f.Data)
	growth := max(end-len(m.data), 0)
	switch {
	case m.complete():
	case f.Cancelled:
		in.bytes -= len(m.data)
		*m = incoming{cancelled: true}
	case in.bytes+growth > r.limits[f.Stream], m.ended && growth > 0, f.Last && end < len(m.data), growth > 0 && f.Offset-m.count > m.count+maxLeap:
		return false
	default:
		in.bytes += growth
		m.add(f)
	}
	return true
}

// report answers the polls since the last one.
func (r *Receiver) report() format2.Report {
	if r.polled == 0 {
		return format2.Report{}
	}
	p := format2.Report{Present: true, Newest: format2.SerialOf(r.newest), Streams: r.polled}
	for id := range r.streams {
		p.Taken[id] = format2.SerialOf(r.streams[id].taken)
	}
	for back := 0; p.Count < format2.MaxRuns; p.Count++ {
		missing := r.stretch(back, false)
		arrived := r.stretch(back+missing, true)
		if arrived == 0 {
			break
		}
		p.Runs[p.Count], back = format2.Run{Missing: missing, Arrived: arrived}, back+missing+arrived
	}
	return p
}

// stretch counts the sections with one fate, from so many before the newest backwards.
func (r *Receiver) stretch(from int, arrived bool) int {
	back, end := from, int(min(r.newest, format2.SectionWindow))
	for back < end {
		section := r.newest - uint64(back)
		word, rest := r.arrived[section%format2.SectionWindow/64], int(section%64)+1
		if arrived {
			word = ^word
		}
		same := min(bits.LeadingZeros64(word<<(64-rest)), rest)
		back += same
		if same < rest {
			break
		}
	}
	return max(min(back, end)-from, 0)
}
