package priority

import (
	"slices"

	"github.com/earshot-go/earshot/internal/simd"
)

// Ranker ranks a slice of scores: highest first, ties by position. Only
// positive scores rank, so zero, negative and NaN ones are never chosen.
//
// It holds scratch memory only, in proportion to the longest slice ranked. The
// zero value is ready; keep one for each goroutine and share it among viewers.
type Ranker struct {
	keys, spare []rankKey
	order       []uint32 // for a fill

	positions, counts []uint32 // for the vector path
	values            []float32
	lastBar           float32 // a first guess, which never affects a result
}

// AppendTop appends the positions of the k highest positive scores, in rank
// order. It appends fewer if fewer are positive.
func (r *Ranker) AppendTop(dst []uint32, scores []float32, k int) []uint32 {
	if k <= 0 {
		return dst
	}
	if simd.Vector() && min(k, len(scores)) <= shortList-simd.Slack {
		if n, ok := r.shortlist(scores, k); ok {
			return r.appendRanked(dst, n, k)
		}
	}
	keys := r.gather(scores)
	k = min(k, len(keys))
	if len(keys) <= fewItems {
		insertionSort(keys)
	} else {
		keys = r.sortHead(keys, k)
	}
	for _, key := range keys[:k] {
		dst = append(dst, key.position())
	}
	return dst
}

// AppendFit takes the longest prefix of the ranking whose costs sum to at most
// budget, and appends its positions in ascending order. It takes linear time,
// and may use the spare capacity of dst as scratch. It panics unless there is
// one cost for each score.
//
// The prefix ends at the first item that does not fit, so one that costs more
// than the whole budget blocks all that rank below it.
func (r *Ranker) AppendFit(dst []uint32, scores []float32, costs []uint32, budget int) []uint32 {
	if len(costs) != len(scores) {
		panic("priority: costs and scores differ in length")
	}
	if budget < 0 {
		return dst
	}
	if simd.Vector() {
		return r.appendBefore(dst, scores, r.firstUnfitByBars(scores, costs, uint64(budget)))
	}
	limit := firstUnfit(r.gather(scores), costs, uint64(budget))
	n := len(dst)
	dst = slices.Grow(dst, len(scores))[:n+len(scores)]
	for i, s := range scores {
		dst[n] = uint32(i)
		n += bit(keyOf(s, i) < limit)
	}
	return dst[:n]
}
