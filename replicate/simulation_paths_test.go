package replicate_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

// pathCounts adds up replicate.Paths over the ticks before the world freezes. A
// visit is one entity in one view in one tick.
type pathCounts struct {
	ticks, cachedTicks           int64
	visits, steady, packed, idle int64
}

func (c *pathCounts) count(p replicate.Paths) {
	c.add(pathCounts{1, int64(min(p.Cached, 1)), int64(p.All), int64(p.Steady), int64(p.Packed), int64(p.Idle)})
}

func (c *pathCounts) add(d pathCounts) {
	*c = pathCounts{c.ticks + d.ticks, c.cachedTicks + d.cachedTicks, c.visits + d.visits, c.steady + d.steady, c.packed + d.packed, c.idle + d.idle}
}

func percent(part, whole int64) float64 { return 100 * float64(part) / float64(whole) }

func (c pathCounts) String() string {
	return fmt.Sprintf("\n%d visits: %.1f%% steady, %.1f%% packed, %.1f%% idle; deltas cached in %.1f%% of ticks", c.visits,
		percent(c.steady, c.visits), percent(c.packed, c.visits), percent(c.idle, c.visits), percent(c.cachedTicks, c.ticks))
}

type pathsBySeat []pathCounts

func (p pathsBySeat) total() (sum pathCounts) {
	for _, c := range p {
		sum.add(c)
	}
	return sum
}

// requireShares checks that the calm seats took each short cut as a real game would.
func (p pathsBySeat) requireShares(t *testing.T, seats []seat) {
	for i, c := range p {
		if seats[i].calm {
			require.Greater(t, percent(c.steady, c.visits), 60.0, "steady visits of seat %d", i)
			require.Greater(t, percent(c.idle, c.visits), 3.0, "idle visits of seat %d", i)
			require.Positive(t, c.packed, "packed visits of seat %d", i)
			require.Greater(t, percent(c.cachedTicks, c.ticks), 90.0, "ticks with cached deltas")
		}
	}
}
