package clientutils_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
)

// The model sends one byte a millisecond, headers included.
func TestQueueMatchesAByteAtATime(t *testing.T) {
	const queueBytes, overhead = 3000, 28
	type waiting struct{ size, unsent int }
	cfg := clientutils.LinkConfig{BitsPerSecond: 8000, QueueBytes: queueBytes, OverheadBytes: overhead}
	link := clientutils.NewSizedLink(cfg, clientutils.NewRand(1), func(size int) int { return size })
	rng := clientutils.NewRand(3)
	var queue []waiting
	var held, unsent int
	var longest time.Duration
	for now := time.Duration(0); now < 30*time.Second; now += ms {
		var want []int
		if len(queue) > 0 {
			queue[0].unsent--
			unsent--
			if head := queue[0]; head.unsent == 0 {
				want, queue, held = []int{head.size - overhead}, queue[1:], held-head.size
			}
		}
		require.Equal(t, want, link.AppendDue(nil, now))
		require.Equal(t, time.Duration(unsent)*ms, link.QueueDelay(now))
		longest = max(longest, link.QueueDelay(now))
		if rng.UpTo(60) == 0 {
			size := overhead + int(rng.UpTo(200))
			link.Send(size-overhead, now)
			if held+size <= queueBytes {
				queue, held, unsent = append(queue, waiting{size, size}), held+size, unsent+size
			}
		}
	}
	require.Positive(t, link.Stats().Overflowed)
	require.Greater(t, longest, 2*time.Second, "MaxBacklog's default does not apply")
}

func TestStallHoldsPacketsAndThenDeliversThem(t *testing.T) {
	for name, tc := range map[string]struct {
		cfg  clientutils.LinkConfig
		want []time.Duration
	}{
		"at once":        {clientutils.LinkConfig{Latency: 5 * ms}, []time.Duration{5 * ms, 2005 * ms, 2005 * ms, 2005 * ms}},
		"at the rate":    {clientutils.LinkConfig{BitsPerSecond: 8000}, []time.Duration{100 * ms, 2200 * ms, 2300 * ms, 2400 * ms}},
		"those that fit": {clientutils.LinkConfig{QueueBytes: 250}, []time.Duration{0, 2000 * ms, 2000 * ms}},
	} {
		link := clientutils.NewByteLink(tc.cfg, clientutils.NewRand(1))
		link.Send(make([]byte, 100), 0)
		link.Stall(2*time.Second, 0)
		for range 3 {
			link.Send(make([]byte, 100), 0)
		}
		var got []time.Duration
		for now := time.Duration(0); link.Len() > 0; now += ms {
			for range link.AppendDue(nil, now) {
				got = append(got, now)
			}
		}
		require.Equal(t, tc.want, got, name)
		link.Stall(time.Hour, 0)
		link.Reset()
		require.Zero(t, link.QueueDelay(0))
	}
}

func TestStallsAndOutagesTakeTheirShareOfTimeAtAnyRate(t *testing.T) {
	for _, step := range []time.Duration{10 * ms, 130 * ms} {
		stalling := clientutils.NewLink[int](clientutils.LinkConfig{StallEvery: 800 * ms, StallLength: 200 * ms}, clientutils.NewRand(5))
		failing := clientutils.NewLink[int](clientutils.LinkConfig{OutageEvery: 900 * ms}, clientutils.NewRand(5))
		held := 0.0
		for now := time.Duration(0); now < 10*time.Minute; now += step {
			stalling.Send(0, now)
			failing.Send(0, now)
			stalling.AppendDue(nil, now)
			held += float64(min(stalling.Len(), 1))
			require.LessOrEqual(t, stalling.QueueDelay(now), 300*ms)
		}
		sent := float64(failing.Stats().Sent)
		require.InEpsilon(t, 0.2, held/sent, 0.1)
		require.InEpsilon(t, 0.1, float64(failing.Stats().Lost)/sent, 0.1)
		stalling.AppendDue(nil, time.Hour)
		require.Equal(t, stalling.Stats().Sent, stalling.Stats().Delivered)
	}
}

func TestShortPeriodsSurviveALongSilence(t *testing.T) {
	link := clientutils.NewLink[int](clientutils.LinkConfig{StallEvery: 1, StallLength: 1}, clientutils.NewRand(1))
	for _, now := range []time.Duration{math.MinInt64, 0, math.MaxInt64} {
		link.Send(0, now)
	}
	require.Len(t, link.AppendDue(nil, math.MaxInt64), 3)
}

func TestEveryPresetCarriesAGame(t *testing.T) {
	require.Subset(t, clientutils.LinkPresetNames(), []string{"home-wifi", "mobile", "satellite"})
	for _, name := range clientutils.LinkPresetNames() {
		cfg, err := clientutils.LinkPreset(name)
		require.NoError(t, err)
		link := clientutils.NewByteLink(cfg, clientutils.NewRand(1))
		for i := range 3000 {
			link.Send(make([]byte, 200), time.Duration(i)*33*ms)
		}
		require.Greater(t, len(link.AppendDue(nil, time.Hour)), 2800, name)
	}
	_, err := clientutils.LinkPreset("pigeon")
	require.ErrorIs(t, err, clientutils.ErrLinkConfig)
	require.ErrorContains(t, err, "home-wifi")
}
