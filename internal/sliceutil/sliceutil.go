// Package sliceutil reuses the memory of slices, and keeps sorted ones in order.
package sliceutil

import (
	"cmp"
	"slices"
	"sort"
)

// Resized returns n elements, with no promise of their values, in s's memory if it suffices.
func Resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Extend returns s with n more elements, with no promise of their values, and those.
func Extend[T any](s []T, n int) (all, added []T) {
	all = slices.Grow(s, n)[:len(s)+n]
	return all, all[len(s):]
}

// Search finds where key is or belongs in a list in order of key.
func Search[T any, K cmp.Ordered](list []T, key K, keyOf func(*T) K) (int, bool) {
	i := sort.Search(len(list), func(i int) bool { return keyOf(&list[i]) >= key })
	return i, i < len(list) && keyOf(&list[i]) == key
}

// Merge inserts added into list. Both are in order of key, and share none.
func Merge[T any, K cmp.Ordered](list, added []T, keyOf func(*T) K) []T {
	end := len(list)
	list = append(list, added...)
	for n := len(added); n > 0; n-- {
		at, _ := Search(list[:end], keyOf(&added[n-1]), keyOf)
		copy(list[at+n:], list[at:end])
		list[at+n-1], end = added[n-1], at
	}
	return list
}

// FreeList holds things to use again, the latest first. Unlike a sync.Pool it
// never lets one go, so a steady state allocates nothing. The zero value is empty.
type FreeList[T any] struct{ items []T }

// Put adds an item.
func (f *FreeList[T]) Put(item T) { f.items = append(f.items, item) }

// Take removes the item put last, if there is one.
func (f *FreeList[T]) Take() (item T, ok bool) {
	last := len(f.items) - 1
	if last < 0 {
		return item, false
	}
	item, f.items = f.items[last], f.items[:last]
	return item, true
}

// Reserve makes room for n items in all.
func (f *FreeList[T]) Reserve(n int) { f.items = slices.Grow(f.items, max(n-len(f.items), 0)) }

// Clear empties the list and keeps its memory.
func (f *FreeList[T]) Clear() { f.items = f.items[:0] }
