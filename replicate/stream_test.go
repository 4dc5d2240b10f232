package replicate_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

func TestAMovingCrowdConvergesOverABadLink(t *testing.T) {
	for _, budget := range []int{0, 8000} {
		for _, loss := range []float64{0, 50} {
			t.Run(fmt.Sprint(budget, "/", loss), func(t *testing.T) {
				w := newWorld(t, replicate.Config{Radius: 30})
				c := w.join(replicate.ViewerConfig{Budget: budget}, lossy(loss))
				rng := rand.New(rand.NewPCG(1, 2))
				keys, units := make([]replicate.Key, 300), make([]unit, 300)
				for i := range keys {
					units[i] = unit{X: rng.Float32()*100 - 50, Z: rng.Float32()*100 - 50, Name: fmt.Sprint("u", i)}
					keys[i] = w.unit(units[i])
				}
				for range 200 {
					for i := range units {
						units[i].X += float32(i%7-3) * 0.1
						w.set(keys[i], units[i])
					}
					w.step()
				}
				w.run(600)
				want := map[replicate.Key]unit{}
				for i, u := range units {
					if u = must(w.units.Quantize(u)); u.X*u.X+u.Z*u.Z <= 900 {
						want[keys[i]] = u
					}
				}
				require.Greater(t, len(want), 20)
				require.Empty(t, cmp.Diff(want, w.held(c)))
				require.Equal(t, budget != 0, c.Stats().LongestWait > 0)
			})
		}
	}
}

// connected returns a world whose one client holds one unit, acknowledged.
func connected(t testing.TB, u unit) (*world, *client, replicate.Key) {
	w := newWorld(t, replicate.Config{})
	c, key := w.direct(), w.unit(u)
	w.run(3)
	return w, c, key
}

func TestALostChangeIsResentWithoutChangingAgain(t *testing.T) {
	w, c, key := connected(t, unit{Health: 100})
	other := w.unit(unit{})
	w.set(key, unit{Health: 80})
	require.NotEmpty(t, w.packet(c)) // lost
	w.set(other, unit{X: 1})
	w.step()
	require.Equal(t, 100, w.seen(c, key).Health)
	w.step()
	require.Equal(t, 80, w.seen(c, key).Health)
	require.EqualValues(t, 1, c.Stats().Lost)
}

func TestTheLastPacketIsRecoveredWhenNothingFollowsIt(t *testing.T) {
	w, c, key := connected(t, unit{Health: 100})
	w.set(key, unit{Health: 80})
	w.tick()
	w.run(2)
	require.Equal(t, 80, w.seen(c, key).Health)
}

func TestAValueThatGoesAndComesBackIsResent(t *testing.T) {
	w, c, key := connected(t, unit{Health: 1})
	w.set(key, unit{Health: 2})
	w.ok(c.replica.Apply(w.packet(c))) // its ack is lost
	require.Equal(t, 2, w.seen(c, key).Health)
	w.set(key, unit{Health: 1})
	w.step()
	require.Equal(t, 1, w.seen(c, key).Health)
}

func TestOldPacketsAreRefusedAndTheNextDecodesWhateverAcksArrive(t *testing.T) {
	for acks := range 1 << 4 {
		w, c, key := connected(t, unit{})
		var packets [][]byte
		for i := range 4 {
			w.set(key, unit{X: float32(i * i), Yaw: float32(i + 1)})
			packets = append(packets, w.packet(c))
		}
		for turn, i := range []int{1, 3, 0, 3} {
			if err := c.replica.Apply(packets[i]); turn < 2 {
				require.NoError(t, err)
			} else {
				require.ErrorIs(t, err, replicate.ErrStale)
				require.EqualValues(t, 9, w.seen(c, key).X)
			}
			if acks>>turn&1 != 0 {
				w.acknowledge(c)
			}
		}
		want := unit{X: 16.25, Yaw: -1}
		w.set(key, want)
		w.step()
		require.Equal(t, must(w.units.Quantize(want)), w.seen(c, key))
	}
}

