package simd

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func without(ids, positions []uint32) (rest []uint32) {
	for i, id := range ids {
		if !slices.Contains(positions, uint32(i)) {
			rest = append(rest, id)
		}
	}
	return rest
}

func TestAlignMatchesPureGo(t *testing.T) {
	stripped, kept := 0, 0
	eachTrial(t, func(t *testing.T, c trial) {
		id := func() uint32 {
			return []uint32{0, 1 << 31, math.MaxUint32, c.Uint32N(64), c.Uint32()}[min(c.IntN(20), 4)]
		}
		before := fill(c, id)
		after := slices.Clone(before)
		for range int(c.edgy*30) + c.IntN(3) {
			after = slices.Insert(after, c.IntN(len(after)+1), id())
			from := c.IntN(len(after))
			after = slices.Delete(after, from, min(from+c.IntN(3), len(after)))
		}
		// Past the end of after lies either what lies past before, or noise.
		beyond := before[c.n : c.n+AlignSlack]
		if c.IntN(2) == 0 {
			beyond = slices.Concat(fill(c, id), beyond)
		}
		after = append(after, beyond...)[:len(after)]

		var at alignment
		wantGone, wantCame := make([]uint32, len(before)), make([]uint32, len(after))
		alignGo(&at, wantGone, wantCame, before, after)

		gone, goneIntact := fenced(t, c, len(before), uint32(7))
		came, cameIntact := fenced(t, c, len(after), uint32(7))
		gone, came = Align(gone, came, before, after)
		require.Equal(t, appendRange(wantGone[:at.gone], at.before, len(before)), gone)
		require.Equal(t, appendRange(wantCame[:at.came], at.after, len(after)), came)
		require.Equal(t, without(before, gone), without(after, came))
		goneIntact()
		cameIntact()
		stripped, kept = stripped+len(before)-len(gone), kept+len(gone)
	})
	require.Greater(t, stripped, kept)
	require.Positive(t, kept)
}

func TestContainsFindsExactlyItsIDs(t *testing.T) {
	eachTrial(t, func(t *testing.T, c trial) {
		next := uint32(1<<32 - 20)
		ids := fill(c, func() uint32 { next++; return next })
		for id := uint32(1<<32 - 20); id != next; id++ {
			if Contains(ids, id) != slices.Contains(ids, id) {
				t.Fatalf("wrong about %d in %v", id, ids)
			}
		}
	})
}
