package relevance_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/earshot-go/earshot/delta"
	"github.com/earshot-go/earshot/relevance"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func onlyIn(a, b map[uint32]bool) []uint32 {
	return keep(slices.Sorted(maps.Keys(a)), func(id uint32) bool { return !b[id] })
}

func TestViewAndSetMatchAMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var view relevance.View
	var marks relevance.Marks
	current, previous := relevance.NewVisibilitySet(10), new(relevance.VisibilitySet)
	before := map[uint32]bool{}
	for range 500 {
		now, ids, space := map[uint32]bool{}, make([]uint32, rng.IntN(80)), 1+rng.Uint32N(300)
		for i := range ids {
			ids[i] = rng.Uint32N(space)
			now[ids[i]] = true
		}
		want := [][]uint32{onlyIn(now, before), onlyIn(before, now)}
		entered, left := view.Update([]uint32{}, []uint32{}, ids, &marks)
		require.Equal(t, want, [][]uint32{entered, left})
		current.Clear()
		current.Insert(ids...)
		entered, left = current.AppendDiff([]uint32{}, []uint32{}, previous)
		require.Equal(t, want, [][]uint32{entered, left})

		destroyed := rng.Uint32N(400)
		require.Equal(t, now[destroyed], view.Contains(destroyed))
		require.Equal(t, now[destroyed], view.Remove(destroyed))
		require.Equal(t, now[destroyed], current.Remove(destroyed))
		delete(now, destroyed)

		sorted := slices.Sorted(maps.Keys(now))
		require.Equal(t, sorted, slices.Sorted(slices.Values(view.IDs())))
		require.Equal(t, sorted, slices.Collect(current.All()))
		require.Equal(t, [2]int{len(now), len(now)}, [2]int{view.Len(), current.Len()})
		previous.CopyFrom(current)
		before = now
	}
}

func TestViewTakesAnyID(t *testing.T) {
	var view relevance.View
	var marks relevance.Marks
	view.Grow(4)
	entered, _ := view.Update(nil, nil, []uint32{math.MaxUint32, 0, 1 << 31, 0}, &marks)
	assert.Equal(t, []uint32{0, 1 << 31, math.MaxUint32}, entered)
	assert.Equal(t, []uint32{math.MaxUint32, 0, 1 << 31}, view.IDs())

	entered, left := view.Update(nil, nil, view.IDs()[1:], &marks)
	assert.Empty(t, entered)
	assert.Equal(t, []uint32{math.MaxUint32}, left)

	view.Clear()
	entered, left = view.Update(nil, nil, []uint32{0}, &marks)
	assert.Equal(t, []uint32{0}, entered)
	assert.Empty(t, left)
}

func TestTieredViewFollowsTheBoundary(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	b := relevance.NewTierBoundary(10, 13)
	g := relevance.NewGrid(relevance.NewQuantizer(0, 0, 4))
	var view relevance.View
	var marks relevance.Marks
	points, before, kept, refused := make([]point, 40), map[uint32]bool{}, 0, 0
	for range 200 {
		now := map[uint32]bool{}
		for i := range points {
			x := float32(rng.IntN(18))
			points[i].x = x
			inside := b.Admits(before[uint32(i)], x)
			if inside {
				now[uint32(i)] = true
			}
			if between := x > 10 && x <= 13; between && inside {
				kept++
			} else if between {
				refused++
			}
		}
		rebuild(g, points)
		inner, outer := g.AppendWithin(nil, 0, 0, b.Enter()), g.AppendWithin(nil, 0, 0, b.Leave())
		entered, left := view.UpdateTiered([]uint32{}, []uint32{}, inner, outer, &marks)
		require.Equal(t, [][]uint32{onlyIn(now, before), onlyIn(before, now)}, [][]uint32{entered, left})
		before = now
	}
	assert.Positive(t, kept)
	assert.Positive(t, refused)
	assert.False(t, b.Admits(true, nan))
}

func TestSetDigestAgreesWithDelta(t *testing.T) {
	var set relevance.VisibilitySet
	assert.NotZero(t, set.Digest())
	assert.Equal(t, delta.DigestOf[uint32](nil), set.Digest())

	set.Insert(70, 3)
	assert.Equal(t, delta.DigestOf([]uint32{3, 70}), set.Digest())

	mirror := delta.DigestOf([]delta.SlotKey{delta.NewSlotKey(3, 2), delta.NewSlotKey(70, 2)})
	assert.NotEqual(t, mirror, set.Digest())
	assert.Equal(t, mirror, set.DigestKeys(func(i uint32) uint64 { return uint64(delta.NewSlotKey(i, 2)) }))
}
