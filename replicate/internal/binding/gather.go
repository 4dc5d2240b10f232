package binding

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// This file turns a struct's slices and maps into collections.

// Workspace lets Gather and Same work without allocating. The zero value is ready.
type Workspace struct {
	levels  [schema.MaxDepth + 1]level
	entries map[*container]*[2]slice // for flattening maps
}

type level struct {
	words  []uint32
	nested []*schema.Collection
}

// elements returns the slice at p, or the entries of the map there, in one of two buffers.
func (w *Workspace) elements(c *container, p unsafe.Pointer, buffer int) slice {
	if c.flatten == nil {
		return *(*slice)(p)
	}
	if w.entries[c] == nil {
		if w.entries == nil {
			w.entries = map[*container]*[2]slice{}
		}
		w.entries[c] = new([2]slice)
	}
	buf := &w.entries[c][buffer]
	*buf = c.flatten(*(*unsafe.Pointer)(p), *buf)
	return *buf
}

// release must follow elements, so that its buffers keep nothing of the game's alive.
func (w *Workspace) release(c *container) {
	if c.flatten == nil {
		return
	}
	for i, buf := range w.entries[c] {
		c.wipe(buf)
		w.entries[c][i].len = 0
	}
}

// Gather returns the collections of *value. Whatever is as it was in before stays
// the same pointer, and if all is, it returns before and allocates nothing.
func Gather[T any](b *Binding, w *Workspace, value *T, before schema.Collections) (schema.Collections, error) {
	top := &w.levels[0]
	top.nested = sliceutil.Resized(top.nested, len(b.Collections))
	defer clear(top.nested)
	if err := b.gather(w, 1, top.nested, unsafe.Pointer(value), before); err != nil {
		return nil, err
	}
	if before.SameShown(top.nested, b.Layout, schema.AllFields) {
		return before, nil
	}
	return slices.Clone(top.nested), nil
}

func (b *Binding) gather(w *Workspace, depth int, into schema.Collections, value unsafe.Pointer, before schema.Collections) (err error) {
	clear(into)
	for i := 0; i < len(b.collections) && err == nil; i++ {
		f := &b.collections[i]
		p := unsafe.Add(value, f.offset)
		if f.Elem == nil {
			into[f.Word], err = f.gatherText(b.Name, p, before.At(f.Word))
		} else {
			into[f.Word], err = f.gatherElements(b.Name, w, depth, w.elements(f.container, p, 0), before.At(f.Word))
			w.release(f.container)
		}
	}
	return err
}

func (f *boundField) gatherText(name string, p unsafe.Pointer, before *schema.Collection) (*schema.Collection, error) {
	var text string
	if f.Type == schema.Bytes {
		text = bytesAt((*slice)(p).data, uintptr((*slice)(p).len))
	} else {
		text = *(*string)(p)
	}
	switch text, err := f.fit(name, text); {
	case text == "":
		return nil, err
	case before != nil && before.Text == text:
		return before, nil
	default:
		return &schema.Collection{Len: len(text), Text: strings.Clone(text)}, nil
	}
}

func (f *boundField) gatherElements(name string, w *Workspace, depth int, s slice, before *schema.Collection) (*schema.Collection, error) {
	if s.len > int(f.Max) {
		return nil, outOfRange(name, f, "%d long, want at most %d", s.len, f.Max)
	}
	if s.len == 0 {
		return nil, nil
	}
	elem, room := f.container.elem, &w.levels[depth]
	room.words, room.nested = sliceutil.Resized(room.words, s.len*elem.Width), sliceutil.Resized(room.nested, s.len*len(elem.Collections))
	defer clear(room.nested)
	draft := schema.Collection{Len: s.len, Words: room.words, Nested: room.nested}
	for i := range s.len {
		state, nested := draft.Element(elem.Layout, i)
		err := elem.quantize(state, f.container.at(s, i))
		if err == nil && len(nested) > 0 {
			var was schema.Collections
			if i < before.Length() {
				_, was = before.Element(elem.Layout, i)
			}
			err = elem.gather(w, depth+1, nested, f.container.at(s, i), was)
		}
		if err != nil {
			return nil, fmt.Errorf("%w, in element %d of %s.%s", err, i, name, f.Name)
		}
	}
	if draft.Equal(before) {
		return before, nil
	}
	return &schema.Collection{Len: s.len, Words: slices.Clone(draft.Words), Nested: slices.Clone(draft.Nested)}, nil
}

