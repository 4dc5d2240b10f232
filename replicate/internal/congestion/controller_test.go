package congestion_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate/internal/congestion"
)

// bulk drives a controller at 50 Hz over a 100 ms round trip, sending all that it
// allows up to a demand. It returns the bits a second delivered in the last five seconds.
func bulk(c *congestion.Controller, capacity int, demand int64) float64 {
	type burst struct {
		bits int64
		at   time.Duration
	}
	cfg := clientutils.LinkConfig{Latency: 100 * ms, BitsPerSecond: capacity, MaxBacklog: time.Minute}
	link := clientutils.NewSizedLink(cfg, clientutils.NewRand(1), func(b burst) int { return int(b.bits / 8) })
	var delivered int64
	for now := 20 * ms; now <= 15*sec; now += 20 * ms {
		var r congestion.Report
		for _, b := range link.AppendDue(nil, now) {
			r = congestion.Report{Arrived: r.Arrived + 1, ArrivedBits: r.ArrivedBits + b.bits, Timed: true, SentAt: b.at, RoundTrip: now - b.at}
		}
		if now > 10*sec {
			delivered += r.ArrivedBits
		}
		c.Update(&r, now)
		if a := c.Allowance(now); !a.Blocked {
			b := burst{min(a.Rate, demand) / 50, now}
			c.Sent(b.bits, now)
			link.Send(b, now)
		}
	}
	return float64(delivered) / 5
}

func newController() *congestion.Controller {
	c := congestion.New(congestion.Config{Interval: 20 * ms, Packet: 9600})
	return &c
}

func TestRatesFarAboveAPacketATickAreFound(t *testing.T) {
	for _, capacity := range []int{2_000_000, 20_000_000, 200_000_000} {
		c := newController()
		require.Greater(t, bulk(c, capacity, 1<<40), 0.75*float64(capacity))
		require.InEpsilon(t, capacity, c.Estimate(), 0.25)
	}
}

func TestTheRateGrowsOnlyAsFarAsItIsUsed(t *testing.T) {
	for demand, most := range map[int64]int64{10_000: 480_000, 3_000_000: 4_600_000} {
		c := newController()
		require.InEpsilon(t, demand, bulk(c, 100_000_000, demand), 0.01)
		require.LessOrEqual(t, c.Allowance(15*sec).Rate, most)
		require.Zero(t, c.Estimate())
	}
}

func TestLosingEveryLargePacketShowsALimit(t *testing.T) {
	const small, large = 41 * 8, 160 * 8
	for passEvery, limited := range map[int]bool{8: false, 1000: true} {
		c, found := newController(), false
		for i := range 500 {
			now := time.Duration(i+5) * 20 * ms
			r := congestion.Report{Arrived: 1, ArrivedBits: small, LargestArrived: small, Timed: true, SentAt: now - 100*ms, RoundTrip: 100 * ms}
			switch {
			case (i+1)%(10*passEvery) == 0:
				r.Arrived, r.ArrivedBits, r.LargestArrived = 2, small+large, large
			case (i+1)%10 == 0:
				r.Lost, r.LostBits, r.LargestLost = 1, large, large
			}
			c.Update(&r, now)
			found = found || c.Estimate() > 0
		}
		require.Equal(t, limited, found, "one large packet in %d arrives", passEvery)
	}
}

func TestNoFeedbackStopsASenderForGood(t *testing.T) {
	var blocked int
	for seed := range uint64(200) {
		rng, c, now := rand.New(rand.NewPCG(seed, 0)), newController(), time.Duration(0)
		wild := func(bits uint) int64 { return rng.Int64N(1 << rng.UintN(bits)) }
		for range 300 {
			now += time.Duration(wild(33))
			c.Sent(wild(24), now)
			r := congestion.Report{
				Arrived: int(wild(4)), Lost: int(wild(6)), ArrivedBits: wild(20), LostBits: wild(20), LargestArrived: wild(14), LargestLost: wild(14),
				Timed: rng.IntN(8) > 0, SentAt: now - time.Duration(wild(34)), RoundTrip: time.Duration(wild(36)),
			}
			c.Update(&r, now)
			if c.Allowance(now).Blocked {
				blocked++
			}
			if a := c.Allowance(now + sec); a.Blocked || a.Rate < 4000 || a.Rate >= 1<<31 {
				t.Fatalf("seed %d: %+v", seed, a)
			}
		}
	}
	require.Positive(t, blocked)
}

func TestACadenceKeepsItsRateHoweverOftenItIsAsked(t *testing.T) {
	for _, rate := range []float64{1, 7, 20, 29.5} {
		for _, every := range []uint64{1, 2} {
			c, sent := congestion.NewCadence(60, 62), 0
			c.SetRate(rate)
			for tick := every; tick <= 6000; tick += every {
				if c.AdvanceTo(tick, 0); c.Due() {
					c.Sent()
					sent++
				}
			}
			require.InDelta(t, 100*rate, sent, 1, "%v a second, asked every %d", rate, every)
		}
	}
}
