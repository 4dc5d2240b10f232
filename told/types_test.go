package told_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/earshot-go/earshot/told"
)

type account [16]byte

func compareAccounts(a, b account) int { return bytes.Compare(a[:], b[:]) }

func ExampleNewFunc() {
	type bag = told.Entry[account, []string]
	ledger := told.NewFunc[int](compareAccounts, slices.Equal[[]string])
	for _, visible := range [][]bag{
		{{Key: account{2}, Value: []string{"axe"}}, {Key: account{1}}},
		{{Key: account{2}, Value: []string{"axe"}}, {Key: account{1}, Value: []string{"rope"}}},
		{},
	} {
		for _, c := range ledger.AppendDiff(nil, 0, visible) {
			fmt.Println(c.Key[0], c.Value, c.Gone)
		}
	}
	// Output:
	// 2 [axe] false
	// 1 [] false
	// 1 [rope] false
	// 1 [] true
	// 2 [] true
}

func TestSmallChangesAddUpUnderATolerance(t *testing.T) {
	ledger := told.NewFunc[int, string](nil, func(a, b float64) bool { return math.Abs(a-b) < 1 })
	var said []told.Change[string, float64]
	for _, value := range []float64{0, 0.5, 0.75, 1.25, 2} {
		said = ledger.AppendDiff(said, 0, []told.Entry[string, float64]{{Key: "tide", Value: value}})
	}
	assert.Equal(t, []told.Change[string, float64]{{Key: "tide"}, {Key: "tide", Value: 1.25}}, said)
}

func TestATypeWithoutItsOperatorSaysSoAtOnce(t *testing.T) {
	const noOrder = "keys of type told_test.account have no order of their own: give a comparison to told.NewFunc"
	const noEqual = "values of type []int cannot be compared with ==: give an equal function to told.NewFunc"
	assert.PanicsWithValue(t, noOrder, func() { new(told.Ledger[int, account, int]).AppendDiff(nil, 0, nil) })
	assert.PanicsWithValue(t, noOrder, func() { told.NewFunc[int, account, int](nil, nil) })
	assert.PanicsWithValue(t, noEqual, func() { new(told.Ledger[int, int, []int]).AppendDiff(nil, 0, nil) })
	assert.PanicsWithValue(t, noEqual, func() { told.NewFunc[int, account, []int](compareAccounts, nil) })
}

func steadyAllocs[V any](ledger *told.Ledger[int, account, V]) float64 {
	current, tick := make([]told.Entry[account, V], 20), byte(0)
	var said []told.Change[account, V]
	return testing.AllocsPerRun(100, func() {
		tick++
		for i := range current {
			current[i].Key = account{3*tick + byte(i)}
		}
		said = ledger.AppendDiff(said[:0], 0, current)
	})
}

func TestASteadyDiffOfAnyTypesAllocatesNothing(t *testing.T) {
	assert.Zero(t, steadyAllocs(told.NewFunc[int](compareAccounts, slices.Equal[[]string])))
	assert.Zero(t, steadyAllocs(told.NewFunc[int, account, [100]int64](compareAccounts, nil)))
	assert.Zero(t, steadyAllocs(told.NewFunc[int](compareAccounts, func(a, b [1000]int64) bool { return a == b })))
}
