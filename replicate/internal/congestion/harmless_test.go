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

// mishap is something that befalls a run every few seconds.
type mishap func(r run, c *client, round int)

// sameAsWithout checks that a run sends the same bytes with the control on and off.
func sameAsWithout(t *testing.T, name string, link clientutils.LinkConfig, each mishap) {
	tickRates, rounds := []float64{30, 128}, 5
	if *full {
		tickRates, rounds = []float64{30, 60, 128}, 100
	}
	for _, tickRate := range tickRates {
		t.Run(fmt.Sprint(name, ",", tickRate, "Hz"), func(t *testing.T) {
			t.Parallel()
			cfg := bottleneck.Config{TickRate: tickRate, Link: link, Movers: 8, Seed: *seed}
			on, off := start(t, cfg), start(t, cfg)
			with, without := on.join(replicate.ViewerConfig{}), off.join(replicate.ViewerConfig{NoCongestionControl: true})
			for round := range rounds {
				a, b := on.play(3*sec), off.play(3*sec)
				require.Positive(t, a.Updates)
				if !assert.Equal(t, b.Digest, a.Digest) || !assert.Zero(t, with.Viewer.Stats().Bandwidth) {
					t.Log("they part in round", round)
					return
				}
				if each != nil {
					each(on, with, round)
					each(off, without, round)
				}
			}
		})
	}
}

func TestLossAndJitterAreNotCongestion(t *testing.T) {
	for _, loss := range []float64{0, 25, 50} {
		for _, jitter := range []time.Duration{0, 10 * ms, 30 * ms, 100 * ms} {
			link := clientutils.LinkConfig{Latency: 50 * ms, Jitter: jitter, LossPercent: loss}
			sameAsWithout(t, fmt.Sprint(loss, "%,", jitter), link, nil)
			if link.Reorder = true; jitter > 0 {
				sameAsWithout(t, fmt.Sprint(loss, "%,", jitter, ",reordered"), link, nil)
			}
		}
	}
	sameAsWithout(t, "bursts", clientutils.LinkConfig{Latency: 50 * ms, BurstPercent: 3, BurstLength: 8}, nil)
}

// updatesOnAndOff returns how many updates arrive in a run with the control on, and off.
func updatesOnAndOff(t *testing.T, cfg bottleneck.Config, length time.Duration) (on, off uint64) {
	play := func(viewer replicate.ViewerConfig) uint64 {
		r := start(t, cfg)
		r.join(viewer)
		return r.play(length).Updates
	}
	return play(replicate.ViewerConfig{}), play(replicate.ViewerConfig{NoCongestionControl: true})
}

func TestAQuarterLostCostsNoUpdates(t *testing.T) {
	for _, tickRate := range []float64{30, 60, 128} {
		link := clientutils.LinkConfig{Latency: 50 * ms, LossPercent: 25}
		on, off := updatesOnAndOff(t, bottleneck.Config{TickRate: tickRate, Link: link, Seed: *seed}, 20*sec)
		require.Positive(t, off)
		require.Equal(t, off, on)
	}
}

func TestFastNetworksAreNotCongested(t *testing.T) {
	for _, name := range clientutils.LinkPresetNames() {
		link, err := clientutils.LinkPreset(name)
		require.NoError(t, err)
		stallsTwice := *full && name == "crowded-wifi" // which the next test covers
		if link.BitsPerSecond >= 1_000_000 && !stallsTwice {
			sameAsWithout(t, name, link, nil)
		}
	}
}

// Two stalls in a row look like a growing queue, until the trial of a lower rate ends.
func TestFrequentStallsCostFewUpdates(t *testing.T) {
	link, err := clientutils.LinkPreset("crowded-wifi")
	require.NoError(t, err)
	on, off := updatesOnAndOff(t, bottleneck.Config{TickRate: 128, Link: link, Movers: 8, Seed: *seed}, 200*sec)
	require.InEpsilon(t, off, on, 0.05)
}

func TestPausesAreNotCongestion(t *testing.T) {
	length := func(round int) time.Duration {
		return []time.Duration{500 * ms, 100 * ms, 2 * sec, 250 * ms, sec}[round%5]
	}
	for name, each := range map[string]mishap{
		"a slow frame":       func(_ run, c *client, i int) { c.Hitch(length(i)) },
		"a slow client":      func(_ run, c *client, i int) { c.Frame = length(i) / 4 },
		"a frozen server":    func(r run, _ *client, i int) { r.Freeze(length(i)) },
		"a stalled uplink":   func(r run, c *client, i int) { c.Up.Stall(length(i), r.Now()) },
		"a stalled downlink": func(r run, _ *client, i int) { r.Stall(length(i)) },
	} {
		sameAsWithout(t, name, clientutils.LinkConfig{Latency: 100 * ms}, each)
	}
	sameAsWithout(t, "a route 150 ms longer", clientutils.LinkConfig{Latency: 20 * ms}, func(r run, _ *client, i int) {
		require.NoError(r.t, r.SetLink(clientutils.LinkConfig{Latency: time.Duration(20+150*(1-i/2%2)) * ms}))
	})
}
