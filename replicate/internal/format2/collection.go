package format2

import (
	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// A collection travels as the edits that turn a baseline, which may be empty, into
// it. Each edit keeps some elements, and then replaces some by others. Those that
// pair up are coded as differences, and the rest of the new ones whole.

const keepOrder = 3

// MaxCollectionBits bounds the collections of a layout, coded against empty ones.
func MaxCollectionBits(l *schema.Layout) (size codec.Bits) {
	for _, f := range l.Collections {
		each := codec.Bits(8)
		if f.Elem != nil {
			each = MaxValueBits(f.Elem)
		}
		size += 3 + codec.GolombBits(0, keepOrder) + 1 + codec.GolombBits(uint64(f.Max), 0) + codec.Bits(f.Max)*each
	}
	return size
}

// MaxValueBits bounds a whole state with its collections.
func MaxValueBits(l *schema.Layout) codec.Bits { return codec.MaxStateBits(l) + MaxCollectionBits(l) }

// WriteCollections writes the collections of next that sh shows, against those of
// base. It gives up, and reports false, once w holds more than limit.
func WriteCollections(w *wire.Writer, l *schema.Layout, sh schema.Shape, base, next schema.Collections, limit codec.Bits) bool {
	for i, f := range l.Collections {
		if !sh.Has(f.Need) {
			continue
		}
		changed := !base.At(i).Equal(next.At(i))
		w.Bool(changed)
		if changed {
			d := differ{elem: f.Elem, old: base.At(i), new: next.At(i)}
			d.write(w, limit)
		}
	}
	return codec.Written(w) <= limit
}

func (d *differ) write(w *wire.Writer, limit codec.Bits) {
	d.trim()
	for e, ok := d.next(); ok && codec.Written(w) <= limit; e, ok = d.next() {
		w.Bool(true)
		w.Golomb(uint64(e.keep), keepOrder)
		w.Golomb(uint64(e.removed), 0)
		w.Golomb(uint64(e.added), 0)
		for n := 0; n < e.added && codec.Written(w) <= limit; n++ {
			switch {
			case d.elem == nil:
				w.Bits(uint64(d.new.Text[e.new+n]), 8)
			case n < e.removed:
				d.writeChanged(w, e.old+n, e.new+n, limit)
			default:
				state, nested := d.new.Element(d.elem, e.new+n)
				codec.WriteState(w, d.elem, state, 0)
				WriteCollections(w, d.elem, 0, nil, nested, limit)
			}
		}
	}
	w.Bool(false)
}

func (d *differ) writeChanged(w *wire.Writer, i, j int, limit codec.Bits) {
	from, fromNested := d.old.Element(d.elem, i)
	state, nested := d.new.Element(d.elem, j)
	for k := range d.elem.Lanes {
		n := &d.elem.Lanes[k]
		changed := n.Differs(state, from)
		w.Bool(changed)
		if changed {
			codec.WriteLane(w, n, state)
		}
	}
	WriteCollections(w, d.elem, 0, fromNested, nested, limit)
}

// ReadCollections reads what WriteCollections wrote. Those that sh hides are empty,
// and those that have not changed are the very ones of base.
func ReadCollections(r *codec.Reader, l *schema.Layout, sh schema.Shape, base schema.Collections) schema.Collections {
	cs, copied := base.Shown(l, sh), false
	for i, f := range l.Collections {
		if changed := sh.Has(f.Need) && r.Bool(); changed {
			if !copied {
				cs, copied = append(make(schema.Collections, 0, len(l.Collections)), cs...)[:len(l.Collections)], true
			}
			cs[i] = readCollection(r, f, cs[i])
		}
		r.Mark(l, codec.FirstCollection+codec.Part(i))
	}
	return cs
}

// patcher builds a collection from a baseline and its edits.
type patcher struct {
	field *schema.Field
	old   *schema.Collection
	used  int // elements of old
	built schema.Collection
	text  []byte
}

func readCollection(r *codec.Reader, f *schema.Field, old *schema.Collection) *schema.Collection {
	p := patcher{field: f, old: old}
	for more := r.Bool(); more && r.OK(); more = r.Bool() {
		p.keep(r, int(r.Count(keepOrder, uint64(old.Length()-p.used))))
		removed := int(r.Count(0, uint64(old.Length()-p.used)))
		added := int(r.Count(0, uint64(f.Max)))
		added = p.grow(r, added)
		for n := 0; n < added && r.OK(); n++ {
			p.readElement(r, n, n < removed)
		}
		p.used += removed
	}
	p.keep(r, old.Length()-p.used)
	if p.built.Len == 0 || !r.OK() {
		return nil
	}
	return &schema.Collection{Len: p.built.Len, Words: p.built.Words, Nested: p.built.Nested, Text: string(p.text)}
}

// grow counts n more elements and returns n, or refuses them and returns 0.
func (p *patcher) grow(r *codec.Reader, n int) int {
	each := int64(1)
	if elem := p.field.Elem; elem != nil {
		each = int64(4*max(elem.Width, 1) + 8*len(elem.Collections))
	}
	r.Spend(int64(n) * each)
	if p.built.Len+n > int(p.field.Max) {
		r.Fail("a collection is too long")
	}
	if !r.OK() {
		return 0
	}
	p.built.Len += n
	return n
}

func (p *patcher) keep(r *codec.Reader, n int) {
	n = p.grow(r, n)
	if n == 0 {
		return
	}
	from, to := p.used, p.used+n
	p.used = to
	if elem := p.field.Elem; elem == nil {
		p.text = append(p.text, p.old.Text[from:to]...)
	} else {
		p.built.Words = append(p.built.Words, p.old.Words[from*elem.Width:to*elem.Width]...)
		p.built.Nested = append(p.built.Nested, p.old.Nested[from*len(elem.Collections):to*len(elem.Collections)]...)
	}
}

// readElement reads the n'th new element of an edit.
func (p *patcher) readElement(r *codec.Reader, n int, paired bool) {
	elem := p.field.Elem
	if elem == nil {
		p.text = append(p.text, byte(r.Bits(8)))
		return
	}
	var state []uint32
	var nested schema.Collections
	p.built.Words, state = sliceutil.Extend(p.built.Words, elem.Width)
	if paired {
		var from []uint32
		from, nested = p.old.Element(elem, p.used+n)
		copy(state, from)
		for k := range elem.Lanes {
			if changed := r.Bool(); changed {
				codec.ReadLane(r, &elem.Lanes[k], state)
			}
		}
	} else {
		codec.ReadState(r, elem, state, 0)
	}
	nested = ReadCollections(r, elem, 0, nested)
	for i := range elem.Collections {
		p.built.Nested = append(p.built.Nested, nested.At(i))
	}
}
