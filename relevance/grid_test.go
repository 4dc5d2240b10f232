package relevance_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/earshot-go/earshot/internal/simd"
	"github.com/earshot-go/earshot/relevance"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var inf, nan = float32(math.Inf(1)), float32(math.NaN())

type point struct{ x, z float32 }

// grid is what the sparse and the dense grid spell alike.
type grid interface {
	Clear()
	Insert(id uint32, x, z float32)
	Build()
	Rebuild([]relevance.Position)
	Len() int
	Stats() relevance.GridStats
	Quantizer() relevance.Quantizer
	IDs() []uint32
	AppendWithin(dst []uint32, x, z, r float32) []uint32
	AppendWithinSquared(ids []uint32, squares []float32, x, z, r float32) ([]uint32, []float32)
	AppendCandidates(dst []uint32, x, z, r float32) []uint32
}

func bothGrids(q relevance.Quantizer) []grid {
	return []grid{relevance.NewGrid(q), relevance.NewDenseGrid(relevance.NewCellSpace(q, 20*q.CellSize()))}
}

func rebuild(g grid, points []point) {
	g.Clear()
	for id, p := range points {
		g.Insert(uint32(id), p.x, p.z)
	}
	g.Build()
}

func square(p, centre point) float32 {
	dx, dz := p.x-centre.x, p.z-centre.z
	return float32(dx*dx) + float32(dz*dz)
}

func within(p, centre point, r float32) bool { return square(p, centre) <= float32(r*r) }

func keep(ids []uint32, test func(id uint32) bool) []uint32 {
	return slices.DeleteFunc(append([]uint32{}, ids...), func(id uint32) bool { return !test(id) })
}

func inCellOrder(points []point, cellOf func(point) relevance.Cell) []uint32 {
	ids := make([]uint32, len(points))
	for i := range ids {
		ids[i] = uint32(i)
	}
	slices.SortStableFunc(ids, func(a, b uint32) int {
		ca, cb := cellOf(points[a]), cellOf(points[b])
		return cmp.Or(cmp.Compare(ca.Z, cb.Z), cmp.Compare(ca.X, cb.X))
	})
	return ids
}

// worlds draw one coordinate. Between them they reach both of the sparse
// grid's layouts, exact ties, and every range where float32 rounds badly.
var worlds = []struct {
	name         string
	origin, cell float32
	draw         func(*rand.Rand) float32
}{
	{"compact", 0, 10, func(r *rand.Rand) float32 { return r.Float32()*300 - 80 }},
	{"lattice", -3, 5, func(r *rand.Rand) float32 { return float32(r.IntN(60) - 20) }},
	{"edges", 0.1, 0.3, func(r *rand.Rand) float32 {
		return math.Nextafter32(0.1+0.3*float32(r.IntN(30)-9), float32(r.IntN(99)-49))
	}},
	{"clusters", 7, 10, func(r *rand.Rand) float32 { return float32(r.IntN(3)-1)*1e6 + r.Float32()*400 }},
	{"scattered", 0, 1, func(r *rand.Rand) float32 { return r.Float32()*4000 - 2000 }},
	{"far origin", 3e7, 0.7, func(r *rand.Rand) float32 { return r.Float32() * 20 }},
	{"far points", 0, 3, func(r *rand.Rand) float32 { return 1e8 + r.Float32()*200 }},
	{"outermost", 0, 1, func(r *rand.Rand) float32 {
		return float32(r.IntN(2)*2-1) * (relevance.MaxCell + float32(r.IntN(900)-450))
	}},
	{"underflow", 0, 1e-26, func(r *rand.Rand) float32 { return (r.Float32() - 0.5) * 1e-22 }},
	{"overflow", -3e38, 1e37, func(r *rand.Rand) float32 { return float32(r.IntN(7)-3) * 1e38 }},
	{"any scale", 1, 2, func(r *rand.Rand) float32 { return float32(r.NormFloat64() * math.Pow(10, r.Float64()*70-35)) }},
}

