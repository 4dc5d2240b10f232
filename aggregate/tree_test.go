package aggregate_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/aggregate"
)

var (
	world = aggregate.Bounds{Side: 1024}
	nan   = float32(math.NaN())
	inf   = float32(math.Inf(1))
)

func scatter(seed uint64, n int) []aggregate.Point {
	rng := rand.New(rand.NewPCG(seed, 1))
	points := make([]aggregate.Point, n)
	for i := range points {
		points[i] = aggregate.Point{X: rng.Float32()*1024 - 512, Z: rng.Float32()*1024 - 512, Weight: 1 + rng.Float32()}
	}
	return points
}

// model is the textbook walk: it divides squares as it goes, and stores nothing.
type model struct {
	points      []aggregate.Point
	x, z, theta float64
	groups      [][]uint32
}

func (m *model) centroid(ids []uint32) (x, z, weight float64) {
	var meanX, meanZ float64
	for _, id := range ids {
		p := m.points[id]
		w := float64(p.Weight)
		x, z, weight = x+w*float64(p.X), z+w*float64(p.Z), weight+w
		meanX, meanZ = meanX+float64(p.X), meanZ+float64(p.Z)
	}
	if math.Abs(weight) <= 1.2e-7 {
		return meanX / float64(len(ids)), meanZ / float64(len(ids)), weight
	}
	return x / weight, z / weight, weight
}

func (m *model) walk(ids []uint32, cx, cz, side float64, levels int) {
	if len(ids) == 0 {
		return
	}
	x, z, _ := m.centroid(ids)
	switch {
	case levels == 0 && m.theta == 0:
		m.groups = slices.AppendSeq(m.groups, slices.Chunk(ids, 1))
		return
	case len(ids) == 1, levels == 0, side < m.theta*math.Hypot(x-m.x, z-m.z):
		m.groups = append(m.groups, ids)
		return
	}
	for _, dz := range []float64{-1, 1} {
		for _, dx := range []float64{-1, 1} {
			quarter := slices.DeleteFunc(slices.Clone(ids), func(id uint32) bool {
				p := m.points[id]
				return (float64(p.X) >= cx) != (dx > 0) || (float64(p.Z) >= cz) != (dz > 0)
			})
			m.walk(quarter, cx+dx*side/4, cz+dz*side/4, side/2, levels-1)
		}
	}
}

func TestTreeMatchesTheTextbookWalk(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	singles, groups := 0, 0
	for _, depth := range []int{1, 3, 10, 17, 32} {
		tree := aggregate.New(aggregate.Config{MaxDepth: depth})
		for round := range uint64(40) {
			points := scatter(round, rng.IntN(150))
			var ids []uint32
			for i := range points {
				ids = append(ids, uint32(i))
				if round%2 == 0 { // on dividing lines, coincident, outside, weightless or negative
					points[i] = aggregate.Point{X: float32(rng.IntN(21)-10) * 49, Z: float32(rng.IntN(21)-10) * 49, Weight: float32(rng.IntN(4) - 1)}
				}
			}
			tree.RebuildIn(points, aggregate.Bounds{X: 49, Z: -98, Side: 784})
			require.Equal(t, len(points), tree.Len())
			for _, theta := range []float32{0, 0.3, 0.8, 1.5} {
				x, z := rng.Float32()*1000-500, rng.Float32()*1000-500
				m := model{points: points, x: float64(x), z: float64(z), theta: float64(theta)}
				m.walk(ids, 49, -98, 784, depth)
				got := tree.AppendSummaries(nil, x, z, theta)
				require.Len(t, got, len(m.groups))
				for i, s := range got {
					require.Equal(t, m.groups[i], slices.Sorted(slices.Values(tree.Members(s))))
					x, z, weight := m.centroid(m.groups[i])
					require.InDeltaSlice(t, []float64{x, z, weight}, []float32{s.X, s.Z, s.Weight}, 1e-3)
					if s.Count == 1 {
						singles++
					} else {
						groups++
					}
				}
			}
		}
	}
	require.Positive(t, singles)
	require.Positive(t, groups)
}

func TestThetaZeroIsExactEvenAtTheDepthLimit(t *testing.T) {
	points := []aggregate.Point{{X: 1.1, Z: 1, Weight: 3}, {X: 1.2, Z: 1, Weight: 0}, {X: 1.2, Z: 1, Weight: 7}}
	var tree aggregate.Tree
	tree.RebuildIn(points, world)
	merged := tree.AppendSummaries(nil, 1, 1, 0.01)
	require.Len(t, merged, 1)
	require.Equal(t, float32(1), merged[0].Side)
	for _, view := range [][3]float32{{0, 0, 0}, {0, 0, -1}, {0, 0, nan}, {0, 0, inf}, {nan, 0, 1}, {0, -inf, 1}} {
		var got []aggregate.Point
		for _, s := range tree.AppendSummaries(nil, view[0], view[1], view[2]) {
			got = append(got, aggregate.Point{X: s.X, Z: s.Z, Weight: s.Weight})
		}
		require.Equal(t, points, got, "view %v", view)
	}
}

