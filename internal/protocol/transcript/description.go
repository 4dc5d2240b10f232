package transcript

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/bits"
	"strconv"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/wire"
)

// description is a schema as data.
type description struct {
	version, oldest                uint32
	kinds, events, calls, payloads []definition
	input                          *definition
}

// definition is a named record, with what its role adds.
type definition struct {
	name     string
	fields   []field
	reliable bool        // an event
	reply    *definition // a call
	upload   bool        // a payload
	most     int         // likewise
}

type fieldType uint8

// The types, numbered as in a description.
const (
	floatType fieldType = iota + 1
	angleType
	rotationType
	intType
	boolType
	stringType
	refType
	int64Type
	uint64Type
	float64Type
	longStringType
	bytesType
	listType
	mapType
)

// Who is shown a field.
const (
	public = iota
	ownerOnly
	groupOnly
)

type field struct {
	name         string
	typ          fieldType
	lo, hi, step float64 // a float
	bits         int     // an angle or a rotation
	min, max     int64   // an int
	most         int     // a string or a collection
	elem         []field // a list, or a map with its key first
	axis         replicate.Axis
	access       int
	stepped      bool
	fallback     string // the default as a transcript writes it, or ""
}

// readDescription reads a saved schema from its hex.
func readDescription(saved string) (d description, err error) {
	data, err := hex.DecodeString(saved)
	if err != nil {
		return d, err
	}
	if err := replicate.NewSchema().UnmarshalBinary(data); err != nil {
		return d, fmt.Errorf("the definitions: %w", err)
	}
	var r descriptionReader
	r.Reset(data[1:])
	d.version, d.oldest = uint32(r.Golomb(0)), uint32(r.Golomb(0))
	d.kinds = r.list(func(*definition) {})
	d.events = r.list(func(e *definition) { e.reliable = r.Bool() })
	d.input = r.optional()
	d.calls = r.list(func(c *definition) { c.reply = r.optional() })
	d.payloads = r.list(func(p *definition) { p.upload, p.most = r.Bool(), int(r.Golomb(0)) })
	return d, r.Err()
}

// descriptionReader reads a description that is known to be sound.
type descriptionReader struct{ wire.Reader }

func (r *descriptionReader) list(rest func(*definition)) []definition {
	all := make([]definition, r.Golomb(0))
	for i := range all {
		all[i] = definition{name: r.text(8), fields: r.fields()}
		rest(&all[i])
	}
	return all
}

func (r *descriptionReader) optional() *definition {
	if present := r.Bool(); !present {
		return nil
	}
	return &definition{name: r.text(8), fields: r.fields()}
}

func (r *descriptionReader) text(lengthBits int) string {
	text := make([]byte, r.Bits(lengthBits))
	for i := range text {
		text[i] = byte(r.Bits(8))
	}
	return string(text)
}

func (r *descriptionReader) float() float64 { return math.Float64frombits(r.Bits(64)) }

func (r *descriptionReader) fields() []field {
	all := make([]field, r.Golomb(0))
	for i := range all {
		f := &all[i]
		f.name, f.typ = r.text(8), fieldType(r.Bits(4))
		switch f.typ {
		case floatType:
			f.lo, f.hi, f.step = r.float(), r.float(), r.float()
		case angleType, rotationType:
			f.bits = int(r.Bits(5))
		case intType:
			f.min = wire.Unzigzag(r.Golomb(0))
			f.max = f.min + int64(r.Golomb(0))
		case stringType, longStringType, bytesType:
			f.most = int(r.Golomb(0))
		case listType, mapType:
			f.most, f.elem = int(r.Golomb(0)), r.fields()
		}
		f.axis, f.access, f.stepped = replicate.Axis(r.Bits(2)), int(r.Bits(2)), r.Bool()
		if hasDefault := r.Bool(); hasDefault {
			f.fallback = r.value(f)
		}
	}
	return all
}

// value reads a plain field's lanes, and returns its value as a transcript writes it.
func (r *descriptionReader) value(f *field) string {
	code := func(bits int) uint32 { return uint32(r.Bits(bits)) }
	switch f.typ {
	case floatType:
		scale := wire.NewRange(f.lo, f.hi, f.step)
		return formatFloat(float64(scale.Decode(code(scale.Bits()))))
	case angleType:
		return formatFloat(float64(wire.DecodeAngle(code(f.bits), f.bits)))
	case rotationType:
		return string(appendQuat(nil, wire.DecodeRotation([4]uint32{code(2), code(f.bits), code(f.bits), code(f.bits)}, f.bits)))
	case intType:
		return strconv.FormatInt(f.min+int64(r.Bits(bits.Len64(uint64(f.max-f.min)))), 10)
	case boolType:
		return strconv.FormatBool(r.Bool())
	case stringType:
		return quote(r.text(bits.Len(uint(f.most))))
	case int64Type:
		return strconv.FormatInt(int64(r.Bits(64)), 10)
	case uint64Type:
		return strconv.FormatUint(r.Bits(64), 10)
	}
	return formatFloat(r.float())
}
