package told_test

import (
	"math/rand/v2"
	"testing"

	"github.com/earshot-go/earshot/told"
)

// BenchmarkAppendDiff supplies 300 keys: the same ones in the same order, with one
// replaced, and in a new order with 30 replaced.
func BenchmarkAppendDiff(b *testing.B) {
	type status struct{ Health, Mana int32 }
	for _, c := range []struct {
		name     string
		replaced int
		shuffled bool
	}{{"steady", 0, false}, {"turnover", 1, false}, {"shuffled", 30, true}} {
		b.Run(c.name, func(b *testing.B) {
			rng := rand.New(rand.NewPCG(1, 2))
			ticks := make([][]told.Entry[uint32, status], 512)
			for tick := range ticks {
				view := make([]told.Entry[uint32, status], 300)
				for i := range view {
					view[i].Key = uint32(tick*c.replaced + i)
				}
				if c.shuffled {
					rng.Shuffle(len(view), func(i, j int) { view[i], view[j] = view[j], view[i] })
				}
				ticks[tick] = view
			}
			var ledger told.Ledger[int, uint32, status]
			var said []told.Change[uint32, status]
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				said = ledger.AppendDiff(said[:0], 0, ticks[i%len(ticks)])
			}
		})
	}
}
