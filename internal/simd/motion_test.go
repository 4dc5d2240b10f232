package simd

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPackMotion(t *testing.T) {
	EachLevel(func(l Level) {
		rng, coded := rand.New(rand.NewPCG(1, 2)), map[bool]int{}
		for range 300 {
			m := Motion{Slope: rng.Int32N(20000), Newer: rng.Int32N(40000), Older: rng.Int32N(40000), Noise: rng.Int32N(100000), Loose: rng.Int32N(60000), Precise: rng.Int32N(100000), LowRun: 1, HighRun: 2}
			lanes := make([]MotionLane, rng.IntN(7))
			m.Limit = 1 << 29 / (int32(len(lanes)+1) * (4096 + m.Slope + m.Newer + m.Older))
			var states MotionStates
			for k := range lanes {
				lanes[k] = MotionLane{Width: 1 + rng.Int32N(32), Angular: -rng.Int32N(2), Least: rng.Int32N(1 << 20)}
				for range MotionBlock {
					code, speed := rng.Uint32(), rng.Uint32N(3)*rng.Uint32N(100)
					for i := range states {
						states[i] = append(states[i], code)
						code += speed + min(speed, 1)*rng.Uint32N(4) + rng.Uint32()>>rng.IntN(600)
					}
				}
			}
			var runs [MotionBlock]uint32
			for i := range runs {
				runs[i] = rng.Uint32N(20)<<16 | rng.Uint32N(20)
			}
			var got, want [MotionBlock]uint64
			PackMotion(&got, &runs, &states, lanes, &m)
			packMotionGo(&want, &runs, &states, lanes, &m)
			require.Equal(t, want, got, l)
			for _, packed := range got {
				coded[packed != 0]++
			}
		}
		require.Greater(t, min(coded[true], coded[false]), 5000)
	})
}