func TestGridsMatchBruteForce(t *testing.T) {
	simd.EachLevel(func(level simd.Level) {
		for _, w := range worlds {
			t.Run(level.String()+"/"+w.name, func(t *testing.T) {
				rng := rand.New(rand.NewPCG(1, 2))
				q := relevance.NewQuantizer(w.origin, w.origin, w.cell)
				found, missed := 0, 0
				for _, g := range bothGrids(q) {
					cellOf := func(p point) relevance.Cell { return q.Cell(p.x, p.z) }
					if dense, ok := g.(*relevance.DenseGrid); ok {
						cellOf = func(p point) relevance.Cell { return dense.Space().CellAt(dense.Space().IndexOf(p.x, p.z)) }
					}
					for _, n := range []int{400, 300, 1, 37, 3000} {
						points := make([]point, n)
						for i := range points {
							points[i] = point{w.draw(rng), w.draw(rng)}
						}
						rebuild(g, points)
						order := inCellOrder(points, cellOf)
						require.Equal(t, order, g.IDs())
						for range 25 - n/150 {
							centre, rim := point{w.draw(rng), w.draw(rng)}, points[rng.IntN(n)]
							toRim := float32(math.Hypot(float64(rim.x-centre.x), float64(rim.z-centre.z)))
							for _, r := range []float32{0, w.cell * rng.Float32() * 6, toRim, math.Nextafter32(toRim, inf)} {
								want := keep(order, func(id uint32) bool { return within(points[id], centre, r) })
								if got := g.AppendWithin([]uint32{9}, centre.x, centre.z, r); got[0] != 9 || !slices.Equal(want, got[1:]) {
									t.Fatalf("%T at %v, radius %v: want %v, got %v", g, centre, r, want, got[1:])
								}
								ids, squares := g.AppendWithinSquared(nil, []float32{9}, centre.x, centre.z, r)
								require.True(t, slices.Equal(want, ids))
								require.True(t, slices.EqualFunc(want, squares[1:], func(id uint32, s float32) bool { return s == square(points[id], centre) }))
								found, missed = found+len(want), missed+n-len(want)
							}
						}
					}
				}
				require.Positive(t, found)
				require.Positive(t, missed)
			})
		}
	})
}

func TestRebuildIsInsertingByIndex(t *testing.T) {
	simd.EachLevel(func(simd.Level) {
		rng := rand.New(rand.NewPCG(9, 10))
		for _, w := range worlds {
			q := relevance.NewQuantizer(w.origin, w.origin, w.cell)
			for kind, got := range bothGrids(q) {
				for round, n := range []int{500, 400, 401, 402, 403, 0, 3, 600} {
					want, positions := bothGrids(q)[kind], make([]relevance.Position, n)
					for id := range positions {
						positions[id] = relevance.Position{X: w.draw(rng), Z: w.draw(rng)}
						if round == 4 && id == 77 {
							positions[id].Z = nan
						}
						want.Insert(uint32(id), positions[id].X, positions[id].Z)
					}
					got.Rebuild(positions)
					clear(positions)
					x, z := w.draw(rng), w.draw(rng)
					if round == 2 {
						want.Insert(5, x, z)
						got.Insert(5, x, z)
						require.Panics(t, func() { got.IDs() })
						got.Build()
					}
					want.Build()
					require.Equal(t, want.Stats(), got.Stats())
					require.True(t, slices.Equal(want.IDs(), got.IDs()))
					for _, r := range []float32{4 * w.cell, inf} {
						wantIDs, wantSquares := want.AppendWithinSquared(nil, nil, x, z, r)
						ids, squares := got.AppendWithinSquared(nil, nil, x, z, r)
						require.True(t, slices.Equal(wantIDs, ids) && slices.Equal(wantSquares, squares))
					}
				}
			}
		}
	})
}

func TestSparseCellsMatchBruteForce(t *testing.T) {
	for _, w := range worlds {
		t.Run(w.name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(3, 4))
			q := relevance.NewQuantizer(w.origin, w.origin, w.cell)
			g, points := relevance.NewGrid(q), make([]point, 300)
			for i := range points {
				points[i] = point{w.draw(rng), w.draw(rng)}
			}
			rebuild(g, points)
			cellOf := func(p point) relevance.Cell { return q.Cell(p.x, p.z) }
			order := inCellOrder(points, cellOf)

			var listed []uint32
			for key, ids := range g.Occupied() {
				require.NotEmpty(t, ids)
				require.Equal(t, keep(order, func(id uint32) bool { return cellOf(points[id]).Key() == key }), ids)
				require.Equal(t, ids, g.Members(key))
				listed = append(listed, ids...)
			}
			require.Equal(t, order, listed)

			for range 50 {
				centre, r := point{w.draw(rng), w.draw(rng)}, w.cell*rng.Float32()*20
				c, reach := cellOf(centre), int32(math.Ceil(float64(r/w.cell)))
				want := keep(order, func(id uint32) bool {
					at := cellOf(points[id])
					return max(at.X-c.X, c.X-at.X, at.Z-c.Z, c.Z-at.Z) <= reach
				})
				require.Equal(t, want, g.AppendCandidates([]uint32{}, centre.x, centre.z, r))
				listed = listed[:0]
				for _, ids := range g.OccupiedInRadius(centre.x, centre.z, r) {
					listed = append(listed, ids...)
				}
				require.Equal(t, want, listed)
				require.Len(t, g.Members(c.Key()), len(keep(order, func(id uint32) bool { return cellOf(points[id]) == c })))
			}
		})
	}
}

