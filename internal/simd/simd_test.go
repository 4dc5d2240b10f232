package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	inf, nan = float32(math.Inf(1)), float32(math.NaN())
	edges    = []float32{
		0, float32(math.Copysign(0, -1)), 1, -1, 3, 4, 5, 25, math.Nextafter32(5, 6), math.Nextafter32(5, 4),
		math.SmallestNonzeroFloat32, -math.SmallestNonzeroFloat32, 1e-23, 0x1p-126, 1e19, 2e19,
		1 << 24, MaxCell, -MaxCell, MaxCell - 32, -MaxCell + 32, 1 << 31, -(1 << 31),
		math.MaxFloat32, -math.MaxFloat32, inf, -inf, nan, -nan,
	}
)

// trial is one length at one alignment, with a share of edge values.
type trial struct {
	*rand.Rand
	n, offset int
	edgy      float64
}

// eachTrial covers every length over four AVX-512 vectors, at every alignment
// within one, with no, few and only edge values, on each level in turn.
func eachTrial(t *testing.T, check func(t *testing.T, c trial)) {
	EachLevel(func(l Level) {
		t.Run(l.String(), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 2))
			for n := range 70 {
				for offset := range 16 {
					for _, edgy := range []float64{0, 0.05, 1} {
						check(t, trial{rng, n, offset, edgy})
					}
				}
			}
			check(t, trial{rng, 1000, 3, 0.01})
		})
	})
}

func (c trial) float() float32 {
	if c.Float64() < c.edgy {
		return edges[c.IntN(len(edges))]
	}
	if c.IntN(4) == 0 {
		return float32(c.IntN(13) - 6) // ties, and points exactly on a circle
	}
	return c.Float32()*12 - 6
}

func (c trial) bar() float32 {
	if v := c.float(); v >= 0 {
		return v
	}
	return 0
}

// fill returns a slice at the trial's alignment. Live values lie on both sides
// of it, so a kernel that reads too far gets a different answer.
func fill[T any](c trial, next func() T) []T {
	s := make([]T, c.offset+c.n+AlignSlack)
	for i := range s {
		s[i] = next()
	}
	return s[c.offset : c.offset+c.n]
}

// fenced returns room for n results, and a check that nothing beside it was written.
func fenced[T comparable](t *testing.T, c trial, n int, fence T) ([]T, func()) {
	s := slices.Repeat([]T{fence}, c.offset+n+Slack)
	return s[c.offset : c.offset+n : c.offset+n], func() {
		for _, v := range slices.Concat(s[:c.offset], s[c.offset+n:]) {
			if v != fence {
				t.Fatalf("wrote out of bounds at length %d, offset %d", c.n, c.offset)
			}
		}
	}
}

func bitsOf(values []float32) (bits []uint32) {
	for _, v := range values {
		bits = append(bits, math.Float32bits(v))
	}
	return bits
}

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

func without(ids, positions []uint32) (rest []uint32) {
	for i, id := range ids {
		if !slices.Contains(positions, uint32(i)) {
			rest = append(rest, id)
		}
	}
	return rest
}

func TestAlignMatchesPureGo(t *testing.T) {
	stripped, kept := 0, 0
	eachTrial(t, func(t *testing.T, c trial) {
		id := func() uint32 {
			return []uint32{0, 1 << 31, math.MaxUint32, c.Uint32N(64), c.Uint32()}[min(c.IntN(20), 4)]
		}
		before := fill(c, id)
		after := slices.Clone(before)
		for range int(c.edgy*30) + c.IntN(3) {
			after = slices.Insert(after, c.IntN(len(after)+1), id())
			from := c.IntN(len(after))
			after = slices.Delete(after, from, min(from+c.IntN(3), len(after)))
		}
		// Past the end of after lies either what lies past before, or noise.
		beyond := before[c.n : c.n+AlignSlack]
		if c.IntN(2) == 0 {
			beyond = slices.Concat(fill(c, id), beyond)
		}
		after = append(after, beyond...)[:len(after)]

		var at alignment
		wantGone, wantCame := make([]uint32, len(before)), make([]uint32, len(after))
		alignGo(&at, wantGone, wantCame, before, after)

		gone, goneIntact := fenced(t, c, len(before), uint32(7))
		came, cameIntact := fenced(t, c, len(after), uint32(7))
		gone, came = Align(gone, came, before, after)
		require.Equal(t, appendRange(wantGone[:at.gone], at.before, len(before)), gone)
		require.Equal(t, appendRange(wantCame[:at.came], at.after, len(after)), came)
		require.Equal(t, without(before, gone), without(after, came))
		goneIntact()
		cameIntact()
		stripped, kept = stripped+len(before)-len(gone), kept+len(gone)
	})
	require.Greater(t, stripped, kept)
	require.Positive(t, kept)
}

func TestContainsFindsExactlyItsIDs(t *testing.T) {
	eachTrial(t, func(t *testing.T, c trial) {
		next := uint32(1<<32 - 20)
		ids := fill(c, func() uint32 { next++; return next })
		for id := uint32(1<<32 - 20); id != next; id++ {
			if Contains(ids, id) != slices.Contains(ids, id) {
				t.Fatalf("wrong about %d in %v", id, ids)
			}
		}
	})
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
