package codec

import "github.com/earshot-go/earshot/replicate/internal/schema"

// Part says what some bits were for. From 0 up it is the lane at that word of a
// layout's state, and from [FirstCollection] up, one of the layout's collections.
type Part int32

// FirstCollection is beyond the words of any state.
const FirstCollection Part = 1 << 28

// The parts that are no field.
const (
	HeadPart Part = -1 - iota // what says which entity or event of a layout it is, and how it is coded
	HeaderPart
	StatusPart
	CrowdPart
	ChannelPart // reports, polls and the headers of fragments
	// StreamPart is the bytes of the first stream of messages. The others count down from it.
	StreamPart
)

// Mark is a run of bits that have been read.
type Mark struct {
	Layout *schema.Layout // or nil
	Part   Part
	Bits   Bits
}

// Meter collects the marks of any number of readers.
type Meter struct{ Marks []Mark }

// Measure has the reader leave its marks in m, which may be nil, until the next Reset.
func (r *Reader) Measure(m *Meter) { r.meter, r.unmarked = m, r.Remaining() }

// Mark says what the bits since the last mark were for.
func (r *Reader) Mark(l *schema.Layout, part Part) {
	if r.meter != nil {
		r.mark(l, part)
	}
}

//go:noinline
func (r *Reader) mark(l *schema.Layout, part Part) {
	if read := r.unmarked - r.Remaining(); read > 0 {
		r.meter.Marks, r.unmarked = append(r.meter.Marks, Mark{l, part, Bits(read)}), r.Remaining()
	}
}
