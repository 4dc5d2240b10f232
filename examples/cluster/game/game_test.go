package game

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/world"
)

func TestNoInputIsTooFastOrLeavesTheWorldOrNeedsRounding(t *testing.T) {
	layout, err := world.NewLayout("w", world.MaxSize, 1)
	require.NoError(t, err)
	kind := NewSchema(layout).Entities
	for _, from := range []float32{0, 100, world.MaxSize - world.Step} {
		for i := range (2*pace + 1) * (2*pace + 1) {
			e := Entity{X: from, Z: from}
			Move(layout, &e, Input{int8(i%(2*pace+1) - pace), int8(i/(2*pace+1) - pace)})
			require.LessOrEqual(t, math.Hypot(float64(e.X-from), float64(e.Z-from)), (pace+1)*world.Step)
			_, inside := layout.Owner(e.X, e.Z)
			require.True(t, inside)
			sent, err := kind.Quantize(e)
			require.NoError(t, err)
			require.Equal(t, [2]float32{e.X, e.Z}, [2]float32{sent.X, sent.Z})
		}
	}
}

func TestAFullPurseIsRefusedAndTimeIsCounted(t *testing.T) {
	a := &Avatar{Private: Private{Coins: maxCoins - 1}}
	r := &Region{Avatars: []*Avatar{a}}
	require.Equal(t, Reply{5, maxCoins}, r.Run(a, Request{5}).Reply)
	require.Equal(t, Outcome{Refusal: "your purse is full"}, r.Run(a, Request{6}))
	for range 60 * world.TickRate {
		r.Step(nil, nil)
	}
	require.Equal(t, Private{Coins: maxCoins, Minutes: 1}, a.Private)
}