func TestChangesInSeparatePacketsBothShow(t *testing.T) {
	w, c, key := connected(t, unit{})
	w.set(key, unit{Yaw: 1})
	first := w.packet(c)
	w.set(key, unit{Yaw: 1, X: 5})
	w.ok(c.replica.Apply(first))
	w.ok(c.replica.Apply(w.packet(c)))
	require.InDelta(t, 1, w.seen(c, key).Yaw, 0.02)
	require.EqualValues(t, 5, w.seen(c, key).X)
}

func TestAFirstViewSpansSeveralPackets(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c := w.join(replicate.ViewerConfig{}, clientutils.LinkConfig{MaxPacketBytes: 1200})
	for i := range 150 {
		w.unit(unit{X: float32(i) / 2, Name: "twelve bytes"})
	}
	w.step()
	first := c.replica.Len()
	require.Greater(t, first, 40)
	require.Less(t, first, 150)
	for _, u := range w.held(c) {
		require.Less(t, u.X, float32(first)/2, "the nearest go first")
	}
	w.run(3)
	require.Equal(t, 150, c.replica.Len())
	require.EqualValues(t, 150, c.Stats().Updates, "nothing in flight is sent twice")
}

func TestAStillWorldCostsOnlyKeepAlives(t *testing.T) {
	w, c, key := connected(t, unit{X: 3})
	before := c.Stats()
	for range 305 {
		w.set(key, unit{X: 3.001})
		w.step()
		require.LessOrEqual(t, len(c.packet), 8)
	}
	require.Equal(t, before.Updates, c.Stats().Updates)
	require.InDelta(t, 10, c.Stats().Packets-before.Packets, 1)
}

func TestAViewerIsServedOnceATick(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c := w.direct()
	require.Empty(t, must(c.AppendPacket(nil)), "no tick yet")
	require.Empty(t, c.replica.AppendAck(nil))
	w.server.Tick(0)
	packet := must(c.AppendPacket([]byte("abc")))
	require.Equal(t, "abc", string(packet[:3]))
	w.ok(c.replica.Apply(packet[3:]))
	require.Empty(t, must(c.AppendPacket(nil)))
}

func TestAPausedClientIsThrottledAndRecoversWithinASecond(t *testing.T) {
	for _, dropped := range []bool{false, true} {
		w := newWorld(t, replicate.Config{TickRate: 60})
		c := w.join(replicate.ViewerConfig{}, clientutils.LinkConfig{Latency: 50 * time.Millisecond})
		key, x := w.unit(unit{}), float32(0)
		c.frame = func() {
			c.replica.Advance(w.interval)
			_, _ = w.moves.Send(c.replica, move{}) // refused until connected
		}
		play := func(ticks int) (inputs int) {
			for range ticks {
				inputs += len(w.moves.AppendDue(nil, c.Viewer))
				x += 0.1
				w.set(key, unit{X: x})
				if w.step(); c.paused && dropped {
					c.down.Reset()
				}
			}
			return inputs
		}
		play(120)
		c.paused = true
		play(120)
		before := c.Stats()
		play(180)
		require.True(t, c.Stats().Throttled)
		require.Less(t, c.Stats().Bits-before.Bits, uint64(3*500))
		require.Greater(t, c.Stats().Silence, 4*time.Second)

		c.paused = false
		play(45)
		require.False(t, c.Stats().Throttled)
		require.InDelta(t, 15, play(15), 1, "inputs run again")
		require.InDelta(t, x, w.seen(c, key).X, 0.6)
		drawn, _ := w.units.At(c.replica, key, c.replica.Instant())
		require.InDelta(t, x, drawn.X, 2.5)
	}
}

func TestAReliableTransportBuildsOnTheLastPacket(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	slow := clientutils.LinkConfig{Latency: 300 * time.Millisecond}
	reliable, plain := w.join(replicate.ViewerConfig{Reliable: true}, slow), w.join(replicate.ViewerConfig{}, slow)
	key := w.unit(unit{})
	for i := range 100 {
		w.set(key, unit{X: float32(i*i) / 200, Z: float32(i % 7), Name: "twelve bytes"})
		w.step()
	}
	w.run(30)
	require.Equal(t, w.held(plain), w.held(reliable))
	require.Less(t, w.units.Stats(reliable.Viewer).Bits, w.units.Stats(plain.Viewer).Bits*2/3)
	require.InDelta(t, 0.6, reliable.Stats().RoundTrip.Seconds(), 0.08)

	reliable.paused = true
	for i := range 100 {
		w.set(key, unit{X: float32(i)})
		w.step()
	}
	require.True(t, reliable.Stats().Throttled)
	reliable.paused = false
	w.run(40)
	require.EqualValues(t, 99, w.seen(reliable, key).X)
}

