package roster

import (
	"iter"
	"slices"
	"sort"

	"github.com/earshot-go/earshot/internal/mapkey"
)

// RankedQueue orders distinct keys by rank, lowest first, and then by arrival.
// Changing it or finding a key takes time in proportion to its length, which
// the caller must bound. The zero value is empty and ready to use.
type RankedQueue[K comparable] struct {
	waiters []waiter[K]
}

type waiter[K comparable] struct {
	key  K
	rank int
}

// Push queues key behind all of equal or better rank, and returns its position,
// from zero, and whether it was added. A key already queued keeps its rank and
// position. A key with a NaN in it is left out, at position -1.
func (q *RankedQueue[K]) Push(key K, rank int) (position int, added bool) {
	if position, ok := q.Position(key); ok || mapkey.Invalid(key) {
		return position, false
	}
	position = sort.Search(len(q.waiters), func(i int) bool { return q.waiters[i].rank > rank })
	q.waiters = slices.Insert(q.waiters, position, waiter[K]{key, rank})
	return position, true
}

// Peek returns the head of the queue, if there is one.
func (q *RankedQueue[K]) Peek() (key K, rank int, ok bool) {
	if len(q.waiters) == 0 {
		return key, 0, false
	}
	return q.waiters[0].key, q.waiters[0].rank, true
}

// Pop removes and returns the head of the queue, if there is one.
func (q *RankedQueue[K]) Pop() (key K, rank int, ok bool) {
	if key, rank, ok = q.Peek(); ok {
		q.waiters = slices.Delete(q.waiters, 0, 1)
	}
	return key, rank, ok
}

// Remove takes key out, and reports whether it was queued.
func (q *RankedQueue[K]) Remove(key K) bool {
	i, ok := q.Position(key)
	if ok {
		q.waiters = slices.Delete(q.waiters, i, i+1)
	}
	return ok
}

// Position returns key's place, from zero, if it is queued.
func (q *RankedQueue[K]) Position(key K) (int, bool) {
	i := slices.IndexFunc(q.waiters, func(w waiter[K]) bool { return w.key == key })
	return i, i >= 0
}

// All yields each position with its key, from the head.
func (q *RankedQueue[K]) All() iter.Seq2[int, K] {
	return func(yield func(int, K) bool) {
		for position, w := range q.waiters {
			if !yield(position, w.key) {
				return
			}
		}
	}
}

// Len returns the number of keys queued.
func (q *RankedQueue[K]) Len() int { return len(q.waiters) }

// Clear empties the queue and keeps its memory.
func (q *RankedQueue[K]) Clear() { q.waiters = slices.Delete(q.waiters, 0, len(q.waiters)) }
