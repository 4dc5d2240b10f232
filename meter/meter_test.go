package meter_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/meter"
)

func ExampleRate() {
	var sent meter.Rate
	sent.AdvanceTo(0)
	for tick := 1; tick <= 40; tick++ {
		sent.Add(512)
		sent.AdvanceTo(time.Duration(tick) * 50 * time.Millisecond)
	}
	fmt.Printf("%.1f KiB/s in packets of %.0f bytes\n", sent.PerSecond()/1024, sent.Mean())
	// Output: 10.0 KiB/s in packets of 512 bytes
}

func TestAMeterStartedLateIsRightAtOnce(t *testing.T) {
	r, start := new(meter.Rate), 10*time.Minute+130*time.Millisecond
	r.AdvanceTo(start)
	for tick := 1; tick <= 70; tick++ {
		r.AdvanceTo(start + time.Duration(tick)*100*time.Millisecond)
		r.Add(100)
		require.InDelta(t, 1000, r.PerSecond(), 1e-6)
	}
}

func TestRateAgreesWithAListOfAdditions(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	r := new(meter.Rate)
	for _, first := range []float64{0, 600.25, -20.125} {
		r.Reset()
		var times, amounts []float64
		now := first
		for range 600 {
			r.AdvanceTo(time.Duration(now * 1e9))
			r.AdvanceTo(time.Duration(now*1e9) - time.Hour)
			if amount := rng.Uint64N(1500); amount > 300 {
				r.Add(amount)
				times, amounts = append(times, now), append(amounts, float64(amount))
			}
			oldest := math.Floor(now*2)/2 - 7.5
			var total, recent, adds float64
			for i, at := range times {
				if total += amounts[i]; at >= oldest {
					recent, adds = recent+amounts[i], adds+1
				}
			}
			require.EqualValues(t, total, r.Total())
			require.InDelta(t, recent/max(adds, 1), r.Mean(), 1e-6)
			if now > first {
				require.InDelta(t, recent/(now-max(oldest, first)), r.PerSecond(), 1e-6)
				require.InDelta(t, total/(now-first), r.LifetimePerSecond(), 1e-6)
			} else {
				require.Zero(t, r.PerSecond()+r.LifetimePerSecond())
			}
			now += float64(rng.IntN([]int{4, 4, 4, 4, 100}[rng.IntN(5)])) / 8
		}
	}
}

func TestTheWholeClockRangeIsSafe(t *testing.T) {
	var r meter.Rate
	r.Add(5)
	r.AdvanceTo(math.MinInt64)
	assert.Equal(t, 5.0, r.Mean())
	r.AdvanceTo(math.MaxInt64)
	assert.Zero(t, r.PerSecond())
	assert.Positive(t, r.LifetimePerSecond())
}

func TestAFarFutureReadingIsReportedAndCanBeUndone(t *testing.T) {
	var r meter.Rate
	require.True(t, r.AdvanceTo(1000*time.Hour))
	require.True(t, r.AdvanceTo(1000*time.Hour))
	require.False(t, r.AdvanceTo(time.Second))

	r.Reset()
	require.True(t, r.AdvanceTo(time.Second))
	r.Add(50)
	require.True(t, r.AdvanceTo(2*time.Second))
	assert.Equal(t, 50.0, r.PerSecond())
}
