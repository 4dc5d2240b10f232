// Package order sorts and searches keys for types whose constraint is only comparable.
//
// An [Order] works on whole slices, so that numbers and strings pay for one
// indirect call, and not one for each comparison.
package order

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/earshot-go/earshot/internal/mapkey"
)

// Order is a total order of the keys that equal themselves.
type Order[K comparable] interface {
	Sort(keys []K)
	// Search is [slices.BinarySearch].
	Search(sorted []K, key K) (place int, found bool)
	// AppendUnion appends, in order, the keys of two sorted lists that have no repeats.
	AppendUnion(dst []Member[K], left, right []K) []Member[K]
}

// Member is a key of a union, and the lists that hold it.
type Member[K any] struct {
	Key K
	In  Sides
}

// Sides is a set of a union's two lists.
type Sides uint8

// The two lists.
const (
	Left Sides = 1 << iota
	Right
)

// Natural returns the order of <. If K has none it panics, and says to call constructor.
func Natural[K comparable](constructor string) Order[K] {
	switch reflect.TypeFor[K]().Kind() {
	case reflect.Int:
		return natural[K, int]{}
	case reflect.Int8:
		return natural[K, int8]{}
	case reflect.Int16:
		return natural[K, int16]{}
	case reflect.Int32:
		return natural[K, int32]{}
	case reflect.Int64:
		return natural[K, int64]{}
	case reflect.Uint:
		return natural[K, uint]{}
	case reflect.Uint8:
		return natural[K, uint8]{}
	case reflect.Uint16:
		return natural[K, uint16]{}
	case reflect.Uint32:
		return natural[K, uint32]{}
	case reflect.Uint64:
		return natural[K, uint64]{}
	case reflect.Uintptr:
		return natural[K, uintptr]{}
	case reflect.Float32:
		return natural[K, float32]{}
	case reflect.Float64:
		return natural[K, float64]{}
	case reflect.String:
		return natural[K, string]{}
	default:
		panic(fmt.Sprintf("keys of type %v have no order of their own: give a comparison to %s", reflect.TypeFor[K](), constructor))
	}
}

// natural orders a K as U, which must be its underlying type.
type natural[K comparable, U cmp.Ordered] struct{}

func (natural[K, U]) underlying(keys []K) []U { return *(*[]U)(unsafe.Pointer(&keys)) }

func (n natural[K, U]) Sort(keys []K) { slices.Sort(n.underlying(keys)) }

func (n natural[K, U]) Search(sorted []K, key K) (int, bool) {
	list, want := n.underlying(sorted), *(*U)(unsafe.Pointer(&key))
	lo, hi := 0, len(list)
	for lo < hi { // written out, since slices.BinarySearch would be one call more
		if middle := int(uint(lo+hi) / 2); list[middle] < want {
			lo = middle + 1
		} else {
			hi = middle
		}
	}
	return lo, lo < len(list) && list[lo] == want
}

func (n natural[K, U]) AppendUnion(dst []Member[K], left, right []K) []Member[K] {
	a, b := n.underlying(left), n.underlying(right)
	j := 0
	for i, key := range a {
		for ; j < len(b) && b[j] < key; j++ {
			dst = append(dst, Member[K]{right[j], Right})
		}
		in := Left
		if j < len(b) && b[j] == key {
			in = Left | Right
			j++
		}
		dst = append(dst, Member[K]{left[i], in})
	}
	return appendAll(dst, right[j:], Right)
}

func appendAll[K any](dst []Member[K], keys []K, in Sides) []Member[K] {
	for _, key := range keys {
		dst = append(dst, Member[K]{key, in})
	}
	return dst
}

// Func is the order of a comparison like that of [slices.SortFunc]. Its methods panic
// if they meet two different keys that it calls equal, rather than confuse them.
type Func[K comparable] func(a, b K) int

func (f Func[K]) compare(a, b K) int {
	c := f(a, b)
	if c == 0 && a != b {
		panic(fmt.Sprintf("the comparison of keys returned 0 for %v and %v, which differ", a, b))
	}
	return c
}

// Sort implements [Order].
func (f Func[K]) Sort(keys []K) { slices.SortFunc(keys, f.compare) }

// Search implements [Order].
func (f Func[K]) Search(sorted []K, key K) (int, bool) {
	if mapkey.Invalid(key) {
		return 0, false
	}
	return slices.BinarySearchFunc(sorted, key, f.compare)
}

// AppendUnion implements [Order].
func (f Func[K]) AppendUnion(dst []Member[K], left, right []K) []Member[K] {
	for len(left) > 0 && len(right) > 0 {
		switch c := f.compare(left[0], right[0]); {
		case c < 0:
			dst, left = append(dst, Member[K]{left[0], Left}), left[1:]
		case c > 0:
			dst, right = append(dst, Member[K]{right[0], Right}), right[1:]
		default:
			dst, left, right = append(dst, Member[K]{left[0], Left | Right}), left[1:], right[1:]
		}
	}
	return appendAll(appendAll(dst, left, Left), right, Right)
}
