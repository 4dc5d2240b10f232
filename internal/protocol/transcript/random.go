package transcript

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/wire"
)

// dice makes random schemas and values.
type dice struct {
	*rand.Rand
	living []replicate.Key // for references
}

func (d *dice) chance(p float64) bool { return d.Float64() < p }

func oneOf[T any](d *dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// role says what a record may hold.
type role struct {
	fields        int // the most
	refs, private bool
	depth         int // to which collections may lie
}

func (d *dice) description() (s description) {
	s.version = oneOf[uint32](d, 0, 0, 7, math.MaxUint32)
	s.oldest = oneOf(d, 0, s.version)
	for i := range 1 + d.IntN(4) {
		k := definition{name: fmt.Sprint("kind", i)}
		if i == 0 || d.chance(0.7) {
			k.fields = d.axes()
		}
		k.fields = d.fields(k.fields, role{fields: oneOf(d, 1, 3, 7), refs: true, private: true, depth: oneOf(d, 0, 0, 1, 2, 4)})
		s.kinds = append(s.kinds, k)
	}
	message := func(name string, i int, refs bool) definition {
		return definition{name: fmt.Sprint(name, i), fields: d.fields(nil, role{fields: 3, refs: refs, depth: d.IntN(3)})}
	}
	for i := range d.IntN(4) {
		e := message("event", i, true)
		e.reliable = d.chance(0.6)
		s.events = append(s.events, e)
	}
	for i := range d.IntN(4) {
		c := message("call", i, true)
		if d.chance(0.6) {
			c.reply = new(message("reply", i, true))
		}
		s.calls = append(s.calls, c)
	}
	for i := range d.IntN(4) {
		p := message("payload", i, false)
		p.upload, p.most = d.chance(0.5), oneOf(d, 1, 100, 3000, replicate.MaxPayload)
		s.payloads = append(s.payloads, p)
	}
	if d.chance(0.6) {
		s.input = &definition{name: "input", fields: d.fields(nil, role{fields: 3, refs: true})}
	}
	return s
}

// worldSize is how far a position may lie from the origin, on each axis.
const worldSize = 40

func (d *dice) axes() (fields []field) {
	for _, axis := range oneOf(d, []replicate.Axis{replicate.X, replicate.Z}, []replicate.Axis{replicate.Z, replicate.Y, replicate.X}) {
		step := oneOf(d, 0.25, 0.0625, 0.01, 1.0/1024)
		fields = append(fields, field{name: fmt.Sprint("axis", axis), typ: floatType, lo: -worldSize, hi: worldSize, step: step, axis: axis})
	}
	return fields
}

// fields appends as many as a record has room for.
func (d *dice) fields(fields []field, r role) []field {
	for i := range d.IntN(r.fields + 1) {
		f := d.field(r)
		f.name = fmt.Sprint("f", i)
		if r.private {
			f.access = oneOf(d, public, public, public, ownerOnly, groupOnly)
		}
		if f.typ < longStringType && f.typ != refType && f.most <= 32 && d.chance(0.2) {
			alone := layout{{field: f, in: f.pool()}}
			f.fallback = alone.format(new(d.record(alone)))
		}
		if _, err := newLayout(append(fields, f)); err == nil {
			fields = append(fields, f)
		}
	}
	return fields
}

// The floats' bounds are exact in 32 bits, so that rounding keeps a value within them.
var (
	floatRanges = [][3]float64{
		{-100, 100, 0.01}, {0, 1, 1.0 / 255}, {-1000, 1000, 0.125}, {-1e6, 1e6, 0.001}, {-1 << 21, 1<<21 - 1, 1.0 / 1024},
		{5, 5, 1}, {0, 1, 1}, {10, 20, 0.3}, {-0.75, 8.25, 0.5}, {1e6, 1e6 + 64, 0.0625}, {-3e9, 3e9, 1000}, {0, 1.0 / 1024, 1e-9},
	}
	intRanges = [][2]int64{
		{0, 3}, {0, 15}, {0, 16}, {7, 7}, {-100, 100}, {0, 9999}, {math.MinInt32, math.MaxInt32}, {0, math.MaxUint32},
		{math.MinInt64, math.MinInt64 + 1000}, {math.MaxInt64 - 5, math.MaxInt64},
	}
)

func (d *dice) field(r role) field {
	types := []fieldType{floatType, floatType, floatType, angleType, angleType, rotationType, intType, intType, boolType, stringType, int64Type, uint64Type, float64Type}
	if r.refs {
		types = append(types, refType, refType)
	}
	if r.depth > 0 {
		types = append(types, longStringType, bytesType, listType, listType, listType, mapType, mapType)
	}
	return d.fieldOf(oneOf(d, types...), r)
}

func (d *dice) fieldOf(typ fieldType, r role) field {
	f := field{typ: typ, stepped: typ <= rotationType && d.chance(0.15)}
	switch inner := (role{fields: 3, depth: r.depth - 1}); typ {
	case floatType:
		scale := oneOf(d, floatRanges...)
		f.lo, f.hi, f.step = scale[0], scale[1], scale[2]
	case angleType, rotationType:
		f.bits = oneOf(d, 2, 3, 8, 10, 12, 16, 17, 24)
	case intType:
		bounds := oneOf(d, intRanges...)
		f.min, f.max = bounds[0], bounds[1]
	case stringType:
		f.most = oneOf(d, 1, 5, 8)
	case longStringType, bytesType:
		f.most = oneOf(d, 40, 300, 1500)
	case listType:
		f.most, f.elem = oneOf(d, 1, 4, 12, 60), d.fields(nil, inner)
	case mapType:
		key := d.fieldOf(oneOf(d, intType, int64Type, uint64Type, stringType, longStringType), role{})
		f.most, f.elem = oneOf(d, 1, 4, 12), append([]field{key}, d.fields(nil, inner)...)
	}
	return f
}

func (d *dice) record(l layout) (r record) {
	for i := range l {
		d.change(&l[i], &r)
	}
	return r
}

// change gives a plain field a new value, or edits a collection.
func (d *dice) change(s *slot, r *record) {
	switch s.in {
	case floats:
		r.floats[s.at] = d.float(&s.field)
	case quats:
		r.quats[s.at] = wire.Quat{X: d.component(), Y: d.component(), Z: d.component(), W: d.component()}
	case ints:
		r.ints[s.at] = d.int(&s.field, r.ints[s.at])
	case uints:
		r.uints[s.at] = oneOf(d, 0, math.MaxUint64, r.uints[s.at]+1, d.Uint64())
	case doubles:
		r.doubles[s.at] = oneOf(d, 0, 0.1, -math.MaxFloat64, math.SmallestNonzeroFloat64, 1e21, d.NormFloat64())
	case bools:
		r.bools[s.at] = d.chance(0.5)
	case texts:
		r.strings[s.at] = string(splice(d, []byte(r.strings[s.at]), s.most, d.letter))
	case keys:
		r.keys[s.at] = d.key()
	case byteStrings:
		r.bytes[s.at] = splice(d, r.bytes[s.at], s.most, func() byte { return oneOf(d, d.letter(), d.letter(), byte(d.Uint32())) })
	case lists:
		d.changeList(s, &r.lists[s.at])
	case intMaps:
		changeMap(d, s, &r.intMaps[s.at], func(key record) int64 { return key.ints[0] })
	case uintMaps:
		changeMap(d, s, &r.uintMaps[s.at], func(key record) uint64 { return key.uints[0] })
	case textMaps:
		changeMap(d, s, &r.textMaps[s.at], func(key record) string { return key.strings[0] })
	}
}

func (d *dice) changeOne(l layout, r *record) {
	if len(l) > 0 {
		d.change(&l[d.IntN(len(l))], r)
	}
}

func (d *dice) key() replicate.Key {
	if len(d.living) == 0 || d.chance(0.1) {
		return 0
	}
	return oneOf(d, d.living...)
}

func (d *dice) letter() byte { return byte('a' + d.IntN(26)) }

func (d *dice) component() float32 { return oneOf(d, 0, 0.5, -0.5, float32(d.NormFloat64())) }

func (d *dice) float(f *field) float32 {
	if f.typ == angleType {
		return float32(d.NormFloat64() * oneOf(d, 1.0, 3, 100))
	}
	v := f.lo + (f.hi-f.lo)*d.Float64()
	half := (math.Floor(v/f.step) + 0.5) * f.step
	return float32(min(max(oneOf(d, v, v, v, v, half, half, f.lo, f.hi), f.lo), f.hi))
}

func (d *dice) int(f *field, was int64) int64 {
	if f.typ == int64Type {
		return oneOf(d, math.MinInt64, math.MaxInt64, was-1, int64(d.Uint64()))
	}
	return min(max(oneOf(d, was+1, was-2, f.min, f.max, f.min+d.Int64N(f.max-f.min+1)), f.min), f.max)
}

// splice replaces a run of elements, usually short, with another.
func splice[E any](d *dice, list []E, most int, fresh func() E) []E {
	at := d.IntN(len(list) + 1)
	rest := len(list) - at
	list = slices.Delete(list, at, at+min(oneOf(d, 0, 0, 1, 2, rest), rest))
	added := min(oneOf(d, 0, 1, 1, 3), most-len(list))
	if d.chance(0.04) {
		added = most - len(list)
	}
	for range added {
		list = slices.Insert(list, at, fresh())
	}
	return list
}

func (d *dice) changeList(s *slot, list *[]record) {
	if len(*list) > 0 && d.chance(0.5) {
		d.changeOne(s.element, &(*list)[d.IntN(len(*list))])
	} else {
		*list = splice(d, *list, s.most, func() record { return d.record(s.element) })
	}
}

func changeMap[K cmp.Ordered](d *dice, s *slot, m *map[K]record, keyOf func(record) K) {
	if *m == nil {
		*m = map[K]record{}
	}
	if len(*m) == 0 || len(*m) < s.most && d.chance(0.4) {
		(*m)[keyOf(d.record(s.key))] = d.record(s.element)
		return
	}
	key := oneOf(d, slices.Sorted(maps.Keys(*m))...)
	if value := (*m)[key]; d.chance(0.6) {
		d.changeOne(s.element, &value)
		(*m)[key] = value
	} else {
		delete(*m, key)
	}
}
