package priority

import (
	"cmp"
	"slices"

	"github.com/earshot-go/earshot/internal/idlist"
	"github.com/earshot-go/earshot/internal/simd"
)

// Ranker ranks a slice of scores: highest first, ties by position. Only
// positive scores rank, so zero, negative and NaN ones are never chosen.
//
// It holds scratch memory only, in proportion to the longest slice ranked. The
// zero value is ready; keep one for each goroutine and share it among viewers.
type Ranker struct {
	keys, spare []rankKey
	order       []uint32

	differ idlist.Differ // for [Sparse.Update]

	positions, counts []uint32 // for the vector path
	values            []float32

	// First guesses at where to cut, which never affect a result.
	lastBar   float32
	lastDepth uint32
}

// AppendTop appends the positions of the k highest positive scores, in rank
// order. It appends fewer if fewer are positive.
func (r *Ranker) AppendTop(dst []uint32, scores []float32, k int) []uint32 {
	return append(dst, r.rank(scores, nil, k)...)
}

// rank borrows the positions of the k highest positive scores. Ties break by
// ids, which is parallel to scores, or by position if it is nil.
func (r *Ranker) rank(scores []float32, ids []uint32, k int) []uint32 {
	if k <= 0 {
		return nil
	}
	// Either path gives at least the top k, and with them all that tie with one.
	tied, done := false, false
	if simd.Vector() && min(k, len(scores)) <= shortList-simd.Slack {
		tied, done = r.rankByBars(scores, k)
	}
	if !done {
		tied = r.rankByHistogram(scores, k)
	}
	if tied && ids != nil {
		r.breakTies(scores, ids, k)
	}
	return r.order[:min(k, len(r.order))]
}

// breakTies sorts by id each run of equal scores that reaches into the top k.
func (r *Ranker) breakTies(scores []float32, ids []uint32, k int) {
	for rest := r.order; k > 0 && len(rest) > 0; {
		n := 1
		for n < len(rest) && scores[rest[n]] == scores[rest[0]] {
			n++
		}
		if n > 1 {
			slices.SortFunc(rest[:n], func(a, b uint32) int { return cmp.Compare(ids[a], ids[b]) })
		}
		rest, k = rest[n:], k-n
	}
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
	limit := firstUnfit(r.gather(scores, infBits), costs, uint64(budget))
	n := len(dst)
	dst = slices.Grow(dst, len(scores))[:n+len(scores)]
	for i, s := range scores {
		dst[n] = uint32(i)
		n += bit(keyOf(s, i) < limit)
	}
	return dst[:n]
}
