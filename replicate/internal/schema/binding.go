package schema

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/wire"
)

// Spec is a field as a game defines it: how it travels and where it lies. Err is
// the first mistake in it.
type Spec struct {
	Field
	Place
	Err error
}

// Binding ties a layout to one Go struct. Every call must be given that struct:
// the typed handles of replicate see to it.
type Binding struct {
	*Layout
	fields []boundField
}

type boundField struct {
	Field
	Place
}

// Bind lays out the fields of a struct. On an error the binding has only its name.
func Bind(name string, specs []Spec) (*Binding, error) {
	fields := make([]Field, len(specs))
	for i, s := range specs {
		err := s.Err
		if err == nil && slices.ContainsFunc(specs[:i], func(e Spec) bool { return e.Name != s.Name && e.overlaps(s.Place) }) {
			err = errors.New("it shares its address with an earlier field")
		}
		if err != nil {
			return &Binding{Layout: &Layout{Name: name}}, fmt.Errorf("field %q: %w", s.Name, err)
		}
		fields[i] = s.Field
	}
	l, err := NewLayout(name, fields)
	b := &Binding{Layout: l}
	for i, f := range l.Fields {
		b.fields = append(b.fields, boundField{f, specs[i].Place})
	}
	return b, err
}

// Quantize fills state from *value. On an error, state is partly written.
func Quantize[T any](b *Binding, state []uint32, value *T) error {
	return b.quantize(state, unsafe.Pointer(value))
}

// Restore sets the fields of *value that sh shows. It reuses a string that the
// field or known, which is nil or has one for each string field, already holds.
func Restore[T any](b *Binding, value *T, state []uint32, sh Shape, known []string) {
	b.restore(unsafe.Pointer(value), state, sh, known)
}

// Round gives *value the precision that it has on a client, or fails and leaves it.
func Round[T any](b *Binding, value *T) error {
	var room [64]uint32
	state := sliceutil.Resized(room[:0], b.Width)
	if err := Quantize(b, state, value); err != nil {
		return err
	}
	Restore(b, value, state, AllFields, nil)
	return nil
}

func (b *Binding) quantize(state []uint32, value unsafe.Pointer) error {
	for i := range b.fields {
		f := &b.fields[i]
		p := unsafe.Add(value, f.offset)
		switch f.Type {
		case Float:
			v := *(*float32)(p)
			if !f.Scale.Contains(v) {
				return b.outOfRange(f, "%g, want %g to %g", v, f.Bounds[0], f.Bounds[1])
			}
			state[f.Word] = f.Scale.Encode(v)
		case Angle:
			v := *(*float32)(p)
			if !Finite(v) {
				return b.outOfRange(f, "%g", v)
			}
			state[f.Word] = wire.EncodeAngle(v, f.Bits)
		case Rotation:
			q := *(*wire.Quat)(p)
			if !Finite(q.X) || !Finite(q.Y) || !Finite(q.Z) || !Finite(q.W) {
				return b.outOfRange(f, "%v", q)
			}
			*(*[4]uint32)(state[f.Word:]) = wire.EncodeRotation(q, f.Bits)
		case Int, Bool:
			v := f.loadInt(p)
			code := uint64(v) - uint64(f.Lo)
			if v < f.Lo || code > uint64(f.Max) {
				return b.outOfRange(f, "%d, want %d to %d", v, f.Lo, f.Lo+int64(f.Max))
			}
			state[f.Word] = uint32(code)
		case String:
			s := *(*string)(p)
			if len(s) > int(f.Max) {
				return b.outOfRange(f, "%d bytes long, want at most %d", len(s), f.Max)
			}
			packText(state[f.Word:][:1+(f.Max+3)/4], s)
		case Ref:
			key := *(*Key)(p)
			if key>>GenerationBits > MaxIndex {
				return b.outOfRange(f, "%d, which is no key", uint64(key))
			}
			state[f.Word], state[f.Word+1] = key.Index(), uint32(key.Generation())
		}
	}
	return nil
}

func (b *Binding) outOfRange(f *boundField, format string, args ...any) error {
	return fmt.Errorf("%w: %s.%s is %s", errs.ErrRange, b.Name, f.Name, fmt.Sprintf(format, args...))
}

func (b *Binding) restore(value unsafe.Pointer, state []uint32, sh Shape, known []string) {
	for i := range b.fields {
		f := &b.fields[i]
		p := unsafe.Add(value, f.offset)
		if f.Type == String && len(known) > 0 {
			*(*string)(p), known = known[0], known[1:]
		}
		if !sh.Has(f.Need) {
			if f.Type == String {
				*(*string)(p) = ""
			}
			continue
		}
		switch f.Type {
		case Float:
			*(*float32)(p) = f.Scale.Decode(state[f.Word])
		case Angle:
			*(*float32)(p) = wire.DecodeAngle(state[f.Word], f.Bits)
		case Rotation:
			*(*wire.Quat)(p) = wire.DecodeRotation([4]uint32(state[f.Word:]), f.Bits)
		case Int, Bool:
			f.storeInt(p, f.Lo+int64(state[f.Word]))
		case String:
			*(*string)(p) = Text(state[f.Word:], *(*string)(p))
		case Ref:
			*(*Key)(p) = NewKey(state[f.Word], uint16(state[f.Word+1]))
		}
	}
}

// Finite reports whether v is neither infinite nor NaN.
func Finite(v float32) bool { return math.Float32bits(v)>>23&0xFF != 0xFF }
