package replicate

import (
	"fmt"
	"math"
	"math/bits"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/earshot-go/earshot/wire"
)

// Field describes one field of T: where it lies, what it can hold and who may
// see it. Every constructor takes a function that returns the field's address,
// which must lie inside T and not behind a pointer. A mistake in a field is
// reported by [NewServer] and [NewReplica].
type Field[T any] struct{ spec spec }

// Axis names a coordinate of an entity's position.
type Axis uint8

// X and Z span the ground, and Y is height. A 2D game uses X and Z.
const (
	X Axis = iota + 1
	Y
	Z
)

type fieldType uint8

const (
	typeFloat fieldType = iota + 1
	typeAngle
	typeRotation
	typeInt
	typeBool
	typeString
	typeRef
)

// spec is a Field without its type parameter.
type spec struct {
	name    string
	typ     fieldType
	err     error
	offset  uintptr
	size    uintptr
	signed  bool
	stepped bool
	axis    Axis
	need    shape      // what a viewer must have to see the field
	bits    int        // of each code
	lo      int64      // the integer that code 0 stands for
	max     uint32     // the largest code, or a string's greatest length
	scale   wire.Range // floats only
	bounds  [3]float64 // a float's lo, hi and step
	word    int        // the field's first word in a state
}

func newField[T, F any](name string, typ fieldType, at func(*T) *F) Field[T] {
	var f F
	s := spec{name: name, typ: typ, size: unsafe.Sizeof(f)}
	s.offset, s.err = offsetOf(at)
	return Field[T]{s}
}

func (f Field[T]) fail(format string, args ...any) Field[T] {
	if f.spec.err == nil {
		f.spec.err = fmt.Errorf(format, args...)
	}
	return f
}

// Float is a number from lo to hi, rounded to a whole multiple of step, with at
// most 2^32 steps in all. It is expected to move smoothly, so it is predicted on
// the wire and blended between updates; see [Field.Stepped] otherwise.
func Float[T any, F ~float32](name string, at func(*T) *F, lo, hi, step float64) Field[T] {
	f := newField(name, typeFloat, at)
	scale, err := newRange(lo, hi, step)
	if err != nil {
		return f.fail("%w", err)
	}
	f.spec.scale, f.spec.bounds = scale, [3]float64{lo, hi, step}
	f.spec.bits, f.spec.max = scale.Bits(), scale.Max()
	return f
}

// newRange turns the panic of wire.NewRange into an error.
func newRange(lo, hi, step float64) (scale wire.Range, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("range %g to %g by %g: %v", lo, hi, step, p)
		}
	}()
	return wire.NewRange(lo, hi, step), nil
}

// Angle is a direction in radians, sent in 2 to 24 bits. It arrives between -π
// and π, and is blended the short way round.
func Angle[T any, F ~float32](name string, at func(*T) *F, bits int) Field[T] {
	return newField(name, typeAngle, at).sized(bits)
}

// Rotation is a quaternion, sent as its three smallest components in 2 to 24
// bits each. It arrives normalised, and the zero quaternion as the identity.
func Rotation[T any](name string, at func(*T) *wire.Quat, bits int) Field[T] {
	return newField(name, typeRotation, at).sized(bits)
}

func (f Field[T]) sized(bits int) Field[T] {
	if bits < 2 || bits > 24 {
		return f.fail("%d bits, want 2 to 24", bits)
	}
	f.spec.bits, f.spec.max = bits, 1<<bits-1
	return f
}

// Int is an integer from lo to hi inclusive, with at most 2^32 values.
func Int[T any, I constraints.Integer](name string, at func(*T) *I, lo, hi int64) Field[T] {
	f := newField(name, typeInt, at)
	span := uint64(hi) - uint64(lo)
	f.spec.signed = I(0)-1 < 0
	switch {
	case lo > hi || span > math.MaxUint32:
		return f.fail("range %d to %d, want 1 to 2^32 values", lo, hi)
	case int64(I(lo)) != lo || int64(I(hi)) != hi || lo < 0 && !f.spec.signed:
		return f.fail("range %d to %d does not fit %T", lo, hi, I(0))
	}
	f.spec.lo, f.spec.max, f.spec.bits = lo, uint32(span), bits.Len64(span)
	return f
}

// Enum is one of count constants, numbered from 0.
func Enum[T any, I constraints.Integer](name string, at func(*T) *I, count int) Field[T] {
	return Int(name, at, 0, int64(count)-1)
}

// Bool is a flag.
func Bool[T any, B ~bool](name string, at func(*T) *B) Field[T] {
	f := newField(name, typeBool, at)
	f.spec.bits, f.spec.max = 1, 1
	return f
}

// String is up to maxBytes bytes, at most [MaxString]. They are carried as they
// are, valid UTF-8 or not. Receiving a new string allocates it. In an entity it
// takes maxBytes of memory for each tick of [Config.History], however short.
func String[T any, S ~string](name string, at func(*T) *S, maxBytes int) Field[T] {
	f := newField(name, typeString, at)
	if maxBytes < 1 || maxBytes > MaxString {
		return f.fail("%d bytes, want 1 to %d", maxBytes, MaxString)
	}
	f.spec.max, f.spec.bits = uint32(maxBytes), bits.Len(uint(maxBytes))
	return f
}

// Ref names another entity, or none with the zero Key. A client reads the zero
// Key for as long as that entity is outside its view.
func Ref[T any](name string, at func(*T) *Key) Field[T] {
	return newField(name, typeRef, at)
}

// OwnerOnly shows the field only to the entity's owner; see [Server.SetOwner].
// Other clients read the zero value.
func (f Field[T]) OwnerOnly() Field[T] {
	f.spec.need = shapeOwner
	return f
}

// GroupOnly shows the field only to the entity's owner and to viewers that have
// joined its group; see [Server.SetGroup]. Other clients read the zero value.
func (f Field[T]) GroupOnly() Field[T] {
	f.spec.need = shapeGroup
	return f
}

// Stepped marks a float, angle or rotation that jumps rather than glides, so
// that it is neither predicted nor blended.
func (f Field[T]) Stepped() Field[T] {
	f.spec.stepped = true
	return f
}

// Axis makes a public [Float] one coordinate of the entity's position. A kind
// has X and Z, and in a 3D game Y as well. A kind without a position is never
// near: it is seen by subscription, as always relevant, or with its parent.
func (f Field[T]) Axis(axis Axis) Field[T] {
	if f.spec.typ != typeFloat || axis < X || axis > Z {
		return f.fail("an axis is a Float marked X, Y or Z")
	}
	f.spec.axis = axis
	return f
}

// smooth reports whether the field is predicted and blended.
func (s *spec) smooth() bool { return s.typ <= typeRotation && !s.stepped }
