package relevance_test

import (
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/earshot-go/earshot/relevance"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMortonInterleavesBits(t *testing.T) {
	interleave := func(bits int, axes ...uint32) (code uint64) {
		for b := range bits {
			for a, v := range axes {
				code |= uint64(v>>b&1) << (b*len(axes) + a)
			}
		}
		return code
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		x, y, z := rng.Uint32(), rng.Uint32(), rng.Uint32()
		require.Equal(t, interleave(32, x, y), relevance.EncodeMorton2(x, y))
		require.Equal(t, interleave(21, x, y, z), relevance.EncodeMorton3(x, y, z))
		a, b := relevance.DecodeMorton2(interleave(32, x, y))
		require.Equal(t, [2]uint32{x, y}, [2]uint32{a, b})
		a, b, c := relevance.DecodeMorton3(interleave(21, x, y, z) | 1<<63)
		require.Equal(t, [3]uint32{x % (1 << 21), y % (1 << 21), z % (1 << 21)}, [3]uint32{a, b, c})
	}
}

func pair(x, z float32) point { return point{x, z} }

func TestQuantizerFloorsOnBothSidesOfTheOrigin(t *testing.T) {
	q := relevance.NewQuantizer(-20, 5, 10)
	assert.Equal(t, point{-20, 5}, pair(q.Origin()))
	for p, want := range map[point]relevance.Cell{
		{-20, 5}: {0, 0}, {-10.5, 15}: {0, 1}, {-20.5, -5}: {-1, -1}, {31, -5.5}: {5, -2},
		{inf, -1e30}: {relevance.MaxCell, -relevance.MaxCell}, {nan, 5}: {-relevance.MaxCell, 0},
	} {
		assert.Equal(t, want, q.Cell(p.x, p.z))
		assert.Equal(t, want, relevance.CellFromKey(q.Key(p.x, p.z)))
	}
	assert.Equal(t, point{30, -15}, pair(q.Corner(relevance.Cell{X: 5, Z: -2})))
}

func TestARadiusCoversWholeCellsRowByRow(t *testing.T) {
	q := relevance.NewQuantizer(0, 0, 10)
	want := []relevance.Cell{{-1, 0}, {0, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}, {-1, 2}, {0, 2}, {1, 2}}
	assert.Equal(t, want, slices.Collect(q.CellsInRadius(5, 15, 1)))
	for i, key := range slices.Collect(q.KeysInRadius(5, 15, 10)) {
		assert.Equal(t, want[i].Key(), key)
	}
	assert.Len(t, slices.Collect(q.KeysInRadius(5, 15, 10.5)), 25)
	assert.Len(t, slices.Collect(q.KeysInRadius(5, 15, 0)), 1)
	assert.Len(t, slices.Collect(q.KeysInRadius(1e30, -1e30, 1)), 4)
	assert.Empty(t, slices.Collect(q.KeysInRadius(nan, 15, 1)))
	assert.Empty(t, slices.Collect(q.KeysInRadius(5, 15, -1)))
}

func TestCellSpaceClampsToItsBorder(t *testing.T) {
	q := relevance.NewQuantizer(-10, -10, 10)
	s := relevance.NewCellSpace(q, 25)
	assert.Equal(t, [2]int{4, 16}, [2]int{s.Side(), s.Len()})
	assert.Equal(t, q, s.Quantizer())
	for p, want := range map[point]uint32{{-10, -10}: 0, {1, 11}: 9, {-99, 99}: 12, {inf, nan}: 3} {
		assert.Equal(t, want, s.IndexOf(p.x, p.z))
	}
	assert.Equal(t, relevance.Cell{X: 1, Z: 2}, s.CellAt(9))
	assert.Equal(t, point{0, 10}, pair(s.Corner(9)))
	assert.Equal(t, []uint32{0, 1, 2, 4, 5, 6}, slices.Collect(s.IndicesInRadius(1, -5, 3)))
	assert.Equal(t, []uint32{3, 7}, slices.Collect(s.IndicesInRadius(900, -5, 3)))
	assert.Len(t, slices.Collect(s.IndicesInRadius(0, 0, inf)), 16)
	assert.Empty(t, slices.Collect(s.IndicesInRadius(0, 0, nan)))
}

