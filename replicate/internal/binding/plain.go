package binding

import (
	"cmp"
	"fmt"
	"math"
	"unicode/utf8"
	"unsafe"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// This file moves a struct's plain fields to and from a state.

// Quantize fills state from *value. On an error, state is partly written.
func Quantize[T any](b *Binding, state []uint32, value *T) error {
	return b.quantize(state, unsafe.Pointer(value))
}

// Restore sets the plain fields of *value that sh shows. It reuses a string that
// the field or known, which is nil or has one for each string lane, already holds.
func Restore[T any](b *Binding, value *T, state []uint32, sh schema.Shape, known []string) {
	b.restore(unsafe.Pointer(value), state, sh, known)
}

// Round gives *value the precision that it has on a client, or fails and leaves it.
// A private field that is zero stays so, as on a client that may not see it.
// Collections that rounding could change are replaced by rounded copies.
func Round[T any](b *Binding, value *T) error {
	rounded := *value
	err := b.round(unsafe.Pointer(&rounded))
	if err == nil {
		*value = rounded
	}
	return err
}

// Close reports whether the smooth fields that sh shows are within a step of each
// other in two values.
func Close[T any](b *Binding, x, y *T, sh schema.Shape, room [2][]uint32) bool {
	for i := range b.fields {
		f := b.fields[i : i+1]
		if !f[0].Smooth() || !sh.Has(f[0].Need) {
			continue
		}
		err := cmp.Or(quantize(b.Name, f, room[0], unsafe.Pointer(x)), quantize(b.Name, f, room[1], unsafe.Pointer(y)))
		if err != nil || f[0].apart(room[0], room[1]) {
			return false
		}
	}
	return true
}

func (f *boundField) apart(a, b []uint32) bool {
	n, first := schema.Lane{Bits: uint8(f.Bits)}, f.Word
	if f.Type == schema.Rotation {
		first++ // the lane that says which component was dropped is not smooth
	}
	for word := first; word < f.Word+f.Span(); word++ {
		if d := n.Distance(a[word], b[word]); d < -1 || d > 1 {
			return true
		}
	}
	return false
}

func (b *Binding) round(value unsafe.Pointer) error {
	var room [64]uint32
	state := sliceutil.Resized(room[:0], b.Width)
	for i := range b.fields {
		f := b.fields[i : i+1]
		if f[0].Need&schema.Access != 0 && f[0].isZero(value) {
			continue
		}
		if err := quantize(b.Name, f, state, value); err != nil {
			return err
		}
		restore(f, value, state, schema.AllFields, nil)
	}
	return b.roundCollections(value)
}

func (b *Binding) quantize(state []uint32, value unsafe.Pointer) error {
	if b.partial {
		copy(state, b.Defaults)
	}
	return quantize(b.Name, b.fields, state, value)
}

func quantize(name string, fields []boundField, state []uint32, value unsafe.Pointer) error {
	for i := range fields {
		f := &fields[i]
		p := unsafe.Add(value, f.offset)
		switch f.Type {
		case schema.Float:
			v := *(*float32)(p)
			if !f.Scale.Contains(v) && (!f.clamp || math.IsNaN(float64(v))) {
				return outOfRange(name, f, "%g, want %g to %g", v, f.Bounds[0], f.Bounds[1])
			}
			state[f.Word] = f.Scale.Encode(v)
		case schema.Angle:
			v := *(*float32)(p)
			if !Finite(v) {
				return outOfRange(name, f, "%g", v)
			}
			state[f.Word] = wire.EncodeAngle(v, f.Bits)
		case schema.Int, schema.Bool:
			v := f.loadInt(p)
			code := uint64(v) - uint64(f.Lo)
			if v < f.Lo || code > uint64(f.Max) || v < 0 && !f.signed {
				if !f.clamp {
					return outOfRange(name, f, "%d, want %d to %d", v, f.Lo, f.Lo+int64(f.Max))
				}
				code = uint64(f.clampInt(v))
			}
			state[f.Word] = uint32(code)
		default:
			if err := quantizeWide(name, f, state[f.Word:][:f.Span()], p); err != nil {
				return err
			}
		}
	}
	return nil
}

// quantizeWide handles the fields of more than one word.
func quantizeWide(name string, f *boundField, words []uint32, p unsafe.Pointer) error {
	switch f.Type {
	case schema.Rotation:
		q := *(*wire.Quat)(p)
		if !Finite(q.X) || !Finite(q.Y) || !Finite(q.Z) || !Finite(q.W) {
			return outOfRange(name, f, "%v", q)
		}
		*(*[4]uint32)(words) = wire.EncodeRotation(q, f.Bits)
	case schema.String:
		s, err := f.fit(name, *(*string)(p))
		schema.PackText(words, s)
		return err
	case schema.Ref:
		key := *(*schema.Key)(p)
		if key>>schema.GenerationBits > schema.MaxIndex {
			return outOfRange(name, f, "%d, which is no key", uint64(key))
		}
		words[0], words[1] = key.Index(), uint32(key.Generation())
	default:
		v := *(*uint64)(p)
		if f.Type == schema.Float64 && !finiteBits(v) {
			return outOfRange(name, f, "%g", math.Float64frombits(v))
		}
		words[0], words[1] = uint32(v), uint32(v>>32)
	}
	return nil
}

func (f *boundField) clampInt(v int64) uint32 {
	if v < 0 && !f.signed { // beyond MaxInt64
		return f.Max
	}
	return f.NearestCode(v)
}

// fit returns a string within the field's length. Clamping cuts between characters.
func (f *boundField) fit(name, s string) (string, error) {
	end := int(f.Max)
	switch {
	case len(s) <= end:
		return s, nil
	case !f.clamp:
		return "", outOfRange(name, f, "%d bytes long, want at most %d", len(s), f.Max)
	}
	for back := 1; back < utf8.UTFMax && end > 0 && !utf8.RuneStart(s[end]); back++ {
		end--
	}
	return s[:end], nil
}

func outOfRange(name string, f *boundField, format string, args ...any) error {
	return fmt.Errorf("%w: %s.%s is %s", errs.ErrRange, name, f.Name, fmt.Sprintf(format, args...))
}

func (b *Binding) restore(value unsafe.Pointer, state []uint32, sh schema.Shape, known []string) {
	restore(b.fields, value, state, sh, known)
	if b.absent != nil {
		restore(b.absent, value, b.absentState, schema.AllFields, nil)
	}
}

func restore(fields []boundField, value unsafe.Pointer, state []uint32, sh schema.Shape, known []string) {
	for i := range fields {
		f := &fields[i]
		p := unsafe.Add(value, f.offset)
		if !sh.Has(f.Need) {
			if f.Type == schema.String {
				*(*string)(p) = ""
			}
			continue
		}
		switch f.Type {
		case schema.Float:
			*(*float32)(p) = f.Scale.Decode(state[f.Word])
		case schema.Angle:
			*(*float32)(p) = wire.DecodeAngle(state[f.Word], f.Bits)
		case schema.Rotation:
			*(*wire.Quat)(p) = wire.DecodeRotation([4]uint32(state[f.Word:]), f.Bits)
		case schema.Int, schema.Bool:
			f.storeInt(p, f.Lo+int64(state[f.Word]))
		case schema.String:
			if known != nil {
				*(*string)(p) = known[f.text]
			}
			*(*string)(p) = schema.Text(state[f.Word:], *(*string)(p))
		case schema.Ref:
			*(*schema.Key)(p) = schema.NewKey(state[f.Word], uint16(state[f.Word+1]))
		default:
			v := uint64(state[f.Word]) | uint64(state[f.Word+1])<<32
			if f.Type == schema.Float64 && !finiteBits(v) {
				v = 0 // only a faulty peer sends one
			}
			*(*uint64)(p) = v
		}
	}
}

// Finite reports whether v is neither infinite nor NaN.
func Finite(v float32) bool { return math.Float32bits(v)>>23&0xFF != 0xFF }

func finiteBits(v uint64) bool { return v>>52&0x7FF != 0x7FF }
