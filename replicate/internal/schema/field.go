package schema

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/earshot-go/earshot/wire"
)

// Type is a field's type. Its number is part of the format.
type Type uint8

// The types of field.
const (
	Float Type = iota + 1
	Angle
	Rotation
	Int
	Bool
	String
	Ref
)

// Axis names a coordinate of a position. Zero is none.
type Axis uint8

// X and Z span the ground, and Y is height.
const (
	X Axis = iota + 1
	Y
	Z
)

// Field describes one field as it travels. It knows nothing of Go structs.
type Field struct {
	Name    string
	Type    Type
	Stepped bool
	Axis    Axis
	Need    Shape      // what a viewer must have to see it
	Bits    int        // of each code
	Lo      int64      // the integer that code 0 stands for
	Max     uint32     // the largest code, or a string's greatest length
	Scale   wire.Range // floats only
	Bounds  [3]float64 // a float's lo, hi and step
	Word    int        // its first word in a state; set by its layout
}

// Smooth reports whether the field is predicted and blended.
func (f *Field) Smooth() bool { return f.Type <= Rotation && !f.Stepped }

// NewFloat describes a number from lo to hi, in whole multiples of step.
func NewFloat(name string, lo, hi, step float64) (f Field, err error) {
	f = Field{Name: name, Type: Float, Bounds: [3]float64{lo, hi, step}}
	defer func() {
		if p := recover(); p != nil { // from wire.NewRange
			err = fmt.Errorf("range %g to %g by %g: %v", lo, hi, step, p)
		}
	}()
	f.Scale = wire.NewRange(lo, hi, step)
	f.Bits, f.Max = f.Scale.Bits(), f.Scale.Max()
	return f, nil
}

// NewDirection describes an [Angle] or a [Rotation], with codes of so many bits.
func NewDirection(name string, typ Type, bits int) (Field, error) {
	if bits < 2 || bits > 24 {
		return Field{Name: name, Type: typ}, fmt.Errorf("%d bits, want 2 to 24", bits)
	}
	return Field{Name: name, Type: typ, Bits: bits, Max: 1<<bits - 1}, nil
}

// NewInt describes an integer from lo to hi inclusive.
func NewInt(name string, lo, hi int64) (Field, error) {
	span := uint64(hi) - uint64(lo)
	if lo > hi || span > math.MaxUint32 {
		return Field{Name: name, Type: Int}, fmt.Errorf("range %d to %d, want 1 to 2^32 values", lo, hi)
	}
	return Field{Name: name, Type: Int, Lo: lo, Max: uint32(span), Bits: bits.Len64(span)}, nil
}

// NewBool describes a flag.
func NewBool(name string) Field { return Field{Name: name, Type: Bool, Bits: 1, Max: 1} }

// NewString describes up to maxBytes bytes.
func NewString(name string, maxBytes int) (Field, error) {
	if maxBytes < 1 || maxBytes > MaxString {
		return Field{Name: name, Type: String}, fmt.Errorf("%d bytes, want 1 to %d", maxBytes, MaxString)
	}
	return Field{Name: name, Type: String, Max: uint32(maxBytes), Bits: bits.Len(uint(maxBytes))}, nil
}

// NewRef describes a reference to an entity.
func NewRef(name string) Field { return Field{Name: name, Type: Ref} }