func TestAnEpochKeepsOldTrafficFromANewOccupant(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c, key := w.direct(), w.unit(unit{Ammo: 7})
	w.ok(w.server.SetOwner(key, c.Viewer))
	greeting := w.packet(c)
	w.ok(c.replica.Apply(greeting))
	w.acknowledge(c)
	w.set(key, unit{X: 1, Ammo: 7})
	oldPacket, oldAck := w.packet(c), c.replica.AppendAck(nil)

	c.Reset()
	c.replica = must(replicate.NewReplica(w.schema, replicate.ReplicaConfig{}))
	require.ErrorIs(t, c.replica.Apply(oldPacket), replicate.ErrStale)
	w.tick() // lost
	require.ErrorIs(t, c.Receive(oldAck), replicate.ErrStale)
	w.run(3)
	require.ErrorIs(t, c.replica.Apply(greeting), replicate.ErrStale)
	require.ErrorIs(t, c.replica.Apply(oldPacket), replicate.ErrStale)
	require.Equal(t, unit{X: 1, Ammo: 7}, w.seen(c, key))
}

func TestAResetReplicaFollowsAnotherServer(t *testing.T) {
	w, c, _ := connected(t, unit{})
	var departures []replicate.Departure
	w.ok(w.units.On(c.replica, replicate.Handlers[unit]{Leave: func(_ replicate.Key, _ unit, why replicate.Departure) {
		departures = append(departures, why)
		c.replica.Reset()
		require.ErrorIs(t, c.replica.Apply(nil), replicate.ErrConfig)
	}}))
	other := newWorld(t, replicate.Config{})
	other.unit(unit{X: 9})
	packet := other.packet(other.direct())
	require.ErrorIs(t, c.replica.Apply(packet), replicate.ErrStale)
	c.replica.Reset()
	require.Equal(t, []replicate.Departure{replicate.Disconnected}, departures)
	w.ok(c.replica.Apply(packet))
	require.Equal(t, 1, c.replica.Len())
}

func TestSequenceNumbersWrap(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c, key := w.join(replicate.ViewerConfig{}, clientutils.LinkConfig{LossPercent: 10}), w.unit(unit{})
	w.run(10)
	c.frame = func() { must(w.moves.Send(c.replica, move{})) }
	var due []replicate.Command[move]
	var ran int
	for i := range 70_000 {
		due = w.moves.AppendDue(due[:0], c.Viewer)
		ran += len(due)
		w.set(key, unit{X: float32(i % 100)})
		w.step()
	}
	w.run(10)
	require.Greater(t, c.Stats().Packets, uint64(1<<16))
	require.InDelta(t, 70_000, ran, 10)
	require.Less(t, len(c.ack), 40, "confirmed inputs are no longer repeated")
	require.EqualValues(t, 99, w.seen(c, key).X)
}

func TestImpossiblePacketsAreRefusedAndTheStreamCarriesOn(t *testing.T) {
	w, c, key := connected(t, unit{})
	w.set(key, unit{X: 1})
	packet, ack := w.packet(c), c.replica.AppendAck(nil)
	farAhead := func(b []byte) []byte { return slices.Concat(b[:3], []byte{b[3] ^ 0x80}, b[4:]) }
	stats := c.Stats()
	for name, bad := range map[string][]byte{"empty": nil, "cut": ack[:3], "long": append(ack[:len(ack):len(ack)], 0), "unsent": farAhead(ack), "reflected": packet, "huge": make([]byte, 1201)} {
		require.ErrorIs(t, c.Receive(bad), replicate.ErrMalformed, name)
	}
	for name, bad := range map[string][]byte{"empty": nil, "cut": packet[:len(packet)-1], "long": append(packet[:len(packet):len(packet)], 0), "far ahead": farAhead(packet), "reflected": ack, "huge": make([]byte, 1<<16)} {
		require.ErrorIs(t, c.replica.Apply(bad), replicate.ErrMalformed, name)
	}
	require.ErrorIs(t, c.replica.Apply(append([]byte{packet[0] ^ 2}, packet[1:]...)), replicate.ErrVersion)
	require.Equal(t, stats, c.Stats())
	require.Zero(t, w.seen(c, key).X)
	w.ok(c.replica.Apply(packet))
	require.EqualValues(t, 1, w.seen(c, key).X)
}

