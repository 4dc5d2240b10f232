package codec

import (
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// Updates travel in two lists, each a count and then ids with their bodies. A
// ranked update's id is how many entities held at the base it passes over. A keyed
// one's is how far its index is beyond the last.

const (
	countOrder = 4
	indexOrder = 4

	// ShortListBits bounds the two counts when there are at most two updates.
	ShortListBits Bits = countOrder + 1 + 3
	// NoGapBits is the size of a ranked id that passes over nothing.
	NoGapBits = 1
	// KeyedExtraBits is about how much longer a keyed id is than a ranked one.
	KeyedExtraBits Bits = indexOrder

	maxIDBits = 2*schema.IndexBits + 1
)

// WriteRankedCount starts the first list.
func WriteRankedCount(w *wire.Writer, n int) { w.Golomb(uint64(n), countOrder) }

// ReadRankedCount starts the first list, for a client that knows so many entities.
func ReadRankedCount(r *Reader, known int) int { return int(r.Count(countOrder, uint64(known))) }

// WriteKeyedCount starts the second list.
func WriteKeyedCount(w *wire.Writer, n int) { w.Golomb(uint64(n), 0) }

// ReadKeyedCount starts the second list.
func ReadKeyedCount(r *Reader) int { return int(r.Count(0, uint64(r.Remaining()))) }

// CountBits returns the size of the two counts.
func CountBits(ranked, keyed int) Bits {
	return GolombBits(uint64(ranked), countOrder) + GolombBits(uint64(keyed), 0)
}

// WriteGap writes a ranked id.
func WriteGap(w *wire.Writer, gap uint32) { w.Golomb(uint64(gap), 0) }

// ReadGap reads a ranked id, with so many entities left to choose from.
func ReadGap(r *Reader, left int) int { return int(r.Count(0, uint64(left))) }

// GapBits returns the size of a ranked id.
func GapBits(gap uint32) Bits { return GolombBits(uint64(gap), 0) }

// WriteIndexStep writes a keyed id.
func WriteIndexStep(w *wire.Writer, step uint32) { w.Golomb(uint64(step), indexOrder) }

// ReadIndex reads the keyed id that follows the index last.
func ReadIndex(r *Reader, last uint32) uint32 {
	return last + uint32(r.Count(indexOrder, schema.MaxIndex-uint64(last)))
}

// IndexStepBits returns the size of a keyed id.
func IndexStepBits(step uint32) Bits { return GolombBits(uint64(step), indexOrder) }
