package spatial

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/field"
)

func TestTheIndexAgreesWithAList(t *testing.T) {
	type filed struct {
		space Space
		at    field.Point
	}
	var movers, still int
	for seed := range uint64(10) {
		rng := rand.New(rand.NewPCG(seed, 0))
		somewhere := func() field.Point { return field.Point{X: float32(rng.IntN(80) - 40), Z: float32(rng.IntN(80) - 40)} }
		ix, model := New(7), map[uint32]filed{}
		for tick := range uint32(400) {
			for range rng.IntN(4) {
				index := rng.Uint32N(150)
				switch f, ok := model[index]; {
				case !ok:
					model[index] = filed{Space(rng.IntN(3) * rng.IntN(9)), somewhere()}
					ix.Add(model[index].space, index, model[index].at)
				case rng.IntN(3) == 0:
					ix.Remove(f.space, index, f.at)
					delete(model, index)
				default:
					model[index] = filed{f.space, somewhere()}
					ix.Move(f.space, index, f.at, model[index].at, tick)
				}
			}
			ix.Build(tick)
			space, centre, radius := Space(rng.IntN(3)), somewhere(), []float32{0, 5, 13, 200, float32(math.Inf(1))}[rng.IntN(5)]
			var want []uint32
			occupied := map[Space]bool{}
			for index, f := range model {
				occupied[f.space] = true
				if dx, dz := f.at.X-centre.X, f.at.Z-centre.Z; f.space == space && dx*dx+dz*dz <= radius*radius {
					want = append(want, index)
				}
			}
			require.ElementsMatch(t, want, ix.AppendWithin(nil, space, centre, radius), "seed %d, tick %d", seed, tick)
			require.Len(t, ix.spaces, len(occupied))
		}
		movers, still = movers+len(ix.spaces[0].movers), still+len(ix.spaces[0].still.list)
	}
	require.Positive(t, min(movers, still))
}