func TestAReplicaRefusesMoreEntitiesThanItsLimit(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c := w.direct()
	c.replica = must(replicate.NewReplica(w.schema, replicate.ReplicaConfig{EntityLimit: 2}))
	first, _ := w.unit(unit{}), w.unit(unit{})
	w.step()
	w.ok(w.server.Despawn(first))
	w.step()
	w.unit(unit{})
	w.step()
	require.Equal(t, 2, c.replica.Tracks())
	w.unit(unit{})
	require.ErrorIs(t, c.replica.Apply(w.packet(c)), replicate.ErrLimit)
	require.Equal(t, 2, c.replica.Len())
}

func TestALossyLinkGetsAFewCopiesWithoutWaitingToHearOfALoss(t *testing.T) {
	for loss, want := range map[float64][2]uint64{0: {1, 1}, 25: {2, 5}} {
		w := newWorld(t, replicate.Config{})
		link := clientutils.LinkConfig{Latency: 300 * time.Millisecond, LossPercent: loss}
		c, key := w.join(replicate.ViewerConfig{}, link), w.unit(unit{})
		for i := range 300 {
			w.set(key, unit{X: float32(i) / 10})
			w.step()
		}
		before := c.Stats()
		w.set(key, unit{})
		w.run(15)
		require.GreaterOrEqual(t, c.Stats().Updates-before.Updates, want[0])
		require.LessOrEqual(t, c.Stats().Updates-before.Updates, want[1])
	}
}

func TestARoundTripLongerThanTheWindowStillCarriesNewsAndInputs(t *testing.T) {
	w := newWorld(t, replicate.Config{TickRate: 60})
	c, key := w.join(replicate.ViewerConfig{}, clientutils.LinkConfig{Latency: 700 * time.Millisecond}), w.unit(unit{})
	c.frame = func() {
		c.replica.Advance(w.interval)
		_, _ = w.moves.Send(c.replica, move{}) // refused until connected
	}
	var ran int
	for i := range 1200 {
		ran += len(w.moves.AppendDue(nil, c.Viewer))
		w.set(key, unit{X: float32(min(i, 1000)) / 10})
		w.step()
	}
	require.EqualValues(t, 100, w.seen(c, key).X)
	require.Greater(t, c.Stats().Updates, uint64(600))
	require.Greater(t, ran, 1000)
}

func TestTheStreamSurvivesAWildClock(t *testing.T) {
	for _, wild := range []time.Duration{math.MaxInt64, 100 * time.Hour, math.MinInt64} {
		w := newWorld(t, replicate.Config{})
		c, key := w.join(replicate.ViewerConfig{Budget: 2000}, clientutils.LinkConfig{}), w.unit(unit{})
		w.run(30)
		w.server.Tick(wild)
		for i := range 300 {
			w.set(key, unit{X: float32(min(i, 280)) / 10})
			w.step()
		}
		require.EqualValues(t, 28, w.seen(c, key).X)
		require.Less(t, c.Stats().Bits, uint64(13*2000))
	}
}

func TestALostChangeArrivesWithTheNextChangeToAnotherField(t *testing.T) {
	w, c, key := connected(t, unit{Health: 100})
	w.ok(w.server.SetOwner(key, c.Viewer))
	w.run(2)
	w.set(key, unit{Health: 80})
	require.NotEmpty(t, w.packet(c)) // lost
	w.set(key, unit{Health: 80, Ammo: 5})
	w.step()
	require.Equal(t, unit{Health: 80, Ammo: 5}, w.seen(c, key))
}
