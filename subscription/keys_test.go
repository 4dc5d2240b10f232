package subscription_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/subscription"
)

type account [16]byte

func compareAccounts(a, b account) int { return bytes.Compare(a[:], b[:]) }

func ExampleNewFunc() {
	ann, bob, cy := account{1}, account{2}, account{3}
	g := subscription.NewFunc(subscription.Config{}, compareAccounts)
	g.Subscribe(ann, cy)

	var audience subscription.Audience[account]
	audience.Rebuild(g, ann, []account{bob, ann})
	for _, e := range audience.Entries() {
		fmt.Println(e.Key[0], e.Reason)
	}
	// Output:
	// 1 near
	// 2 near
	// 3 subscribed
}

// TestAnyKeyTypeMatchesABigMatrix has lists both shorter and longer than those that are scanned.
func TestAnyKeyTypeMatchesABigMatrix(t *testing.T) {
	type player struct {
		realm string
		id    uint8
	}
	type seat int8
	matchBigMatrix(t, new(subscription.Graph[seat]), func(k int) seat { return seat(k - 10) })
	matchBigMatrix(t, subscription.NewFunc(subscription.Config{}, compareAccounts), func(k int) account { return account{9: byte(k)} })
	matchBigMatrix(t, subscription.NewFunc(subscription.Config{}, func(a, b int) int { return cmp.Compare(b, a) }), func(k int) int { return -k })
	matchBigMatrix(t, subscription.NewFunc(subscription.Config{}, func(a, b player) int {
		return cmp.Or(cmp.Compare(a.realm, b.realm), cmp.Compare(a.id, b.id))
	}), func(k int) player { return player{fmt.Sprint(k / 5), uint8(k % 5)} })
}

// matchBigMatrix needs key to rise with k in the graph's order.
func matchBigMatrix[K comparable](t *testing.T, g *subscription.Graph[K], key func(k int) K) {
	const n = 24
	var follows [n][n]bool
	keysWhere := func(test func(k int) bool) (found []K) {
		for k := range n {
			if test(k) {
				found = append(found, key(k))
			}
		}
		return found
	}
	rng := rand.New(rand.NewPCG(1, 2))
	var audience subscription.Audience[K]
	longest := 0
	for range 500 {
		a := rng.IntN(n)
		b := (a + 1 + rng.IntN(n-1)) % n
		switch op := rng.IntN(100); {
		case op < 50:
			require.True(t, g.Subscribe(key(a), key(b)).Accepted())
			follows[a][b] = true
		case op < 75:
			require.True(t, g.Pair(key(a), key(b)).Accepted())
			follows[a][b], follows[b][a] = true, true
		case op < 98:
			require.Equal(t, follows[a][b], g.Unsubscribe(key(a), key(b)))
			follows[a][b] = false
		default:
			require.Equal(t, keysWhere(func(k int) bool { return follows[k][a] }), g.Remove(nil, key(a)))
			for k := range n {
				follows[a][k], follows[k][a] = false, false
			}
		}
		longest = max(longest, g.CountFollowed(key(a)))
		require.Equal(t, keysWhere(func(k int) bool { return follows[a][k] }), g.AppendFollowed(nil, key(a)))
		require.Equal(t, keysWhere(func(k int) bool { return k == a || follows[a][k] && follows[k][a] }), g.AppendGroup(nil, key(a)))

		nearby := rng.Perm(n)[:rng.IntN(n)]
		var near []K
		for _, k := range nearby {
			near = append(near, key(k), key(k))
		}
		audience.Rebuild(g, key(a), near)
		want := []subscription.Entry[K]{}
		for k := range n {
			reason := map[[2]bool]subscription.Reason{
				{true, false}: subscription.Near, {false, true}: subscription.Subscribed, {true, true}: subscription.Either,
			}[[2]bool{slices.Contains(nearby, k), follows[a][k]}]
			if reason != 0 {
				want = append(want, subscription.Entry[K]{Key: key(k), Reason: reason})
			}
			got, ok := audience.Why(key(k))
			require.True(t, got == reason && ok == (reason != 0) && g.Follows(key(a), key(k)) == follows[a][k])
		}
		require.Equal(t, want, append([]subscription.Entry[K]{}, audience.Entries()...))
	}
	require.Greater(t, longest, 12)
}

func TestAKeyWithoutAGoodOrderSaysSo(t *testing.T) {
	require.PanicsWithValue(t, "keys of type subscription_test.account have no order of their own: give a comparison to subscription.NewFunc",
		func() { new(subscription.Graph[account]).Subscribe(account{1}, account{2}) })
	require.Panics(t, func() { subscription.NewFunc[account](subscription.Config{}, nil) })

	g := subscription.NewFunc(subscription.Config{}, func(a, b [2]int) int { return cmp.Compare(a[0], b[0]) })
	g.Subscribe([2]int{}, [2]int{1, 1})
	require.PanicsWithValue(t, "the comparison of keys returned 0 for [1 1] and [1 2], which differ",
		func() { g.Subscribe([2]int{}, [2]int{1, 2}) })
}

func TestAKeyThatHoldsANaNIsRefused(t *testing.T) {
	g := subscription.NewFunc(subscription.Config{}, func(a, b [1]float64) int { return cmp.Compare(a[0], b[0]) })
	nan := [1]float64{math.NaN()}
	require.Equal(t, subscription.InvalidKey, g.Subscribe([1]float64{}, nan))
	var audience subscription.Audience[[1]float64]
	audience.Rebuild(g, nan, [][1]float64{nan, {1}, nan})
	require.Equal(t, 1, audience.Len())
}

func TestQueriesWithAComparisonAllocateNothing(t *testing.T) {
	g := subscription.NewFunc(subscription.Config{}, compareAccounts)
	var near []account
	for k := range byte(40) {
		g.Pair(account{}, account{2 * k})
		near = append(near, account{200 - 3*k})
	}
	var audience subscription.Audience[account]
	require.Zero(t, testing.AllocsPerRun(10, func() {
		var group [64]account
		audience.Rebuild(g, account{}, near)
		audience.Why(near[3])
		g.AppendGroup(group[:0], account{})
	}))
}
