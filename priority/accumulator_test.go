package priority_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/earshot-go/earshot/internal/simd"
	"github.com/earshot-go/earshot/priority"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// accumulator is what the dense and the sparse one spell alike, given a ranker.
type accumulator interface {
	Bump(uint32, float32) bool
	Score(uint32) float32
	Sent(...uint32)
	AppendOrder([]uint32) []uint32
	AppendTake([]uint32, int) []uint32
	AppendFill([]uint32, int, func(uint32) int) []uint32
	Oversized() []uint32
	Stats() priority.Stats
	Clear()
	Reset()
}

type sparse struct {
	priority.Sparse
	r priority.Ranker
}

func (s *sparse) AppendOrder(dst []uint32) []uint32       { return s.Sparse.AppendOrder(dst, &s.r) }
func (s *sparse) AppendTake(dst []uint32, k int) []uint32 { return s.Sparse.AppendTake(dst, k, &s.r) }
func (s *sparse) AppendFill(dst []uint32, budget int, cost func(uint32) int) []uint32 {
	return s.Sparse.AppendFill(dst, budget, cost, &s.r)
}

func eachKind(t *testing.T, check func(*testing.T, accumulator)) {
	simd.EachLevel(func(level simd.Level) {
		t.Run(level.String()+"/dense", func(t *testing.T) { check(t, priority.New(3)) })
		t.Run(level.String()+"/sparse", func(t *testing.T) { check(t, new(sparse)) })
	})
}

func TestAccumulatorsMatchAModel(t *testing.T) {
	eachKind(t, func(t *testing.T, a accumulator) {
		rng := rand.New(rand.NewPCG(1, 2))
		scores, skipped := make([]float32, 400), 0
		for round := range 400 {
			for range rng.IntN(200) {
				id, amount := rng.Uint32N(400), float32(rng.IntN(6)-1) // whole numbers tie often
				if round > 200 {
					amount += rng.Float32()
				}
				require.True(t, a.Bump(id, amount))
				scores[id] += amount
			}
			order := ranking(scores)
			require.Equal(t, order, a.AppendOrder([]uint32{}))
			want := order[:min(rng.IntN(130), len(order))]
			switch rng.IntN(3) {
			case 0:
				a.Sent(append([]uint32{999}, want...)...)
			case 1:
				require.Equal(t, append([]uint32{9}, want...), a.AppendTake([]uint32{9}, len(want)))
			default:
				cost, budget := func(id uint32) int { return int(id%40) - 1 }, rng.IntN(900)
				room := budget
				want = []uint32{}
				for i, id := range order {
					if c := max(cost(id), 0); c <= room {
						skipped += i - len(want)
						want, room = append(want, id), room-c
					}
				}
				require.Equal(t, want, a.AppendFill([]uint32{}, budget, cost))
			}
			for _, id := range want {
				scores[id] = 0
			}
			for id, score := range scores {
				if a.Score(uint32(id)) != score {
					t.Fatalf("id %d scores %v, not %v", id, a.Score(uint32(id)), score)
				}
			}
		}
		assert.Positive(t, skipped, "no fill went on past an entity that did not fit")
	})
}

func TestANonFiniteBumpIsIgnored(t *testing.T) {
	eachKind(t, func(t *testing.T, a accumulator) {
		a.Bump(1, 2)
		a.Bump(2, 1)
		for _, bad := range []float32{nan, inf, -inf} {
			assert.False(t, a.Bump(1, bad))
		}
		assert.Equal(t, []uint32{1, 2}, a.AppendOrder(nil))
		a.Clear()
		assert.Empty(t, a.AppendOrder(nil))
		assert.Equal(t, priority.Stats{Ignored: 3}, a.Stats())
		a.Reset()
		assert.Zero(t, a.Stats())
	})
}

func TestScoresSaturate(t *testing.T) {
	eachKind(t, func(t *testing.T, a accumulator) {
		for _, sign := range []float32{-1, 1} {
			for range 4 {
				a.Bump(0, sign*math.MaxFloat32)
			}
			assert.Equal(t, sign*math.MaxFloat32, a.Score(0))
		}
	})
}

func TestAnEntityDearerThanTheBudgetIsReported(t *testing.T) {
	eachKind(t, func(t *testing.T, a accumulator) {
		costs := map[uint32]int{7: 101, 8: 60, 9: 100}
		cost := func(id uint32) int { return costs[id] }
		for id := uint32(7); id <= 9; id++ {
			a.Bump(id, 1)
		}
		assert.Equal(t, []uint32{8}, a.AppendFill(nil, 100, cost))
		assert.Equal(t, []uint32{7}, a.Oversized(), "9 only has to wait")
		assert.Equal(t, []uint32{7, 9}, a.AppendFill(nil, 201, cost))
		assert.Empty(t, a.Oversized())
		assert.Equal(t, priority.Stats{Oversized: 1}, a.Stats())
	})
}

