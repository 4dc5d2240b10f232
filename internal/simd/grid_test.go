package simd

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func span(from, to int) Span { return Span{From: uint32(from), To: uint32(to)} }

func TestWithinMatchesPureGo(t *testing.T) {
	kept, dropped := 0, 0
	eachTrial(t, func(t *testing.T, c trial) {
		columns := &Columns{fill(c, c.Uint32), fill(c, c.float), fill(c, c.float)}
		from := c.IntN(c.n + 1)
		spans := []Span{span(0, c.n), span(from, from+c.IntN(c.n-from+1)), span(from, c.n)}
		total := 0
		for _, s := range spans {
			total += int(s.To - s.From)
		}
		for _, circle := range []Circle{{0, 0, 25}, {c.float(), c.float(), c.float()}, {0, 0, inf}} {
			want := make([]uint32, total+1)
			want = want[:withinGo(want, nil, columns, spans, circle)]
			room, intact := fenced(t, c, 1+total+Slack, uint32(7))
			found := Found{IDs: room[:1]}
			found.AddWithin(columns, spans, circle)
			require.Equal(t, append([]uint32{7}, want...), found.IDs)
			intact()

			wantIDs, wantSquares := make([]uint32, total+1), make([]float32, total+1)
			n := withinGo(wantIDs, wantSquares, columns, spans, circle)
			squares, squaresIntact := fenced(t, c, total+Slack, float32(7))
			got := Found{IDs: room[:0], Squares: squares[:0], Measure: true}
			got.AddWithin(columns, spans, circle)
			require.True(t, slices.Equal(want, wantIDs[:n]) && slices.Equal(want, got.IDs))
			require.Equal(t, bitsOf(wantSquares[:n]), bitsOf(got.Squares))
			intact()
			squaresIntact()
			kept, dropped = kept+len(want), dropped+total-len(want)
		}
	})
	require.Positive(t, kept)
	require.Positive(t, dropped)
}

func TestWithinRefusesASpanOutOfBounds(t *testing.T) {
	columns := &Columns{make([]uint32, 4, 8), make([]float32, 4, 8), make([]float32, 4, 8)}
	require.Panics(t, func() { new(Found).AddWithin(columns, []Span{span(0, 5)}, Circle{}) })
	require.Panics(t, func() { new(Found).AddWithin(columns, []Span{span(3, 2)}, Circle{}) })
}

func TestCellsMatchesPureGo(t *testing.T) {
	eachTrial(t, func(t *testing.T, c trial) {
		points := fill(c, func() Point { return Point{c.float(), c.float(), c.Uint32()} })
		for _, l := range []Lattice{{0, 0, 1}, {-2.5, 1.25, 0.3}, {c.float(), c.float(), c.float()}} {
			want := make([]Cell, c.n)
			wantLo, wantHi := cellsGo(want, points, l)
			for i, p := range points {
				if want[i] != (Cell{Floor((p.X - l.X) / l.Width), Floor((p.Z - l.Z) / l.Width)}) {
					t.Fatalf("%v in %v gave %v", p, l, want[i])
				}
			}
			got, intact := fenced(t, c, c.n, Cell{7, 7})
			lo, hi := Cells(got, points, l)
			require.True(t, slices.Equal(want, got), "want %v, got %v", want, got)
			require.Equal(t, [2]Cell{wantLo, wantHi}, [2]Cell{lo, hi})
			intact()
		}
	})
}

func TestFloorRoundsDownAndClamps(t *testing.T) {
	for _, v := range append([]float32{0.5, -0.5, -2, 7.99}, edges...) {
		want := int32(-MaxCell)
		if !math.IsNaN(float64(v)) {
			want = int32(min(max(math.Floor(float64(v)), -MaxCell), MaxCell))
		}
		require.Equal(t, want, Floor(v), "%v", v)
	}
}

func positionsOf(c trial, points []Point) []Position {
	positions := fill(c, func() Position { return Position{X: nan} })
	for i, p := range points {
		positions[i] = Position{p.X, p.Z}
	}
	return positions
}

func TestSlotsMatchesCells(t *testing.T) {
	inside, outside := 0, 0
	eachTrial(t, func(t *testing.T, c trial) {
		points := fill(c, func() Point { return Point{c.float(), c.float(), c.Uint32()} })
		for _, l := range []Lattice{{0, 0, 1}, {-6.5, -7, 0.3}, {c.float(), c.float(), c.float()}} {
			cells := make([]Cell, c.n)
			least, greatest := cellsGo(cells, points, l)
			// The box fits exactly, or misses by one cell on one side.
			var off [8]int32
			off[c.IntN(8)] = 1
			lo := Cell{min(max(least.X, -99)+off[0], 99), min(max(least.Z, -99)+off[1], 99)}
			size := Cell{max(min(greatest.X, 99)-lo.X+1-off[2], 1), max(min(greatest.Z, 99)-lo.Z+1-off[3], 1)}
			want := []uint32{}
			for _, cell := range cells {
				if x, z := cell.X-lo.X, cell.Z-lo.Z; x >= 0 && x < size.X && z >= 0 && z < size.Z {
					want = append(want, uint32(z*size.X+x))
				}
			}
			got, intact := fenced(t, c, c.n, uint32(7))
			require.Equal(t, len(want) == c.n, Slots(got, points, l, lo, size))
			require.True(t, len(want) < c.n || slices.Equal(want, got))
			clear(got)
			require.Equal(t, len(want) == c.n, PositionSlots(got, positionsOf(c, points), l, lo, size))
			require.True(t, len(want) < c.n || slices.Equal(want, got))
			intact()
			inside, outside = inside+bit(len(want) == c.n), outside+bit(len(want) < c.n)
		}
	})
	require.Positive(t, inside)
	require.Positive(t, outside)
	require.False(t, Slots([]uint32{0}, []Point{{X: exactCells}}, Lattice{0, 0, 1}, Cell{exactCells, 0}, Cell{1, 1}))
}

func TestFetchMatchesPureGo(t *testing.T) {
	eachTrial(t, func(t *testing.T, c trial) {
		points := fill(c, func() Point { return Point{c.float(), c.float(), c.Uint32()} })
		order := fill(c, func() uint32 { return c.Uint32N(uint32(max(c.n, 1))) })
		want := Columns{slices.Clone(order), make([]float32, c.n), make([]float32, c.n)}
		fetchGo(&want, points, 0)

		ids, idsIntact := fenced(t, c, c.n, uint32(7))
		xs, xsIntact := fenced(t, c, c.n, float32(7))
		zs, zsIntact := fenced(t, c, c.n, float32(7))
		copy(ids, order)
		Fetch(&Columns{ids, xs, zs}, points)
		require.Equal(t, [][]uint32{want.IDs, bitsOf(want.X), bitsOf(want.Z)}, [][]uint32{ids, bitsOf(xs), bitsOf(zs)})
		clear(xs)
		clear(zs)
		FetchPositions(&Columns{order, xs, zs}, positionsOf(c, points))
		require.Equal(t, [][]uint32{bitsOf(want.X), bitsOf(want.Z)}, [][]uint32{bitsOf(xs), bitsOf(zs)})
		idsIntact()
		xsIntact()
		zsIntact()
		if c.n > 0 {
			order[c.IntN(c.n)] = uint32(c.n)
			require.Panics(t, func() { FetchPositions(&Columns{order, xs, zs}, positionsOf(c, points)) })
			require.Panics(t, func() { Fetch(&Columns{order, xs, zs}, points) })
		}
	})
}
