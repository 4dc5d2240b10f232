package publisher

import (
	"math"

	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/wire"
)

const (
	letterFormat = 1
	entityBytes  = 25
)

// letter is one node's message to another: a format byte, five uvarints, and then
// entities, which are not quantised.
type letter struct {
	from, run      uint64
	first          uint64 // the number of entities[0]
	yourRun, taken uint64 // the acknowledgement
	entities       []world.Entity
}

// append appends the letter with as many of its entities as fit in limit bytes.
func (l *letter) append(dst []byte, limit int) []byte {
	var w wire.Writer
	w.Reset(dst)
	w.Bits(letterFormat, 8)
	for _, n := range [...]uint64{l.from, l.run, l.first, l.yourRun, l.taken} {
		w.Uvarint(n)
	}
	for _, e := range l.entities {
		if w.Len()/8+entityBytes > limit {
			break
		}
		w.Bits(e.ID.Number(), 64)
		w.Bits(uint64(e.Term), 32)
		for _, f := range [...]float32{e.X, e.Z, e.Heading} {
			w.Bits(uint64(math.Float32bits(f)), 32)
		}
		w.Bits(uint64(e.Health), 8)
	}
	return w.Bytes()
}

// decode reports whether the message was a letter.
func (l *letter) decode(message []byte) bool {
	var r wire.Reader
	r.Reset(message)
	if r.Bits(8) != letterFormat {
		return false
	}
	*l = letter{r.Uvarint(), r.Uvarint(), r.Uvarint(), r.Uvarint(), r.Uvarint(), l.entities[:0]}
	float := func() float32 { return math.Float32frombits(uint32(r.Bits(32))) }
	for r.Remaining() > 0 {
		l.entities = append(l.entities, world.Entity{
			ID: world.IDFromNumber(r.Bits(64)), Term: uint32(r.Bits(32)),
			X: float(), Z: float(), Heading: float(), Health: uint8(r.Bits(8)),
		})
	}
	return r.Err() == nil
}
