package rest_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/rest"
)

func ExampleDetector() {
	const crate = 7
	detector := rest.New(2)
	for _, speed := range []float32{3, 0, 3, 0, 0} {
		detector.Observe(crate, speed > 0.01)
		fmt.Print(detector.AtRest(crate), " ")
	}
	detector.Wake(crate) // teleported
	fmt.Println(detector.AtRest(crate))
	// Output: false false false false true false
}

func TestDetectorAgreesWithAMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for threshold := range 6 {
		d, quiet, seen := rest.New(threshold), map[uint32]int{}, map[bool]bool{}
		for range 5000 {
			switch index, op := rng.Uint32N(20), rng.IntN(500); {
			case op == 0:
				d.Clear()
				clear(quiet)
			case op < 40:
				d.Wake(index)
				quiet[index] = 0
			case op < 100:
				d.Observe(index, true)
				quiet[index] = 0
			default:
				d.Observe(index, false)
				quiet[index]++
			}
			index := rng.Uint32N(22)
			require.Equal(t, quiet[index] >= max(threshold, 1), d.AtRest(index))
			seen[d.AtRest(index)] = true
		}
		require.Len(t, seen, 2)
	}
}

func TestOnlyANewHighestIndexAllocates(t *testing.T) {
	d, index := rest.New(3), uint32(0)
	d.Grow(2001)
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		index += 1000
		d.Observe(index, false)
		d.Wake(math.MaxUint32)
	}))
	assert.False(t, d.AtRest(math.MaxUint32))
}

func TestANegativeThresholdPanics(t *testing.T) {
	assert.Panics(t, func() { rest.New(-1) })
}
