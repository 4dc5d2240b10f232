package replicate

import (
	"cmp"
	"errors"
	"fmt"

	"golang.org/x/exp/constraints"

	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// Field describes one field of T: where it lies, what it can hold and who may
// see it. Every constructor takes a function that returns the field's address,
// which must lie inside T and not behind a pointer. A mistake in a field is
// reported by [NewServer] and [NewReplica].
type Field[T any] struct {
	spec  binding.Spec
	parts *[]binding.Spec // in place of spec, for a Struct
}

// Axis names a coordinate of an entity's position.
type Axis uint8

// X and Z span the ground, and Y is height. A 2D game uses X and Z.
const (
	X Axis = iota + 1
	Y
	Z
)

func newField[T, F any](at func(*T) *F, f schema.Field, err error) Field[T] {
	return placed(at, binding.Spec{Field: f, Err: err})
}

func placed[T, F any](at func(*T) *F, s binding.Spec) Field[T] {
	place, misplaced := binding.PlaceOf(at)
	s.Place, s.Err = place, cmp.Or(misplaced, s.Err)
	return Field[T]{spec: s}
}

func specsOf[T any](fields []Field[T]) (specs []binding.Spec) {
	for _, f := range fields {
		if f.parts == nil {
			specs = append(specs, f.spec)
		} else {
			specs = append(specs, *f.parts...)
		}
	}
	return specs
}

// with returns the field after a change, which a Struct makes to each of its parts.
func (f Field[T]) with(change func(s *binding.Spec) error) Field[T] {
	specs := specsOf([]Field[T]{f})
	for i := range specs {
		if s := &specs[i]; s.Err == nil {
			s.Err = change(s)
		}
	}
	if f.parts != nil {
		return Field[T]{parts: &specs}
	}
	return Field[T]{spec: specs[0]}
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
	signed := I(0)-1 < 0
	if err == nil && (int64(I(lo)) != lo || int64(I(hi)) != hi || lo < 0 && !signed) {
		err = fmt.Errorf("range %d to %d does not fit %T", lo, hi, I(0))
	}
	f := newField(at, described, err)
	f.spec.Place = f.spec.Signed(signed)
	return f
}

// Int64 is any int64 or uint64, such as an account's number. It needs format 2.
func Int64[T any, I ~int64 | ~uint64](name string, at func(*T) *I) Field[T] {
	typ, signed := schema.Uint64, I(0)-1 < 0
	if signed {
		typ = schema.Int64
	}
	f := newField(at, schema.Field{Name: name, Type: typ}, nil)
	f.spec.Place = f.spec.Signed(signed)
	return f
}

// Float64 is any finite float64, exactly. It is neither predicted nor blended, and
// needs format 2.
func Float64[T any, F ~float64](name string, at func(*T) *F) Field[T] {
	return newField(at, schema.Field{Name: name, Type: schema.Float64}, nil)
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
// (What is drawn may still name one that is drawn with it; see [Kind.At].)
func Ref[T any](name string, at func(*T) *Key) Field[T] {
	return newField(at, schema.NewRef(name), nil)
}

// Struct lists the fields of a struct inside T. They are named "name.field", and
// whatever marks the Struct marks each of them.
func Struct[T, S any](name string, at func(*T) *S, fields ...Field[S]) Field[T] {
	outer, misplaced := binding.PlaceOf(at)
	specs := specsOf(fields)
	for i := range specs {
		s := &specs[i]
		s.Name, s.Place, s.Err = name+"."+s.Name, s.Within(outer), cmp.Or(misplaced, s.Err)
	}
	return Field[T]{parts: &specs}
}

// Bytes is up to maxBytes bytes, at most [MaxLength]. It is a collection: see [List].
func Bytes[T any, B ~[]byte](name string, at func(*T) *B, maxBytes int) Field[T] {
	return placed(at, binding.BytesSpec(name, maxBytes))
}

// List is a slice of up to maxLen elements, at most [MaxLength], with the given
// fields. For plain values, give one field that uses [Self]. An element may have
// collections of its own, but no [Ref], axis or private field.
//
// Collections need format 2. A change costs what changed, and an empty one takes
// no memory. The server copies what it is given. What a replica hands out is shared
// between calls, so treat it as read-only; an empty one arrives as nil.
func List[T, E any, S ~[]E](name string, at func(*T) *S, maxLen int, fields ...Field[E]) Field[T] {
	return placed(at, binding.ListSpec[E](name, maxLen, specsOf(fields)))
}

// Map is a map of up to maxLen entries, whose values have the given fields. Its key
// is an [Int], [Enum], [Int64] or [String] that uses [Self]. See [List].
func Map[T any, K cmp.Ordered, V any, M ~map[K]V](name string, at func(*T) *M, maxLen int, key Field[K], fields ...Field[V]) Field[T] {
	return placed(at, binding.MapSpec[K, V](name, maxLen, key.spec, specsOf(fields)))
}

// Self addresses a plain value that is the whole of an element or a key, as in
// Int("id", Self[int], 0, 999).
func Self[T any](value *T) *T { return value }

// OwnerOnly shows the field only to the entity's owner; see [Server.SetOwner].
// Other clients read the zero value.
func (f Field[T]) OwnerOnly() Field[T] {
	return f.with(func(s *binding.Spec) error {
		s.Need = schema.Owner
		return nil
	})
}

// GroupOnly shows the field only to the entity's owner and to viewers that have
// joined its group; see [Server.SetGroup]. Other clients read the zero value.
func (f Field[T]) GroupOnly() Field[T] {
	return f.with(func(s *binding.Spec) error {
		if s.Need != schema.Owner || f.parts == nil { // a Struct does not widen its parts
			s.Need = schema.Group
		}
		return nil
	})
}

// Stepped marks a float, angle or rotation that jumps rather than glides, so
// that it is neither predicted nor blended.
func (f Field[T]) Stepped() Field[T] {
	return f.with(func(s *binding.Spec) error {
		s.Stepped = true
		return nil
	})
}

// Axis makes a public [Float] one coordinate of the entity's position. A kind
// has X and Z, and in a 3D game Y as well. A kind without a position is never
// near: it is seen by subscription, as always relevant, or with its parent.
func (f Field[T]) Axis(axis Axis) Field[T] {
	return f.with(func(s *binding.Spec) error {
		if s.Type != schema.Float || axis < X || axis > Z {
			return errors.New("an axis is a Float marked X, Y or Z")
		}
		s.Axis = schema.Axis(axis)
		return nil
	})
}

// Clamp makes a [Float] or an [Int] take the nearest value in its range, and a
// [String] as many whole characters as fit, where they would give an [ErrRange].
// NaN is still refused. On a [Struct] it marks the fields of those types.
func (f Field[T]) Clamp() Field[T] {
	return f.with(func(s *binding.Spec) error {
		s.Clamp = s.Type == schema.Float || s.Type == schema.Int || s.Type == schema.String
		if !s.Clamp && f.parts == nil {
			return errors.New("only a Float, an Int or a String can be clamped")
		}
		return nil
	})
}

// Default gives a plain field the value that it has in from, for when the other
// side's schema lacks it: on a client whose server has dropped it, and on a server
// whose older client does not send it. Otherwise that is the value nearest zero. On a
// [Struct] it marks the plain fields. A [String] of over 32 bytes in an element has none.
func (f Field[T]) Default(from T) Field[T] {
	return f.with(func(s *binding.Spec) (err error) {
		if f.parts == nil || !s.Type.IsCollection() && s.Type != schema.Ref {
			s.Default, err = binding.DefaultFrom(*s, &from)
		}
		return err
	})
}
