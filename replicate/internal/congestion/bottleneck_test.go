package congestion_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/internal/bottleneck"
	"github.com/earshot-go/earshot/replicate"
)

func TestAStreamFitsItsBottleneckAsThatFallsAndReturns(t *testing.T) {
	eachPath(t, func(t *testing.T, p path) {
		r := start(t, p.config())
		r.join(replicate.ViewerConfig{})
		r.play(20 * sec)
		steady := r.play(30 * sec)

		quarter := path{p.tickRate, p.bits / 4, p.trip}
		r.setRate(p, quarter.bits)
		r.play(3 * sec)
		soon, low := r.play(sec), r.play(12*sec)

		r.setRate(p, p.bits)
		r.play(9 * sec)
		back := r.play(sec)

		t.Logf("use %.2f wait %v | a quarter: wait %v, then use %.2f wait %v | back: use %.2f", steady.Rate(0)/p.usable(), steady.Wait(95).Round(ms),
			soon.Wait(100).Round(ms), low.Rate(0)/quarter.usable(), low.Wait(95).Round(ms), back.Rate(0)/p.usable())
		assert.GreaterOrEqual(t, steady.Rate(0), 0.75*p.usable())
		assert.Less(t, steady.Wait(95), p.bound())
		assert.NotEmpty(t, soon.Waits)
		assert.Less(t, soon.Wait(95), quarter.bound())
		assert.Less(t, low.Wait(95), quarter.bound())
		assert.GreaterOrEqual(t, back.Rate(0), 0.75*p.usable())
	})
}

func TestTwoViewersShareABottleneck(t *testing.T) {
	eachPath(t, func(t *testing.T, p path) {
		var shares []float64
		for _, late := range []bool{false, true} {
			r := start(t, p.config())
			r.join(replicate.ViewerConfig{})
			if late {
				r.play(25 * sec)
			}
			r.join(replicate.ViewerConfig{})
			r.play(30 * sec)
			span := r.play(30 * sec)
			share := min(span.Rate(0), span.Rate(1)) / float64(p.bits)
			shares = append(shares, share, span.Wait(95).Seconds())
			assert.GreaterOrEqual(t, share, 1.0/3, "late: %v", late)
		}
		t.Logf("share and wait: %.2f", shares)
	})
}

func TestTheRoundTripRecoversFromAStall(t *testing.T) {
	for _, off := range []bool{false, true} {
		cfg := path{60, 256_000, 100 * ms}.config()
		cfg.Movers = 150
		r := start(t, cfg)
		c := r.join(replicate.ViewerConfig{NoCongestionControl: off})
		r.play(5 * sec)
		before := r.play(5 * sec)
		r.Stall(sec)
		r.play(6 * sec)
		trip := c.Viewer.Stats().RoundTrip
		after := r.play(5 * sec)
		t.Log("off:", off, "before", before.Rate(0), before.Updates, "after", after.Rate(0), after.Updates, trip)
		if off {
			assert.Equal(t, *format == 1, trip > sec, "in format 1, older baselines keep the queue full")
			continue
		}
		assert.Less(t, trip, 150*ms)
		assert.Less(t, after.Wait(95), 20*ms)
		assert.InEpsilon(t, before.Updates, after.Updates, 0.01)
	}
}

func TestABudgetIsACapThatTheLinkMayUndercut(t *testing.T) {
	for _, reliable := range []bool{false, true} {
		cfg := bottleneck.Config{TickRate: 30, Link: clientutils.LinkConfig{Latency: 50 * ms}, Seed: *seed}
		if reliable {
			cfg.Link.MaxBacklog = time.Minute
		}
		r := start(t, cfg)
		c := r.join(replicate.ViewerConfig{Budget: 256_000, Reliable: reliable})
		r.play(5 * sec)
		assert.Zero(t, c.Viewer.Stats().Bandwidth)

		slow := cfg.Link
		slow.BitsPerSecond = 48_000
		require.NoError(t, r.SetLink(slow))
		r.play(5 * sec)
		lost, span := c.Viewer.Stats().Lost, r.play(10*sec)
		assert.Equal(t, lost, c.Viewer.Stats().Lost)
		assert.Less(t, span.Wait(95), 200*ms)
		assert.Greater(t, span.Rate(0), 0.75*48_000)
		assert.InEpsilon(t, 48_000, c.Viewer.Stats().Bandwidth, 0.25)

		require.NoError(t, r.SetLink(cfg.Link))
		r.play(10 * sec)
		assert.InDelta(t, 0.95, r.play(5*sec).Rate(0)/256_000, 0.05)
		r.play(35 * sec)
		assert.Zero(t, c.Viewer.Stats().Bandwidth, "a limit that is never reached is forgotten")
	}
}