func TestNobodyStarves(t *testing.T) {
	eachKind(t, func(t *testing.T, a accumulator) {
		var sent [100]int
		for range 400 {
			for id := range uint32(100) {
				a.Bump(id, 1/float32(1+id))
			}
			for _, id := range a.AppendTake(nil, 10) {
				sent[id]++
			}
		}
		assert.Positive(t, slices.Min(sent[:]))
		assert.Greater(t, sent[0], 10*sent[99])
	})
}

func TestDenseIndicesGrowOnlyByBumping(t *testing.T) {
	a := priority.New(2)
	a.Forget(math.MaxUint32)
	assert.Zero(t, a.Score(math.MaxUint32))
	assert.Equal(t, 2, a.Len())
	a.Bump(9, 1)
	a.Forget(9)
	assert.Zero(t, a.Score(9))
	assert.Equal(t, 10, a.Len())
	assert.PanicsWithValue(t, "priority: size must not be negative", func() { priority.New(-1) })
}

func TestSparseForgetsAScoreOnLeaving(t *testing.T) {
	var s sparse
	entered, left := s.Update(nil, nil, []uint32{math.MaxUint32, 4, 7}, &s.r)
	assert.Equal(t, [][]uint32{{4, 7, math.MaxUint32}, nil}, [][]uint32{entered, left})
	s.BumpAll([]float32{1, 2, 3})

	entered, left = s.Update(nil, nil, []uint32{7, 5, math.MaxUint32, 7}, &s.r)
	assert.Equal(t, [][]uint32{{5}, {4}}, [][]uint32{entered, left})
	assert.Equal(t, []uint32{7, 5, math.MaxUint32}, s.IDs())
	assert.False(t, s.Contains(4))
	assert.True(t, s.Remove(7))
	assert.False(t, s.Remove(7))

	entered, _ = s.Update(nil, nil, []uint32{4, 7, math.MaxUint32}, &s.r)
	assert.Equal(t, []uint32{4, 7}, entered)
	assert.Equal(t, []float32{0, 0, 1}, []float32{s.Score(4), s.Score(7), s.Score(math.MaxUint32)})
	assert.Equal(t, 3, s.Len())
	assert.PanicsWithValue(t, "priority: amounts and ids differ in length", func() { s.BumpAll(nil) })
	assert.PanicsWithValue(t, "priority: n must not be negative", func() { s.Grow(-1) })
}

func TestBumpAllIsABumpForEach(t *testing.T) {
	eachShape(t, func(t *testing.T, r *priority.Ranker, _ *rand.Rand, amounts []float32) {
		amounts = amounts[:min(len(amounts), 100)]
		var s priority.Sparse
		var want priority.Accumulator
		ids := make([]uint32, len(amounts))
		for i := range ids {
			ids[i] = uint32(len(ids) - i)
		}
		s.Update(nil, nil, ids, r)
		for range 2 {
			s.BumpAll(amounts)
			for i, id := range ids {
				want.Bump(id, amounts[i])
			}
		}
		require.Equal(t, want.Stats(), s.Stats())
		require.Equal(t, want.AppendTake(nil, 20), s.AppendTake(nil, 20, r))
		require.False(t, slices.ContainsFunc(ids, func(id uint32) bool { return s.Score(id) != want.Score(id) }))
	})
}

func TestATickDoesNotAllocate(t *testing.T) {
	eachKind(t, func(t *testing.T, a accumulator) {
		var out, entered, left []uint32
		ids, first := make([]uint32, 200), uint32(0)
		tick := func() {
			first = (first + 3) % 30
			for i := range ids {
				ids[i] = first + uint32(i)
			}
			if s, ok := a.(*sparse); ok {
				s.Grow(len(ids) - s.Len())
				entered, left = s.Update(entered[:0], left[:0], ids, &s.r)
			}
			for _, id := range ids {
				a.Bump(id, float32(id%7))
			}
			out = a.AppendTake(a.AppendOrder(out[:0]), 20)
			out = a.AppendFill(out, 50, func(id uint32) int { return int(id % 60) })
		}
		for range 40 {
			tick()
		}
		assert.Zero(t, testing.AllocsPerRun(20, tick))
	})
}
