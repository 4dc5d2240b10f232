package priority

import (
	"slices"

	"github.com/earshot-go/earshot/internal/idlist"
	"github.com/earshot-go/earshot/internal/simd"
)

// Sparse is an [Accumulator] for one viewer in a large world. It keeps scores
// only for the ids it holds, so its memory and time follow the view. It works
// in a [Ranker] that the caller shares among viewers. The zero value is empty.
//
// Each tick: [Sparse.Update], [Sparse.BumpAll], then choose. The methods that
// name one id scan for it.
type Sparse struct {
	ledger
	ids []uint32
}

// Len returns the number of ids held.
func (s *Sparse) Len() int { return len(s.ids) }

// IDs borrows the ids held, until one is added or removed. They are in the order
// that the last update first named them, followed by any that Bump has added.
func (s *Sparse) IDs() []uint32 { return slices.Clip(s.ids) }

// Contains reports whether id is held.
func (s *Sparse) Contains(id uint32) bool { return idlist.Index(s.ids, id) >= 0 }

// Score returns the score of an id, which is zero for one not held.
func (s *Sparse) Score(id uint32) float32 {
	if at := idlist.Index(s.ids, id); at >= 0 {
		return s.scores[at]
	}
	return 0
}

// Update makes s hold exactly the relevant ids, which may come in any order and
// may repeat. One already held keeps its score, a new one starts at zero, and
// the scores of the rest are forgotten.
//
// It appends the ids gained to entered and those lost to left, each ascending,
// so a viewer with a Sparse needs no separate view. It is several times faster
// when relevant keeps roughly its order from one update to the next, as a grid's
// results do.
func (s *Sparse) Update(entered, left, relevant []uint32, r *Ranker) (_, _ []uint32) {
	entered, left = r.differ.Update(entered, left, &s.ids, relevant)
	s.scores = r.differ.Carry(s.scores)
	return entered, left
}

// Remove drops an id and its score without reporting it as left, and says
// whether it was held. Call it when an entity is destroyed, so that the next
// owner of its id starts afresh.
func (s *Sparse) Remove(id uint32) bool {
	at := idlist.Index(s.ids, id)
	if at >= 0 {
		s.ids, s.scores = slices.Delete(s.ids, at, at+1), slices.Delete(s.scores, at, at+1)
	}
	return at >= 0
}

// Bump is [Accumulator.Bump]. It adds id if it is not yet held.
func (s *Sparse) Bump(id uint32, amount float32) bool {
	at := idlist.Index(s.ids, id)
	if at < 0 {
		at = len(s.ids)
		s.ids, s.scores = append(s.ids, id), append(s.scores, 0)
	}
	return s.add(at, amount)
}

// BumpAll bumps each of [Sparse.IDs] by the amount at the same position, far
// faster than a Bump for each. It panics unless there is one amount for each id.
func (s *Sparse) BumpAll(amounts []float32) {
	if len(amounts) != len(s.ids) {
		panic("priority: amounts and ids differ in length")
	}
	for i := simd.AddFinite(s.scores, amounts); i < len(amounts); i++ {
		s.add(i, amounts[i])
	}
}

// AppendOrder is [Accumulator.AppendOrder], with ties by id.
func (s *Sparse) AppendOrder(dst []uint32, r *Ranker) []uint32 {
	for _, position := range r.rank(s.scores, s.ids, len(s.scores)) {
		dst = append(dst, s.ids[position])
	}
	return dst
}

// AppendTake is [Accumulator.AppendTake], with ties by id.
func (s *Sparse) AppendTake(dst []uint32, k int, r *Ranker) []uint32 {
	top := r.rank(s.scores, s.ids, k)
	n := len(dst)
	dst = slices.Grow(dst, len(top))[:n+len(top)]
	taken, ids, scores := dst[n:][:len(top)], s.ids, s.scores[:len(s.ids)]
	for i, position := range top {
		taken[i], scores[position] = ids[position], 0
	}
	return dst
}

// AppendFill is [Accumulator.AppendFill], with ties by id. cost must not use r.
func (s *Sparse) AppendFill(dst []uint32, budget int, cost func(id uint32) int, r *Ranker) []uint32 {
	return s.fill(dst, s.ids, budget, cost, r)
}

// Oversized is [Accumulator.Oversized].
func (s *Sparse) Oversized() []uint32 { return slices.Clip(s.oversized) }

// Sent zeroes the scores of the ids that travelled, ignoring any not held.
func (s *Sparse) Sent(ids ...uint32) {
	for _, id := range ids {
		if at := idlist.Index(s.ids, id); at >= 0 {
			s.scores[at] = 0
		}
	}
}

// Grow makes room for n more ids, so that adding them does not allocate. It
// panics if n is negative.
func (s *Sparse) Grow(n int) {
	if n < 0 {
		panic("priority: n must not be negative")
	}
	s.ids, s.scores = idlist.Grow(s.ids, n), idlist.Grow(s.scores, n)
}

// Clear drops every id, and keeps the memory and the statistics.
func (s *Sparse) Clear() { s.ids, s.scores, s.oversized = s.ids[:0], s.scores[:0], s.oversized[:0] }

// Reset is [Sparse.Clear], and zeroes the statistics too.
func (s *Sparse) Reset() {
	s.Clear()
	s.stats = Stats{}
}

// Stats returns the accumulator's counters.
func (s *Sparse) Stats() Stats { return s.stats }
