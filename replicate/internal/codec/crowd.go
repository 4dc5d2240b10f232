package codec

import (
	"math"

	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

const (
	crowdAxisBits  = 16
	crowdAxisMax   = 1<<crowdAxisBits - 1
	crowdCountBits = 8
	maxSummaryBits = 2*crowdAxisBits + 2*schema.IndexBits + 1

	// MaxSummaries is the most summaries in a crowd.
	MaxSummaries = 1<<crowdCountBits - 1
)

// Summary stands for Count distant entities, around a point within the world's bounds.
type Summary struct {
	x, z  uint16
	Count uint32
}

// NewSummary rounds a point, and keeps it within the bounds.
func NewSummary(b *schema.Bounds, x, z float32, count uint32) Summary {
	encode := func(axis int, v float32) uint16 {
		if b.Size[axis] == 0 {
			return 0
		}
		return uint16(math.Round(min(max((float64(v)-b.Lo[axis])/b.Size[axis], 0), 1) * crowdAxisMax))
	}
	return Summary{encode(0, x), encode(1, z), count}
}

// Centre returns the summary's point.
func (s Summary) Centre(b *schema.Bounds) (x, z float32) {
	decode := func(axis int, code uint16) float32 {
		return float32(b.Lo[axis] + b.Size[axis]*float64(code)/crowdAxisMax)
	}
	return decode(0, s.x), decode(1, s.z)
}

// WriteCrowd ends a packet, with its summaries if they are present.
func WriteCrowd(w *wire.Writer, present bool, summaries []Summary) {
	w.Bool(present)
	if !present {
		return
	}
	w.Bits(uint64(len(summaries)), crowdCountBits)
	for _, s := range summaries {
		w.Bits(uint64(s.x), crowdAxisBits)
		w.Bits(uint64(s.z), crowdAxisBits)
		w.Golomb(uint64(s.Count-1), 0)
	}
}

// ReadCrowd appends a packet's summaries, and reports whether it had that part.
func ReadCrowd(dst []Summary, r *Reader) ([]Summary, bool) {
	if present := r.Bool(); !present {
		return dst, false
	}
	for range r.Bits(crowdCountBits) {
		dst = append(dst, Summary{uint16(r.Bits(crowdAxisBits)), uint16(r.Bits(crowdAxisBits)), uint32(r.Count(0, schema.MaxIndex)) + 1})
	}
	return dst, true
}

// CrowdBits returns what the summaries add to a packet.
func CrowdBits(summaries []Summary) Bits {
	size := Bits(crowdCountBits)
	for _, s := range summaries {
		size += 2*crowdAxisBits + GolombBits(uint64(s.Count-1), 0)
	}
	return size
}

// SummariesWithin returns how many summaries are sure to fit in room.
func SummariesWithin(room Bits) int { return int(max(room-crowdCountBits, 0) / maxSummaryBits) }
