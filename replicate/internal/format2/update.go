package format2

import (
	"math"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// Farewell follows a departure's flags. If it is Final, a whole state follows it.
type Farewell struct {
	Age schema.Tick // ticks since the last at which the entity was there
	// If it Waits, the entity leaves once so many reliable events have been handled.
	Waits  bool
	Events Serial
	Final  bool
}

// MaxFarewellBits bounds a farewell, with the flag before it.
const MaxFarewellBits codec.Bits = 1 + (2*historyBits + 1) + 1 + serialBits + 1

// Write writes the farewell.
func (f Farewell) Write(w *wire.Writer) {
	w.Golomb(uint64(min(f.Age, MaxHistory)), 0)
	w.Bool(f.Waits)
	if f.Waits {
		f.Events.write(w)
	}
	w.Bool(f.Final)
}

// ReadFarewell reads a farewell.
func ReadFarewell(r *codec.Reader) (f Farewell) {
	f.Age, f.Waits = schema.Tick(r.Count(0, MaxHistory)), r.Bool()
	if f.Waits {
		f.Events = readSerial(r)
	}
	f.Final = r.Bool()
	return f
}

// Slots is how many large changes to collections may be on their way at once.
const Slots = 1 << slotBits

const (
	slotBits = 4
	// MaxSourceBits bounds a [Source].
	MaxSourceBits codec.Bits = 3 + slotBits + 1
)

// Source follows the state of an entity that shows any collection, and says what
// they are. The baseline is what the client had at the base: empty if it did not
// hold the entity.
//
//	Edited Behind Transferred
//	no     no     no     the baseline
//	yes    no     no     the baseline, with the edits that follow
//	no     yes    no     the client's newest, which are out of date
//	yes    no     yes    the baseline with the edits in Slot, and then those that follow
//	no     yes    yes    the baseline with the edits in Slot, which is out of date
type Source struct {
	Edited, Behind, Transferred bool
	Slot                        uint8
}

// Write writes the source.
func (s Source) Write(w *wire.Writer) {
	w.Bool(s != Source{})
	if s == (Source{}) {
		return
	}
	w.Bool(s.Behind)
	w.Bool(s.Transferred)
	if s.Transferred {
		w.Bits(uint64(s.Slot), slotBits)
	}
}

// ReadSource reads a source.
func ReadSource(r *codec.Reader) (s Source) {
	if other := r.Bool(); !other {
		return s
	}
	s.Behind, s.Transferred = r.Bool(), r.Bool()
	s.Edited = !s.Behind
	if s.Transferred {
		s.Slot = uint8(r.Bits(slotBits))
	}
	return s
}

// AppendTransfer appends the message that fills a slot with edits: from base to
// next, or from nothing if those would be longer than any value.
func AppendTransfer(dst []byte, slot uint8, l *schema.Layout, sh schema.Shape, base, next schema.Collections) []byte {
	var w wire.Writer
	w.Reset(dst)
	w.Bits(uint64(slot), slotBits)
	start := w.Mark()
	w.Bool(false)
	fits := WriteCollections(&w, l, sh, base, next, MaxCollectionBits(l))
	if !fits {
		w.Undo(start)
		w.Bool(true)
		WriteCollections(&w, l, sh, nil, next, math.MaxInt64)
	}
	return w.Bytes()
}

// TransferSlot returns the slot that a message, which is not empty, fills.
func TransferSlot(message []byte) uint8 { return message[0] % Slots }

// ReadTransfer applies the edits in a slot. The meter may be nil.
func ReadTransfer(message []byte, l *schema.Layout, sh schema.Shape, base schema.Collections, m *codec.Meter) (schema.Collections, error) {
	var r codec.Reader
	r.Reset(message)
	r.Measure(m)
	r.Bits(slotBits)
	if afresh := r.Bool(); afresh {
		base = nil
	}
	cs := ReadCollections(&r, l, sh, base)
	return cs, r.Finish()
}

// Ties follows the timing of a whole entity.
type Ties struct {
	Controlled bool         // only one that is subscribed to can be
	Claim      schema.Claim // only one that is owned can have one
	Parent     schema.Key   // which must be held before the game is told of the entity; or zero
}

// MaxTiesBits bounds the ties.
const MaxTiesBits codec.Bits = 1 + (17 + 16) + 1 + maxRefBits

// Write writes the ties of an entity with the given shape.
func (t Ties) Write(w *wire.Writer, sh schema.Shape) {
	if sh.Has(schema.Subscribed) {
		w.Bool(t.Controlled)
	}
	if sh.Has(schema.Owner) {
		w.Golomb(uint64(t.Claim.Ordinal), 0)
		if t.Claim.Ordinal != 0 {
			w.Bits(uint64(t.Claim.Input), 16)
		}
	}
	w.Bool(t.Parent != 0)
	if t.Parent != 0 {
		w.Golomb(uint64(t.Parent.Index()), refIndexOrder)
		w.Golomb(uint64(t.Parent.Generation()), 0)
	}
}

// ReadTies reads the ties of an entity with the given shape.
func ReadTies(r *codec.Reader, sh schema.Shape) (t Ties) {
	if sh.Has(schema.Subscribed) {
		t.Controlled = r.Bool()
	}
	if sh.Has(schema.Owner) {
		t.Claim.Ordinal = uint8(r.Count(0, math.MaxUint8))
		if t.Claim.Ordinal != 0 {
			t.Claim.Input = uint16(r.Bits(16))
		}
	}
	if hasParent := r.Bool(); hasParent {
		t.Parent = schema.NewKey(uint32(r.Count(refIndexOrder, schema.MaxIndex)), uint16(r.Count(0, schema.MaxGeneration)))
	}
	return t
}
