package rendererror_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/history"
	"github.com/earshot-go/earshot/rendererror"
)

func lerp(a, b, t float32) float32 { return a + (b-a)*t }

func distance(a, b float32) float32 { return max(a-b, b-a) }

// runners has entities 0 and 1 go from 0 to 10 in the first second, and entity 2
// appear only at its end.
func runners() *history.Buffer[int, float32] {
	truth := history.New[int](history.Config{}, lerp)
	for id := range 2 {
		truth.Record(id, 0, 0)
		truth.Record(id, 10, time.Second)
	}
	truth.Record(2, 10, time.Second)
	return truth
}

func TestOnlyWhatHistoryCoversIsScored(t *testing.T) {
	got := rendererror.Measure(runners(), time.Second/2, slices.All([]float32{4, 8, 99, 99}), distance)
	require.Equal(t, rendererror.Stats{Scored: 2, Skipped: 2}, got.Stats())
	require.Equal(t, []float32{2, 3}, []float32{got.Mean(), got.Worst()})
	got.Merge(got)
	require.Equal(t, rendererror.Stats{Scored: 4, Skipped: 4}, got.Stats())
}

func TestBadDistancesAreOnlyCounted(t *testing.T) {
	var part, all rendererror.Tally
	for _, d := range []float64{math.NaN(), 3, math.Inf(1), -1} {
		part.Add(float32(d))
	}
	all.Merge(part)
	require.Equal(t, rendererror.Stats{Scored: 1, Invalid: 3}, all.Stats())
	require.Equal(t, []float32{3, 3}, []float32{all.Mean(), all.Worst()})
	all.Reset()
	require.Equal(t, []float32{0, 0}, []float32{all.Mean(), all.Worst()})
}

func TestMergingWeighsEachDistanceAlike(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var all rendererror.Tally
	var distances []float32
	var sum float32
	for size := range 20 {
		var part rendererror.Tally
		for range size {
			d := float32(rng.IntN(10 * size))
			part.Add(d)
			distances, sum = append(distances, d), sum+d
		}
		all.Merge(part)
	}
	require.InDelta(t, sum/float32(len(distances)), all.Mean(), 1e-4)
	require.Equal(t, slices.Max(distances), all.Worst())
}

func TestScoringAFrameAllocatesNothing(t *testing.T) {
	truth, drawn := runners(), []float32{4, 8}
	var all rendererror.Tally
	require.Zero(t, testing.AllocsPerRun(10, func() {
		all.Merge(rendererror.Measure(truth, time.Second/2, slices.All(drawn), distance))
	}))
}
