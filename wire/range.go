package wire

import (
	"math"
	"math/bits"

	"github.com/earshot-go/earshot/internal/scale"
)

// Range quantises floats between two bounds to evenly spaced codes, from zero to
// [Range.Max]. Make one with [NewRange] or [NewRangeBits].
type Range scale.Scale

// NewRange returns the range whose codes are the whole multiples of step, from
// the one nearest lo to the one nearest hi. Zero, and 12.34 at a step of 0.01,
// therefore decode to the nearest float32.
//
// It panics unless lo <= hi, step is positive, all are finite as float32s, the
// codes fit 32 bits, and both bounds are within 2^48 steps of zero.
func NewRange(lo, hi, step float64) Range {
	if !(step >= math.SmallestNonzeroFloat32 && step <= math.MaxFloat32) {
		panic("wire: NewRange: step must be positive and finite")
	}
	if !(lo <= hi && lo >= -math.MaxFloat32 && hi <= math.MaxFloat32) {
		panic("wire: NewRange: lo and hi must be finite and in order")
	}
	first, last := math.Round(lo/step), math.Round(hi/step)
	if last-first > math.MaxUint32 || max(-first, last) > 1<<48 {
		panic("wire: NewRange: step is too small for lo and hi")
	}
	return newRange(lo, hi, 0, first, last, step, bits.Len32(uint32(last-first)))
}

// NewRangeBits returns the finest range from lo to hi whose codes fit the given
// number of bits. If it includes zero then zero is exact, which may leave a code
// unused and move a bound by up to half a step.
//
// It panics unless lo < hi, both are finite as float32s, and bits is from 1 to
// 32; zero strictly between the bounds needs at least 2.
func NewRangeBits(lo, hi float64, bits int) Range {
	if !(hi-lo >= math.SmallestNonzeroFloat32 && lo >= -math.MaxFloat32 && hi <= math.MaxFloat32) {
		panic("wire: NewRangeBits: lo and hi must be finite, with lo below hi")
	}
	straddles := lo < 0 && hi > 0
	if bits < 1 || bits > 32 || straddles && bits < 2 {
		panic("wire: NewRangeBits: bits must be from 1 to 32, and at least 2 around zero")
	}
	n := float64(uint64(1)<<bits - 1)
	switch {
	case hi == 0:
		return newRange(lo, hi, 0, -n, 0, -lo/n, bits)
	case !straddles:
		return newRange(lo, hi, lo, 0, n, (hi-lo)/n, bits)
	}
	// Share the n steps between the two sides of zero.
	stepFor := func(below float64) float64 {
		below = min(max(below, 1), n-1)
		return max(-lo/below, hi/(n-below))
	}
	below := math.Floor(n * -lo / (hi - lo))
	step := min(stepFor(below), stepFor(below+1))
	return newRange(lo, hi, 0, math.Round(lo/step), math.Round(hi/step), step, bits)
}

func newRange(lo, hi, origin, first, last, step float64, bits int) Range {
	if max(-float64(first*step), float64(last*step)+origin) > math.MaxFloat32*(1+0x1p-30) {
		panic("wire: the step nearest lo or hi is not finite as a float32")
	}
	return Range(scale.New(lo, hi, origin, first, last, step, bits))
}

// Encode returns the code nearest v, clamped to the range. NaN counts as zero.
// Encoding a decoded value gives a code that decodes to the same value.
func (r Range) Encode(v float32) uint32 { return (*scale.Scale)(&r).Encode(v) }

// Decode returns the value of a code. Codes above [Range.Max] are clamped.
func (r Range) Decode(code uint32) float32 { return (*scale.Scale)(&r).Decode(code) }

// Contains reports whether v is within half a step of the range. NaN is not.
func (r Range) Contains(v float32) bool { return (*scale.Scale)(&r).Contains(v) }

// Bits returns the width of a code.
func (r Range) Bits() int { return (*scale.Scale)(&r).Bits() }

// Max returns the largest code.
func (r Range) Max() uint32 { return (*scale.Scale)(&r).Max() }

// Step returns the distance between the values of neighbouring codes.
func (r Range) Step() float64 { return (*scale.Scale)(&r).Step() }
