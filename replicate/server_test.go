package replicate_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

func TestLimitsAreRefusedAtOnce(t *testing.T) {
	w := newWorld(t, replicate.Config{EntityLimit: 1, ViewerLimit: 1})
	c, key := w.direct(), w.unit(unit{})
	_, err := w.units.Spawn(w.server, unit{})
	require.ErrorIs(t, err, replicate.ErrLimit)
	_, err = w.server.AddViewer(replicate.ViewerConfig{})
	require.ErrorIs(t, err, replicate.ErrLimit)
	for g := range replicate.Group(replicate.MaxSubscriptions) {
		w.ok(c.SubscribeGroup(g + 1))
		w.ok(c.Join(g%replicate.MaxGroups + 1))
	}
	w.ok(c.SubscribeGroup(1))
	require.ErrorIs(t, c.Subscribe(key), replicate.ErrLimit)
	require.ErrorIs(t, c.Join(999), replicate.ErrLimit)
	w.ok(w.server.Despawn(key))
	w.unit(unit{})
	c.Close()
	w.direct()
}

func TestStaleKeysAndClosedViewersAreRefused(t *testing.T) {
	w, c, live := connected(t, unit{})
	dead := w.unit(unit{})
	w.ok(w.server.Despawn(dead))
	for _, key := range []replicate.Key{dead, 1 << 30, math.MaxUint64, live | 1<<48} {
		for _, err := range []error{
			w.server.Despawn(key), w.server.SetOwner(key, nil), w.server.SetGroup(key, 1), w.server.SetAlwaysRelevant(key, true),
			w.server.SetParent(key, live), w.server.SetParent(live, key), c.Follow(key), c.Subscribe(key), w.units.Teleport(w.server, key, unit{}),
		} {
			require.ErrorIs(t, err, replicate.ErrNoEntity)
		}
		w.step()
		_, found := w.units.Rewind(c.Viewer, key, replicate.Instant{})
		_, drawn := w.units.At(c.replica, key, replicate.Instant{})
		require.False(t, found || drawn || c.Sees(key))
	}
	require.False(t, w.server.Alive(0))

	stats := c.Stats()
	c.SetCrowds(true)
	c.Close()
	c.Close()
	c.Reset()
	_, err := c.AppendPacket(nil)
	for _, err := range []error{
		err, c.Receive(nil), c.Follow(live), c.Subscribe(live), c.SubscribeGroup(1), c.Join(1), c.SetBudget(0),
		w.server.SetOwner(live, c.Viewer), w.notes.Send(w.server, replicate.ToViewer(c.Viewer), note{}),
	} {
		require.ErrorIs(t, err, replicate.ErrNoViewer)
	}
	_, found := w.units.Rewind(c.Viewer, live, replicate.Instant{})
	_, held := w.moves.Held(c.Viewer)
	require.False(t, found || held)
	require.Empty(t, w.moves.AppendDue(nil, c.Viewer))
	require.Zero(t, w.units.Stats(c.Viewer))
	require.Equal(t, stats, c.Stats())
}

func TestAKeyIsNeverReused(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	seen := map[replicate.Key]bool{}
	for range 70_000 {
		key := w.unit(unit{})
		require.False(t, seen[key] || key == 0)
		seen[key] = true
		w.ok(w.server.Despawn(key))
		w.tick()
	}
}

// busy fills a world with moving units and clients that use every feature.
func busy(w *world, clients int) (tick func()) {
	keys := make([]replicate.Key, 200)
	for i := range keys {
		keys[i] = w.unit(unit{})
	}
	for i := range clients {
		c := w.join(replicate.ViewerConfig{Budget: i % 2 * 24_000}, clientutils.LinkConfig{Latency: time.Duration(i%3) * 40 * time.Millisecond})
		w.ok(c.Follow(keys[i]))
		w.ok(c.Subscribe(keys[199]))
		w.ok(w.server.SetOwner(keys[i], c.Viewer))
		c.SetCrowds(i%4 == 0)
	}
	w.ok(w.server.SetParent(keys[100], keys[101]))
	var n int
	return func() {
		n++
		for i, key := range keys {
			phase := float64(n%60)/60*2*math.Pi + float64(i)
			w.set(key, unit{X: float32(i) + float32(20*math.Sin(phase)), Yaw: float32(phase), Ammo: uint16(n % 60), Name: "name", Target: keys[i%7]})
		}
		w.ok(w.notes.Send(w.server, replicate.ToObservers(keys[0]), note{N: n % 60, About: keys[0]}))
		w.ok(w.sparks.Send(w.server, replicate.ToViewer(w.clients[0].Viewer), note{}))
	}
}

