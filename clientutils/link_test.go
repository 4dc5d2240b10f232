package clientutils_test

import (
	"cmp"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
)

func TestRandIsXorshift(t *testing.T) {
	rng := clientutils.NewRand(1)
	require.Zero(t, rng.UpTo(0))
	require.Equal(t, uint64(0x40822041), rng.UpTo(math.MaxUint64), "UpTo(0) must not draw")
	require.Equal(t, uint64(0x100041060C011441), rng.Uint64())
	require.Equal(t, clientutils.NewRand(0).Uint64(), new(clientutils.Rand).Uint64())
}

func TestEverySeedHasItsOwnSequence(t *testing.T) {
	first := map[uint64]bool{}
	for seed := range uint64(1000) {
		first[clientutils.NewRand(seed).Uint64()] = true
	}
	require.Len(t, first, 1000)
	require.NotContains(t, first, uint64(0))
}

func TestLinkMatchesASortedList(t *testing.T) {
	type flight struct {
		arrival time.Duration
		packet  int
	}
	for _, reorder := range []bool{false, true} {
		link := clientutils.NewLink[int](clientutils.LinkConfig{Latency: 20 * ms, Jitter: 90 * ms, LossPercent: 25, Reorder: reorder}, clientutils.NewRand(9))
		twin := clientutils.NewRand(9)
		var model []flight
		var all []int
		for packet := range 2000 {
			now := time.Duration(packet/3-100) * ms // times before the epoch too
			link.Send(packet, now)
			if twin.Unit()*100 >= 25 {
				arrival := now + time.Duration(20+twin.UpTo(90))*ms
				if !reorder && len(model) > 0 {
					arrival = max(arrival, model[len(model)-1].arrival)
				}
				model = append(model, flight{arrival, packet})
				slices.SortStableFunc(model, func(a, b flight) int { return cmp.Compare(a.arrival, b.arrival) })
			}
			var want []int
			for ; len(model) > 0 && model[0].arrival <= now; model = model[1:] {
				want = append(want, model[0].packet)
			}
			require.Equal(t, want, link.AppendDue(nil, now))
			require.Equal(t, len(model), link.Len())
			all = append(all, want...)
		}
		require.Equal(t, !reorder, slices.IsSorted(all))
	}
}

// carry sends n numbered packets at time zero and returns those that arrive.
func carry(t *testing.T, cfg clientutils.LinkConfig, n int) ([]int, clientutils.LinkStats) {
	link := clientutils.NewSizedLink(cfg, clientutils.NewRand(4), func(int) int { return 100 })
	for packet := range n {
		link.Send(packet, 0)
	}
	got, s := link.AppendDue(nil, time.Hour), link.Stats()
	require.Equal(t, s.Sent+s.Duplicated, s.Delivered+s.Lost+s.Oversized+s.Overflowed)
	return got, s
}

func TestBurstsHaveTheirMeanLength(t *testing.T) {
	got, stats := carry(t, clientutils.LinkConfig{BurstPercent: 2, BurstLength: 8}, 60000)
	bursts := 0
	for i := 1; i < len(got); i++ {
		if got[i] != got[i-1]+1 {
			bursts++
		}
	}
	require.InEpsilon(t, 8, float64(stats.Lost)/float64(bursts), 0.1)
	require.InEpsilon(t, 0.02, float64(bursts)/float64(len(got)), 0.1)
}

func TestDuplicatesArriveTwice(t *testing.T) {
	got, stats := carry(t, clientutils.LinkConfig{DuplicatePercent: 10}, 10000)
	require.InEpsilon(t, 1000, stats.Duplicated, 0.1)
	require.Len(t, got, 10000+int(stats.Duplicated))
	require.Len(t, slices.Compact(got), 10000)
}

func TestLinkLimitsDropPackets(t *testing.T) {
	got, stats := carry(t, clientutils.LinkConfig{MaxInFlight: 3}, 10)
	require.Equal(t, []int{0, 1, 2}, got)
	require.Equal(t, uint64(7), stats.Overflowed)

	_, stats = carry(t, clientutils.LinkConfig{}, 70000)
	require.Equal(t, uint64(65536), stats.Delivered)

	_, stats = carry(t, clientutils.LinkConfig{MaxPacketBytes: 99}, 10)
	require.Equal(t, uint64(10), stats.Oversized)
	got, _ = carry(t, clientutils.LinkConfig{MaxPacketBytes: 100}, 10)
	require.Len(t, got, 10)

	got, _ = carry(t, clientutils.LinkConfig{BitsPerSecond: 8000, MaxBacklog: 250 * ms}, 10)
	require.Equal(t, []int{0, 1, 2}, got, "each takes 100 ms, so the fourth would wait 300")
}

func TestBandwidthCapSpacesPackets(t *testing.T) {
	link := clientutils.NewByteLink(clientutils.LinkConfig{Latency: 5 * ms, BitsPerSecond: 8000}, clientutils.NewRand(1))
	link.Send(make([]byte, 100), 0)
	link.Send(make([]byte, 50), 0)
	for _, arrival := range []time.Duration{105 * ms, 155 * ms} {
		require.Empty(t, link.AppendDue(nil, arrival-1))
		require.Len(t, link.AppendDue(nil, arrival), 1)
	}
}

func TestJitterBelowAMillisecondStillReorders(t *testing.T) {
	got, _ := carry(t, clientutils.LinkConfig{Jitter: 500 * time.Microsecond, Reorder: true}, 20)
	require.False(t, slices.IsSorted(got))
}

func TestByteLinkOwnsItsCopies(t *testing.T) {
	link := clientutils.NewByteLink(clientutils.LinkConfig{DuplicatePercent: 100}, clientutils.NewRand(1))
	for round := range byte(4) {
		buf := []byte{round}
		link.Send(buf, 0)
		buf[0] = 99
		got := link.AppendDue(nil, 0)
		link.Send([]byte{77}, 1) // must not reuse a slice on loan
		got[0][0] += 10
		require.Equal(t, [][]byte{{round + 10}, {round}}, got)
		require.Equal(t, [][]byte{{77}, {77}}, link.AppendDue(nil, 1))
		link.Reset()
	}
}

func TestSettingsChangeWhileTheLinkRuns(t *testing.T) {
	link := clientutils.NewLink[string](clientutils.LinkConfig{Latency: 100 * ms}, clientutils.NewRand(1))
	link.Send("slow", 0)
	require.NoError(t, link.SetConfig(clientutils.LinkConfig{BurstPercent: 100, BurstLength: 1e9}))
	link.Send("lost", 0)
	fast := clientutils.LinkConfig{Latency: 10 * ms, Reorder: true}
	require.NoError(t, link.SetConfig(fast))
	link.Send("fast", 0)
	require.Equal(t, []string{"fast", "slow"}, link.AppendDue(nil, 100*ms))

	for field, bad := range map[string]clientutils.LinkConfig{
		"Jitter":           {Jitter: math.MaxInt64},
		"LossPercent":      {LossPercent: math.NaN()},
		"DuplicatePercent": {DuplicatePercent: 101},
		"BurstLength":      {BurstLength: 0.5},
		"MaxInFlight":      {MaxInFlight: -1},
		"NewSizedLink":     {BitsPerSecond: 1000},
	} {
		err := link.SetConfig(bad)
		require.ErrorIs(t, err, clientutils.ErrLinkConfig)
		require.ErrorContains(t, err, field)
		require.Equal(t, fast, link.Config())
	}

	link.Send("discarded", 0)
	link.Reset()
	require.Zero(t, link.Len())
	require.Zero(t, link.Stats())
}
