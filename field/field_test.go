package field_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/field"
)

var nan, inf = float32(math.NaN()), float32(math.Inf(1))

func ExampleGrid() {
	ships := field.New(20, field.FlatBand)
	ships.Rebuild([]field.Point{{X: 10}, {X: 10, Y: 500}, {X: 30, Y: -30}})
	fmt.Println(ships.AppendWithin(nil, field.Point{}, 60))
	// Output: [0 2]
}

func ExampleGrid_Measure() {
	var tower []field.Point
	for floor := range 20 {
		tower = append(tower, field.Point{Y: float32(floor) * 5})
	}
	for _, strategy := range field.Strategies() {
		grid := field.New(10, strategy)
		grid.Rebuild(tower)
		fmt.Printf("%-9v %+v\n", grid.Strategy(), grid.Measure(tower[0], 10))
	}
	// Output:
	// flat      {Examined:20 Returned:20 FalsePositives:17 Missed:0}
	// flat band {Examined:20 Returned:3 FalsePositives:0 Missed:0}
	// volume    {Examined:4 Returned:3 FalsePositives:0 Missed:0}
}

func TestQueriesAgreeWithBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	odd := []float32{nan, inf, -inf, 3e38, -3e38, 1e12, -1e-30, 1e-30, 0}
	number := func() float32 {
		switch rng.IntN(20) {
		case 0:
			return odd[rng.IntN(len(odd))]
		case 1, 2, 3, 4, 5, 6:
			return float32(rng.IntN(9)-4) * 10
		}
		return rng.Float32()*80 - 40
	}
	point := func() field.Point { return field.Point{X: number(), Y: number(), Z: number()} }
	for _, strategy := range field.Strategies() {
		for _, width := range []float32{1e-20, 3.3, 10, 1000} {
			g := field.New(width, strategy)
			for range 20 {
				points := make([]field.Point, rng.IntN(200))
				for i := range points {
					points[i] = point()
				}
				g.Rebuild(points)
				for range 20 {
					eye, radius := point(), number()+10
					sphere := field.AppendTruth(nil, points, eye, radius)
					want := sphere
					if strategy == field.Flat {
						level := slices.Clone(points)
						for i := range level {
							level[i].Y = level[i].Y*0 + eye.Y // keeps a bad height bad
						}
						want = field.AppendTruth(nil, level, eye, radius)
					}
					got := g.AppendWithin(nil, eye, radius)
					slices.Sort(got)
					require.Equal(t, want, got)
					c := g.Measure(eye, radius)
					require.Equal(t, field.Counts{Examined: max(c.Examined, len(want)), Returned: len(want), FalsePositives: len(want) - len(sphere)}, c)
				}
			}
		}
	}
}

func TestOddInputIsHarmless(t *testing.T) {
	points := []field.Point{{X: nan}, {X: 5, Y: 5, Z: 5}, {Y: inf}}
	for range 10000 {
		points = append(points, field.Point{X: -500, Y: -500, Z: -500})
	}
	for _, strategy := range field.Strategies() {
		g := field.New(10, strategy)
		g.Rebuild(points)
		assert.Equal(t, 10001, g.Len())
		assert.Equal(t, field.Counts{Examined: 1, Returned: 1}, g.Measure(points[1], 1))
		for _, radius := range []float32{1e5, 1e9, inf} {
			assert.Len(t, g.AppendWithin(nil, field.Point{}, radius), 10001)
		}
		assert.Equal(t, []uint32{7, 1}, g.AppendWithin([]uint32{7}, points[1], 0))
		assert.Empty(t, g.AppendWithin(g.AppendWithin(nil, points[1], nan), points[0], inf))
		g.Clear()
		assert.Empty(t, g.AppendWithin(nil, points[1], inf))
	}
	for _, width := range []float32{0, -1, nan, inf} {
		assert.Panics(t, func() { field.New(width, field.Flat) })
	}
	assert.Panics(t, func() { field.New(1, 3) })
	assert.Equal(t, "Strategy(3)", field.Strategy(3).String())
}

func TestEnteringFreshCellsAllocatesNothing(t *testing.T) {
	g, points, found := field.New(10, field.Volume), make([]field.Point, 100), []uint32(nil)
	x := float32(0)
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for range 100 {
			for i := range points {
				x += 10
				points[i].X = x
			}
			g.Rebuild(points)
			found = g.AppendWithin(found[:0], points[50], 30)
		}
	}))
	assert.Len(t, found, 7)
}
