package world

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/internal/schema"
)

func TestChangeLogAgreesWithAListOfTicks(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var exact, forgotten int
	for range 30 {
		var log changeLog
		var ticks []schema.Tick
		for now := schema.Tick(0); len(ticks) < 30; {
			now += []schema.Tick{1, 1, 2, 7, 63, 64, 65}[rng.IntN(7)]
			log.note(now)
			ticks = append(ticks, now)
			for tick := now - min(now, 140); tick <= now+1; tick++ {
				next, _ := slices.BinarySearch(ticks, tick+1)
				if next < len(ticks) && ticks[next]+64 <= now {
					forgotten++
					require.Equal(t, tick, log.quietUntil(tick, now+1))
					continue
				}
				exact++
				want := [3]schema.Tick{schema.Tick(len(ticks) - next), now + 1, 0}
				if next < len(ticks) {
					want[1] = ticks[next] - 1
				}
				if next > 0 {
					want[2] = ticks[next-1]
				}
				if got := [3]schema.Tick{schema.Tick(bits.OnesCount64(log.after(tick))), log.quietUntil(tick, now+1), log.latest(tick)}; got != want {
					require.Equal(t, want, got, "tick %d of %v", tick, ticks)
				}
			}
		}
	}
	require.Positive(t, exact)
	require.Positive(t, forgotten)
}
