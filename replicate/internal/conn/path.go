package conn

import (
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/congestion"
)

// lossMemory is over about how many packets loss is averaged.
const lossMemory = 64

// Path is what acknowledgements show of the network. It outlives a stream.
type Path struct {
	arrived, lost uint64
	loss          float64 // from 0 to 1
	trips         clientutils.RTTEstimator

	control congestion.Controller
	uplink  uplink
	report  congestion.Report // since the last tick
	untimed bool              // its round trip ends at the next tick
}

// Renewed returns a path of which nothing is known, and whose counts carry on from p's.
func (p *Path) Renewed(cfg congestion.Config) Path {
	return Path{arrived: p.arrived, lost: p.lost, trips: *clientutils.NewRTTEstimator(clientutils.RTTConfig{}), control: congestion.New(cfg)}
}

// Restart gives up on the packets in flight, for a new stream.
func (p *Path) Restart() {
	p.report = congestion.Report{}
	p.control.Restart()
}

// AdvanceTo hands the congestion controller what was acknowledged before this tick.
//
// An acknowledgement without a time of arrival is taken to have come now. Dating it
// at the last tick would, after a frozen server, show a round trip that is too short.
func (p *Path) AdvanceTo(now time.Duration) {
	if p.untimed {
		p.report.RoundTrip = now - p.report.SentAt
	}
	p.control.Update(&p.report, now)
	p.report, p.untimed = congestion.Report{}, false
}

// Allowance returns what the path should be sent now.
func (p *Path) Allowance(now time.Duration) congestion.Allowance { return p.control.Allowance(now) }

// Bandwidth returns the bits a second that it is thought to carry, or 0 for no known limit.
func (p *Path) Bandwidth() codec.Bits { return codec.Bits(p.control.Estimate()) }

// StandingTrip returns the least of the recent round trips, which a stall does not raise.
func (p *Path) StandingTrip() time.Duration { return p.control.RoundTrip() }

// Fates counts the packets whose fate is known.
func (p *Path) Fates() (arrived, lost uint64) { return p.arrived, p.lost }

// Loss returns the share of recent packets that were lost.
func (p *Path) Loss() float64 { return p.loss }

// RoundTrip returns the smoothed round trip, or zero before the first.
func (p *Path) RoundTrip() time.Duration { return p.trips.Stats().RTT }

func (p *Path) observeFate(arrived bool, cost codec.Bits) {
	lost := 0.0
	if arrived {
		p.arrived++
		p.report.Arrived++
		p.report.ArrivedBits += int64(cost)
		p.report.LargestArrived = max(p.report.LargestArrived, int64(cost))
	} else {
		p.lost++
		p.report.Lost++
		p.report.LostBits += int64(cost)
		p.report.LargestLost = max(p.report.LargestLost, int64(cost))
		lost = 1
	}
	p.loss += (lost - p.loss) / lossMemory
}

func (p *Path) observeRoundTrip(a *Ack, sentAt time.Duration) {
	trip := a.Arrived - sentAt
	if trip < 0 {
		return
	}
	p.report.Timed, p.report.SentAt, p.report.RoundTrip = true, sentAt, trip
	p.untimed = !a.Timed && !a.Arrival.Known
	if a.Arrival.Known {
		p.report.RoundTrip = max(trip-p.uplink.excess(a.Arrival, a.Arrived, trip), 0)
	}
	if p.RoundTrip() == 0 {
		p.trips.Reset() // an answer within the tick measured nothing
	}
	p.trips.Observe(trip)
}
