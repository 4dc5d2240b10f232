package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var (
	inf, nan = float32(math.Inf(1)), float32(math.NaN())
	edges    = []float32{
		0, float32(math.Copysign(0, -1)), 1, -1, 3, 4, 5, 25, math.Nextafter32(5, 6), math.Nextafter32(5, 4),
		math.SmallestNonzeroFloat32, -math.SmallestNonzeroFloat32, 1e-23, 0x1p-126, 1e19, 2e19,
		1 << 24, MaxCell, -MaxCell, MaxCell - 32, -MaxCell + 32, 1 << 31, -(1 << 31),
		math.MaxFloat32, -math.MaxFloat32, inf, -inf, nan, -nan,
	}
)

// trial is one length at one alignment, with a share of edge values.
type trial struct {
	*rand.Rand
	n, offset int
	edgy      float64
}

// eachTrial covers every length over four AVX-512 vectors, at every alignment
// within one, with no, few and only edge values, on each level in turn.
func eachTrial(t *testing.T, check func(t *testing.T, c trial)) {
	EachLevel(func(l Level) {
		t.Run(l.String(), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 2))
			for n := range 70 {
				for offset := range 16 {
					for _, edgy := range []float64{0, 0.05, 1} {
						check(t, trial{rng, n, offset, edgy})
					}
				}
			}
			check(t, trial{rng, 1000, 3, 0.01})
		})
	})
}

func (c trial) float() float32 {
	if c.Float64() < c.edgy {
		return edges[c.IntN(len(edges))]
	}
	if c.IntN(4) == 0 {
		return float32(c.IntN(13) - 6) // ties, and points exactly on a circle
	}
	return c.Float32()*12 - 6
}

func (c trial) bar() float32 {
	if v := c.float(); v >= 0 {
		return v
	}
	return 0
}

// fill returns a slice at the trial's alignment. Live values lie on both sides
// of it, so a kernel that reads too far gets a different answer.
func fill[T any](c trial, next func() T) []T {
	s := make([]T, c.offset+c.n+AlignSlack)
	for i := range s {
		s[i] = next()
	}
	return s[c.offset : c.offset+c.n]
}

// fenced returns room for n results, and a check that nothing beside it was written.
func fenced[T comparable](t *testing.T, c trial, n int, fence T) ([]T, func()) {
	s := slices.Repeat([]T{fence}, c.offset+n+Slack)
	return s[c.offset : c.offset+n : c.offset+n], func() {
		for _, v := range slices.Concat(s[:c.offset], s[c.offset+n:]) {
			if v != fence {
				t.Fatalf("wrote out of bounds at length %d, offset %d", c.n, c.offset)
			}
		}
	}
}

func bitsOf(values []float32) (bits []uint32) {
	for _, v := range values {
		bits = append(bits, math.Float32bits(v))
	}
	return bits
}
