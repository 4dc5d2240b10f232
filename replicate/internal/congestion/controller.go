package congestion

import (
	"math"
	"time"
)

// Config describes the sender.
type Config struct {
	Interval time.Duration // between its ticks
	Packet   int64         // the bits in its largest packet
	Off      bool          // measure the round trip, and limit nothing
}

// Report is what the acknowledgements of one tick showed.
type Report struct {
	Arrived, Lost         int   // packets
	ArrivedBits, LostBits int64 // with all that was charged to them

	// If Timed, the newest of those packets went at SentAt and took RoundTrip.
	Timed             bool
	SentAt, RoundTrip time.Duration
}

// Allowance is what may be sent on one tick.
type Allowance struct {
	// Rate is in bits a second, and above zero.
	Rate int64
	// Binding is false until the path has shown a limit. Until then one packet a
	// tick may always go, and Rate applies only to further ones.
	Binding bool
	// Blocked reports that too much is in flight for anything more to go.
	Blocked bool
}

// Controller is the congestion control of one path.
type Controller struct {
	cfg      Config
	rate     float64
	binding  bool
	flight   int64
	lastSent time.Duration

	base  time.Duration
	trips [4]time.Duration
	from  time.Duration
	least time.Duration
	bits  int64
}

// New returns a controller that knows nothing of its path.
func New(cfg Config) Controller {
	return Controller{cfg: cfg, rate: float64(cfg.Packet) / cfg.Interval.Seconds(), base: math.MaxInt64, least: math.MaxInt64}
}

// Sent records bits that a later report will account for.
func (c *Controller) Sent(bits int64, now time.Duration) { c.flight, c.lastSent = c.flight+bits, now }

// Restart forgets what is in flight, since it will never be reported.
func (c *Controller) Restart() { c.flight = 0 }

// Update takes each tick's report, even an empty one.
func (c *Controller) Update(r *Report, now time.Duration) {
	c.flight -= r.ArrivedBits + r.LostBits
	c.bits += r.ArrivedBits
	if !r.Timed {
		return
	}
	c.base, c.least = min(c.base, r.RoundTrip), min(c.least, r.RoundTrip)
	if now-c.from < 250*time.Millisecond {
		return
	}
	c.trips = [4]time.Duration{c.least, c.trips[0], c.trips[1], c.trips[2]}
	const step = 100 * time.Millisecond
	switch t := &c.trips; {
	case c.cfg.Off:
	case t[3] > 0 && t[0] > t[1]+step && t[1] > t[2]+step && t[2] > t[3]+step:
		c.binding, c.rate = true, max(8000, float64(0.85*float64(c.bits))/(now-c.from).Seconds())
	case c.binding && t[0] < c.base+step && float64(c.bits) > c.rate/8:
		c.rate *= 1.05
	}
	c.from, c.least, c.bits = now, math.MaxInt64, 0
}

// Allowance returns what may be sent now.
func (c *Controller) Allowance(now time.Duration) Allowance {
	if c.cfg.Off {
		return Allowance{Rate: math.MaxInt32}
	}
	blocked := c.binding && float64(c.flight) > c.rate*(c.base.Seconds()+0.2) && now-c.lastSent < time.Second/2
	return Allowance{Rate: int64(c.rate), Binding: c.binding, Blocked: blocked}
}

// Estimate returns the bits a second that the path is thought to carry, or 0 while
// it has shown no limit.
func (c *Controller) Estimate() int64 {
	if !c.binding {
		return 0
	}
	return int64(c.rate)
}

// RoundTrip returns the least of the recent round trips, or 0 before the first.
func (c *Controller) RoundTrip() time.Duration { return min(c.trips[0], c.trips[1]) }
