package wire

import "math"

// belowPi is the largest float32 less than pi.
const belowPi = 0x1.921FB4p1

// EncodeAngle returns the nearest of 2^bits codes spread evenly round a turn,
// with code zero at angle zero. Any number of turns is allowed; NaN, infinities
// and angles too large to have a direction give zero. Up to 24 bits, encoding a
// decoded angle gives the same code. It panics unless bits is from 1 to 32.
func EncodeAngle(radians float32, bits int) uint32 {
	codes := angleCodes(bits)
	t := float64(float64(radians)*(float64(codes)*(0.5/math.Pi))) + 0.5
	if !(math.Abs(t) < 1<<62) {
		return 0
	}
	return uint32(int64(math.Floor(t)) & (codes - 1))
}

// DecodeAngle returns the angle of the low bits of code, in [-pi, pi). It panics
// unless bits is from 1 to 32.
func DecodeAngle(code uint32, bits int) float32 {
	codes := angleCodes(bits)
	signed := (int64(code)+codes/2)&(codes-1) - codes/2
	return min(float32(float64(signed)*(2*math.Pi/float64(codes))), belowPi)
}

func angleCodes(bits int) int64 {
	if uint(bits-1) >= 32 {
		panic("wire: an angle's bits must be from 1 to 32")
	}
	return 1 << uint(bits)
}
