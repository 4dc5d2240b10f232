package yard

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCubesArePushedTumbleAndSettle(t *testing.T) {
	frames := Simulate(Start + 6*TickRate)
	before, after := &frames[Start-1], &frames[len(frames)-1]
	require.True(t, slices.Equal(frames[:Start+TickRate], Simulate(Start+TickRate)), "a second run differs")

	var moved, byCubes, tipped, settled int
	for i := range Cubes {
		require.False(t, before[i].IslandAwake, "cube %d never came to rest", i)
		if after[i].Position.Sub(before[i].Position).Len() < 0.1 {
			continue
		}
		moved++
		closest := float32(math.MaxFloat32)
		for tick := range frames {
			at := frames[tick][i].Position
			closest = min(closest, at.Sub(frames[tick][Plough].Position).Len())
			require.Greater(t, at.Y, float32(0.4), "cube %d is in the ground at tick %d", i, tick)
		}
		if closest > ploughRadius+cubeRadius+0.5 {
			byCubes++
		}
		if rotate(after[i].Rotation, Vec{Y: 1}).Y < 0.5 {
			tipped++
		}
		if !after[i].Awake {
			settled++
		}
	}
	t.Log(moved, "moved,", byCubes, "only by other cubes,", tipped, "tipped over,", settled, "settled")
	assert.Less(t, moved, Cubes/2)
	assert.Greater(t, byCubes, 20)
	assert.Greater(t, tipped, 20)
	assert.Greater(t, settled, moved/2)
}
