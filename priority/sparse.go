package priority

import (
	"slices"

	"github.com/earshot-go/earshot/internal/idlist"
	"github.com/earshot-go/earshot/internal/simd"
)

// Sparse is an [Accumulator] for one viewer in a large world. It keeps scores
// only for the ids it holds, so its memory and time follow the view. It ranks
// with a [Ranker] that the caller shares among viewers. The zero value is empty.
type Sparse struct {
	ledger
	ids []uint32 // strictly ascending, so ties by position are ties by id
}

// Len returns the number of ids held.
func (s *Sparse) Len() int { return len(s.ids) }

// IDs borrows the ids held, ascending, until one is added or removed.
func (s *Sparse) IDs() []uint32 { return slices.Clip(s.ids) }

// Score returns the score of an id, which is zero for one not held.
func (s *Sparse) Score(id uint32) float32 {
	if at, found := idlist.Search(s.ids, id); found {
		return s.scores[at]
	}
	return 0
}

// Patch follows a change of view: it removes the ids in left, with their
// scores, and then adds those in entered at zero. An id already held keeps its
// score. Any order works; ascending, as a relevance view gives them, is fastest.
func (s *Sparse) Patch(entered, left []uint32) {
	for len(left) > 0 {
		n := 1
		for n < len(left) && left[n-1] < left[n] {
			n++
		}
		s.ids, s.scores = idlist.Remove(s.ids, s.scores, left[:n])
		left = left[n:]
	}
	for len(entered) > 0 {
		n := 0
		for n < len(entered) && (n == 0 || entered[n-1] < entered[n]) && !s.Contains(entered[n]) {
			n++
		}
		s.insert(entered[:n])
		entered = entered[max(n, 1):]
	}
}

func (s *Sparse) insert(fresh []uint32) {
	if s.scores == nil {
		s.scores = []float32{}
	}
	s.ids, s.scores = idlist.Insert(s.ids, s.scores, fresh)
}

// Contains reports whether id is held.
func (s *Sparse) Contains(id uint32) bool {
	_, found := idlist.Search(s.ids, id)
	return found
}

// Remove drops an id and its score, and reports whether it was held.
func (s *Sparse) Remove(id uint32) bool {
	n := len(s.ids)
	s.Patch(nil, []uint32{id})
	return len(s.ids) < n
}

// Bump is [Accumulator.Bump]. It adds id if it is not yet held.
func (s *Sparse) Bump(id uint32, amount float32) bool {
	at, found := idlist.Search(s.ids, id)
	if !found {
		s.insert([]uint32{id})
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
	return s.name(r.AppendTop(dst, s.scores, len(s.scores)), len(dst))
}

// AppendTake is [Accumulator.AppendTake], with ties by id.
func (s *Sparse) AppendTake(dst []uint32, k int, r *Ranker) []uint32 {
	return s.name(s.take(dst, k, r), len(dst))
}

// name turns the positions in list[from:] into ids.
func (s *Sparse) name(list []uint32, from int) []uint32 {
	ids, tail := s.ids, list[from:]
	for i, position := range tail {
		tail[i] = ids[position]
	}
	return list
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
		if at, found := idlist.Search(s.ids, id); found {
			s.scores[at] = 0
		}
	}
}

// Grow makes room for n more ids, so that adding them does not allocate. It
// panics if n is negative.
func (s *Sparse) Grow(n int) { s.ids, s.scores = slices.Grow(s.ids, n), slices.Grow(s.scores, n) }

// Clear drops every id, and keeps the memory and the statistics.
func (s *Sparse) Clear() { s.ids, s.scores, s.oversized = s.ids[:0], s.scores[:0], s.oversized[:0] }

// Reset is [Sparse.Clear], and zeroes the statistics too.
func (s *Sparse) Reset() {
	s.Clear()
	s.stats = Stats{}
}

// Stats returns the accumulator's counters.
func (s *Sparse) Stats() Stats { return s.stats }
