package format2

import (
	"math/bits"
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// In format 2, whatever must arrive is a message in one of a few ordered streams.
// A packet in either direction may have a section of their fragments, and a report
// on the sections that its sender has had.

// StreamID names one of the ordered streams.
type StreamID uint8

// The streams. A client sends only on Control, Calls and Payloads.
const (
	Control     StreamID = iota // the schema, and notices
	Calls                       // messages and requests from a client, and replies to it
	Events                      // reliable events
	Collections                 // changes to collections that are too large for a packet
	Payloads

	Streams = 5
)

// StreamSet has bit n for the stream n.
type StreamSet uint8

// Has reports whether the set holds a stream.
func (s StreamSet) Has(id StreamID) bool { return s>>id&1 != 0 }

// Serial is the low bits of a message's number in its stream, or of a section's.
type Serial uint32

const (
	serialBits  = 20
	streamBits  = 3
	offsetOrder = 6
	lengthOrder = 4

	// MaxRuns is the most runs in a report.
	MaxRuns = 8
	// SectionWindow is the most sections that are unsettled, or that a report covers.
	SectionWindow = 1024
	// MessageWindow is how far sending may run ahead of the oldest message not yet taken.
	MessageWindow = 1024
	// MaxMessage is the most bytes in a message.
	MaxMessage = schema.MaxPayload

	// MaxFragmentOverhead bounds a fragment less its bytes.
	MaxFragmentOverhead codec.Bits = 3 + streamBits + serialBits + (2*26 + 1 - offsetOrder) + 1 + (2*16 + 1 - lengthOrder)
	// MaxSectionOverhead bounds a section less its fragments.
	MaxSectionOverhead codec.Bits = 2 + Streams + serialBits
	// MaxReportBits bounds a report.
	MaxReportBits codec.Bits = 1 + serialBits + 7 + MaxRuns*2*21 + Streams*(1+serialBits)
)

// SerialOf returns the low bits of a number.
func SerialOf(n uint64) Serial { return Serial(n % (1 << serialBits)) }

// From returns how far the number nearest to n with these low bits lies beyond n.
func (s Serial) From(n uint64) int64 {
	return int64((uint64(s)-n)<<(64-serialBits)) >> (64 - serialBits)
}

func (s Serial) write(w *wire.Writer) { w.Bits(uint64(s), serialBits) }

func readSerial(r *codec.Reader) Serial { return Serial(r.Bits(serialBits)) }

// Fragment is a part of a message, or the news that it was cancelled.
type Fragment struct {
	Stream    StreamID
	Message   Serial
	Cancelled bool
	Last      bool
	Offset    int
	Data      []byte
}

// follows reports whether f is of the message after previous, which may be nil.
func (f *Fragment) follows(previous *Fragment) bool {
	return previous != nil && f.Stream == previous.Stream && f.Message == SerialOf(uint64(previous.Message)+1)
}

// Overhead returns the size of a fragment less its bytes, if it had so many.
func (f *Fragment) Overhead(previous *Fragment, bytes int) codec.Bits {
	size := codec.Bits(3)
	if !f.follows(previous) {
		size += streamBits + serialBits
	}
	if f.Cancelled {
		return size
	}
	return size + codec.GolombBits(uint64(f.Offset), offsetOrder) + 1 + codec.GolombBits(uint64(bytes), lengthOrder)
}

// Write writes the fragment after previous, which is nil for a section's first.
func (f *Fragment) Write(w *wire.Writer, previous *Fragment) {
	w.Bool(true)
	w.Bool(f.follows(previous))
	if !f.follows(previous) {
		w.Bits(uint64(f.Stream), streamBits)
		f.Message.write(w)
	}
	w.Bool(f.Cancelled)
	if !f.Cancelled {
		w.Golomb(uint64(f.Offset), offsetOrder)
		w.Bool(f.Last)
		w.Golomb(uint64(len(f.Data)), lengthOrder)
		w.Copy(f.Data, 0, 8*len(f.Data))
	}
}

// Poll ends a section, and asks for a report. With no streams there is none.
type Poll struct {
	Streams StreamSet // those with messages sent, and not known to be taken
	Section Serial    // this section's number if it has fragments, or else the last that had
}

// Write ends a section.
func (p Poll) Write(w *wire.Writer) {
	w.Bool(false) // no more fragments
	w.Bool(p.Streams != 0)
	if p.Streams != 0 {
		w.Bits(uint64(p.Streams), Streams)
		p.Section.write(w)
	}
}

// Section is the fragments and the poll of one packet, as read.
type Section struct {
	Fragments []Fragment
	Poll      Poll
	bytes     []byte
}

// Clear empties the section.
func (s *Section) Clear() { *s = Section{Fragments: s.Fragments[:0], bytes: s.bytes[:0]} }

// Read replaces the section with a packet's.
func (s *Section) Read(r *codec.Reader) {
	s.Clear()
	s.bytes = slices.Grow(s.bytes, r.Remaining()/8) // so that no fragment's bytes move
	for more := r.Bool(); more && r.OK(); more = r.Bool() {
		s.Fragments = append(s.Fragments, s.readFragment(r))
	}
	if polls := r.Bool(); polls {
		s.Poll = Poll{StreamSet(r.Bits(Streams)), readSerial(r)}
	}
	if len(s.Fragments) > 0 && s.Poll.Streams == 0 {
		r.Fail("a section has fragments and no poll")
	}
}

func (s *Section) readFragment(r *codec.Reader) (f Fragment) {
	switch follows := r.Bool(); {
	case !follows:
		f.Stream, f.Message = StreamID(r.AtMost(r.Bits(streamBits), Streams-1)), readSerial(r)
	case len(s.Fragments) == 0:
		r.Fail("a fragment follows none")
	default:
		previous := &s.Fragments[len(s.Fragments)-1]
		f.Stream, f.Message = previous.Stream, SerialOf(uint64(previous.Message)+1)
	}
	f.Cancelled = r.Bool()
	if !f.Cancelled {
		f.Offset, f.Last = int(r.Count(offsetOrder, MaxMessage)), r.Bool()
		from := len(s.bytes)
		length := r.Count(lengthOrder, codec.MaxPacket)
		r.Mark(nil, codec.ChannelPart)
		s.bytes = r.AppendBytes(s.bytes, length)
		r.Mark(nil, codec.StreamPart-codec.Part(f.Stream))
		f.Data = s.bytes[from:]
	}
	return f
}

// Run is a stretch of sections, from the newer to the older.
type Run struct{ Missing, Arrived int }

// Report answers a poll. Sections that it does not reach count as missing.
type Report struct {
	Present bool
	Newest  Serial // the highest in any poll, from which the runs go back
	Runs    [MaxRuns]Run
	Count   int // of runs
	Streams StreamSet
	Taken   [Streams]Serial // for each of those: how many messages have been taken
}

// Write writes the report.
func (p *Report) Write(w *wire.Writer) {
	w.Bool(p.Present)
	if !p.Present {
		return
	}
	p.Newest.write(w)
	w.Golomb(uint64(p.Count), 0)
	for _, run := range p.Runs[:p.Count] {
		w.Golomb(uint64(run.Missing), 0)
		w.Golomb(uint64(run.Arrived-1), 0)
	}
	for id := range StreamID(Streams) {
		w.Bool(p.Streams.Has(id))
		if p.Streams.Has(id) {
			p.Taken[id].write(w)
		}
	}
}

// Bits returns the report's size.
func (p *Report) Bits() codec.Bits {
	if !p.Present {
		return 1
	}
	size := 1 + serialBits + codec.GolombBits(uint64(p.Count), 0) + Streams + codec.Bits(bits.OnesCount8(uint8(p.Streams)))*serialBits
	for _, run := range p.Runs[:p.Count] {
		size += codec.GolombBits(uint64(run.Missing), 0) + codec.GolombBits(uint64(run.Arrived-1), 0)
	}
	return size
}

// Read replaces the report with a packet's.
func (p *Report) Read(r *codec.Reader) {
	*p = Report{Present: r.Bool()}
	if !p.Present {
		return
	}
	p.Newest, p.Count = readSerial(r), int(r.Count(0, MaxRuns))
	for i := range p.Count {
		p.Runs[i] = Run{int(r.Count(0, SectionWindow)), int(r.Count(0, SectionWindow-1)) + 1}
	}
	for id := range StreamID(Streams) {
		if present := r.Bool(); present {
			p.Streams, p.Taken[id] = p.Streams|1<<id, readSerial(r)
		}
	}
}

// Arrived reports whether the section so many before the newest arrived.
func (p *Report) Arrived(back int) bool {
	for _, run := range p.Runs[:p.Count] {
		if back < run.Missing+run.Arrived {
			return back >= run.Missing
		}
		back -= run.Missing + run.Arrived
	}
	return false
}