func TestStripsThatEmptyAreHarmless(t *testing.T) {
	g := relevance.NewGrid(relevance.NewQuantizer(0, 0, 1))
	rebuild(g, []point{{0, -9e3}, {0, 0}, {500, 0}, {9e3, 9e3}, {0, 2e4}})
	rebuild(g, []point{{9e3, 9e3}, {1, 0}, {0, 0}, {9001, 9e3}, {2, 0}})
	assert.Equal(t, []uint32{2, 1, 4, 0, 3}, g.AppendWithin(nil, 0, 0, 1e5))
	assert.Equal(t, []uint32{2, 1, 4, 0, 3}, g.AppendCandidates(nil, 0, 0, 1e5))
	assert.Empty(t, g.AppendWithin(nil, 500, 0, 10))
	assert.Len(t, maps.Collect(g.Occupied()), 5)
}

func TestDenseCellsFollowTheirSpace(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	space := relevance.NewCellSpace(relevance.NewQuantizer(-50, -50, 10), 100)
	g := relevance.NewDenseGrid(space)
	for _, spread := range []float32{160, 40} {
		points, members := make([]point, 150), relevance.NewCellLists[uint32](space)
		for i := range points {
			points[i] = point{(rng.Float32() - 0.5) * spread, (rng.Float32() - 0.5) * spread}
			members.Add(space.IndexOf(points[i].x, points[i].z), uint32(i))
		}
		rebuild(g, points)
		for index := range uint32(space.Len() + 20) {
			require.True(t, slices.Equal(members.Get(index), g.Members(index)))
		}
		var want, got []string
		for index, ids := range members.Occupied() {
			want = append(want, fmt.Sprint(index, ids))
		}
		for index, ids := range g.Occupied() {
			got = append(got, fmt.Sprint(index, ids))
		}
		require.Equal(t, want, got)
		for range 100 {
			x, z, r := rng.Float32()*300-150, rng.Float32()*300-150, rng.Float32()*60
			var want, got []uint32
			for index := range space.IndicesInRadius(x, z, r) {
				want = append(want, members.Get(index)...)
			}
			for _, ids := range g.OccupiedInRadius(x, z, r) {
				got = append(got, ids...)
			}
			require.Equal(t, want, got)
			require.Equal(t, want, g.AppendCandidates(nil, x, z, r))
		}
	}
}

func TestPointsBelowTheOriginKeepTheirOwnCells(t *testing.T) {
	g := relevance.NewGrid(relevance.NewQuantizer(0, 0, 10))
	for i := range 10_000 {
		g.Insert(uint32(i), -11-float32(i%100), -11-float32(i/100))
	}
	g.Build()
	assert.Empty(t, g.AppendCandidates(nil, 5, 5, 1))
	assert.Empty(t, g.AppendWithin(nil, 5, 5, 1))
	assert.Equal(t, []uint32{0}, g.AppendWithin(nil, -11, -11, 0.5))
}

// A walk over the cells of these radii would outlast any test timeout.
func TestHugeRadiiCostOnlyThePoints(t *testing.T) {
	for _, g := range bothGrids(relevance.NewQuantizer(0, 0, 10)) {
		for _, points := range [][]point{{{3, 4}}, {{-6e4, -6e4}, {3, 4}, {6e4, 6e4}}} {
			rebuild(g, points)
			for _, r := range []float32{1e5, 1e9, 1e19, math.MaxFloat32, inf} {
				assert.Len(t, g.AppendWithin(nil, 0, 0, r), len(points))
				assert.Len(t, g.AppendCandidates(nil, 0, 0, r), len(points))
			}
		}
		rebuild(g, []point{{-5e9, -5e9}, {5e9, 5e9}})
		for range 1000 {
			require.Len(t, g.AppendWithin(nil, 0, 0, 1e10), 2)
		}
	}
}

