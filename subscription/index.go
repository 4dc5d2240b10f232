package subscription

import (
	"slices"

	"github.com/earshot-go/earshot/internal/order"
)

// index is one direction of a graph. Each list is ascending and never empty.
type index[K comparable] map[K][]K

// shortList is the length up to which a scan beats a search.
const shortList = 8

// find returns the place of key in an ascending list, or -1. An empty list needs no order.
func find[K comparable](o order.Order[K], list []K, key K) int {
	if len(list) <= shortList {
		return slices.Index(list, key)
	}
	if i, found := o.Search(list, key); found {
		return i
	}
	return -1
}

// add reports whether the link is new.
func (x *index[K]) add(o order.Order[K], from, to K) bool {
	list := (*x)[from]
	i, found := o.Search(list, to)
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
func (x index[K]) remove(o order.Order[K], from, to K) bool {
	list := x[from]
	i := find(o, list, to)
	switch {
	case i < 0:
		return false
	case len(list) == 1:
		delete(x, from)
	default:
		x[from] = slices.Delete(list, i, i+1)
	}
	return true
}