func TestASquareExactlyAtThetaIsOpened(t *testing.T) {
	var tree aggregate.Tree
	tree.RebuildIn([]aggregate.Point{{X: -1, Weight: 1}, {X: 1, Weight: 1}}, aggregate.Bounds{Side: 8})
	require.Len(t, tree.AppendSummaries(nil, 16, 0, 0.5), 2)
	require.Len(t, tree.AppendSummaries(nil, 16.01, 0, 0.5), 1)
}

func TestPointsThatAreNotFiniteAffectNoOthers(t *testing.T) {
	good := scatter(1, 50)
	mixed := slices.Clone(good)
	for _, v := range []float32{nan, inf, -inf} {
		mixed = append(mixed, aggregate.Point{X: v, Weight: 1}, aggregate.Point{Z: v, Weight: 1}, aggregate.Point{X: 9e9, Weight: v})
	}
	var want, got aggregate.Tree
	want.Rebuild(good)
	got.Rebuild(mixed)
	require.Equal(t, want.AppendSummaries(nil, 0, 0, 1), got.AppendSummaries(nil, 0, 0, 1))
	require.Equal(t, aggregate.Stats{Points: 50, Ignored: 9, Nodes: want.Stats().Nodes}, got.Stats())

	got.RebuildIn(mixed, aggregate.Bounds{X: nan, Side: 5})
	require.Equal(t, want.Bounds(), got.Bounds())
}

func TestHugeValuesSaturate(t *testing.T) {
	const big = math.MaxFloat32
	var tree aggregate.Tree
	tree.Rebuild([]aggregate.Point{{X: big, Weight: big}, {X: big, Weight: big}, {X: -big, Weight: 1}})
	got := tree.AppendSummaries(nil, 0, 0, 0.1)
	require.Len(t, got, 2)
	require.Equal(t, [2]float32{big, big}, [2]float32{got[1].X, got[1].Weight})
}

func TestBounds(t *testing.T) {
	var tree aggregate.Tree
	tree.Rebuild([]aggregate.Point{{X: 2, Z: 10}, {X: 6, Z: 30}})
	require.Equal(t, aggregate.Bounds{X: 4, Z: 20, Side: 20}, tree.Bounds())
	tree.Rebuild([]aggregate.Point{{X: 2, Z: 10}})
	require.Equal(t, aggregate.Bounds{X: 2, Z: 10, Side: 1}, tree.Bounds())
	require.Len(t, tree.AppendSummaries(nil, 0, 0, 1), 1)
	tree.Rebuild(nil)
	require.Equal(t, aggregate.Bounds{Side: 1}, tree.Bounds())
}

func TestAnEmptiedTreeAppendsNothing(t *testing.T) {
	var tree aggregate.Tree
	tree.Rebuild(scatter(1, 9))
	old := tree.AppendSummaries(nil, 0, 0, 0)
	tree.Clear()
	require.Equal(t, old, tree.AppendSummaries(old, 0, 0, 0))
	require.Nil(t, tree.Members(old[8]))
	require.Zero(t, tree.Stats())
}

func TestABadDepthPanics(t *testing.T) {
	for _, depth := range []int{-1, 33} {
		require.Panics(t, func() { aggregate.New(aggregate.Config{MaxDepth: depth}) })
	}
}

func TestViewersShareATree(t *testing.T) {
	var tree aggregate.Tree
	tree.RebuildIn(scatter(1, 500), world)
	want := tree.AppendSummaries(nil, 3, 4, 0.5)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() { assert.Equal(t, want, tree.AppendSummaries(nil, 3, 4, 0.5)) })
	}
	wg.Wait()
}

func TestATickAllocatesNothing(t *testing.T) {
	var tree aggregate.Tree
	a, b := scatter(1, 1000), scatter(2, 1000)
	out := make([]aggregate.Summary, 0, 1000)
	require.Zero(t, testing.AllocsPerRun(10, func() {
		tree.RebuildIn(a, world)
		tree.Rebuild(b)
		out = tree.AppendSummaries(out[:0], 0, 0, 0.5)
	}))
}

// BenchmarkRebuild sets a rebuild beside its yardstick, a sort of the same
// points. It cycles through scenes so that no branch predictor can learn one.
func BenchmarkRebuild(b *testing.B) {
	var scenes [16][]aggregate.Point
	for i := range scenes {
		scenes[i] = scatter(uint64(i), 4096)
	}
	var tree aggregate.Tree
	sorted := make([]aggregate.Point, 4096)
	run := func(name string, work func([]aggregate.Point)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			work(scenes[0])
			for i := 0; b.Loop(); i++ {
				work(scenes[i%len(scenes)])
			}
		})
	}
	run("fixed", func(points []aggregate.Point) { tree.RebuildIn(points, world) })
	run("fitted", tree.Rebuild)
	run("SortFunc", func(points []aggregate.Point) {
		copy(sorted, points)
		slices.SortFunc(sorted, func(p, q aggregate.Point) int { return cmp.Compare(p.X, q.X) })
	})
}

func BenchmarkAppendSummaries(b *testing.B) {
	var tree aggregate.Tree
	points := scatter(1, 4096)
	tree.RebuildIn(points, world)
	var out []aggregate.Summary
	for i := 0; b.Loop(); i++ {
		eye := points[i%len(points)]
		out = tree.AppendSummaries(out[:0], eye.X, eye.Z, 0.5)
	}
}
