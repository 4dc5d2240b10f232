package replicate_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/wire"
)

// both returns a unit's x at a tick, on which the replica and the server must agree.
func (w *world) both(c *client, key replicate.Key, tick float64) float32 {
	w.t.Helper()
	drawn, ok := w.units.At(c.replica, key, replicate.Instant{Tick: tick})
	require.True(w.t, ok)
	rewound, ok := w.units.Rewind(c.Viewer, key, replicate.Instant{Tick: tick})
	require.True(w.t, ok)
	require.Equal(w.t, drawn, rewound)
	return drawn.X
}

func TestAnEntityThatStoodStillIsNotDrawnMovingEarly(t *testing.T) {
	for _, lost := range []bool{false, true} {
		w, c, key := connected(t, unit{})
		w.run(7)
		w.set(key, unit{X: 4})
		if lost {
			w.tick()
			w.set(key, unit{X: 8})
		}
		w.step()
		require.Zero(t, w.both(c, key, 6))
		require.Zero(t, w.both(c, key, 10))
		require.EqualValues(t, 2, w.both(c, key, 10.5))
		require.EqualValues(t, 4, w.both(c, key, 11))
	}
}

func TestAnEntityThatWasNotSentIsDrawnMoving(t *testing.T) {
	w, c, key := connected(t, unit{})
	for x := range 8 {
		w.set(key, unit{X: float32(x + 1)})
		if x < 7 {
			w.tick()
		}
	}
	w.step()
	require.EqualValues(t, 3, w.both(c, key, 6))
}

func TestATeleportDoesNotSlide(t *testing.T) {
	for _, lost := range []bool{false, true} {
		w, c, key := connected(t, unit{})
		w.run(7)
		w.ok(w.units.Teleport(w.server, key, unit{X: 100}))
		if lost {
			w.tick()
			w.step()
		}
		w.step()
		require.Zero(t, w.both(c, key, 10.5))
		require.EqualValues(t, 100, w.both(c, key, 11))
	}
}

func TestAClientCannotClaimAnOldInstant(t *testing.T) {
	w := newWorld(t, replicate.Config{MaxRewind: 10 * (time.Second / 30)})
	c, key, unseen := w.direct(), w.unit(unit{}), w.unit(unit{X: 900})
	for tick := 1; tick <= 40; tick++ {
		w.set(key, unit{X: float32(tick)})
		w.step()
	}
	for at, want := range map[replicate.Instant]float32{
		{Tick: 35.25}: 35.25, {Tick: 35, Packet: 33}: 33, {Tick: 2}: 30, {Tick: math.Inf(-1)}: 30,
		{Tick: 35.5, Packet: 2}: 35.5, {Tick: 1e30, Packet: 1 << 60}: 40, {Tick: math.NaN()}: 40,
	} {
		u, ok := w.units.Rewind(c.Viewer, key, at)
		require.True(t, ok)
		require.Equal(t, want, u.X, at)
	}
	for tick := 41; tick <= 200; tick++ { // it acknowledges nothing
		w.set(key, unit{X: float32(tick) / 4})
		w.tick()
	}
	u, _ := w.units.Rewind(c.Viewer, key, replicate.Instant{Tick: 40, Packet: 40})
	require.EqualValues(t, 190.0/4, u.X)
	_, ok := w.units.Rewind(c.Viewer, unseen, replicate.Instant{Tick: 200})
	require.False(t, ok)
}

func TestBlendTakesTheShortWayAndStepsTheRest(t *testing.T) {
	g := newGame()
	a, b := unit{X: 1, Yaw: 3, Health: 1}, unit{X: 3, Yaw: -3, Health: 2}
	mid := g.units.Blend(a, b, 0.25)
	require.InDelta(t, 3+(2*math.Pi-6)/4, mid.Yaw, 1e-5)
	require.Equal(t, unit{X: 1.5, Yaw: mid.Yaw, Health: 1}, mid)
	require.Equal(t, b, g.units.Blend(a, b, 1))
	spin := g.crates.Blend(crate{Spin: wire.Quat{W: 1}}, crate{Spin: wire.Quat{Y: -0.96, W: -0.28}}, 0.5).Spin
	require.InDelta(t, 0.6, spin.Y, 1e-6)
	require.InDelta(t, 0.8, spin.W, 1e-6)
}

