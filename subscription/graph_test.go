package subscription_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/subscription"
)

const keys = 8

// matrix is the model: matrix[a][b] says that a follows b.
type matrix [keys][keys]bool

func where(test func(k int) bool) (found []int) {
	for k := range keys {
		if test(k) {
			found = append(found, k)
		}
	}
	return found
}

func (m *matrix) followed(a int) []int { return where(func(k int) bool { return m[a][k] }) }
func (m *matrix) watchers(a int) []int { return where(func(k int) bool { return m[k][a] }) }
func (m *matrix) group(a int) []int {
	return where(func(k int) bool { return k == a || m[a][k] && m[k][a] })
}

// link makes every link from one list to the other, and undoes it all if that
// breaks the limit.
func (m *matrix) link(a, b int, from, to []int, limit int) subscription.Verdict {
	if a == b {
		return subscription.SameKey
	}
	before := *m
	for _, f := range from {
		for _, t := range to {
			m[f][t] = f != t
		}
		if limit > 0 && len(m.followed(f)) > limit {
			*m = before
			return subscription.OverLimit
		}
	}
	return subscription.Linked
}

func TestGraphMatchesAMatrix(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	seen := map[subscription.Verdict]bool{}
	for limit := range 5 {
		g := subscription.New[int](subscription.Config{MaxFollowed: limit})
		var m matrix
		for range 800 {
			a, b := rng.IntN(keys), rng.IntN(keys)
			var want, got subscription.Verdict
			switch rng.IntN(8) {
			case 0, 1, 2:
				want, got = m.link(a, b, []int{a}, []int{b}, limit), g.Subscribe(a, b)
			case 3:
				want, got = m.link(a, b, []int{a, b}, []int{a, b}, limit), g.Pair(a, b)
			case 4:
				all := append(m.group(a), m.group(b)...)
				want, got = m.link(a, b, all, all, limit), g.Group(a, b)
			case 5:
				require.Equal(t, m[a][b], g.Unsubscribe(a, b))
				m[a][b] = false
			case 6:
				companions := where(func(k int) bool { return m[a][k] && m[k][a] })
				require.Equal(t, append([]int{b}, companions...), g.LeaveGroup([]int{b}, a))
				for _, k := range companions {
					m[a][k], m[k][a] = false, false
				}
			case 7:
				require.Equal(t, append([]int{b}, m.watchers(a)...), g.Remove([]int{b}, a))
				for k := range keys {
					m[a][k], m[k][a] = false, false
				}
			}
			require.Equal(t, want, got)
			require.Equal(t, got == subscription.Linked, got.Accepted())
			seen[got] = true
			requireSameLinks(t, &m, g)
			requireAudience(t, &m, g, a, []int{rng.IntN(keys), b, rng.IntN(keys), b})
		}
		g.Clear()
		requireSameLinks(t, new(matrix), g)
	}
	require.True(t, seen[subscription.Linked] && seen[subscription.SameKey] && seen[subscription.OverLimit])
}

func requireSameLinks(t *testing.T, m *matrix, g *subscription.Graph[int]) {
	links := 0
	for a := range keys {
		require.Equal(t, m.followed(a), g.AppendFollowed(nil, a))
		require.Equal(t, m.followed(a), where(func(k int) bool { return g.Follows(a, k) }))
		require.Equal(t, m.watchers(a), g.AppendWatchers(nil, a))
		require.Equal(t, append([]int{99}, m.group(a)...), g.AppendGroup([]int{99}, a))
		require.Len(t, m.watchers(a), g.CountWatchers(a))
		links += len(m.followed(a))
	}
	require.Equal(t, links, g.Len())
}

func requireAudience(t *testing.T, m *matrix, g *subscription.Graph[int], viewer int, near []int) {
	var a subscription.Audience[int]
	given := slices.Clone(near)
	a.Rebuild(g, viewer, given)
	require.Equal(t, near, given)

	isNear := func(k int) bool { return slices.Contains(near, k) }
	all := where(func(k int) bool { return isNear(k) || m[viewer][k] })
	require.Equal(t, all, slices.Collect(a.Keys()))
	require.Equal(t, where(isNear), slices.Collect(a.Visible()))
	require.Len(t, all, a.Len())
	require.Equal(t, len(all)-len(where(isNear)), a.Added())
	for k := range keys {
		why, ok := a.Why(k)
		require.Equal(t, [3]bool{slices.Contains(all, k), isNear(k), m[viewer][k]}, [3]bool{ok, why.IsNear(), why.IsSubscribed()})
	}
	for k := range a.Keys() {
		require.Equal(t, a.Entries()[0].Key, k)
		break
	}
}

func TestGroupingCountsOneWayLinks(t *testing.T) {
	g := subscription.New[string](subscription.Config{MaxFollowed: 2})
	g.Pair("a", "b")
	g.Subscribe("a", "star")
	require.Equal(t, subscription.OverLimit, g.Group("b", "c"))
	require.Equal(t, 3, g.Len())
	g.Unsubscribe("a", "star")
	require.Equal(t, subscription.Linked, g.Group("b", "c"))
}

func TestLeavingKeepsTheCompanionsOtherPairs(t *testing.T) {
	var g subscription.Graph[string]
	g.Pair("a", "b")
	g.Pair("b", "c")
	require.Equal(t, []string{"b"}, g.LeaveGroup(nil, "a"))
	require.Equal(t, []string{"b", "c"}, g.AppendGroup(nil, "b"))
}

func TestNaNKeysAreRefused(t *testing.T) {
	var g subscription.Graph[float64]
	for _, link := range []func(a, b float64) subscription.Verdict{g.Subscribe, g.Pair, g.Group} {
		require.Equal(t, subscription.InvalidKey, link(math.NaN(), 1))
		require.Equal(t, subscription.InvalidKey, link(1, math.NaN()))
	}
	require.Zero(t, g.Len())
	var a subscription.Audience[float64]
	a.Rebuild(&g, 1, []float64{2, math.NaN()})
	require.Equal(t, []float64{2}, slices.Collect(a.Keys()))
}

func TestQueriesAllocateNothingAndShareAGraph(t *testing.T) {
	var g subscription.Graph[int]
	for k := 1; k <= 5000; k++ {
		g.Pair(0, k)
	}
	reader := func() func() int {
		var a subscription.Audience[int]
		var out []int
		return func() int {
			a.Rebuild(&g, 0, []int{9000, 3})
			out = g.AppendGroup(g.AppendWatchers(g.AppendFollowed(out[:0], 0), 0), 0)
			return len(out) + a.Len()
		}
	}
	read := reader()
	require.Zero(t, testing.AllocsPerRun(5, func() { read() }))
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() { assert.Equal(t, 20002, reader()()) })
	}
	wg.Wait()
}

func TestANegativeLimitPanics(t *testing.T) {
	require.Panics(t, func() { subscription.New[int](subscription.Config{MaxFollowed: -1}) })
}

func TestNames(t *testing.T) {
	require.Equal(t, "[Verdict(0) linked same key over limit invalid key]", fmt.Sprint([...]subscription.Verdict{0, 1, 2, 3, 4}))
	require.Equal(t, "[Reason(0) near subscribed either]", fmt.Sprint([...]subscription.Reason{0, 1, 2, 3}))
}