func TestServeGivesTheSameBytesOnAnyNumberOfWorkers(t *testing.T) {
	play := func(workers int) (packets [][]byte) {
		w := newWorld(t, replicate.Config{})
		stir := busy(w, 12)
		for tick := range 60 {
			stir()
			w.now += w.interval
			w.server.Tick(w.now)
			take := func(v *replicate.Viewer, packet []byte) {
				c := w.clients[slices.IndexFunc(w.clients, func(c *client) bool { return c.Viewer == v })]
				packets = append(packets, slices.Clone(packet))
				w.ok(c.replica.Apply(packet))
				if len(packets)%5 < 2 {
					w.acknowledge(c)
				}
				if tick == 50 && c == w.clients[3] {
					w.clients[4].Close()
				}
			}
			if workers >= 0 {
				w.server.Serve(workers, take)
				continue
			}
			for _, c := range w.clients {
				if packet, _ := c.AppendPacket(nil); len(packet) > 0 {
					take(c.Viewer, packet)
				}
			}
		}
		return packets
	}
	want := play(-1)
	require.Greater(t, len(want), 500)
	for _, workers := range []int{0, 1, 3, 100} {
		require.Equal(t, want, play(workers))
	}
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	w := newWorld(t, replicate.Config{Priority: func(e replicate.Waiting) float32 { return e.Rate }})
	stir := busy(w, 4)
	var calls int
	for _, c := range w.clients {
		me := must(replicate.NewPredictor(c.replica, w.units, w.moves, replicate.PredictorConfig[unit, move]{Step: func(u *unit, _ move) { *u = must(w.units.Quantize(*u)) }}))
		w.ok(w.units.On(c.replica, replicate.Handlers[unit]{Change: func(replicate.Key, unit) { calls++ }}))
		w.ok(w.notes.On(c.replica, func(note) { calls++ }))
		c.frame = func() {
			c.replica.Advance(w.interval)
			for range w.units.Drawn(c.replica) {
				calls++
			}
			if c.replica.Tick() != 0 {
				must(me.Send(move{}))
			}
		}
	}
	var due []replicate.Command[move]
	tick := func() {
		for _, c := range w.clients {
			key, _ := c.replica.Followed()
			due = w.moves.AppendDue(due[:0], c.Viewer)
			for _, command := range due {
				w.units.Rewind(c.Viewer, key, command.Saw)
			}
		}
		stir()
		w.step()
	}
	for range 900 {
		tick()
	}
	calls = 0
	require.Zero(t, testing.AllocsPerRun(1, func() {
		for range 120 {
			tick()
		}
	}))
	require.Positive(t, calls)
}

func TestTheWorldCannotChangeWhilePacketsAreBuilt(t *testing.T) {
	var w *world
	var refusals []error
	w = newWorld(t, replicate.Config{Veto: func(_ *replicate.Viewer, key replicate.Key) bool {
		_, err := w.units.Spawn(w.server, unit{})
		refusals = append(refusals, err, w.units.Set(w.server, key, unit{X: 1}), w.server.Despawn(key), w.notes.Send(w.server, replicate.ToAll(), note{}))
		return false
	}})
	w.direct()
	key := w.unit(unit{})
	w.step()
	require.Len(t, refusals, 4)
	for _, err := range refusals {
		require.ErrorIs(t, err, replicate.ErrConfig)
	}
	w.set(key, unit{X: 1})
}
