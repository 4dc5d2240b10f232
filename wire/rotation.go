package wire

import "math"

// Quat is a rotation as a quaternion. The identity is Quat{W: 1}.
type Quat struct{ X, Y, Z, W float32 }

// EncodeRotation quantises q by the smallest-three method, for 2+3*bits bits in
// all. The result is the index of the largest component (0 to 3 for X to W),
// which is dropped, then the codes of the other three in order.
//
// It normalises q, and q and -q give the same codes. The identity is exact, and
// stands in for a q that is zero or not finite. It panics unless bits is from 2
// to 32.
func EncodeRotation(q Quat, bits int) [4]uint32 {
	zero := rotationZero(bits)
	c := [4]float64{float64(q.X), float64(q.Y), float64(q.Z), float64(q.W)}
	largest, square := 0, 0.0
	for i, v := range c {
		square += float64(v * v)
		if math.Abs(v) > math.Abs(c[largest]) {
			largest = i
		}
	}
	if !(square > 0 && square <= math.MaxFloat64) {
		return [4]uint32{3, uint32(zero), uint32(zero), uint32(zero)}
	}
	// The smaller components of a unit quaternion lie within 1/sqrt(2) of zero.
	scale := math.Copysign(zero*math.Sqrt2/math.Sqrt(square), c[largest])
	codes, next := [4]uint32{uint32(largest)}, 1
	for i, v := range c {
		if i != largest {
			codes[next] = uint32(int64(float64(v*scale) + zero + 0.5))
			next++
		}
	}
	return codes
}

// DecodeRotation is the inverse of [EncodeRotation]. Any codes at all give a
// finite unit quaternion. It panics unless bits is from 2 to 32.
func DecodeRotation(codes [4]uint32, bits int) Quat {
	zero := rotationZero(bits)
	largest, next := int(codes[0]&3), 1
	var c [4]float64
	square := 0.0
	for i := range c {
		if i != largest {
			c[i] = (min(float64(codes[next]), 2*zero) - zero) / (zero * math.Sqrt2)
			square += float64(c[i] * c[i])
			next++
		}
	}
	scale := 1.0
	if square <= 1 {
		c[largest] = math.Sqrt(1 - square)
	} else {
		scale = 1 / math.Sqrt(square)
	}
	return Quat{float32(c[0] * scale), float32(c[1] * scale), float32(c[2] * scale), float32(c[3] * scale)}
}

// rotationZero returns the code of a zero component. The largest code is twice it.
func rotationZero(bits int) float64 {
	if bits < 2 || bits > 32 {
		panic("wire: a rotation's bits must be from 2 to 32")
	}
	return float64(int64(1)<<(bits-1) - 1)
}
