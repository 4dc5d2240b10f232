package clientutils

import "math"

// Rand is a small seeded generator (64-bit xorshift) whose sequence is the same
// on every platform and in every release. It is for simulation, not for secrets.
// The zero value is the generator of seed 0.
type Rand struct {
	state uint64
}

// NewRand returns the generator for seed.
//
// An odd seed gives the same sequence as plaza's Rng. That generator treats an
// even seed as the next odd one; here an even seed has a sequence of its own,
// so pass seed|1 to reproduce a run made with plaza.
func NewRand(seed uint64) *Rand {
	if seed&1 == 0 {
		seed = (seed + 1) * evenSeedSpread
	}
	return &Rand{state: seed}
}

// evenSeedSpread is odd, so its product with an odd number is never zero, the
// one state that xorshift cannot leave.
const evenSeedSpread = 0x9E3779B97F4A7C15

// Uint64 returns the next 64 bits. It makes Rand a math/rand/v2 Source.
func (r *Rand) Uint64() uint64 {
	x := r.state
	if x == 0 {
		x = evenSeedSpread
	}
	x ^= x << 13
	x ^= x >> 7
	x ^= x << 17
	r.state = x
	return x
}

// Unit returns a number in [0, 1), a multiple of 2^-24.
func (r *Rand) Unit() float32 {
	return float32(r.Uint64()>>40) / (1 << 24)
}

// UpTo returns a number from 0 to n inclusive. UpTo(0) draws nothing.
func (r *Rand) UpTo(n uint64) uint64 {
	switch n {
	case 0:
		return 0
	case math.MaxUint64:
		return r.Uint64()
	}
	return r.Uint64() % (n + 1)
}

// chance reports true percent times in a hundred. Zero draws nothing.
func (r *Rand) chance(percent float64) bool {
	return percent > 0 && r.Unit()*100 < float32(percent)
}
