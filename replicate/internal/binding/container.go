package binding

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// slice is the memory of a Go slice. A map's is a pointer, kept in data.
type slice struct {
	data     unsafe.Pointer
	len, cap int
}

func sliceOf[E any](s []E) slice { return slice{unsafe.Pointer(unsafe.SliceData(s)), len(s), cap(s)} }

func typed[E any](s slice) []E { return unsafe.Slice((*E)(s.data), s.cap)[:s.len] }

// container handles the Go slice or map behind a collection. A map is handled as
// a slice of its entries.
type container struct {
	stride uintptr
	elem   *Binding // nil for bytes
	alloc  func(n int) slice
	clone  func(s slice) slice
	// For maps only: flatten sorts the entries into the memory of buf.
	flatten func(m unsafe.Pointer, buf slice) slice
	build   func(entries slice) unsafe.Pointer
	wipe    func(entries slice)
}

func newContainer[E any](elem *Binding) *container {
	var e E
	return &container{
		stride: unsafe.Sizeof(e), elem: elem,
		alloc: func(n int) slice { return sliceOf(make([]E, n)) },
		clone: func(s slice) slice { return sliceOf(slices.Clip(slices.Clone(typed[E](s)))) },
	}
}

func (c *container) at(s slice, i int) unsafe.Pointer { return unsafe.Add(s.data, uintptr(i)*c.stride) }

// store sets the slice or map at p to what wrap gave.
func (c *container) store(p unsafe.Pointer, s slice) {
	if c.build == nil {
		*(*slice)(p) = s
	} else {
		*(*unsafe.Pointer)(p) = s.data
	}
}

// wrap turns elements into what store takes.
func (c *container) wrap(elements slice) slice {
	if c.build == nil {
		return elements
	}
	return slice{data: c.build(elements)}
}

// BytesSpec describes a field that is a []byte.
func BytesSpec(name string, most int) Spec {
	f, err := schema.NewCollection(name, schema.Bytes, most, nil)
	return Spec{Field: f, Err: err, container: newContainer[byte](nil)}
}

// ListSpec describes a field that is a []E.
func ListSpec[E any](name string, most int, fields []Spec) Spec {
	return collectionSpec[E](name, schema.List, most, fields)
}

type entry[K cmp.Ordered, V any] struct {
	key   K
	value V
}

// keyName is the name of a map's key among the fields of its entries.
const keyName = "[key]"

// MapSpec describes a field that is a map[K]V.
func MapSpec[K cmp.Ordered, V any](name string, most int, key Spec, fields []Spec) Spec {
	key.Name = keyName
	all := []Spec{key}
	for _, f := range fields {
		f.Place = f.Within(Place{offset: unsafe.Offsetof(entry[K, V]{}.value)})
		all = append(all, f)
	}
	s := collectionSpec[entry[K, V]](name, schema.Map, most, all)
	if key.Clamp && s.Err == nil {
		s.Err = errors.New("a map's key cannot be clamped")
	}
	s.container.flatten = func(m unsafe.Pointer, buf slice) slice {
		entries := typed[entry[K, V]](buf)[:0]
		for k, v := range *(*map[K]V)(unsafe.Pointer(&m)) {
			entries = append(entries, entry[K, V]{k, v})
		}
		slices.SortFunc(entries, func(a, b entry[K, V]) int { return cmp.Compare(a.key, b.key) })
		return sliceOf(entries)
	}
	s.container.wipe = func(entries slice) { clear(typed[entry[K, V]](entries)) }
	s.container.build = func(entries slice) unsafe.Pointer {
		m := make(map[K]V, entries.len)
		for _, e := range typed[entry[K, V]](entries) {
			m[e.key] = e.value
		}
		return *(*unsafe.Pointer)(unsafe.Pointer(&m))
	}
	return s
}

func collectionSpec[E any](name string, typ schema.Type, most int, fields []Spec) Spec {
	elem, err := Bind(name, fields)
	if err == nil {
		elem, err = elem.Rebind(elem.Spilled())
	}
	for i := 0; err == nil && i < len(fields); i++ {
		if fields[i].Default != nil && elem.Fields[i].Default == nil {
			err = fmt.Errorf("field %q: a long string in an element cannot have a default", fields[i].Name)
		}
	}
	f, invalid := schema.NewCollection(name, typ, most, elem.Layout)
	return Spec{Field: f, Err: cmp.Or(err, invalid), container: newContainer[E](elem)}
}