// TestShotsHitWhatTheShooterSaw has a client shoot every tick at the drawn centre
// of a weaving target, and just clear of it, at 150 ms and 10% loss, with a budget
// that updates each target only every few ticks.
func TestShotsHitWhatTheShooterSaw(t *testing.T) {
	const radius = 0.5
	for name, oneWay := range map[string]time.Duration{"150 ms round trip": 75 * time.Millisecond, "150 ms each way": 150 * time.Millisecond} {
		w := newWorld(t, replicate.Config{MaxRewind: 700 * time.Millisecond})
		c := w.join(replicate.ViewerConfig{Budget: 16_000}, clientutils.LinkConfig{Latency: oneWay, Jitter: 20 * time.Millisecond, Reorder: true, LossPercent: 10})
		rng := rand.New(rand.NewPCG(3, 4))
		keys, targets := make([]replicate.Key, 40), make([]unit, 40)
		for i := range keys {
			targets[i] = unit{X: rng.Float32()*60 - 30, Z: rng.Float32()*60 - 30}
			keys[i] = w.unit(targets[i])
		}
		aims := map[uint64]unit{}
		c.frame = func() {
			c.replica.Advance(w.interval)
			key := keys[rng.IntN(len(keys))]
			if drawn, ok := w.units.At(c.replica, key, c.replica.Instant()); ok {
				aims[must(w.moves.Send(c.replica, move{At: key}))] = drawn
			}
		}
		hits := func(aim, target unit, offset float64) int {
			if math.Hypot(float64(aim.X-target.X)+offset, float64(aim.Z-target.Z)) <= radius {
				return 1
			}
			return 0
		}
		var shots, hit, exact, clearHit, unrewound int
		for range 3000 {
			for _, command := range w.moves.AppendDue(nil, c.Viewer) {
				aim := aims[command.Seq]
				shots++
				if past, ok := w.units.Rewind(c.Viewer, command.Input.At, command.Saw); ok {
					hit, clearHit = hit+hits(aim, past, 0), clearHit+hits(aim, past, 1.1*radius)
					if past == aim {
						exact++
					}
				}
				present, _ := w.units.Value(w.server, command.Input.At)
				unrewound += hits(aim, present, 0)
			}
			for i := range targets {
				u := &targets[i]
				if u.Yaw += rng.Float32() - 0.5; math.Hypot(float64(u.X), float64(u.Z)) > 60 {
					u.Yaw = float32(math.Atan2(float64(-u.Z), float64(-u.X)))
				}
				sin, cos := math.Sincos(float64(u.Yaw))
				u.X, u.Z = u.X+float32(cos/5), u.Z+float32(sin/5)
				w.set(keys[i], *u)
			}
			w.step()
		}
		rate := func(n int) float64 { return 100 * float64(n) / float64(shots) }
		t.Logf("%s: %d shots, %.2f%% hit with rewind (%.2f%% bit for bit), %.2f%% without; %d aimed clear hit; longest wait %d ticks",
			name, shots, rate(hit), rate(exact), rate(unrewound), clearHit, c.Stats().LongestWait)
		require.Greater(t, shots, 2900)
		require.Greater(t, c.Stats().LongestWait, uint64(2))
		require.GreaterOrEqual(t, rate(exact), 99.0)
		require.Zero(t, clearHit)
		require.Less(t, rate(unrewound), 50.0)
	}
}

// TestRewindRepeatsTheReplica compares the two over stops, starts and teleports.
func TestRewindRepeatsTheReplica(t *testing.T) {
	var blended, stepped int
	for seed := range uint64(20) {
		w := newWorld(t, replicate.Config{MaxRewind: 2 * time.Second})
		c := w.join(replicate.ViewerConfig{Budget: int(seed%2) * 8000}, lossy(20))
		rng := rand.New(rand.NewPCG(seed, 1))
		keys, units := make([]replicate.Key, 10), make([]unit, 10)
		for i := range keys {
			keys[i] = w.unit(unit{})
		}
		type drawing struct {
			key  replicate.Key
			unit unit
		}
		drawings := map[uint64][]drawing{}
		c.frame = func() {
			c.replica.Advance(w.interval)
			if seq, err := w.moves.Send(c.replica, move{}); err == nil {
				for key, u := range w.units.Drawn(c.replica) {
					drawings[seq] = append(drawings[seq], drawing{key, u})
				}
			}
		}
		for range 300 {
			for _, command := range w.moves.AppendDue(nil, c.Viewer) {
				for _, d := range drawings[command.Seq] {
					past, _ := w.units.Rewind(c.Viewer, d.key, command.Saw)
					if past != d.unit {
						require.Equal(t, d.unit, past, "seed %d, %+v", seed, command)
					}
					if past == must(w.units.Quantize(past)) {
						stepped++
					} else {
						blended++
					}
				}
			}
			for i := range units {
				u := &units[i]
				switch rng.IntN(30) {
				case 0, 1:
					u.Stance = 1 - u.Stance
				case 2:
					u.X = rng.Float32() * 20
					w.ok(w.units.Teleport(w.server, keys[i], *u))
				}
				u.X, u.Yaw = u.X+float32(u.Stance)*rng.Float32()/4, u.Yaw+float32(u.Stance)
				w.set(keys[i], *u)
			}
			w.step()
		}
	}
	require.Greater(t, blended, 10_000)
	require.Greater(t, stepped, 10_000)
}

