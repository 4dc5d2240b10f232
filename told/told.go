// Package told remembers what each viewer was last told, so that a stream of
// changes says nothing about a world that holds still.
//
//   - Learn what is new, changed or gone with [Ledger.AppendDiff].
//   - Announce each key once by using struct{} as the value.
//   - Drop a departed viewer with [Ledger.Remove].
//
// It assumes that whatever is said arrives. Over a lossy link, use package delta
// or package replicate.
package told

import (
	"cmp"
	"slices"
)

// Entry is a key and its present value.
type Entry[K cmp.Ordered, V comparable] struct {
	Key   K
	Value V
}

// Change is one thing to tell a viewer.
type Change[K cmp.Ordered, V comparable] struct {
	Key K
	// Value is the new value, or zero if Gone.
	Value V
	// Gone says that the viewer held the key and it was not supplied. Only the
	// caller knows whether it stopped being true or went out of sight.
	Gone bool
}

// Ledger records the entries that each viewer holds. The zero value is ready to
// use. It is not safe for concurrent use.
type Ledger[Viewer comparable, K cmp.Ordered, V comparable] struct {
	viewers map[Viewer]*record[K, V]
}

type record[K cmp.Ordered, V comparable] struct {
	place map[K]int // where each key is in held
	held  []holding[K, V]
}

type holding[K cmp.Ordered, V comparable] struct {
	Entry[K, V]
	supplied bool // only during a diff
}

// AppendDiff appends what viewer must be told in order to hold exactly current,
// and records that it does. New and changed keys come first, in the order
// supplied, then vanished keys, ascending. A key that returns is new again.
//
// Of a repeated key, the first entry counts. A NaN key is ignored. Values are
// compared with ==, so one that jitters, or is NaN, is said every time.
func (l *Ledger[Viewer, K, V]) AppendDiff(dst []Change[K, V], viewer Viewer, current []Entry[K, V]) []Change[K, V] {
	r := l.viewers[viewer]
	if r == nil {
		if l.viewers == nil {
			l.viewers = make(map[Viewer]*record[K, V])
		}
		r = &record[K, V]{place: make(map[K]int, len(current))}
		l.viewers[viewer] = r
	}
	for _, e := range current {
		if r.supply(e) {
			dst = append(dst, Change[K, V]{Key: e.Key, Value: e.Value})
		}
	}
	said := len(dst)
	dst = r.appendGone(dst)
	slices.SortFunc(dst[said:], func(a, b Change[K, V]) int { return cmp.Compare(a.Key, b.Key) })
	return dst
}

// supply records e and reports whether it is news.
func (r *record[K, V]) supply(e Entry[K, V]) bool {
	i, ok := r.place[e.Key]
	if !ok {
		if key := e.Key; key != e.Key { // a map can never delete NaN
			return false
		}
		r.place[e.Key] = len(r.held)
		r.held = append(r.held, holding[K, V]{e, true})
		return true
	}
	h := &r.held[i]
	if h.supplied {
		return false
	}
	changed := h.Value != e.Value
	h.Value, h.supplied = e.Value, true
	return changed
}

// appendGone drops and appends the keys that were not supplied.
func (r *record[K, V]) appendGone(dst []Change[K, V]) []Change[K, V] {
	for i := len(r.held) - 1; i >= 0; i-- {
		h := &r.held[i]
		if h.supplied {
			h.supplied = false
			continue
		}
		key, last := h.Key, len(r.held)-1
		dst = append(dst, Change[K, V]{Key: key, Gone: true})
		*h = r.held[last]
		r.place[h.Key] = i
		delete(r.place, key)
		r.held = slices.Delete(r.held, last, last+1)
	}
	return dst
}

// Remove drops a viewer's record, so that its next diff says everything, and
// reports whether there was one. Call it when the viewer leaves, or moves to a
// stream that repeats everything.
func (l *Ledger[Viewer, K, V]) Remove(viewer Viewer) bool {
	_, ok := l.viewers[viewer]
	delete(l.viewers, viewer)
	return ok
}

// CountHeld returns the number of keys that a viewer holds.
func (l *Ledger[Viewer, K, V]) CountHeld(viewer Viewer) int {
	if r := l.viewers[viewer]; r != nil {
		return len(r.held)
	}
	return 0
}

// Len returns the number of viewers on record.
func (l *Ledger[Viewer, K, V]) Len() int { return len(l.viewers) }

// Clear forgets every viewer.
func (l *Ledger[Viewer, K, V]) Clear() { clear(l.viewers) }
