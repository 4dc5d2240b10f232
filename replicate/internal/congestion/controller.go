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

	LargestArrived, LargestLost int64 // bits in one packet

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

const (
	// minRate is the lowest rate, in bits a second, and maxRate the highest.
	minRate, maxRate = 4000, math.MaxInt32
	// backOff is the share of what the path delivered to which the rate falls.
	backOff = 0.85
	// forgetAfter is how long a limit that is never reached is kept.
	forgetAfter = 30 * time.Second
)

// state is what the controller is doing with its rate.
//
//	open ──overuse──▶ decrease ──the queue has gone──▶ increase
//	  ▲                │    ▲───────────overuse──────────┤
//	  └──no change─────┘─────────────long unused─────────┘
type state uint8

const (
	open     state = iota // the path has shown no limit
	decrease              // the rate has been cut, and the result is awaited
	increase              // the rate grows towards the limit
)

// Controller is the congestion control of one path.
type Controller struct {
	cfg     Config
	history history
	delay   delayFilter
	loss    lossFilter
	sizes   sizeFilter
	overuse detector

	setting
	cut      cut           // the last
	delivery delivery      // as of the newest sample
	brushed  bool          // a queue has come near the threshold since that cut
	pressed  time.Duration // when the rate was last in use

	flight   int64 // bits sent and not yet reported
	lastSent time.Duration
}

// setting is what a cut changes, and what undoing it restores.
type setting struct {
	state state
	rate  float64       // bits a second, from minRate to maxRate
	limit float64       // what the path delivered when it was last full
	since time.Duration // when it began to increase
	boost float64       // added to the gain, once the rate is past that limit
}

// New returns a controller that knows nothing of its path.
func New(cfg Config) Controller {
	return Controller{cfg: cfg, setting: setting{rate: clampRate(float64(cfg.Packet) / cfg.Interval.Seconds())}}
}

func clampRate(rate float64) float64 { return min(max(rate, minRate), maxRate) }

// Sent records bits that a later report will account for.
func (c *Controller) Sent(bits int64, now time.Duration) { c.flight, c.lastSent = c.flight+bits, now }

// Restart forgets what is in flight, since it will never be reported.
func (c *Controller) Restart() { c.flight = 0 }

// Update takes each tick's report, even an empty one.
func (c *Controller) Update(r *Report, now time.Duration) {
	if r.Arrived+r.Lost == 0 {
		return
	}
	c.flight = max(c.flight-r.ArrivedBits-r.LostBits, 0)
	if c.state == decrease {
		c.cut.count(r)
	} else {
		c.loss.observe(r, c.state != open, c.calm())
		c.sizes.observe(r)
	}
	last := c.history.closed
	complete := c.history.add(r, now)
	if !complete {
		return
	}
	c.delay.observe(&c.history, now)
	if !c.cfg.Off {
		c.adjust(min(now-last, stallGap), now)
	}
}

// calm reports whether the path seems to be under its limit.
func (c *Controller) calm() bool {
	return c.overuse.samples == 0 && (c.state == open || c.rate < c.limit || c.loss.excess == 0)
}

// adjust acts on a new sample.
func (c *Controller) adjust(elapsed, now time.Duration) {
	newest := c.history.at(0)
	newest.queued = newest.trip-c.delay.base() > c.threshold()
	c.delivery = c.history.delivered()
	if c.state == decrease {
		c.review(now)
		return
	}
	c.overuse.observe(&c.history)
	c.watchBrush(now)
	switch {
	case c.queueing(), c.yielded():
		c.begin(byDelay, now)
	case c.sizes.starved(),
		c.loss.excessive() && (c.state != open || c.delay.noise < firstNoise/2): // jitter loses packets too, by reordering
		c.begin(byLoss, now)
	case !newest.queued && !c.delay.falling(now):
		c.grow(elapsed, now)
	}
}

// Allowance returns what may be sent now.
func (c *Controller) Allowance(now time.Duration) Allowance {
	if c.cfg.Off {
		return Allowance{Rate: maxRate}
	}
	a := Allowance{Rate: int64(c.rate), Binding: c.state != open}
	if a.Binding {
		// The window holds what the rate sends in the longest round trip without overuse.
		// A full one still lets a few packets by, in case all those in it were lost.
		trip := c.delay.base() + c.allowed() + c.delay.gap
		trickle := min(max(8*c.packetTime(), time.Second/4), time.Second)
		a.Blocked = float64(c.flight) > c.rate*trip.Seconds() && now-c.lastSent < trickle
	}
	return a
}

// packetTime returns how long a usual packet takes to send at the rate.
func (c *Controller) packetTime() time.Duration {
	return time.Duration(min(c.delivery.packet, float64(c.cfg.Packet)) / c.rate * float64(time.Second))
}

// Estimate returns the bits a second that the path is thought to carry, or 0 while
// it has shown no limit.
func (c *Controller) Estimate() int64 {
	if c.state == open {
		return 0
	}
	return int64(c.rate)
}

// RoundTrip returns the least of the recent round trips, or 0 before the first.
func (c *Controller) RoundTrip() time.Duration { return c.delay.standing }
