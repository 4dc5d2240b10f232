package clientutils_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
)

func TestTimestepAccountsForEveryNanosecond(t *testing.T) {
	step := clientutils.StepForRate(60)
	require.Equal(t, 16666667*time.Nanosecond, step)
	ticker := clientutils.NewFixedTimestep(clientutils.TimestepConfig{Step: step, MaxSteps: 12})
	rng := clientutils.NewRand(5)
	var total, stepped time.Duration
	for range 2000 {
		dt := time.Duration(rng.UpTo(uint64(300 * ms)))
		n := ticker.Advance(dt)
		total, stepped = total+dt, stepped+time.Duration(n)*ticker.Step()
		require.LessOrEqual(t, n, 12)
		require.Less(t, ticker.Pending(), step)
		require.Equal(t, total, stepped+ticker.Pending()+ticker.Dropped())
	}
}

func TestTimestepCaps(t *testing.T) {
	ticker := clientutils.NewFixedTimestep(clientutils.TimestepConfig{Step: 100 * ms})
	require.Equal(t, 2, ticker.Advance(time.Second))
	require.Zero(t, ticker.Advance(-time.Second))
	require.Equal(t, float32(0.5), ticker.Alpha())
	require.Equal(t, 750*ms, ticker.Dropped())
	ticker.Reset()
	require.Zero(t, ticker.Pending()+ticker.Dropped())

	ticker = clientutils.NewFixedTimestep(clientutils.TimestepConfig{Step: 10 * ms, MaxSteps: 2})
	require.Equal(t, 2, ticker.Advance(25*ms))
	require.Equal(t, 5*ms, ticker.Pending(), "reaching the cap keeps the remainder")
	require.Equal(t, 2, ticker.Advance(30*ms))
	require.Zero(t, ticker.Pending(), "exceeding it does not")

	ticker = clientutils.NewFixedTimestep(clientutils.TimestepConfig{Step: time.Second})
	require.Equal(t, 1, ticker.Advance(time.Second), "a long step is not starved by the default cap")
}

func target(t *testing.T, clock *clientutils.RenderClock) time.Duration {
	at, ok := clock.Target()
	require.True(t, ok)
	return at
}

// watch draws a 20 Hz stream at 100 frames a second for a minute. It returns the
// final delay and the share of frames that had no snapshot ahead of them.
func watch(t *testing.T, cfg clientutils.LinkConfig, adapt bool) (time.Duration, float64) {
	const frames = 6000
	link := clientutils.NewLink[time.Duration](cfg, clientutils.NewRand(11))
	clock := clientutils.NewRenderClock(clientutils.RenderClockConfig{Delay: 50 * ms})
	arrivals := clientutils.NewArrivalMonitor(clientutils.ArrivalConfig{})
	var newest time.Duration
	starved := 0
	for frame := range time.Duration(frames) {
		now := frame * 10 * ms
		if frame%5 == 0 {
			link.Send(now+now/200, now) // the server's clock runs fast
		}
		before, running := clock.Target()
		clock.Advance(10 * ms)
		for _, stamp := range link.AppendDue(nil, now) {
			newest = max(newest, stamp)
			clock.Observe(stamp)
			estimate, _ := clock.Now()
			arrivals.Observe(stamp, estimate)
		}
		if delay, ok := arrivals.Delay(); ok && adapt {
			clock.SlewDelay(delay)
		}
		if running {
			require.InDelta(t, 10*ms, target(t, clock)-before, float64(ms), "the picture runs within 10% of real time")
			if target(t, clock) > newest {
				starved++
			}
		}
	}
	return clock.Delay(), float64(starved) / frames
}

func TestTheDelayFollowsTheJitter(t *testing.T) {
	calm := clientutils.LinkConfig{Latency: 60 * ms}
	rough := clientutils.LinkConfig{Latency: 60 * ms, Jitter: 100 * ms, Reorder: true}

	delay, starved := watch(t, calm, true)
	require.InDelta(t, 50*ms, delay, float64(3*ms))
	require.Less(t, starved, 0.01)

	_, starvedFixed := watch(t, rough, false)
	delay, starved = watch(t, rough, true)
	require.Greater(t, starvedFixed, 0.1)
	require.Less(t, starved, 0.02)
	require.InDelta(t, 110*ms, delay, float64(40*ms))
}

