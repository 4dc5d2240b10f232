package replicate_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

// A run does not keep its entity's record up, so it must not begin while a rewind
// could need an update that is about to leave the window. That takes a first rest
// of just under 64 packets, which the simulation's random schedules rarely produce.
func TestRewindIsTheSameWithoutFastPathsAfterARestOfAnyLength(t *testing.T) {
	const crates, ticks, ticksBack = 80, 110, 12
	play := func(w *world) (rewound []map[replicate.Key]crate, steady int) {
		c := w.direct()
		var keys []replicate.Key
		for range crates {
			keys = append(keys, must(w.crates.Spawn(w.server, crate{})))
		}
		for tick := range ticks {
			for rest, key := range keys[:min(tick, crates)] {
				w.ok(w.crates.Set(w.server, key, crate{X: float32(tick-rest) / 4}))
			}
			w.step()
			steady += c.Paths().Steady
			at := replicate.Instant{Tick: float64(tick - ticksBack)}
			rewound = append(rewound, maps.Collect(w.crates.Rewound(c.Viewer, at)))
		}
		return rewound, steady
	}
	fast, slow := newWorld(t, replicate.Config{}), newWorld(t, replicate.Config{})
	slow.server.DisableFastPaths()
	got, fastSteady := play(fast)
	want, slowSteady := play(slow)
	require.Positive(t, fastSteady)
	require.Zero(t, slowSteady)
	require.Len(t, want[ticks-1], crates)
	for tick := range want {
		require.Equal(t, want[tick], got[tick], "at tick %d", tick)
	}
}
