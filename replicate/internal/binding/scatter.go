package binding

import (
	"unsafe"

	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// This file turns collections back into slices and maps.

// Unpack gives *value slices and maps of its own, from the collections of a state.
func Unpack[T any](b *Binding, value *T, cs schema.Collections) {
	b.unpack(unsafe.Pointer(value), cs, false)
}

// Share is Unpack, but makes each slice or map only once, and hands that to every
// caller. It is for one goroutine.
func Share[T any](b *Binding, value *T, cs schema.Collections) {
	b.unpack(unsafe.Pointer(value), cs, true)
}

func (b *Binding) unpack(value unsafe.Pointer, cs schema.Collections, share bool) {
	for i := range b.collections {
		f := &b.collections[i]
		p, c := unsafe.Add(value, f.offset), cs.At(f.Word)
		switch {
		case f.container == nil && c == nil:
			*(*string)(p) = ""
		case f.container == nil:
			*(*string)(p) = c.Text
		case c == nil:
			f.container.store(p, slice{})
		case !share:
			f.container.store(p, f.container.unpack(c, false))
		default:
			f.container.store(p, f.container.share(c))
		}
	}
}

func (c *container) unpack(from *schema.Collection, share bool) slice {
	s := c.alloc(from.Len)
	if c.elem == nil {
		copy(typed[byte](s), from.Text)
		return s
	}
	for i := range from.Len {
		state, nested := from.Element(c.elem.Layout, i)
		c.elem.restore(c.at(s, i), state, schema.AllFields, nil)
		c.elem.unpack(c.at(s, i), nested, share)
	}
	return c.wrap(s)
}

// decoded is a collection's form in Go.
type decoded struct {
	as    *container
	value slice
}

func (c *container) share(from *schema.Collection) slice {
	d, _ := from.Decoded.(*decoded)
	if d == nil || d.as != c {
		d = &decoded{c, c.unpack(from, true)}
		from.Decoded = d
	}
	return d.value
}
