package replicate_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

// contend moves units at the given distances every tick, within a budget too small
// for them all, and returns how many updates of each arrived.
func contend(w *world, c *client, ticks int, xs []float32, each func()) []int {
	counts, index := make([]int, len(xs)), map[replicate.Key]int{}
	keys := make([]replicate.Key, len(xs))
	for i, x := range xs {
		keys[i] = w.unit(unit{X: x})
		index[keys[i]] = i
	}
	w.ok(w.units.On(c.replica, replicate.Handlers[unit]{Change: func(key replicate.Key, _ unit) { counts[index[key]]++ }}))
	for tick := range ticks {
		for i, key := range keys {
			w.set(key, unit{X: xs[i], Z: float32(tick*tick%301) / 100})
		}
		if each != nil {
			each()
		}
		w.step()
	}
	require.Positive(w.t, c.Stats().Waiting)
	return counts
}

func spread(n int) []float32 {
	xs := make([]float32, n)
	for i := range xs {
		xs[i] = float32(i) * 99 / float32(n)
	}
	return xs
}

func TestNearEntitiesGoMoreOftenAndTheBudgetIsUsed(t *testing.T) {
	w := newWorld(t, replicate.Config{Overhead: 28})
	c := w.join(replicate.ViewerConfig{Budget: 32_000}, clientutils.LinkConfig{})
	counts := contend(w, c, 600, spread(200), nil)
	require.Greater(t, counts[0], 2*counts[199])
	require.Greater(t, counts[199], 15)
	require.InDelta(t, 0.95, float64(c.Stats().Bits)/(20*32_000), 0.05)
	require.Equal(t, c.Stats().Bits, c.replica.Stats().Bits+28*8*c.Stats().Packets)
	stats := w.units.Stats(c.Viewer)
	require.Equal(t, c.Stats().Waiting, stats.Waiting)
	require.Equal(t, c.Stats().LongestWait, stats.LongestWait)
	require.Equal(t, c.replica.Stats().Updates, stats.Updates)
	require.Zero(t, w.crates.Stats(c.Viewer))
}

func TestNoPriorityStarvesAnEntity(t *testing.T) {
	rates := []float32{0, -1, float32(math.NaN()), float32(math.Inf(1)), 1}
	w := newWorld(t, replicate.Config{Priority: func(e replicate.Waiting) float32 { return rates[min(int(e.Distance)/10, 4)] }})
	c := w.join(replicate.ViewerConfig{Budget: 8000}, clientutils.LinkConfig{})
	counts := contend(w, c, 4000, append([]float32{1, 11, 21, 31}, slices.Repeat([]float32{45}, 50)...), nil)
	for _, n := range counts {
		require.Positive(t, n)
	}
	require.Greater(t, counts[3], 2*counts[4])
	require.Greater(t, counts[4], 20*counts[0])
}

func TestRestingEntitiesRankLower(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c := w.join(replicate.ViewerConfig{Budget: 4000}, clientutils.LinkConfig{})
	var keys [40]replicate.Key
	for i := range keys {
		keys[i] = w.unit(unit{})
	}
	var updates [2]int
	w.ok(w.units.On(c.replica, replicate.Handlers[unit]{Change: func(_ replicate.Key, u unit) { updates[u.Stance]++ }}))
	for tick := range 1000 {
		for i, key := range keys {
			w.set(key, unit{X: 50, Z: float32(i%2*(tick%2)) / 100, Health: tick % 101, Stance: stance(i % 2)})
		}
		w.step()
	}
	require.Positive(t, updates[0])
	require.Greater(t, updates[1], 3*updates[0])
}

func TestTheFollowedEntityIsInEveryPacket(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c := w.join(replicate.ViewerConfig{Budget: 8000}, clientutils.LinkConfig{})
	own := w.unit(unit{})
	w.ok(c.Follow(own))
	contend(w, c, 200, spread(100), func() {
		if seen, ok := c.replica.Sighting(own); ok {
			require.Equal(t, c.replica.Tick(), seen.Tick)
		}
		w.set(own, unit{Z: float32(w.server.Stats().Tick) / 100})
	})
	followed, _ := c.replica.Followed()
	require.Equal(t, own, followed)
}

func TestLargeEventsAndEntitiesTakeTurns(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c := w.join(replicate.ViewerConfig{Budget: 16_000}, clientutils.LinkConfig{})
	var events int
	w.ok(w.notes.On(c.replica, func(note) { events++ }))
	counts := contend(w, c, 900, spread(10), func() {
		if c.Stats().EventsQueued < 2 {
			w.ok(w.notes.Send(w.server, replicate.ToAll(), note{Text: strings.Repeat("x", 1100)}))
		}
	})
	require.Greater(t, events, 15)
	require.Greater(t, counts[9], 10)
}

func TestEntitiesThatEachFillAPacketTakeTurnsWithTheFollowedOne(t *testing.T) {
	schema := replicate.NewSchema()
	pages := replicate.Define(schema, "page", replicate.String("text", func(s *string) *string { return s }, 1000))
	w := &world{game: game{schema: schema}, t: t, server: must(replicate.NewServer(schema, replicate.Config{}))}
	c, counts := w.direct(), map[replicate.Key]int{}
	for range 3 {
		key := must(pages.Spawn(w.server, ""))
		w.ok(c.Subscribe(key))
		w.ok(c.Follow(key))
		counts[key] = 0
	}
	w.ok(pages.On(c.replica, replicate.Handlers[string]{Change: func(key replicate.Key, _ string) { counts[key]++ }}))
	for tick := range 90 {
		for key := range counts {
			w.ok(pages.Set(w.server, key, strings.Repeat("x", 900+tick)))
		}
		w.step()
	}
	for _, n := range counts {
		require.Greater(t, n, 15)
	}
}

func TestACutInBudgetBringsNoSilenceAndASmallOneIsUsed(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c := w.join(replicate.ViewerConfig{Budget: 64_000}, clientutils.LinkConfig{})
	var before replicate.ViewerStats
	contend(w, c, 360, spread(300), func() {
		switch w.server.Stats().Tick {
		case 60:
			w.ok(c.SetBudget(3000))
			before = c.Stats()
		case 70:
			require.Greater(t, c.Stats().Packets-before.Packets, uint64(4))
		}
	})
	require.InDelta(t, 0.92, float64(c.Stats().Bits-before.Bits)/(10*3000), 0.07)
}
