package priority

import (
	"math"
	"slices"
)

// Stats counts what an accumulator could not act on, since it was made or reset.
type Stats struct {
	Ignored   uint64 // bumps by NaN or an infinity
	Oversized uint64 // times that a fill met an entity dearer than its whole budget
}

// ledger is the scores and the choosing that both accumulators share. It names
// entities by position.
type ledger struct {
	scores    []float32
	oversized []uint32
	stats     Stats
}

// add keeps every score finite, so that a later bump or a send can undo it.
func (l *ledger) add(position int, amount float32) bool {
	if amount*0 != 0 {
		l.stats.Ignored++
		return false
	}
	l.scores[position] = min(max(l.scores[position]+amount, -math.MaxFloat32), math.MaxFloat32)
	return true
}

// fill walks the whole ranking. ids names the positions, unless it is nil.
func (l *ledger) fill(dst, ids []uint32, budget int, cost func(uint32) int, r *Ranker) []uint32 {
	l.oversized = l.oversized[:0]
	room := budget
	for _, position := range r.rank(l.scores, ids, len(l.scores)) {
		id := position
		if ids != nil {
			id = ids[position]
		}
		switch c := max(cost(id), 0); {
		case c <= room:
			room -= c
			dst, l.scores[position] = append(dst, id), 0
		case c > budget:
			l.oversized = append(l.oversized, id)
			l.stats.Oversized++
		}
	}
	return dst
}

// Accumulator keeps a score for each of a dense range of indices. Bump what is
// relevant each tick, then send the highest scores: whatever is not sent keeps
// its score, and so climbs until it is.
//
// Its memory and the time to rank follow the largest index, so in a large world
// give each viewer a [Sparse] instead. The zero value is an empty accumulator.
// It is not safe for concurrent use, even to rank.
type Accumulator struct {
	ledger
	ranker Ranker
}

// New returns an accumulator with size indices, all scoring zero. It panics if
// size is negative.
func New(size int) *Accumulator {
	if size < 0 {
		panic("priority: size must not be negative")
	}
	return &Accumulator{ledger: ledger{scores: make([]float32, size)}}
}

// Len returns the number of indices.
func (a *Accumulator) Len() int { return len(a.scores) }

// Score returns the score of an index, which is zero for an unknown one.
func (a *Accumulator) Score(index uint32) float32 {
	if uint(index) >= uint(len(a.scores)) {
		return 0
	}
	return a.scores[index]
}

// Bump adds amount, which may be negative, to a score, and grows the range of
// indices to reach it. Scores saturate at the largest float32. A NaN or
// infinite amount changes no score, returns false and is counted in Stats.
func (a *Accumulator) Bump(index uint32, amount float32) bool {
	if uint(index) >= uint(len(a.scores)) {
		a.scores = append(a.scores, make([]float32, int(index)+1-len(a.scores))...)
	}
	return a.add(int(index), amount)
}

// AppendOrder appends every index with a positive score, highest first and ties
// by index. It changes no score: pack until the packet is full, then report
// what went to [Accumulator.Sent].
func (a *Accumulator) AppendOrder(dst []uint32) []uint32 {
	return a.ranker.AppendTop(dst, a.scores, len(a.scores))
}

// AppendTake appends the first k of [Accumulator.AppendOrder] and zeroes their
// scores. It is the quick way to fill when all entities cost the same.
func (a *Accumulator) AppendTake(dst []uint32, k int) []uint32 {
	top := a.ranker.rank(a.scores, nil, k)
	a.Sent(top...)
	return append(dst, top...)
}

// AppendFill walks [Accumulator.AppendOrder], appending each index whose cost
// fits what remains of budget and zeroing its score. It carries on past one
// that does not fit. A negative cost counts as zero. cost must not use the
// accumulator, except to read scores.
func (a *Accumulator) AppendFill(dst []uint32, budget int, cost func(index uint32) int) []uint32 {
	return a.fill(dst, nil, budget, cost, &a.ranker)
}

// Oversized borrows, until the next fill, the indices that cost more than the
// whole budget of the last one, in rank order. Waiting will never send them.
func (a *Accumulator) Oversized() []uint32 { return slices.Clip(a.oversized) }

// Sent zeroes the scores of the indices that travelled, ignoring unknown ones.
func (a *Accumulator) Sent(indices ...uint32) {
	for _, index := range indices {
		a.Forget(index)
	}
}

// Forget zeroes the score of an entity that is gone or no longer relevant,
// ignoring an unknown index.
func (a *Accumulator) Forget(index uint32) {
	if uint(index) < uint(len(a.scores)) {
		a.scores[index] = 0
	}
}

// Clear zeroes every score, and keeps the range of indices and the statistics.
func (a *Accumulator) Clear() {
	clear(a.scores)
	a.oversized = a.oversized[:0]
}

// Reset is [Accumulator.Clear], and zeroes the statistics too.
func (a *Accumulator) Reset() {
	a.Clear()
	a.stats = Stats{}
}

// Stats returns the accumulator's counters.
func (a *Accumulator) Stats() Stats { return a.stats }
