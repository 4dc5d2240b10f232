package told_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/told"
)

func ExampleLedger() {
	type door = told.Entry[int, string]
	var ledger told.Ledger[string, int, string]
	for _, visible := range [][]door{
		{{Key: 1, Value: "shut"}, {Key: 2, Value: "shut"}},
		{{Key: 1, Value: "shut"}, {Key: 2, Value: "shut"}},
		{{Key: 2, Value: "open"}},
	} {
		fmt.Printf("%+v\n", ledger.AppendDiff(nil, "north", visible))
	}
	// Output:
	// [{Key:1 Value:shut Gone:false} {Key:2 Value:shut Gone:false}]
	// []
	// [{Key:2 Value:open Gone:false} {Key:1 Value: Gone:true}]
}

func ExampleLedger_announceOnce() {
	var ledger told.Ledger[int, string, struct{}]
	bolts := []told.Entry[string, struct{}]{{Key: "bolt"}}
	fmt.Println(len(ledger.AppendDiff(nil, 1, bolts)), len(ledger.AppendDiff(nil, 1, bolts)))
	// Output: 1 0
}

func TestLedgerAgreesWithMaps(t *testing.T) {
	type change = told.Change[int, int]
	rng := rand.New(rand.NewPCG(1, 2))
	ledger, model := new(told.Ledger[int, int, int]), map[int]map[int]int{}
	for range 4000 {
		viewer := rng.IntN(3)
		switch rng.IntN(100) {
		case 0:
			ledger.Clear()
			clear(model)
		case 1, 2, 3:
			_, known := model[viewer]
			require.Equal(t, known, ledger.Remove(viewer))
			delete(model, viewer)
		default:
			var current []told.Entry[int, int]
			want, next := []change{{Key: 99}}, map[int]int{}
			for range rng.IntN(14) {
				key, value := rng.IntN(12), rng.IntN(2)
				current = append(current, told.Entry[int, int]{Key: key, Value: value})
				if _, repeated := next[key]; repeated {
					continue
				}
				next[key] = value
				if old, ok := model[viewer][key]; !ok || old != value {
					want = append(want, change{Key: key, Value: value})
				}
			}
			for _, key := range slices.Sorted(maps.Keys(model[viewer])) {
				if _, ok := next[key]; !ok {
					want = append(want, change{Key: key, Gone: true})
				}
			}
			model[viewer] = next
			require.Equal(t, want, ledger.AppendDiff([]change{{Key: 99}}, viewer, current))
		}
		require.Equal(t, len(model[viewer]), ledger.CountHeld(viewer))
		require.Equal(t, len(model), ledger.Len())
	}
}

func TestANaNKeyIsIgnored(t *testing.T) {
	var ledger told.Ledger[int, float64, int]
	said := ledger.AppendDiff(nil, 0, []told.Entry[float64, int]{{Key: math.NaN()}, {Key: 1}})
	assert.Equal(t, []told.Change[float64, int]{{Key: 1}}, said)
	assert.Equal(t, 1, ledger.CountHeld(0))
}

func TestASteadyDiffAllocatesNothing(t *testing.T) {
	var ledger told.Ledger[int, int, int]
	current, said, tick := make([]told.Entry[int, int], 100), []told.Change[int, int](nil), 0
	assert.Zero(t, testing.AllocsPerRun(500, func() {
		tick++
		for i := range current {
			current[i] = told.Entry[int, int]{Key: tick*3 + i, Value: tick / 4}
		}
		said = ledger.AppendDiff(said[:0], 0, current)
	}))
}
