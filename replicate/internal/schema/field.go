package schema

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/earshot-go/earshot/internal/scale"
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

	// These need format 2.
	Int64
	Uint64
	Float64

	// And these are collections, which lie beside a state and not in it.
	LongString
	Bytes
	List
	Map
)

func (t Type) String() string {
	return [...]string{"none", "float", "angle", "rotation", "int", "bool", "string", "ref", "int64", "uint64", "float64", "string", "bytes", "list", "map"}[t]
}

// IsCollection reports whether a field's value is a [Collection].
func (t Type) IsCollection() bool { return t >= LongString }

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
	Need    Shape       // what a viewer must have to see it
	Bits    int         // of each code
	Lo      int64       // the integer that code 0 stands for
	Max     uint32      // the largest code, or the greatest length
	Scale   scale.Scale // floats only
	Bounds  [3]float64  // a float's lo, hi and step
	Elem    *Layout     // a list's or a map's elements; a map's first field is its key
	Default *[]uint32   // its words for a peer that lacks the field; nil for the code nearest zero
	Word    int         // its first word in a state, or its place among the collections; set by its layout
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
	f.Scale = scale.Scale(wire.NewRange(lo, hi, step))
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

// NewCollection describes up to most bytes, or with a layout, up to most elements.
func NewCollection(name string, typ Type, most int, elem *Layout) (Field, error) {
	f := Field{Name: name, Type: typ, Elem: elem}
	switch {
	case most < 1 || most > MaxLength:
		return f, fmt.Errorf("a length of %d, want 1 to %d", most, MaxLength)
	case elem == nil:
	case elem.Private != 0 || elem.Placed() || len(elem.Refs) > 0:
		return f, errors.New("an element can have no axis, private field or Ref")
	case elem.Depth == MaxDepth:
		return f, fmt.Errorf("collections lie more than %d deep", MaxDepth)
	case typ == Map && (len(elem.Fields) == 0 || !slices.Contains([]Type{Int, Int64, Uint64, String, LongString}, elem.Fields[0].Type)):
		return f, errors.New("a map's key is an integer or a string")
	}
	f.Max = uint32(most)
	return f, nil
}

// Span returns how many words of a state the field takes.
func (f *Field) Span() int {
	switch f.Type {
	case Rotation:
		return 4
	case String:
		return 1 + int(f.Max+3)/4
	case Ref, Int64, Uint64, Float64:
		return 2
	case LongString, Bytes, List, Map:
		return 0
	}
	return 1
}

// appendDefault appends the field's words for a peer that lacks it.
func (f *Field) appendDefault(state []uint32) []uint32 {
	if f.Default != nil {
		return append(state, *f.Default...)
	}
	var words [4]uint32
	switch f.Type {
	case Float:
		words[0] = f.Scale.Encode(0)
	case Rotation:
		words = wire.EncodeRotation(wire.Quat{}, f.Bits)
	case Int:
		words[0] = f.NearestCode(0)
	case String:
		return append(state, make([]uint32, f.Span())...)
	}
	return append(state, words[:f.Span()]...)
}

// NearestCode clamps an integer to the field's range.
func (f *Field) NearestCode(v int64) uint32 {
	if v < f.Lo {
		return 0
	}
	return uint32(min(uint64(v)-uint64(f.Lo), uint64(f.Max)))
}
