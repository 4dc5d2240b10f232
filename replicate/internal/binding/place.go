package binding

import (
	"errors"
	"strings"
	"unsafe"

	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Place is where a field lies in a Go struct. Values are reached by offsets, found
// and checked once, because a value whose address is passed to a function value
// escapes to the heap.
type Place struct {
	offset, size uintptr
	signed       bool // integers only
}

// PlaceOf returns where in T the field that at addresses lies.
func PlaceOf[T, F any](at func(*T) *F) (p Place, err error) {
	outside := errors.New("its function must return an address inside the struct")
	defer func() {
		if recover() != nil {
			err = outside
		}
	}()
	value := new(T)
	f := at(value)
	p = Place{offset: uintptr(unsafe.Pointer(f)) - uintptr(unsafe.Pointer(value)), size: unsafe.Sizeof(*f)}
	if size := unsafe.Sizeof(*value); p.offset > size || p.size > size-p.offset {
		return Place{}, outside
	}
	return p, nil
}

// Signed returns the place of an integer that has a sign, or has none.
func (p Place) Signed(signed bool) Place {
	p.signed = signed
	return p
}

// Within returns the place in a larger struct, where its own struct lies at outer.
func (p Place) Within(outer Place) Place {
	p.offset += outer.offset
	return p
}

// holds reports whether the place, which is an integer's, can hold both bounds.
func (p Place) holds(lo int64, hi uint64) bool {
	width := 8 * p.size
	if p.signed {
		return lo >= -1<<(width-1) && hi < 1<<(width-1)
	}
	return lo >= 0 && hi>>width == 0
}

func bytesAt(p unsafe.Pointer, size uintptr) string { return unsafe.String((*byte)(p), size) }

func (p *Place) isZero(value unsafe.Pointer) bool {
	return strings.Trim(bytesAt(unsafe.Add(value, p.offset), p.size), "\x00") == ""
}

func (p Place) overlaps(other Place) bool {
	return p.offset < other.offset+other.size && other.offset < p.offset+p.size
}

func (p *Place) loadInt(at unsafe.Pointer) int64 {
	var v uint64
	switch p.size {
	case 1:
		v = uint64(*(*uint8)(at))
	case 2:
		v = uint64(*(*uint16)(at))
	case 4:
		v = uint64(*(*uint32)(at))
	default:
		v = *(*uint64)(at)
	}
	if p.signed {
		return schema.SignExtend(v, uint8(8*p.size))
	}
	return int64(v) // past MaxInt64 it turns negative, and so out of range
}

func (p *Place) storeInt(at unsafe.Pointer, v int64) {
	switch p.size {
	case 1:
		*(*uint8)(at) = uint8(v)
	case 2:
		*(*uint16)(at) = uint16(v)
	case 4:
		*(*uint32)(at) = uint32(v)
	default:
		*(*int64)(at) = v
	}
}

// Alike reports whether the plain fields of two values are the same, byte for byte.
func Alike[T any](b *Binding, x, y *T) bool {
	for i := range b.fields {
		f := &b.fields[i]
		p, q := unsafe.Add(unsafe.Pointer(x), f.offset), unsafe.Add(unsafe.Pointer(y), f.offset)
		if f.size == 4 && *(*uint32)(p) != *(*uint32)(q) || f.size != 4 && bytesAt(p, f.size) != bytesAt(q, f.size) {
			return false
		}
	}
	return true
}
