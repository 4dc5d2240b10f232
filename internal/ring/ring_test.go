package ring

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRingMatchesASlice(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var r Ring[int]
	model := []int{}
	for v := 1; v < 3000; v++ {
		switch op := rng.IntN(200); {
		case op == 0:
			r.Clear()
			model = model[:0]
		case op < 120 || len(model) == 0:
			r.Push(v)
			model = append(model, v)
		case op < 180:
			require.Equal(t, model[0], r.PopFront())
			model = model[1:]
		default:
			require.Equal(t, model[len(model)-1], r.PopBack())
			model = model[:len(model)-1]
		}
		got := []int{}
		for i := range r.Len() {
			got = append(got, *r.At(i))
		}
		require.Equal(t, model, got)
		stored := 0
		for _, v := range r.buf {
			stored += min(v, 1)
		}
		require.Equal(t, len(model), stored, "vacated slots are zeroed")
	}
}

func TestMissingElementsPanic(t *testing.T) {
	var r Ring[int]
	require.Panics(t, func() { r.PopFront() })
	require.Panics(t, func() { r.PopBack() })
	r.Push(1)
	require.Panics(t, func() { r.At(1) })
	require.Panics(t, func() { r.At(-1) })
}

func TestSteadyUseAllocatesNothing(t *testing.T) {
	var r Ring[int]
	require.Zero(t, testing.AllocsPerRun(100, func() {
		r.Push(1)
		r.PopFront()
	}))
}