func TestRoughBottlenecksAreUsedAndKeptShort(t *testing.T) {
	type rough struct {
		change func(*bottleneck.Config)
		each   func(run, *client)
		use    float64 // of what could arrive
		wait   time.Duration
	}
	for name, tc := range map[string]rough{
		"timed":       {change: func(c *bottleneck.Config) { c.Timed = true }, use: 0.75, wait: 100 * ms},
		"movers":      {change: func(c *bottleneck.Config) { c.Movers = 600 }, use: 0.75, wait: 100 * ms},
		"25% loss":    {change: func(c *bottleneck.Config) { c.Link.LossPercent = 25 }, use: 0.7, wait: 200 * ms},
		"50% loss":    {change: func(c *bottleneck.Config) { c.Link.LossPercent = 50 }, use: 0.5, wait: 300 * ms},
		"jitter":      {change: func(c *bottleneck.Config) { c.Link.Jitter = 60 * ms }, use: 0.75, wait: 200 * ms},
		"outages":     {change: func(c *bottleneck.Config) { c.Link.OutageEvery, c.Link.OutageLength = 10*sec, 500*ms }, use: 0.6, wait: 100 * ms},
		"slow frames": {each: func(_ run, c *client) { c.Hitch(300 * ms) }, use: 0.75, wait: 100 * ms},
		"slow client": {each: func(_ run, c *client) { c.Frame = 200 * ms }, use: 0.75, wait: 200 * ms},
		"freezes":     {each: func(r run, _ *client) { r.Freeze(300 * ms) }, use: 0.75, wait: 100 * ms},
		"stalls":      {each: func(r run, _ *client) { r.Stall(300 * ms) }, use: 0.6, wait: 400 * ms},
		"longer route": {each: func(r run, c *client) {
			link := c.Up.Config()
			link.Latency = 500 * ms
			require.NoError(r.t, c.Up.SetConfig(link))
		}, use: 0.75, wait: 100 * ms},
	} {
		for _, p := range []path{{30, 128_000, 100 * ms}, {60, 256_000, 200 * ms}} {
			t.Run(fmt.Sprint(name, ",", p), func(t *testing.T) {
				t.Parallel()
				cfg := p.config()
				if tc.change != nil {
					tc.change(&cfg)
				}
				r := start(t, cfg)
				c := r.join(replicate.ViewerConfig{})
				r.play(10 * sec)
				all := bottleneck.Span{Bits: []int64{0}}
				for range 6 {
					if tc.each != nil {
						tc.each(r, c)
					}
					all.Add(r.play(5 * sec))
				}
				use := all.Rate(0) / p.usable() / (1 - cfg.Link.LossPercent/100)
				t.Logf("use %.2f wait %v", use, all.Wait(95).Round(ms))
				assert.Greater(t, use, tc.use)
				assert.Less(t, all.Wait(95), tc.wait)
			})
		}
	}
}

func TestLossShowsALimitThatHasNoQueue(t *testing.T) {
	for _, queue := range []int{1200, 4000} {
		for _, p := range []path{{30, 64_000, 100 * ms}, {128, 256_000, 100 * ms}} {
			t.Run(fmt.Sprint(queue, "B,", p), func(t *testing.T) {
				cfg := p.config()
				cfg.Link.QueueBytes, cfg.Link.MaxBacklog = queue, time.Duration(queue)*20*time.Microsecond
				r := start(t, cfg)
				c := r.join(replicate.ViewerConfig{})
				r.play(10 * sec)
				before, span := c.Viewer.Stats(), r.play(20*sec)
				loss := float64(c.Viewer.Stats().Lost-before.Lost) / float64(len(span.Waits))
				t.Logf("use %.2f loss %.2f", span.Rate(0)/p.usable(), loss)
				assert.Positive(t, before.Lost)
				assert.Less(t, loss, 1.0/3, "of the three in four that do not fit")
				assert.Greater(t, span.Rate(0), 0.7*p.usable())
			})
		}
	}
}
