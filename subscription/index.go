package subscription

import (
	"cmp"
	"slices"
)

// index is one direction of a graph. Each list is ascending and never empty.
type index[K cmp.Ordered] map[K][]K

func (x index[K]) has(from, to K) bool {
	_, found := slices.BinarySearch(x[from], to)
	return found
}

// add reports whether the link is new.
func (x *index[K]) add(from, to K) bool {
	list := (*x)[from]
	i, found := slices.BinarySearch(list, to)
	if found {
		return false
	}
	if *x == nil {
		*x = index[K]{}
	}
	(*x)[from] = slices.Insert(list, i, to)
	return true
}

// remove reports whether the link existed.
func (x index[K]) remove(from, to K) bool {
	list := x[from]
	i, found := slices.BinarySearch(list, to)
	switch {
	case !found:
		return false
	case len(list) == 1:
		delete(x, from)
	default:
		x[from] = slices.Delete(list, i, i+1)
	}
	return true
}
