package replicate

import (
	"slices"
	"sort"
)

// resized returns n elements, with no promise of their values, in s's memory if it suffices.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// extend returns states with room for one more, and that room.
func extend(states []uint32, width int) (all, state []uint32) {
	n := len(states)
	all = slices.Grow(states, width)[:n+width]
	return all, all[n:]
}

// search finds where key is or belongs in a list in order of key.
func search[T any](list []T, key Key, keyOf func(*T) Key) (int, bool) {
	i := sort.Search(len(list), func(i int) bool { return keyOf(&list[i]) >= key })
	return i, i < len(list) && keyOf(&list[i]) == key
}

// merge inserts added into list. Both are in order of key, and share none.
func merge[T any](list, added []T, keyOf func(*T) Key) []T {
	end := len(list)
	list = append(list, added...)
	for n := len(added); n > 0; n-- {
		at, _ := search(list[:end], keyOf(&added[n-1]), keyOf)
		copy(list[at+n:], list[at:end])
		list[at+n-1], end = added[n-1], at
	}
	return list
}
