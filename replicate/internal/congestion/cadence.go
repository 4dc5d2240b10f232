package congestion

import "time"

const (
	// headerShare is how many times its headers a packet should hold, when there is
	// more to send than the rate carries.
	headerShare = 4
	// slowestCadence is the packets a second below which that share is given up.
	slowestCadence = 8
)

// LeastPacket returns the size below which a packet wastes a rate on its headers.
// Both sizes are in bits, and the result is whole bytes.
func LeastPacket(rate, headers int64) int64 {
	return min(headerShare*headers, max(rate/slowestCadence, 2*headers)) &^ 7
}

// Cadence picks the ticks on which a packet may go.
type Cadence struct {
	tickRate float64
	window   float64 // the most packets that should be in flight
	given    float64 // packets a second, or 0 for one a tick
	rate     float64 // the same, lowered to suit the round trip
	earned   float64 // packets; one is due from 1
	tick     uint64
}

// NewCadence returns a cadence of one packet a tick, for a stream that stops when
// the given number are unacknowledged.
func NewCadence(tickRate float64, window int) Cadence {
	return Cadence{tickRate: tickRate, window: float64(window * 7 / 8), rate: tickRate, earned: 1}
}

// SetRate gives the most packets a second, or with 0 lifts the limit.
func (c *Cadence) SetRate(rate float64) {
	c.given = rate
	c.rate = c.most()
}

// Given reports whether SetRate is what holds it under the tick rate.
func (c *Cadence) Given() bool { return c.most() < c.tickRate }

func (c *Cadence) most() float64 {
	if c.given == 0 {
		return c.tickRate
	}
	return min(c.given, c.tickRate)
}

// Rate returns the packets a second.
func (c *Cadence) Rate() float64 { return c.rate }

// AdvanceTo moves on to a tick, on a path with the given round trip.
func (c *Cadence) AdvanceTo(tick uint64, trip time.Duration) {
	c.rate = c.most()
	if trip > 0 {
		c.rate = min(c.rate, c.window/trip.Seconds())
	}
	if c.Due() {
		c.earned = 1 // a quiet spell saves nothing up
	} else {
		c.earned += min(c.rate*float64(tick-c.tick)/c.tickRate, 1)
	}
	c.tick = tick
}

// Due reports whether a packet may go on this tick.
func (c *Cadence) Due() bool { return c.earned >= 1-1e-9 }

// Sent records a packet.
func (c *Cadence) Sent() { c.earned = max(c.earned-1, 0) }
