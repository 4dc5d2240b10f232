package transcript

import (
	"cmp"
	"fmt"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/wire"
)

// record is the one Go struct behind every definition. Each field takes the next
// free slot for its type.
type record struct {
	floats   [12]float32
	quats    [2]wire.Quat
	ints     [8]int64
	uints    [2]uint64
	doubles  [2]float64
	bools    [8]bool
	strings  [4]string
	keys     [9]replicate.Key
	bytes    [2][]byte
	lists    [3][]record
	intMaps  [2]map[int64]record
	uintMaps [2]map[uint64]record
	textMaps [2]map[string]record
}

// pool names one of a record's arrays.
type pool uint8

const (
	floats pool = iota
	quats
	ints
	uints
	doubles
	bools
	texts
	keys
	byteStrings
	lists
	intMaps
	uintMaps
	textMaps
	pools
)

func (p pool) size() int {
	var r record
	return [pools]int{
		len(r.floats), len(r.quats), len(r.ints), len(r.uints), len(r.doubles), len(r.bools), len(r.strings),
		len(r.keys), len(r.bytes), len(r.lists), len(r.intMaps), len(r.uintMaps), len(r.textMaps),
	}[p]
}

func (f *field) pool() pool {
	if f.typ == mapType {
		return [...]pool{ints: intMaps, uints: uintMaps, texts: textMaps}[f.elem[0].pool()]
	}
	return [...]pool{
		floatType: floats, angleType: floats, rotationType: quats, intType: ints, boolType: bools, stringType: texts, refType: keys,
		int64Type: ints, uint64Type: uints, float64Type: doubles, longStringType: texts, bytesType: byteStrings, listType: lists,
	}[f.typ]
}

// slot is a field with its place in a record.
type slot struct {
	field
	in      pool
	at      int
	key     layout // a map's, as a record's only field
	element layout // a list's, or a map's without its key
}

// layout places the fields of a definition or an element.
type layout []slot

func newLayout(fields []field) (l layout, err error) {
	var used [pools]int
	for _, f := range fields {
		s := slot{field: f, in: f.pool()}
		s.at = used[s.in]
		used[s.in]++
		switch {
		case s.at == s.in.size():
			err = fmt.Errorf("field %q: a transcript's record has no room for another of its type", f.name)
		case f.typ == listType:
			s.element, err = newLayout(f.elem)
		case f.typ == mapType:
			s.key = layout{{field: f.elem[0], in: f.elem[0].pool()}}
			s.element, err = newLayout(f.elem[1:])
		}
		if err != nil {
			return nil, err
		}
		l = append(l, s)
	}
	return l, nil
}

func (l layout) fields() (all []replicate.Field[record]) {
	for i := range l {
		all = append(all, l[i].marked(l[i].plain()))
	}
	return all
}

func (s *slot) plain() replicate.Field[record] {
	switch s.in {
	case floats:
		at := func(r *record) *float32 { return &r.floats[s.at] }
		if s.typ == angleType {
			return replicate.Angle(s.name, at, s.bits)
		}
		return replicate.Float(s.name, at, s.lo, s.hi, s.step)
	case quats:
		return replicate.Rotation(s.name, func(r *record) *wire.Quat { return &r.quats[s.at] }, s.bits)
	case ints:
		return integer(&s.field, func(r *record) *int64 { return &r.ints[s.at] })
	case uints:
		return replicate.Int64(s.name, func(r *record) *uint64 { return &r.uints[s.at] })
	case doubles:
		return replicate.Float64(s.name, func(r *record) *float64 { return &r.doubles[s.at] })
	case bools:
		return replicate.Bool(s.name, func(r *record) *bool { return &r.bools[s.at] })
	case texts:
		return replicate.String(s.name, func(r *record) *string { return &r.strings[s.at] }, s.most)
	case keys:
		return replicate.Ref(s.name, func(r *record) *replicate.Key { return &r.keys[s.at] })
	case byteStrings:
		return replicate.Bytes(s.name, func(r *record) *[]byte { return &r.bytes[s.at] }, s.most)
	case lists:
		return replicate.List(s.name, func(r *record) *[]record { return &r.lists[s.at] }, s.most, s.element.fields()...)
	case intMaps:
		return mapOf(s, func(r *record) *map[int64]record { return &r.intMaps[s.at] }, integer(&s.elem[0], replicate.Self[int64]))
	case uintMaps:
		return mapOf(s, func(r *record) *map[uint64]record { return &r.uintMaps[s.at] }, replicate.Int64("", replicate.Self[uint64]))
	}
	return mapOf(s, func(r *record) *map[string]record { return &r.textMaps[s.at] }, replicate.String("", replicate.Self[string], s.elem[0].most))
}

func integer[T any](f *field, at func(*T) *int64) replicate.Field[T] {
	if f.typ == int64Type {
		return replicate.Int64(f.name, at)
	}
	return replicate.Int(f.name, at, f.min, f.max)
}

func mapOf[K cmp.Ordered](s *slot, at func(*record) *map[K]record, key replicate.Field[K]) replicate.Field[record] {
	return replicate.Map(s.name, at, s.most, key, s.element.fields()...)
}

func (s *slot) marked(f replicate.Field[record]) replicate.Field[record] {
	if s.axis != 0 {
		f = f.Axis(s.axis)
	}
	switch s.access {
	case ownerOnly:
		f = f.OwnerOnly()
	case groupOnly:
		f = f.GroupOnly()
	}
	if s.stepped {
		f = f.Stepped()
	}
	if s.fallback != "" {
		from, _ := layout{*s}.parse(s.fallback) // this package wrote the text
		f = f.Default(from)
	}
	return f
}
