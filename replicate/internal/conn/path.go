package conn

import (
	"time"

	"github.com/earshot-go/earshot/clientutils"
)

// lossMemory is over about how many packets loss is averaged.
const lossMemory = 64

// Path is what acknowledgements show of the network. It outlives a stream.
type Path struct {
	arrived, lost uint64
	loss          float64 // from 0 to 1
	trips         clientutils.RTTEstimator
}

// NewPath returns a path of which nothing is known.
func NewPath() Path { return Path{trips: *clientutils.NewRTTEstimator(clientutils.RTTConfig{})} }

// Fates counts the packets whose fate is known.
func (p *Path) Fates() (arrived, lost uint64) { return p.arrived, p.lost }

// Loss returns the share of recent packets that were lost.
func (p *Path) Loss() float64 { return p.loss }

// RoundTrip returns the smoothed round trip, or zero before the first.
func (p *Path) RoundTrip() time.Duration { return p.trips.Stats().RTT }

func (p *Path) observeFate(arrived bool) {
	lost := 0.0
	if arrived {
		p.arrived++
	} else {
		p.lost++
		lost = 1
	}
	p.loss += (lost - p.loss) / lossMemory
}

func (p *Path) observeRoundTrip(trip time.Duration) {
	if p.RoundTrip() == 0 {
		p.trips.Reset() // an answer within the tick measured nothing
	}
	p.trips.Observe(trip)
}