// Keep sets *kept to *value, with copies of its slices and maps. Where *kept
// already has an equal one, that stays, and nothing is allocated.
func Keep[T any](b *Binding, w *Workspace, kept, value *T) {
	next := *value
	for i := range b.collections {
		f := &b.collections[i]
		if f.container == nil {
			continue
		}
		old, p := unsafe.Add(unsafe.Pointer(kept), f.offset), unsafe.Add(unsafe.Pointer(&next), f.offset)
		if f.container.same(w, old, p) {
			f.container.store(p, f.container.load(old))
		} else {
			f.container.detach(p)
		}
	}
	*kept = next
}

// Detach gives *value copies of its slices and maps.
func Detach[T any](b *Binding, value *T) { b.detach(unsafe.Pointer(value)) }

func (b *Binding) detach(value unsafe.Pointer) {
	for i := range b.collections {
		if f := &b.collections[i]; f.container != nil {
			f.container.detach(unsafe.Add(value, f.offset))
		}
	}
}

// load returns the slice or map at p, as store takes it.
func (c *container) load(p unsafe.Pointer) slice {
	if c.build == nil {
		return *(*slice)(p)
	}
	return slice{data: *(*unsafe.Pointer)(p)}
}

// copied returns a shallow copy of the elements of the slice or map at p.
func (c *container) copied(p unsafe.Pointer) slice {
	if c.flatten == nil {
		return c.clone(*(*slice)(p))
	}
	return c.flatten(*(*unsafe.Pointer)(p), slice{})
}

func (c *container) detach(p unsafe.Pointer) {
	if c.load(p).data == nil {
		return
	}
	s := c.copied(p)
	for i := 0; c.elem != nil && c.elem.hasCollections && i < s.len; i++ {
		c.elem.detach(c.at(s, i))
	}
	c.store(p, c.wrap(s))
}

// same reports whether the slices or maps at p and q hold the same bytes.
func (c *container) same(w *Workspace, p, q unsafe.Pointer) bool {
	a, b := w.elements(c, p, 0), w.elements(c, q, 1)
	defer w.release(c)
	switch {
	case a.len != b.len || (c.load(p).data == nil) != (c.load(q).data == nil):
		return false
	case c.elem == nil || !c.elem.hasCollections:
		size := uintptr(a.len) * c.stride
		return bytesAt(a.data, size) == bytesAt(b.data, size)
	}
	for i := range a.len {
		if !c.elem.same(w, c.at(a, i), c.at(b, i), c.stride) {
			return false
		}
	}
	return true
}

// same compares two structs: their slices and maps by content, and the rest by bytes.
func (b *Binding) same(w *Workspace, x, y unsafe.Pointer, size uintptr) bool {
	xs, ys, from := bytesAt(x, size), bytesAt(y, size), uintptr(0)
	for i := range b.collections {
		f := &b.collections[i]
		if f.container == nil {
			continue
		}
		if xs[from:f.offset] != ys[from:f.offset] || !f.container.same(w, unsafe.Add(x, f.offset), unsafe.Add(y, f.offset)) {
			return false
		}
		from = f.offset + f.size
	}
	return xs[from:] == ys[from:]
}

func (b *Binding) roundCollections(value unsafe.Pointer) (err error) {
	for i := 0; i < len(b.collections) && err == nil; i++ {
		f := &b.collections[i]
		p := unsafe.Add(value, f.offset)
		switch c := f.container; {
		case c == nil:
			*(*string)(p), err = f.fit(b.Name, *(*string)(p))
		case c.elem != nil && c.elem.lossy && c.load(p).data != nil:
			s := c.copied(p)
			for j := 0; j < s.len && err == nil; j++ {
				err = c.elem.round(c.at(s, j))
			}
			c.store(p, c.wrap(s))
		}
	}
	return err
}
