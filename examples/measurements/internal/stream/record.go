package stream

import (
	"github.com/earshot-go/earshot/examples/measurements/internal/yard"
	"github.com/earshot-go/earshot/wire"
)

// The precision of every stream. Lengths are in metres.
const (
	groundLimit  = 155
	lowest       = -2
	highest      = 60
	speedLimit   = 32
	rotationBits = 9
	residualK    = 3 // the order of the Golomb code for a difference
)

var (
	ground = wire.NewRangeBits(-groundLimit, groundLimit, 16)
	height = wire.NewRangeBits(lowest, highest, 15)
	speed  = wire.NewRangeBits(-speedLimit, speedLimit, 11)
)

// Record is a quantised body.
type Record struct {
	// codes has three for the position, four for the rotation and three for the velocity.
	codes [10]uint16
	awake bool
}

// poseCodes is how many of a record's codes travel while it is at rest.
const poseCodes = 7

var widths = [10]int{16, 15, 16, 2, rotationBits, rotationBits, rotationBits, 11, 11, 11}

// Quantize rounds a body. One at rest has no velocity.
func Quantize(b yard.Body) Record {
	p, q, v := b.Position, wire.EncodeRotation(b.Rotation, rotationBits), velocity(b)
	r := Record{awake: b.Awake}
	for i, code := range [...]uint32{
		ground.Encode(p.X), height.Encode(p.Y), ground.Encode(p.Z),
		q[0], q[1], q[2], q[3],
		speed.Encode(v.X), speed.Encode(v.Y), speed.Encode(v.Z),
	} {
		r.codes[i] = uint16(code)
	}
	return r
}

func velocity(b yard.Body) yard.Vec {
	if !b.Awake {
		return yard.Vec{}
	}
	return b.Velocity
}

// SamePose reports whether two records have one position and one rotation.
func (r Record) SamePose(other Record) bool {
	return [poseCodes]uint16(r.codes[:]) == [poseCodes]uint16(other.codes[:])
}

func (r Record) vector(first int, xz, y wire.Range) yard.Vec {
	c := r.codes[first:]
	return yard.Vec{X: xz.Decode(uint32(c[0])), Y: y.Decode(uint32(c[1])), Z: xz.Decode(uint32(c[2]))}
}

func (r Record) position() yard.Vec { return r.vector(0, ground, height) }

// held decodes a record that was true at tick.
func (r Record) held(tick int) Held {
	rotation := [4]uint32{uint32(r.codes[3]), uint32(r.codes[4]), uint32(r.codes[5]), uint32(r.codes[6])}
	return Held{
		Position: r.position(),
		Velocity: r.vector(poseCodes, speed, speed),
		Rotation: wire.DecodeRotation(rotation, rotationBits),
		Tick:     tick,
	}
}

// travelling returns the codes that go on the wire.
func (r *Record) travelling() []uint16 {
	if r.awake {
		return r.codes[:]
	}
	return r.codes[:poseCodes]
}

// write writes the record whole if base is nil: 77 bits at rest and 110 awake.
// Otherwise it writes the differences from base, or one bit if there are none.
func (r *Record) write(w *wire.Writer, base *Record) {
	if base != nil {
		if w.Bool(*r != *base); *r == *base {
			return
		}
	}
	w.Bool(r.awake)
	for i, code := range r.travelling() {
		if base == nil || widths[i] <= residualK {
			w.Bits(uint64(code), widths[i])
		} else {
			w.Golomb(wire.Zigzag(int64(code)-int64(base.codes[i])), residualK)
		}
	}
}

var still = Quantize(yard.Body{})

func readRecord(rd *wire.Reader, base *Record) Record {
	if base != nil && !rd.Bool() {
		return *base
	}
	r := still
	r.awake = rd.Bool()
	for i := range r.travelling() {
		if base == nil || widths[i] <= residualK {
			r.codes[i] = uint16(rd.Bits(widths[i]))
		} else {
			r.codes[i] = base.codes[i] + uint16(wire.Unzigzag(rd.Golomb(residualK)))
		}
	}
	return r
}
