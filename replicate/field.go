package replicate

import (
	"cmp"
	"fmt"

	"golang.org/x/exp/constraints"

	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// Field describes one field of T: where it lies, what it can hold and who may
// see it. Every constructor takes a function that returns the field's address,
// which must lie inside T and not behind a pointer. A mistake in a field is
// reported by [NewServer] and [NewReplica].
type Field[T any] struct{ spec schema.Spec }

// Axis names a coordinate of an entity's position.
type Axis uint8

// X and Z span the ground, and Y is height. A 2D game uses X and Z.
const (
	X Axis = iota + 1
	Y
	Z
)

func newField[T, F any](at func(*T) *F, f schema.Field, err error) Field[T] {
	place, misplaced := schema.PlaceOf(at)
	return Field[T]{schema.Spec{Field: f, Place: place, Err: cmp.Or(misplaced, err)}}
}

func (f Field[T]) fail(format string, args ...any) Field[T] {
	if f.spec.Err == nil {
		f.spec.Err = fmt.Errorf(format, args...)
	}
	return f
}

// Float is a number from lo to hi, rounded to a whole multiple of step, with at
// most 2^32 steps in all. It is expected to move smoothly, so it is predicted on
// the wire and blended between updates; see [Field.Stepped] otherwise.
func Float[T any, F ~float32](name string, at func(*T) *F, lo, hi, step float64) Field[T] {
	f, err := schema.NewFloat(name, lo, hi, step)
	return newField(at, f, err)
}

// Angle is a direction in radians, sent in 2 to 24 bits. It arrives between -π
// and π, and is blended the short way round.
func Angle[T any, F ~float32](name string, at func(*T) *F, bits int) Field[T] {
	f, err := schema.NewDirection(name, schema.Angle, bits)
	return newField(at, f, err)
}

// Rotation is a quaternion, sent as its three smallest components in 2 to 24
// bits each. It arrives normalised, and the zero quaternion as the identity.
func Rotation[T any](name string, at func(*T) *wire.Quat, bits int) Field[T] {
	f, err := schema.NewDirection(name, schema.Rotation, bits)
	return newField(at, f, err)
}

// Int is an integer from lo to hi inclusive, with at most 2^32 values.
func Int[T any, I constraints.Integer](name string, at func(*T) *I, lo, hi int64) Field[T] {
	described, err := schema.NewInt(name, lo, hi)
	f, signed := newField(at, described, err), I(0)-1 < 0
	if int64(I(lo)) != lo || int64(I(hi)) != hi || lo < 0 && !signed {
		return f.fail("range %d to %d does not fit %T", lo, hi, I(0))
	}
	f.spec.Place = f.spec.Signed(signed)
	return f
}

// Enum is one of count constants, numbered from 0.
func Enum[T any, I constraints.Integer](name string, at func(*T) *I, count int) Field[T] {
	return Int(name, at, 0, int64(count)-1)
}

// Bool is a flag.
func Bool[T any, B ~bool](name string, at func(*T) *B) Field[T] {
	return newField(at, schema.NewBool(name), nil)
}

// String is up to maxBytes bytes, at most [MaxString]. They are carried as they
// are, valid UTF-8 or not. Receiving a new string allocates it. In an entity it
// takes maxBytes of memory for each tick of [Config.History], however short.
func String[T any, S ~string](name string, at func(*T) *S, maxBytes int) Field[T] {
	f, err := schema.NewString(name, maxBytes)
	return newField(at, f, err)
}

// Ref names another entity, or none with the zero Key. A client reads the zero
// Key for as long as it does not hold that entity, which is out of view or yet to arrive.
func Ref[T any](name string, at func(*T) *Key) Field[T] {
	return newField(at, schema.NewRef(name), nil)
}

// OwnerOnly shows the field only to the entity's owner; see [Server.SetOwner].
// Other clients read the zero value.
func (f Field[T]) OwnerOnly() Field[T] {
	f.spec.Need = schema.Owner
	return f
}

// GroupOnly shows the field only to the entity's owner and to viewers that have
// joined its group; see [Server.SetGroup]. Other clients read the zero value.
func (f Field[T]) GroupOnly() Field[T] {
	f.spec.Need = schema.Group
	return f
}

// Stepped marks a float, angle or rotation that jumps rather than glides, so
// that it is neither predicted nor blended.
func (f Field[T]) Stepped() Field[T] {
	f.spec.Stepped = true
	return f
}

// Axis makes a public [Float] one coordinate of the entity's position. A kind
// has X and Z, and in a 3D game Y as well. A kind without a position is never
// near: it is seen by subscription, as always relevant, or with its parent.
func (f Field[T]) Axis(axis Axis) Field[T] {
	if f.spec.Type != schema.Float || axis < X || axis > Z {
		return f.fail("an axis is a Float marked X, Y or Z")
	}
	f.spec.Axis = schema.Axis(axis)
	return f
}
