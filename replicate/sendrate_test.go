package replicate_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

// circlers spawns units that run in circles, and returns a function that plays the
// world for a time.
func circlers(w *world, n int) (play func(time.Duration)) {
	rng := rand.New(rand.NewPCG(3, 4))
	keys, phases := make([]replicate.Key, n), make([]float64, n)
	for i := range keys {
		keys[i], phases[i] = w.unit(unit{}), rng.Float64()
	}
	return func(d time.Duration) {
		for end := w.now + d - w.interval/2; w.now < end; {
			for i, key := range keys {
				sin, cos := math.Sincos(w.now.Seconds()*(0.5+phases[i]) + 100*phases[i])
				w.set(key, unit{X: float32(50*phases[i] + 5*cos), Z: float32(5 * sin)})
			}
			w.step()
		}
	}
}

func oneWay(d time.Duration) clientutils.LinkConfig { return clientutils.LinkConfig{Latency: d} }

func TestAViewerKeepsToItsSendRate(t *testing.T) {
	w := newWorld(t, replicate.Config{TickRate: 60})
	c, play := w.join(replicate.ViewerConfig{SendRate: 20}, oneWay(50*time.Millisecond)), circlers(w, 10)
	for i, rate := range []float64{20, 45, 1, 0, 500, math.Inf(1)} {
		if i > 0 {
			w.ok(c.SetSendRate(rate))
		}
		want, before := rate, c.Stats()
		if rate == 0 || rate > 60 {
			want = 60
		}
		play(4 * time.Second)
		require.InDelta(t, 4*want, c.Stats().Packets-before.Packets, 1)
		require.Equal(t, want, c.Stats().SendRate)
		require.Zero(t, c.Stats().LongestWait, "a tick that may not send keeps nothing waiting")
	}
	for _, bad := range []float64{-1, 0.5, math.NaN()} {
		require.ErrorIs(t, c.SetSendRate(bad), replicate.ErrConfig)
	}
	c.Close()
	require.ErrorIs(t, c.SetSendRate(1), replicate.ErrNoViewer)
	require.ErrorIs(t, c.ReceiveAt(nil, 0), replicate.ErrNoViewer)
}

func TestALowSendRateUsesItsBudgetAndConverges(t *testing.T) {
	w := newWorld(t, replicate.Config{TickRate: 60, Overhead: 28})
	slow, plain := w.join(replicate.ViewerConfig{SendRate: 25, Budget: 48_000}, lossy(10)), w.direct()
	circlers(w, 200)(10 * time.Second)
	require.InDelta(t, 0.95, float64(slow.Stats().Bits)/(10*48_000), 0.05)
	require.InDelta(t, 245, slow.Stats().Packets, 6)
	w.run(240)
	require.Equal(t, w.held(plain), w.held(slow))
}

func TestMoreBudgetNeverDeliversLess(t *testing.T) {
	w := newWorld(t, replicate.Config{TickRate: 60, Overhead: 28})
	for budget := 4000; budget <= 40_000; budget += 4000 {
		w.join(replicate.ViewerConfig{Budget: budget}, oneWay(50*time.Millisecond))
	}
	circlers(w, 60)(10 * time.Second)
	var fewer uint64
	for i, c := range w.clients {
		updates, stats := c.replica.Stats().Updates, c.Stats()
		t.Log(4*(i+1), "kbit/s:", updates/10, "updates and", stats.Packets/10, "packets a second", stats.SendRate)
		require.Greater(t, updates, fewer)
		require.Less(t, stats.SendRate, 40.0)
		fewer = updates
	}
}

func TestALongRoundTripLowersTheSendRateAndNeverThrottles(t *testing.T) {
	for trip, lowered := range map[time.Duration]bool{300 * time.Millisecond: false, 500 * time.Millisecond: true, time.Second: true} {
		w := newWorld(t, replicate.Config{TickRate: 128})
		c, play := w.join(replicate.ViewerConfig{}, oneWay(trip/2)), circlers(w, 60)
		play(4 * time.Second)
		before := c.Stats()
		for range 4 * 128 {
			play(w.interval)
			require.False(t, c.Stats().Throttled, trip)
		}
		after := c.Stats()
		t.Log(trip, (after.Bits-before.Bits)/4000, "kbit/s at", after.SendRate)
		require.Equal(t, lowered, after.SendRate < 128)
		require.Greater(t, after.SendRate*trip.Seconds(), 38.0)
		require.InDelta(t, 4*after.SendRate, after.Packets-before.Packets, 4)
	}
}

