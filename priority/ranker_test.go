package priority_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/earshot-go/earshot/internal/simd"
	"github.com/earshot-go/earshot/priority"
	"github.com/stretchr/testify/require"
)

var inf, nan = float32(math.Inf(1)), float32(math.NaN())

// shapes are distributions of score that strain the ranking in different ways.
var shapes = map[string]func(*rand.Rand) float32{
	"uniform":  func(r *rand.Rand) float32 { return 1 + 7*r.Float32() },
	"skewed":   func(r *rand.Rand) float32 { return float32(r.ExpFloat64() * r.ExpFloat64()) },
	"tied":     func(*rand.Rand) float32 { return 2 },
	"steps":    func(r *rand.Rand) float32 { return float32(r.IntN(5) - 1) },
	"adjacent": func(r *rand.Rand) float32 { return math.Float32frombits(0x40000000 + r.Uint32N(40)) },
	"any bits": func(r *rand.Rand) float32 { return math.Float32frombits(r.Uint32()) },
	"none":     func(r *rand.Rand) float32 { return -r.Float32() },
	"outliers": func(r *rand.Rand) float32 {
		if r.IntN(30) > 0 {
			return 1 + r.Float32()/100
		}
		return []float32{inf, -inf, nan, 0, math.MaxFloat32, math.SmallestNonzeroFloat32, 1e30}[r.IntN(7)]
	},
}

func draw[T any](n int, rng *rand.Rand, next func(*rand.Rand) T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = next(rng)
	}
	return s
}

func ranking(scores []float32) []uint32 {
	order := []uint32{}
	for i, s := range scores {
		if s > 0 {
			order = append(order, uint32(i))
		}
	}
	slices.SortStableFunc(order, func(a, b uint32) int { return cmp.Compare(scores[b], scores[a]) })
	return order
}

func eachShape(t *testing.T, check func(t *testing.T, r *priority.Ranker, rng *rand.Rand, scores []float32)) {
	simd.EachLevel(func(level simd.Level) {
		for name, shape := range shapes {
			t.Run(level.String()+"/"+name, func(t *testing.T) {
				var r priority.Ranker
				rng := rand.New(rand.NewPCG(3, 4))
				for n := 0; n < 3000; n += 1 + n/4 {
					check(t, &r, rng, draw(n, rng, shape))
				}
			})
		}
	})
}

func TestTopMatchesAFullSort(t *testing.T) {
	eachShape(t, func(t *testing.T, r *priority.Ranker, rng *rand.Rand, scores []float32) {
		order := ranking(scores)
		for _, k := range []int{-1, 0, 1, 64, 112, 113, rng.IntN(len(scores) + 1), len(scores), math.MaxInt} {
			want := append([]uint32{9}, order[:min(max(k, 0), len(order))]...)
			require.Equal(t, want, r.AppendTop([]uint32{9}, scores, k), "%d of %d", k, len(scores))
		}
	})
}

func TestFitIsTheLongestAffordablePrefix(t *testing.T) {
	all, some := 0, 0
	eachShape(t, func(t *testing.T, r *priority.Ranker, rng *rand.Rand, scores []float32) {
		order := ranking(scores)
		for _, most := range []uint32{2, 60, math.MaxUint32} {
			costs := draw(len(scores), rng, func(r *rand.Rand) uint32 { return r.Uint32N(most) })
			for _, budget := range []int{-1, 0, rng.IntN(len(scores) + 1), rng.IntN(30*len(scores) + 1), math.MaxInt} {
				n := 0
				for room := int64(budget); n < len(order) && int64(costs[order[n]]) <= room; n++ {
					room -= int64(costs[order[n]])
				}
				want := append([]uint32{9}, slices.Sorted(slices.Values(order[:n]))...)
				require.Equal(t, want, r.AppendFit([]uint32{9}, scores, costs, budget), "budget %d, %d scores", budget, len(scores))
				if n == len(order) {
					all++
				} else if n > 0 {
					some++
				}
			}
		}
	})
	require.Positive(t, all)
	require.Positive(t, some)
}

func TestFitNeedsACostForEachScore(t *testing.T) {
	require.PanicsWithValue(t, "priority: costs and scores differ in length", func() {
		new(priority.Ranker).AppendFit(nil, []float32{1}, nil, 1)
	})
}

func TestRankingDoesNotAllocate(t *testing.T) {
	eachShape(t, func(t *testing.T, r *priority.Ranker, _ *rand.Rand, scores []float32) {
		var dst []uint32
		costs := slices.Repeat([]uint32{3}, len(scores))
		require.Zero(t, testing.AllocsPerRun(1, func() {
			dst = r.AppendTop(dst[:0], scores, 64)
			dst = r.AppendFit(dst[:0], scores, costs, 200)
		}))
	})
}

func BenchmarkRanker(b *testing.B) {
	simd.EachLevel(func(level simd.Level) {
		for _, shape := range []string{"uniform", "skewed", "steps", "tied"} {
			rng := rand.New(rand.NewPCG(5, 6))
			views := draw(256, rng, func(r *rand.Rand) []float32 { return draw(300, r, shapes[shape]) })
			costs := draw(300, rng, func(r *rand.Rand) uint32 { return 20 + r.Uint32N(60) })
			var r priority.Ranker
			var dst []uint32
			b.Run("top/"+shape+"/"+level.String(), func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					dst = r.AppendTop(dst[:0], views[i%len(views)], 64)
				}
			})
			b.Run("fit/"+shape+"/"+level.String(), func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					dst = r.AppendFit(dst[:0], views[i%len(views)], costs, 6000)
				}
			})
		}
	})
}