func TestTheRenderDelayCoversTheGapsBetweenUpdates(t *testing.T) {
	for name, tc := range map[string]struct {
		loss     float64
		budget   int
		still    bool
		min, max time.Duration
	}{
		"clean":        {max: 70 * time.Millisecond},
		"mostly still": {still: true, max: 70 * time.Millisecond},
		"lossy":        {loss: 40, min: 130 * time.Millisecond, max: 250 * time.Millisecond},
		"tight budget": {budget: 3000, min: 130 * time.Millisecond, max: 250 * time.Millisecond},
	} {
		w := newWorld(t, replicate.Config{})
		c := w.join(replicate.ViewerConfig{Budget: tc.budget}, clientutils.LinkConfig{LossPercent: tc.loss})
		c.frame = func() { c.replica.Advance(w.interval) }
		var keys [40]replicate.Key
		for i := range keys {
			keys[i] = w.unit(unit{})
		}
		for tick := range 600 {
			for _, key := range keys {
				if !tc.still || tick%20 == 0 {
					w.set(key, unit{X: float32(tick) / 10})
				}
			}
			w.step()
		}
		require.GreaterOrEqual(t, c.replica.Stats().RenderDelay, tc.min, name)
		require.LessOrEqual(t, c.replica.Stats().RenderDelay, tc.max, name)
		require.Equal(t, w.interval, c.replica.TickInterval())
		w.acknowledge(c)
		require.Equal(t, maps.Collect(w.units.Drawn(c.replica)), maps.Collect(w.units.Rewound(c.Viewer, c.replica.Instant())), name)
	}
}

// Crates have no reference, so unlike units they take the short cuts for steady
// and for still entities, under which a viewer's records are not kept up.
func TestRewindRepeatsTheReplicaThroughLongRunsAndRests(t *testing.T) {
	var compared int
	for seed := range uint64(6) {
		w := newWorld(t, replicate.Config{MaxRewind: time.Second})
		c := w.join(replicate.ViewerConfig{}, lossy(float64(seed%3*10)))
		rng := rand.New(rand.NewPCG(seed, 2))
		keys, crates, flips := make([]replicate.Key, 8), make([]crate, 8), make([]int, 8)
		for i := range keys {
			keys[i] = must(w.crates.Spawn(w.server, crate{}))
		}
		drawings := map[uint64]map[replicate.Key]crate{}
		c.frame = func() {
			c.replica.Advance(w.interval)
			if seq, err := w.moves.Send(c.replica, move{}); err == nil {
				drawings[seq] = maps.Collect(w.crates.Drawn(c.replica))
			}
		}
		for tick := range 900 {
			for _, command := range w.moves.AppendDue(nil, c.Viewer) {
				if got := maps.Collect(w.crates.Rewound(c.Viewer, command.Saw)); !maps.Equal(got, drawings[command.Seq]) {
					require.Equal(t, drawings[command.Seq], got, "seed %d, %+v", seed, command)
				}
				compared += len(drawings[command.Seq])
			}
			for i := range crates {
				if tick >= flips[i] {
					crates[i].Open, flips[i] = !crates[i].Open, tick+[]int{2, 6, 20, 55, 62, 150}[rng.IntN(6)]
				}
				if crates[i].Open {
					crates[i].X += 0.02 + rng.Float32()/10
				}
				w.ok(w.crates.Set(w.server, keys[i], crates[i]))
			}
			w.step()
		}
	}
	require.Greater(t, compared, 40_000)
}
