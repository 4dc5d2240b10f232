package replicate

// This file moves values between a user's struct and its quantised state. It
// works by offsets, found and checked once for each field, because a value whose
// address is passed to a function value escapes to the heap.

import (
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/earshot-go/earshot/wire"
)

// offsetOf returns where in T the field that at addresses lies.
func offsetOf[T, F any](at func(*T) *F) (offset uintptr, err error) {
	outside := errors.New("its function must return an address inside the struct")
	defer func() {
		if recover() != nil {
			err = outside
		}
	}()
	value := new(T)
	f := at(value)
	offset = uintptr(unsafe.Pointer(f)) - uintptr(unsafe.Pointer(value))
	if size := unsafe.Sizeof(*value); offset > size || unsafe.Sizeof(*f) > size-offset {
		return 0, outside
	}
	return offset, nil
}

// quantize fills state from *value. On an error, state is partly written.
func quantize[T any](l *layout, state []uint32, value *T) error {
	return l.read(state, unsafe.Pointer(value))
}

// identical reports whether two values are the same, byte for byte.
func identical[T any](a, b *T) bool {
	size := unsafe.Sizeof(*a)
	return unsafe.String((*byte)(unsafe.Pointer(a)), size) == unsafe.String((*byte)(unsafe.Pointer(b)), size)
}

// restore sets the fields of *value that sh shows. It reuses a string that the
// field or known, which is nil or has one for each string field, already holds.
func restore[T any](l *layout, value *T, state []uint32, sh shape, known []string) {
	l.write(unsafe.Pointer(value), state, sh, known)
}

// blend moves the smooth fields of *from the fraction t of the way to *to.
func blend[T any](l *layout, from, to *T, t float32) {
	l.mix(unsafe.Pointer(from), unsafe.Pointer(to), t)
}

func (l *layout) read(state []uint32, value unsafe.Pointer) error {
	for i := range l.fields {
		f := &l.fields[i]
		p := unsafe.Add(value, f.offset)
		switch f.typ {
		case typeFloat:
			v := *(*float32)(p)
			if !f.scale.Contains(v) {
				return l.outOfRange(f, "%g, want %g to %g", v, f.bounds[0], f.bounds[1])
			}
			state[f.word] = f.scale.Encode(v)
		case typeAngle:
			v := *(*float32)(p)
			if !finite(v) {
				return l.outOfRange(f, "%g", v)
			}
			state[f.word] = wire.EncodeAngle(v, f.bits)
		case typeRotation:
			q := *(*wire.Quat)(p)
			if !finite(q.X) || !finite(q.Y) || !finite(q.Z) || !finite(q.W) {
				return l.outOfRange(f, "%v", q)
			}
			*(*[4]uint32)(state[f.word:]) = wire.EncodeRotation(q, f.bits)
		case typeInt, typeBool:
			v := f.loadInt(p)
			code := uint64(v) - uint64(f.lo)
			if v < f.lo || code > uint64(f.max) {
				return l.outOfRange(f, "%d, want %d to %d", v, f.lo, f.lo+int64(f.max))
			}
			state[f.word] = uint32(code)
		case typeString:
			s := *(*string)(p)
			if len(s) > int(f.max) {
				return l.outOfRange(f, "%d bytes long, want at most %d", len(s), f.max)
			}
			packText(state[f.word:][:1+(f.max+3)/4], s)
		case typeRef:
			key := *(*Key)(p)
			if key>>generationBits > MaxEntities {
				return l.outOfRange(f, "%d, which is no key", uint64(key))
			}
			state[f.word], state[f.word+1] = key.Index(), uint32(key.Generation())
		}
	}
	return nil
}

func (l *layout) outOfRange(f *spec, format string, args ...any) error {
	return fmt.Errorf("%w: %s.%s is %s", ErrRange, l.name, f.name, fmt.Sprintf(format, args...))
}

func (l *layout) write(value unsafe.Pointer, state []uint32, sh shape, known []string) {
	for i := range l.fields {
		f := &l.fields[i]
		p := unsafe.Add(value, f.offset)
		if f.typ == typeString && len(known) > 0 {
			*(*string)(p), known = known[0], known[1:]
		}
		if !sh.has(f.need) {
			if f.typ == typeString {
				*(*string)(p) = ""
			}
			continue
		}
		switch f.typ {
		case typeFloat:
			*(*float32)(p) = f.scale.Decode(state[f.word])
		case typeAngle:
			*(*float32)(p) = wire.DecodeAngle(state[f.word], f.bits)
		case typeRotation:
			*(*wire.Quat)(p) = wire.DecodeRotation([4]uint32(state[f.word:]), f.bits)
		case typeInt, typeBool:
			f.storeInt(p, f.lo+int64(state[f.word]))
		case typeString:
			if !textIs(state[f.word:], *(*string)(p)) {
				*(*string)(p) = unpackText(state[f.word:])
			}
		case typeRef:
			*(*Key)(p) = newKey(state[f.word], uint16(state[f.word+1]))
		}
	}
}

func (l *layout) mix(from, to unsafe.Pointer, t float32) {
	for i := range l.fields {
		f := &l.fields[i]
		if !f.smooth() {
			continue
		}
		a, b := unsafe.Add(from, f.offset), unsafe.Add(to, f.offset)
		switch f.typ {
		case typeAngle:
			*(*float32)(a) = lerpAngle(*(*float32)(a), *(*float32)(b), t)
		case typeRotation:
			*(*wire.Quat)(a) = lerpRotation(*(*wire.Quat)(a), *(*wire.Quat)(b), t)
		default:
			*(*float32)(a) = lerp(*(*float32)(a), *(*float32)(b), t)
		}
	}
}

func (s *spec) loadInt(p unsafe.Pointer) int64 {
	var v uint64
	switch s.size {
	case 1:
		v = uint64(*(*uint8)(p))
	case 2:
		v = uint64(*(*uint16)(p))
	case 4:
		v = uint64(*(*uint32)(p))
	default:
		v = *(*uint64)(p)
	}
	if s.signed {
		return signExtend(v, uint8(8*s.size))
	}
	return int64(v) // past MaxInt64 it turns negative, and so out of range
}

func (s *spec) storeInt(p unsafe.Pointer, v int64) {
	switch s.size {
	case 1:
		*(*uint8)(p) = uint8(v)
	case 2:
		*(*uint16)(p) = uint16(v)
	case 4:
		*(*uint32)(p) = uint32(v)
	default:
		*(*int64)(p) = v
	}
}

func finite(v float32) bool { return math.Float32bits(v)>>23&0xFF != 0xFF }
