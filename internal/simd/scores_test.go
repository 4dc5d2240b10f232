package simd

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAddFiniteMatchesPureGo(t *testing.T) {
	stopped, finished := 0, 0
	eachTrial(t, func(t *testing.T, c trial) {
		want, amounts := fill(c, c.float), fill(c, c.float)
		got, intact := fenced(t, c, c.n, float32(7))
		copy(got, want)
		n := addFiniteGo(want, amounts)
		require.Equal(t, n, AddFinite(got, amounts))
		require.Equal(t, bitsOf(want), bitsOf(got))
		intact()
		stopped, finished = stopped+bit(n < c.n), finished+bit(n == c.n)
	})
	require.Positive(t, stopped)
	require.Positive(t, finished)
}

func TestTalliesMatchPureGo(t *testing.T) {
	eachTrial(t, func(t *testing.T, c trial) {
		scores, bar := fill(c, c.float), c.bar()
		costs := fill(c, func() uint32 { return []uint32{0, c.Uint32(), math.MaxUint32}[c.IntN(3)] })

		wantN, wantLeast, wantGreatest := extremesGo(scores)
		n, least, greatest := Extremes(scores)
		require.Equal(t, wantN, n)
		require.Equal(t, [2]float32{wantLeast, wantGreatest}, [2]float32{least, greatest})

		require.Equal(t, countAboveGo(scores, bar), CountAbove(scores, bar))

		wantN, wantCost := costAboveGo(scores, costs, bar)
		n, cost := CostAbove(scores, costs, bar)
		require.Equal(t, wantN, n)
		require.Equal(t, wantCost, cost)
	})
}

func TestBetweenMatchesPureGo(t *testing.T) {
	eachTrial(t, func(t *testing.T, c trial) {
		scores := fill(c, c.float)
		for _, band := range [][2]float32{{0, inf}, {1, 4}, {c.bar(), c.float()}} {
			wantPositions, wantValues := make([]uint32, c.n), make([]float32, c.n)
			n := betweenGo(wantPositions, wantValues, scores, band[0], band[1])
			positions, positionsIntact := fenced(t, c, c.n+Slack, uint32(7))
			values, valuesIntact := fenced(t, c, c.n+Slack, float32(7))
			require.Equal(t, n, Between(positions, values, scores, band[0], band[1]))
			require.True(t, slices.Equal(wantPositions[:n], positions[:n]))
			require.True(t, slices.Equal(wantValues[:n], values[:n]))
			positionsIntact()
			valuesIntact()
		}
	})
}

func TestOutrankedMatchesPureGo(t *testing.T) {
	eachTrial(t, func(t *testing.T, c trial) {
		values, want := fill(c, c.float), make([]uint32, c.n)
		outrankedGo(want, values)
		got, intact := fenced(t, c, c.n+Slack, uint32(7))
		Outranked(got, values)
		require.Equal(t, want, got[:c.n])
		intact()
	})
}