func TestNonFiniteInputIsIgnored(t *testing.T) {
	for _, g := range bothGrids(relevance.NewQuantizer(0, 0, 10)) {
		rebuild(g, []point{{nan, 1}, {1, inf}, {1, 1}, {-inf, -inf}, {inf, inf}})
		assert.Equal(t, relevance.GridStats{Points: 1, Ignored: 4}, g.Stats())
		assert.Equal(t, []uint32{2}, g.AppendWithin(nil, 0, 0, inf))
		for _, q := range [][3]float32{{nan, 1, 5}, {1, inf, inf}, {1, 1, nan}, {1, 1, -1}} {
			assert.Empty(t, g.AppendWithin(nil, q[0], q[1], q[2]))
			assert.Empty(t, g.AppendCandidates(nil, q[0], q[1], q[2]))
		}
		rebuild(g, []point{{nan, nan}})
		assert.Empty(t, g.AppendWithin(nil, 0, 0, inf))
		g.Clear()
		assert.Zero(t, g.Stats())
	}
}

func TestReadingWithoutBuildPanics(t *testing.T) {
	const message = "relevance: grid read after Insert without Build"
	for _, g := range bothGrids(relevance.NewQuantizer(0, 0, 10)) {
		assert.Empty(t, g.AppendWithin(nil, 0, 0, 9), "an empty grid needs no Build")
		rebuild(g, []point{{1, 1}})
		g.Clear()
		assert.Empty(t, g.AppendCandidates(nil, 0, 0, 9))
		g.Insert(5, 2, 2) // as many points as at the last Build
		assert.PanicsWithValue(t, message, func() { g.AppendWithin(nil, 0, 0, 9) })
		g.Build()
		g.Insert(5, 3, 3)
		assert.PanicsWithValue(t, message, func() { g.AppendCandidates(nil, 0, 0, 9) })
		assert.PanicsWithValue(t, message, func() { g.IDs() })
		g.Build()
		g.Build()
		assert.Equal(t, []uint32{5, 5}, g.AppendWithin(nil, 0, 0, 9))
		assert.Equal(t, 2, g.Len())
		assert.Equal(t, float32(10), g.Quantizer().CellSize())
	}
}

func TestMemoryFollowsOccupiedCells(t *testing.T) {
	g := relevance.NewGrid(relevance.NewQuantizer(0, 0, 1))
	at := float32(0)
	tick := func() {
		g.Clear()
		for id := range uint32(100) {
			at += 20
			g.Insert(id, at, -at)
		}
		g.Build()
	}
	tick()
	tick()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range 2000 {
		tick()
	}
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(16<<10))
}

func TestATickDoesNotAllocate(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for _, w := range worlds[:5] {
		points := make([]point, 500)
		for i := range points {
			points[i] = point{w.draw(rng), w.draw(rng)}
		}
		for _, g := range bothGrids(relevance.NewQuantizer(w.origin, w.origin, w.cell)) {
			var view relevance.View
			var marks relevance.Marks
			var near, entered, left []uint32
			tick := func() {
				rebuild(g, points)
				for _, p := range points[:20] {
					near = g.AppendCandidates(near[:0], p.x, p.z, 50)
					near = g.AppendWithin(near[:0], p.x, p.z, 50)
					entered, left = view.Update(entered[:0], left[:0], near, &marks)
				}
			}
			tick()
			assert.Zero(t, testing.AllocsPerRun(3, tick), w.name)
		}
	}
}

func TestQueriesMayRunTogether(t *testing.T) {
	g := relevance.NewGrid(relevance.NewQuantizer(0, 0, 10))
	rebuild(g, []point{{1, 1}, {2, 2}, {1e6, 1e6}})
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 100 {
				assert.Equal(t, []uint32{0, 1}, g.AppendWithin(nil, 0, 0, 30))
			}
		})
	}
	wg.Wait()
}

func FuzzGridWithin(f *testing.F) {
	f.Add(float32(0), float32(10), float32(3), float32(4), float32(0), float32(0), float32(5))
	f.Add(float32(3e7), float32(0.7), float32(1), float32(9), float32(2), float32(-3), float32(12.05))
	f.Fuzz(func(t *testing.T, origin, cell, px, pz, x, z, r float32) {
		if (origin*0+px*0+pz*0+x*0+z*0+cell*20*0) != 0 || cell <= 0 || !(r >= 0) {
			return
		}
		points := []point{{px, pz}, {pz, px}, {x, z}, {x, pz}, {px, z}, {-px, -pz}}
		for _, g := range bothGrids(relevance.NewQuantizer(origin, origin, cell)) {
			rebuild(g, points)
			want := keep(g.IDs(), func(id uint32) bool { return within(points[id], point{x, z}, r) })
			require.Equal(t, want, g.AppendWithin([]uint32{}, x, z, r))
		}
	})
}
