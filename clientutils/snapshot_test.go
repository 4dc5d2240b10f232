package clientutils_test

import (
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
)

func stateAt(t *testing.T, b *clientutils.SnapshotBuffer[float32], at time.Duration) float32 {
	state, ok := b.At(at)
	require.True(t, ok)
	return state
}

func TestSnapshotsMatchAMap(t *testing.T) {
	const capacity = 6
	b := clientutils.NewSnapshotBuffer(clientutils.SnapshotConfig[float32]{Capacity: capacity}, lerp)
	model := map[time.Duration]float32{}
	rng := clientutils.NewRand(8)
	for i := range uint64(2000) {
		at, state := time.Duration(i+rng.UpTo(20))*ms, rng.Unit()
		_, duplicate := model[at]
		if !duplicate {
			model[at] = state
		}
		times := slices.Sorted(maps.Keys(model))
		if len(times) > capacity {
			delete(model, times[0])
			times = times[1:]
		}
		_, kept := model[at]
		require.Equal(t, kept && !duplicate, b.Record(state, at))

		query := time.Duration(i+rng.UpTo(25)) * ms
		want := model[times[0]]
		for j, from := range times {
			if from > query {
				break
			}
			if want = model[from]; j+1 < len(times) {
				want = lerp(want, model[times[j+1]], float32(query-from)/float32(times[j+1]-from))
			}
		}
		require.InDelta(t, want, stateAt(t, b, query), 1e-5)
		oldest, _ := b.OldestTime()
		newest, _ := b.NewestTime()
		require.Equal(t, []time.Duration{times[0], times[len(times)-1]}, []time.Duration{oldest, newest})
	}

	b.Clear()
	_, ok := b.At(0)
	require.False(t, ok)
	_, ok = b.NewestTime()
	require.False(t, ok)
}

func TestATeleportIsNotDrawnAsASlide(t *testing.T) {
	b := clientutils.NewSnapshotBuffer(clientutils.SnapshotConfig[float32]{}, lerp)
	b.Record(0, 100*ms)
	b.RecordTeleport(100, 110*ms)
	b.Record(102, 120*ms)
	require.Equal(t, []float32{0, 100, 101}, []float32{stateAt(t, b, 105*ms), stateAt(t, b, 110*ms), stateAt(t, b, 115*ms)})
}

func TestExtrapolationIsBounded(t *testing.T) {
	b := clientutils.NewSnapshotBuffer(clientutils.SnapshotConfig[float32]{
		Project: func(x float32, dt time.Duration) float32 { return x + float32(dt/ms) },
	}, lerp)
	b.Record(1000, -time.Second)
	require.Equal(t, float32(1100), stateAt(t, b, -900*ms))
	require.Equal(t, float32(1250), stateAt(t, b, math.MaxInt64))
}

func TestAFutureSnapshotDoesNotShutOutTheRest(t *testing.T) {
	b := clientutils.NewSnapshotBuffer(clientutils.SnapshotConfig[float32]{Capacity: 3}, lerp)
	b.Record(-1, math.MaxInt64)
	for i := range 10 {
		require.True(t, b.Record(float32(i), time.Duration(i)*10*ms))
	}
	require.Equal(t, float32(8.5), stateAt(t, b, 85*ms))
}
