// Package told remembers what each viewer was last told, so that a stream of
// changes says nothing about a world that holds still.
//
//   - Learn what is new, changed or gone with [Ledger.AppendDiff].
//   - Announce each key once by using struct{} as the value.
//   - Use an array or a struct as a key, or a value that holds a slice: [NewFunc].
//   - Drop a departed viewer with [Ledger.Remove].
//
// It assumes that whatever is said arrives. Over a lossy link, use package delta
// or package replicate.
package told

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/earshot-go/earshot/internal/mapkey"
	"github.com/earshot-go/earshot/internal/order"
)

// Entry is a key and its present value.
type Entry[K comparable, V any] struct {
	Key   K
	Value V
}

// Change is one thing to tell a viewer.
type Change[K comparable, V any] struct {
	Key K
	// Value is the new value, or zero if Gone.
	Value V
	// Gone says that the viewer held the key and it was not supplied. Only the
	// caller knows whether it stopped being true or went out of sight.
	Gone bool
}

// Ledger records the entries that each viewer holds. It is not safe for concurrent use.
//
// The zero value is ready to use if keys are numbers or strings, and values can be
// compared with ==. Otherwise it panics: call [NewFunc]. Do so too for values of over
// 1 KiB, which are compared without allocating only by an equal function.
type Ledger[Viewer, K comparable, V any] struct {
	viewers map[Viewer]*record[K, V]
	order   order.Order[K]
	equal   func(a, b V) bool // nil for ==
	gone    []K               // only during a diff
}

// NewFunc returns an empty ledger for any types of key and value.
//
// compare orders keys, as for [slices.SortFunc]. It must return zero only for keys
// that are ==: a ledger that finds otherwise panics. equal reports that a value is
// no news, given the one last told. Nil means < for compare and == for equal, and
// NewFunc panics if the type lacks that operator.
//
// Values are kept by assignment. Supply a new slice or map for a change, since one
// that is changed in place will be compared with itself.
func NewFunc[Viewer, K comparable, V any](compare func(a, b K) int, equal func(a, b V) bool) *Ledger[Viewer, K, V] {
	l := &Ledger[Viewer, K, V]{equal: equal}
	if compare != nil {
		l.order = order.Func[K](compare)
	}
	l.init()
	return l
}

func (l *Ledger[Viewer, K, V]) init() {
	if l.order == nil {
		l.order = order.Natural[K]("told.NewFunc")
	}
	if t := reflect.TypeFor[V](); l.equal == nil && !t.Comparable() {
		panic(fmt.Sprintf("values of type %v cannot be compared with ==: give an equal function to told.NewFunc", t))
	}
	l.viewers = make(map[Viewer]*record[K, V])
}

type record[K comparable, V any] struct {
	place map[K]int // where each key is in held
	held  []holding[K, V]
}

type holding[K comparable, V any] struct {
	Entry[K, V]
	supplied bool // only during a diff
}

// AppendDiff appends what viewer must be told in order to hold exactly current,
// and records that it does. New and changed keys come first, in the order
// supplied, then vanished keys, ascending. A key that returns is new again.
//
// Of a repeated key, the first entry counts. A NaN key is ignored. Unless the ledger
// has an equal function, a value that jitters, or is NaN, is said every time.
func (l *Ledger[Viewer, K, V]) AppendDiff(dst []Change[K, V], viewer Viewer, current []Entry[K, V]) []Change[K, V] {
	r := l.viewers[viewer]
	if r == nil {
		if l.viewers == nil {
			l.init()
		}
		r = &record[K, V]{place: make(map[K]int, len(current))}
		l.viewers[viewer] = r
	}
	dst = r.appendNews(dst, current, l.equal)
	l.gone = r.appendGone(l.gone[:0])
	l.order.Sort(l.gone)
	for _, key := range l.gone {
		dst = append(dst, Change[K, V]{Key: key, Gone: true})
	}
	clear(l.gone)
	return dst
}

// appendNews marks the keys of current as supplied, and records and appends those that
// are news. A value that is not leaves the one last told, so that small changes add up.
func (r *record[K, V]) appendNews(dst []Change[K, V], current []Entry[K, V], equal func(a, b V) bool) []Change[K, V] {
	next := 0
	for _, e := range current {
		// Keys tend to come in the same order as last time, which saves looking them up.
		i, held := next, next < len(r.held) && r.held[next].Key == e.Key
		if !held {
			i, held = r.place[e.Key]
		}
		switch {
		case !held && mapkey.Invalid(e.Key), held && r.held[i].supplied:
			continue
		case !held:
			r.place[e.Key] = len(r.held)
			r.held = append(r.held, holding[K, V]{e, true})
		default:
			h := &r.held[i]
			h.supplied, next = true, i+1
			if equal == nil && any(h.Value) == any(e.Value) || equal != nil && equal(h.Value, e.Value) {
				continue
			}
			h.Value = e.Value
		}
		dst = append(dst, Change[K, V]{Key: e.Key, Value: e.Value})
	}
	return dst
}

// appendGone drops and appends the keys that were not supplied.
func (r *record[K, V]) appendGone(dst []K) []K {
	for i := len(r.held) - 1; i >= 0; i-- {
		h := &r.held[i]
		if h.supplied {
			h.supplied = false
			continue
		}
		key, last := h.Key, len(r.held)-1
		dst = append(dst, key)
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
