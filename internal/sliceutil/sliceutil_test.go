package sliceutil

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMergeAndSearchAgreeWithSorting(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	self := func(v *int) int { return *v }
	for range 200 {
		var parts [3][]int // the list, what is added, and what is left out
		for v := range rng.IntN(40) {
			i := rng.IntN(3)
			parts[i] = append(parts[i], v)
		}
		want := slices.Sorted(slices.Values(slices.Concat(parts[0], parts[1])))
		got := Merge(parts[0], parts[1], self)
		require.True(t, slices.Equal(want, got), "%v, want %v", got, want)
		for v := range 41 {
			wantAt, wantFound := slices.BinarySearch(want, v)
			at, found := Search(got, v, self)
			require.Equal(t, wantAt, at)
			require.Equal(t, wantFound, found)
		}
	}
}

func TestExtendKeepsWhatWasThere(t *testing.T) {
	all, added := Extend([]int{1, 2}, 2)
	copy(added, []int{3, 4})
	require.Equal(t, []int{1, 2, 3, 4}, all)
	require.Same(t, &all[0], &Resized(all, 3)[0])
	require.Len(t, Resized(all, 100), 100)
}

func TestAFreeListGivesTheLatestFirst(t *testing.T) {
	var f FreeList[int]
	f.Reserve(2)
	f.Put(1)
	f.Put(2)
	item, ok := f.Take()
	require.True(t, ok)
	require.Equal(t, 2, item)
	f.Clear()
	_, ok = f.Take()
	require.False(t, ok)
}