func TestAViewerHasItsOwnPacketLimitAndOverhead(t *testing.T) {
	w := newWorld(t, replicate.Config{Overhead: 28})
	small := w.join(replicate.ViewerConfig{PacketLimit: 400, Overhead: 60}, clientutils.LinkConfig{})
	usual, play := w.direct(), circlers(w, 300)
	play(w.interval)
	require.InDelta(t, 320, len(small.packet), 20)
	require.InDelta(t, 1152, len(usual.packet), 20)
	require.EqualValues(t, 8*(len(small.packet)+60), small.Stats().Bits)
	require.ErrorIs(t, small.Receive(make([]byte, 341)), replicate.ErrMalformed)

	var refused *replicate.DeliveryError
	require.ErrorAs(t, w.notes.Send(w.server, replicate.ToAll(), note{Text: strings.Repeat("x", 500)}), &refused)
	require.Equal(t, &replicate.DeliveryError{Viewers: []*replicate.Viewer{small.Viewer}, Err: replicate.ErrTooLarge}, refused)

	for want, configs := range map[error][]replicate.ViewerConfig{
		replicate.ErrConfig:   {{PacketLimit: 1201}, {PacketLimit: -1}, {Overhead: -1}, {Overhead: 1201}, {SendRate: -1}},
		replicate.ErrTooLarge: {{PacketLimit: 60}, {Overhead: 1190}},
	} {
		for _, cfg := range configs {
			_, err := w.server.AddViewer(cfg)
			require.ErrorIs(t, err, want)
		}
	}
}

func TestReceiveAtMeasuresFinerThanATick(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	w.now = time.Hour
	c, key := w.direct(), w.unit(unit{})
	for i := range 40 {
		w.set(key, unit{X: float32(i)})
		w.ok(c.replica.Apply(w.packet(c)))
		w.ok(c.ReceiveAt(c.replica.AppendAck(nil), w.now+7*time.Millisecond))
	}
	require.Equal(t, 7*time.Millisecond, c.Stats().RoundTrip)
	require.Zero(t, c.Stats().Silence)

	for i, wild := range []time.Duration{0, math.MinInt64, math.MaxInt64} {
		w.set(key, unit{Z: float32(i)})
		w.ok(c.replica.Apply(w.packet(c)))
		w.ok(c.ReceiveAt(c.replica.AppendAck(nil), wild))
		require.Positive(t, c.Stats().RoundTrip)
		require.Less(t, c.Stats().RoundTrip, 10*time.Second)
	}
}

func TestSilenceGrowsWhenOnlyTheDownlinkIsDead(t *testing.T) {
	for _, movers := range []int{0, 5} {
		w := newWorld(t, replicate.Config{})
		c, play := w.join(replicate.ViewerConfig{}, oneWay(50*time.Millisecond)), circlers(w, movers)
		play(5 * time.Second)
		require.Less(t, c.Stats().Silence, 200*time.Millisecond)
		w.ok(c.down.SetConfig(clientutils.LinkConfig{LossPercent: 100}))
		play(time.Minute)
		require.Greater(t, c.Stats().Silence, 58*time.Second)
		w.ok(c.down.SetConfig(oneWay(50 * time.Millisecond)))
		play(time.Second)
		require.Less(t, c.Stats().Silence, 200*time.Millisecond)
	}
}

func TestLostKeepAlivesDoNotPassForSilence(t *testing.T) {
	w := newWorld(t, replicate.Config{KeepAlive: 10 * time.Second})
	c := w.join(replicate.ViewerConfig{}, clientutils.LinkConfig{Latency: 50 * time.Millisecond, LossPercent: 30})
	for range 30 * 600 {
		w.step()
		require.Less(t, c.Stats().Silence, 2*time.Second)
	}
	require.Greater(t, c.Stats().Lost, uint64(10))
}

func TestClientsFollowARestartedServerWhoseEpochComesFromTheClock(t *testing.T) {
	fromClock := func(at time.Time) uint32 { return uint32(at.UnixMilli() / 50) }
	wraps := time.UnixMilli(50 * (9<<32 - 3))
	for name, tc := range map[string]struct {
		first, second uint32
		follow        int
	}{
		"one more":            {1, 2, 3},
		"a second later":      {fromClock(time.Unix(1.8e9, 0)), fromClock(time.Unix(1.8e9+1, 0)), 5},
		"three years later":   {fromClock(time.Unix(1.8e9, 0)), fromClock(time.Unix(1.8e9, 0).AddDate(3, 0, 0)), 5},
		"as the number wraps": {fromClock(wraps), fromClock(wraps.Add(time.Second)), 5},
	} {
		old, restarted := newWorld(t, replicate.Config{FirstEpoch: tc.first}), newWorld(t, replicate.Config{FirstEpoch: tc.second})
		for range 5 {
			old.direct()
		}
		old.run(3)
		restarted.unit(unit{})
		follow := 0
		for i := range 5 { // they come back in the other order
			replica := old.clients[4-i].replica
			restarted.routine(replica.Apply(restarted.packet(restarted.direct())))
			follow += replica.Len()
		}
		require.Equal(t, tc.follow, follow, name)
	}
}

func TestMaxRewindMayBeExactlyAsLongAsHistoryAllows(t *testing.T) {
	for _, rate := range []int{7, 30, 60, 128, 1000} {
		for _, history := range []int{2, 22, 64} {
			exact := (time.Duration(history-1)*time.Second + time.Duration(rate-1)) / time.Duration(rate)
			cfg := replicate.Config{TickRate: float64(rate), History: history, MaxRewind: exact}
			_, err := replicate.NewServer(newGame().schema, cfg)
			require.NoError(t, err)
			cfg.MaxRewind += time.Microsecond
			_, err = replicate.NewServer(newGame().schema, cfg)
			require.ErrorIs(t, err, replicate.ErrConfig)
		}
	}
}