func TestCellTableHoldsAValueForEachCell(t *testing.T) {
	s := relevance.NewCellSpace(relevance.NewQuantizer(0, 0, 10), 10)
	table := relevance.NewCellTable[int](s)
	values := func() (all []int) {
		for _, v := range table.All() {
			all = append(all, *v)
		}
		return all
	}
	*table.At(15, 5) = 7
	v, ok := table.Get(2)
	require.True(t, ok)
	*v = 8
	_, ok = table.Get(uint32(table.Len()))
	assert.False(t, ok)
	assert.Equal(t, []int{0, 7, 8, 0}, values())
	table.Clear()
	assert.Equal(t, []int{0, 0, 0, 0}, values())
	assert.Equal(t, s, table.Space())
}

func TestCellListsKeepTheirMemory(t *testing.T) {
	s := relevance.NewCellSpace(relevance.NewQuantizer(0, 0, 1), 20)
	lists, total := relevance.NewCellLists[byte](s), 0
	tick := func() {
		lists.Clear()
		lists.Add(300, 'a')
		lists.Add(300, 'b', 'c')
		lists.Add(5)
		lists.Set(2, append(lists.Get(2), "de"...))
		for index := range s.IndicesInRadius(1, 1, 1) {
			total += len(lists.Get(index))
		}
	}
	assert.Zero(t, testing.AllocsPerRun(4, tick))
	assert.Equal(t, 10, total)
	assert.Equal(t, map[uint32][]byte{2: []byte("de"), 300: []byte("abc")}, maps.Collect(lists.Occupied()))
	assert.Empty(t, lists.Get(uint32(lists.Len())))
	assert.Equal(t, s, lists.Space())
}

// An iterator that carries on after a break panics.
func TestIteratorsStopWhenAsked(t *testing.T) {
	q := relevance.NewQuantizer(0, 0, 1)
	s := relevance.NewCellSpace(q, 9)
	g, lists := relevance.NewGrid(q), relevance.NewCellLists[int](s)
	rebuild(g, []point{{1, 1}, {5, 5}})
	lists.Add(1, 1)
	lists.Add(2, 2)
	assert.Equal(t, uint64(3), firstKey(g.Occupied()))
	assert.Equal(t, uint32(1), firstKey(lists.Occupied()))
	assert.Zero(t, firstKey(relevance.NewCellTable[int](s).All()))
	for key := range q.KeysInRadius(0, 0, inf) {
		assert.Equal(t, relevance.Cell{X: -relevance.MaxCell, Z: -relevance.MaxCell}, relevance.CellFromKey(key))
		break
	}
	for index := range s.IndicesInRadius(5, 5, 1) {
		assert.Equal(t, uint32(44), index)
		break
	}
}

func firstKey[K, V any](seq iter.Seq2[K, V]) (key K) {
	for key = range seq {
		break
	}
	return key
}

func TestConstructorsNameABadArgument(t *testing.T) {
	q := relevance.NewQuantizer(0, 0, 1)
	for name, calls := range map[string][]func(){
		"origin": {func() { relevance.NewQuantizer(nan, 0, 1) }, func() { relevance.NewQuantizer(0, inf, 1) }},
		"cell": {
			func() { relevance.NewQuantizer(0, 0, 0) },
			func() { relevance.NewQuantizer(0, 0, nan) },
			func() { relevance.NewQuantizer(0, 0, inf) },
		},
		"q": {func() { relevance.NewGrid(relevance.Quantizer{}) }},
		"extent": {
			func() { relevance.NewCellSpace(q, 0) },
			func() { relevance.NewCellSpace(q, nan) },
			func() { relevance.NewCellSpace(q, relevance.MaxSide) },
		},
		"space":    {func() { relevance.NewDenseGrid(relevance.CellSpace{}) }},
		"enter":    {func() { relevance.NewTierBoundary(nan, 1) }},
		"leave":    {func() { relevance.NewTierBoundary(2, 1) }},
		"capacity": {func() { relevance.NewVisibilitySet(-1) }},
		"n":        {func() { new(relevance.View).Grow(-1) }},
	} {
		for _, call := range calls {
			func() {
				defer func() { assert.Contains(t, recover(), "relevance: "+name+" must") }()
				call()
			}()
		}
	}
}
