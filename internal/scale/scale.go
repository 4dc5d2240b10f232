// Package scale is the arithmetic of wire.Range, which is tested there. Its methods take
// pointers, since copying a scale for each call costs more than the call's own work.
package scale

import "math"

// Scale quantises floats between two bounds to evenly spaced codes.
type Scale struct {
	// Code c stands for origin + (first+c)*step.
	origin, first, step float64
	perUnit             float64 // 1/step
	lo, hi              float32 // the bounds of Contains
	max                 uint32
	bits                uint8
	fine                bool // codes may lie closer together than float32s do
}

// New returns the scale for values from lo to hi, whose codes run from first to last steps from origin.
func New(lo, hi, origin, first, last, step float64, bits int) Scale {
	r := Scale{
		origin: origin, first: first, step: step, perUnit: 1 / step,
		max: uint32(last - first), bits: uint8(bits),
		fine: step < max(-lo, hi)*0x1p-21 || step < 0x1p-140,
	}
	half := float64(step / 2)
	r.lo = min(float32(max(lo-half, -math.MaxFloat32)), r.Decode(0))
	r.hi = max(float32(min(hi+half, math.MaxFloat32)), r.Decode(r.max))
	return r
}

// Encode returns the code nearest v, clamped to the range. NaN counts as zero.
// Encoding a decoded value gives a code that decodes to the same value.
func (r *Scale) Encode(v float32) uint32 {
	// The conversion round the product forbids a fused multiply-add.
	t := float64((float64(v)-r.origin)*r.perUnit) - r.first + 0.5
	if t >= 0 && t < float64(r.max)+1 && !r.fine {
		return uint32(int64(t))
	}
	return r.encodeEdge(v, t)
}

func (r *Scale) encodeEdge(v float32, t float64) uint32 {
	if math.IsNaN(float64(v)) {
		return r.Encode(0)
	}
	c := uint32(int64(min(max(t, 0), float64(r.max))))
	if r.fine && r.Decode(c) != v {
		// Floats are spaced unevenly at a power of two, where the nearest code
		// may round away from v although its neighbour rounds to it.
		if c > 0 && r.Decode(c-1) == v {
			return c - 1
		}
		if c < r.max && r.Decode(c+1) == v {
			return c + 1
		}
	}
	return c
}

// Decode returns the value of a code. Codes above [Scale.Max] are clamped.
func (r *Scale) Decode(code uint32) float32 {
	return float32(float64((float64(min(code, r.max))+r.first)*r.step) + r.origin)
}

// Contains reports whether v is within half a step of the range. NaN is not.
func (r *Scale) Contains(v float32) bool { return v >= r.lo && v <= r.hi }

// Bits returns the width of a code.
func (r *Scale) Bits() int { return int(r.bits) }

// Max returns the largest code.
func (r *Scale) Max() uint32 { return r.max }

// Step returns the distance between the values of neighbouring codes.
func (r *Scale) Step() float64 { return r.step }
