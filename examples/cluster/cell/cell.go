// Package cell is the format in which a node publishes a cell: write it with
// [Append] and read it with [Decode]. Its subject also carries each [Effect].
//
// A message holds whole states and builds on no other, so each one is a refresh.
// Its fields are written with package wire, in this order:
//
//	format                8 bits
//	run, seq, tick, part  a uvarint each
//	for each record:
//	  1                   1 bit
//	  id                  uvarint, less the previous id
//	  term                Golomb, order 0
//	  destroyed           1 bit; if set, the record ends here
//	  x, z                11 bits each, from the cell's corner
//	  the rest            as game.Entity.PackPublic has it
//	0                     1 bit
//	last                  1 bit
package cell

import (
	"errors"
	"fmt"
	"math"

	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/pack"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/wire"
)

const format = 1

// MinLimit is a size in bytes that fits any header and any one record.
const MinLimit = 80

// ErrMalformed reports bytes that [Append] would not have written.
var ErrMalformed = errors.New("cell: malformed message")

var offset = wire.NewRange(0, world.CellWidth-world.Step, world.Step)

// Header places a message among those of its cell.
type Header struct {
	Run  uint64 // rises each time the node starts
	Seq  uint64 // counts the cell's messages within the run
	Tick uint64 // the node's
	Part uint64 // counts the cell's messages within the tick, from 0
	Last bool   // no more parts follow; [Append] decides this
}

// Record is an entity in the cell, or the news of its end.
type Record struct {
	game.Entity
	Destroyed bool // only ID and Term are carried
}

// Corner is the low corner of a cell.
type Corner struct{ X, Z float32 }

// Append appends one message of at most limit bytes, and returns the records that
// need another. With no records it says that the cell is empty. The records must
// lie in the cell, in order of [world.ID.Number]. A limit below [MinLimit] counts as
// that, and the first record goes whatever its size.
func Append(dst []byte, h Header, at Corner, records []Record, limit int) (message []byte, rest []Record) {
	var c pack.Coder
	c.Write(dst)
	w := &c.W
	w.Bits(format, 8)
	for _, n := range [...]uint64{h.Run, h.Seq, h.Tick, h.Part} {
		w.Uvarint(n)
	}
	previous, all := uint64(0), len(records)
	for ; len(records) > 0; records = records[1:] {
		r, mark := &records[0], w.Mark()
		w.Bool(true)
		w.Uvarint(r.ID.Number() - previous)
		previous = r.ID.Number()
		w.Golomb(uint64(r.Term), 0)
		w.Bool(r.Destroyed)
		if !r.Destroyed {
			w.Bits(uint64(offset.Encode(world.Snap(r.X)-at.X)), offset.Bits())
			w.Bits(uint64(offset.Encode(world.Snap(r.Z)-at.Z)), offset.Bits())
			r.PackPublic(&c)
		}
		if (w.Len()+2+7)/8 > max(limit, MinLimit) && len(records) < all {
			w.Undo(mark)
			break
		}
	}
	w.Bool(false)
	w.Bool(len(records) == 0)
	return w.Bytes(), records
}

// Decode appends a message's records to dst, all or none. There is less than one
// for each byte, and every position lies in the cell.
func Decode(dst []Record, at Corner, message []byte) ([]Record, Header, error) {
	var c pack.Coder
	c.Read(message)
	r := &c.R
	if f := r.Bits(8); f != format {
		return dst, Header{}, fmt.Errorf("%w: format %d", ErrMalformed, f)
	}
	h := Header{Run: r.Uvarint(), Seq: r.Uvarint(), Tick: r.Uvarint(), Part: r.Uvarint()}
	start := len(dst)
	for id := uint64(0); r.Bool(); {
		gap, term := r.Uvarint(), r.Golomb(0)
		if id += gap; id < gap || term > math.MaxUint32 {
			return dst[:start], Header{}, fmt.Errorf("%w: an id or a term overflows", ErrMalformed)
		}
		record := Record{game.Entity{ID: world.IDFromNumber(id), Term: uint32(term)}, r.Bool()}
		if !record.Destroyed {
			record.X = at.X + offset.Decode(uint32(r.Bits(offset.Bits())))
			record.Z = at.Z + offset.Decode(uint32(r.Bits(offset.Bits())))
			record.PackPublic(&c)
		}
		dst = append(dst, record)
	}
	h.Last = r.Bool()
	if !c.Done() {
		return dst[:start], Header{}, fmt.Errorf("%w: its fields do not fill its %d bytes", ErrMalformed, len(message))
	}
	return dst, h, nil
}
