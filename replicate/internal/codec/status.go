package codec

import (
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// The most that a status can say.
const (
	MaxBacklog = 255 // inputs received but not run
	MaxLead    = 1<<14 - 5

	MaxStatusBits = 1 + lowBits + 15 + 25
)

// InputStatus is what the server tells a client about its inputs.
type InputStatus struct {
	Present bool
	Run     uint16 // the low bits of the last input run
	Backlog uint64 // how many more have been received
	Lead    schema.Tick
}

// Write writes the status.
func (s InputStatus) Write(w *wire.Writer) {
	w.Bool(s.Present)
	if s.Present {
		w.Bits(uint64(s.Run), lowBits)
		w.Golomb(s.Backlog, baseOrder)
		w.Golomb(uint64(s.Lead), baseOrder)
	}
}

// ReadInputStatus reads a status.
func ReadInputStatus(r *Reader) (s InputStatus) {
	s.Present = r.Bool()
	if s.Present {
		s.Run = uint16(r.Bits(lowBits))
		s.Backlog = r.Count(baseOrder, MaxBacklog)
		s.Lead = schema.Tick(r.Count(baseOrder, MaxLead))
	}
	return s
}
