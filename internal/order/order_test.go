package order_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/internal/order"
)

// agree checks both kinds of order against package slices, on keys made from random bits.
func agree[K cmp.Ordered](t *testing.T, from func(int64) K) {
	rng := rand.New(rand.NewPCG(1, 2))
	var pool []K
	for range 30 {
		pool = append(pool, from(int64(rng.Uint64())>>rng.IntN(64)))
	}
	draw := func() (keys []K) {
		for range rng.IntN(20) {
			keys = append(keys, pool[rng.IntN(len(pool))])
		}
		return keys
	}
	set := func(keys []K) []K { return slices.Compact(slices.Sorted(slices.Values(keys))) }
	for _, o := range []order.Order[K]{order.Natural[K](""), order.Func[K](cmp.Compare[K])} {
		for range 50 {
			keys := draw()
			left, right := set(keys), set(draw())
			o.Sort(keys)
			require.Equal(t, left, slices.Compact(keys), "%T", o)
			for _, key := range pool {
				wantPlace, wantFound := slices.BinarySearch(left, key)
				place, found := o.Search(left, key)
				require.True(t, place == wantPlace && found == wantFound, "%T: %v in %v", o, key, left)
			}
			want := []order.Member[K]{{}}
			for _, key := range set(slices.Concat(left, right)) {
				m := order.Member[K]{Key: key}
				if slices.Contains(left, key) {
					m.In |= order.Left
				}
				if slices.Contains(right, key) {
					m.In |= order.Right
				}
				want = append(want, m)
			}
			require.Equal(t, want, o.AppendUnion([]order.Member[K]{{}}, left, right), "%T", o)
		}
	}
}

type number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr | ~float32 | ~float64
}

func agreeOn[K number](t *testing.T) { agree(t, func(v int64) K { return K(v) }) }

func TestEveryOrderedTypeAgreesWithSlices(t *testing.T) {
	type seat int16
	type name string
	for _, check := range []func(*testing.T){
		agreeOn[int], agreeOn[int8], agreeOn[int16], agreeOn[int32], agreeOn[int64], agreeOn[seat],
		agreeOn[uint], agreeOn[uint8], agreeOn[uint16], agreeOn[uint32], agreeOn[uint64], agreeOn[uintptr],
		agreeOn[float32], agreeOn[float64],
	} {
		check(t)
	}
	agree(t, func(v int64) name { return name(fmt.Sprint(v)) })
}

func TestNaNIsNeverFound(t *testing.T) {
	for _, o := range []order.Order[float64]{order.Natural[float64](""), order.Func[float64](func(_, _ float64) int { return 0 })} {
		_, found := o.Search([]float64{1, 2, 3}, math.NaN())
		require.False(t, found)
	}
}