func TestRenderClockRecovers(t *testing.T) {
	for name, upset := range map[string]func(*clientutils.RenderClock){
		"a stamp far in the future": func(c *clientutils.RenderClock) { c.Observe(math.MaxInt64) },
		"a stamp far in the past":   func(c *clientutils.RenderClock) { c.Observe(math.MinInt64) },
		"a server that restarted":   func(c *clientutils.RenderClock) { c.Resync(time.Hour, 1) },
		"a client that paused":      func(c *clientutils.RenderClock) { c.Resync(-5*time.Second, 1) },
	} {
		clock := clientutils.NewRenderClock(clientutils.RenderClockConfig{Delay: 100 * ms})
		clock.Observe(0)
		upset(clock)
		for now := 10 * ms; now <= 1200*ms; now += 10 * ms {
			clock.Advance(10 * ms)
			clock.Observe(now)
		}
		require.InDelta(t, 1100*ms, target(t, clock), float64(10*ms), name)
	}
}

func TestALongFrameIsNotCountedTwice(t *testing.T) {
	clock := clientutils.NewRenderClock(clientutils.RenderClockConfig{})
	clock.Observe(0)
	clock.Observe(5 * time.Second)
	clock.Advance(5 * time.Second)
	require.Equal(t, 5*time.Second, target(t, clock))
}

func TestRenderClockByHand(t *testing.T) {
	clock := clientutils.NewRenderClock(clientutils.RenderClockConfig{Delay: 100 * ms})
	clock.Observe(time.Second)
	clock.Resync(2*time.Second, 0.5)
	clock.Resync(time.Hour, math.NaN())
	clock.SetDelay(300 * ms)
	require.Equal(t, 1200*ms, target(t, clock))

	clock.Reset()
	clock.Advance(time.Second)
	_, ok := clock.Target()
	require.False(t, ok)
	require.Equal(t, 100*ms, clock.Delay())
}

func TestArrivalMonitorForgetsAWildStamp(t *testing.T) {
	m := clientutils.NewArrivalMonitor(clientutils.ArrivalConfig{MinDelay: 20 * ms})
	m.Observe(0, 30*ms)
	require.Equal(t, clientutils.ArrivalStats{Lateness: 30 * ms, Samples: 1}, m.Stats())
	m.Observe(math.MaxInt64, 30*ms)
	delay, _ := m.Delay()
	require.Equal(t, time.Second, delay)
	for stamp := 50 * ms; stamp < 5*time.Second; stamp += 50 * ms {
		m.Observe(stamp, stamp+30*ms)
	}
	delay, _ = m.Delay()
	require.InDelta(t, 80*ms, delay, float64(ms))

	m.Reset()
	delay, ok := m.Delay()
	require.False(t, ok)
	require.Equal(t, 20*ms, delay)
}

func TestRoundTrip(t *testing.T) {
	e := clientutils.NewRTTEstimator(clientutils.RTTConfig{})
	require.True(t, e.Observe(80*ms))
	require.False(t, e.Observe(-ms))
	require.True(t, e.Observe(160*ms))
	require.Equal(t, clientutils.RTTStats{RTT: 90 * ms, OneWay: 45 * ms, Min: 80 * ms, Jitter: 50 * ms, Samples: 2}, e.Stats())
	e.Reset()
	require.Zero(t, e.Stats())
}

func TestClockSyncFindsOffsetAndSkewFarFromTheEpoch(t *testing.T) {
	const epoch = 56 * 365 * 24 * time.Hour
	server := func(local time.Duration) time.Duration { return epoch + local + local/10000 }
	sync := clientutils.NewClockSync(clientutils.ClockSyncConfig{Window: 8})
	sync.Observe(time.Hour, 0) // leaves the window
	for sent := time.Second; sent <= 8*time.Second; sent += time.Second {
		require.True(t, sync.ObserveExchange(sent, server(sent+40*ms), sent+80*ms))
	}
	require.False(t, sync.ObserveExchange(2, 0, 1))
	require.Equal(t, 8, sync.Len())
	require.InDelta(t, 1e-4, sync.Skew(), 1e-9)
	got, _ := sync.ServerTime(time.Minute)
	require.InDelta(t, 0, got-server(time.Minute), 10)

	sync.Reset()
	_, ok := sync.ServerTime(0)
	require.False(t, ok)
	sync.Observe(0, 0)
	sync.Observe(30*ms, ms)
	require.Equal(t, 0.02, sync.Skew(), "noise is not taken for drift")
}
