package congestion

import "time"

const (
	// trialSpan is how long a lower rate is given to shorten a queue.
	trialSpan = 600 * time.Millisecond
	// trialPackets is how many packets show whether it has lowered the loss.
	trialPackets = 24
	// floodSpan is a time to drain its first queue in which a sender has starved any others.
	floodSpan = 4 * time.Second
)

// cause is what showed that a path was overused.
type cause uint8

const (
	byDelay cause = iota
	byLoss
)

// cut is a decrease of the rate. It is also a trial: delay or loss that does not
// answer to it belongs to the path, and the cut is then undone.
type cut struct {
	cause    cause
	at       time.Duration
	before   setting
	loss     float64 // the share that was being lost
	repeated bool    // it follows another in the same episode

	// These describe the packets sent since.
	from          time.Duration // when the first of the present trial went, or 0
	trip          time.Duration // its round trip
	moved         bool          // the round trip has changed, so there is a queue
	arrived, lost int
}

func (k *cut) count(r *Report) {
	if k.from != 0 {
		k.arrived, k.lost = k.arrived+r.Arrived, k.lost+r.Lost
	}
}

// begin cuts the rate.
func (c *Controller) begin(why cause, now time.Duration) {
	c.start(cut{cause: why, before: c.setting}, now)
}

func (c *Controller) start(k cut, now time.Duration) {
	k.at, k.loss = now, c.delivery.lost/max(c.used(), 1)
	c.cut, c.sizes.losses = k, 0
	c.state, c.boost, c.pressed, c.brushed = decrease, 0, now, false
	c.fit()
}

// again cuts it further, within the same episode.
func (c *Controller) again(why cause, now time.Duration) {
	c.start(cut{cause: why, before: c.cut.before, repeated: true, moved: c.cut.moved}, now)
}

// fit sets the rate by what the full path delivers. Packets lost by chance have
// taken their place on it too.
func (c *Controller) fit() {
	d := c.delivery
	c.limit = d.arrived
	if c.cut.cause == byDelay {
		c.limit = min(d.arrived+d.lost, d.arrived/max(1-c.loss.usual, 1-openTolerance))
	}
	if before := c.cut.before; before.state == increase {
		c.limit = min(max(c.limit, c.leastLimit()), before.rate/backOff) // a cut never raises the rate
	}
	c.rate = clampRate(backOff * c.limit)
}

// leastLimit returns the lowest limit that the queue is long enough to show. Less is
// also delivered when less is sent, as around a stall.
func (c *Controller) leastLimit() float64 {
	if c.cut.cause != byDelay || c.cut.repeated {
		return 0
	}
	queue := c.history.at(0).trip - c.delay.base()
	return c.cut.before.rate * min(1-queue.Seconds()/longQueue.Seconds(), backOff)
}

// review looks at a sample that follows a cut.
func (c *Controller) review(now time.Duration) {
	k, s := &c.cut, c.history.at(0)
	if s.sent < k.at {
		if s.queued && k.cause == byDelay {
			c.fit() // the path is still full, and the measure improves
		}
		return
	}
	if k.from == 0 {
		k.from, k.trip = s.sent, s.trip
		c.delay.watchFall()
	}
	switch {
	case k.cause == byLoss:
		c.reviewLoss(s)
	case !s.queued:
		c.leaveRoom(now)
		c.resume()
	case s.sent-k.from >= trialSpan:
		c.reviewDelay(s, now)
	}
}

// leaveRoom halves the rate of a sender that has flooded a path. What was delivered
// meanwhile included the shares of others, who start again from the lowest rate.
func (c *Controller) leaveRoom(now time.Duration) {
	if c.cut.before.state == open && now-c.cut.at > floodSpan {
		c.rate, c.limit = clampRate(c.rate/2), c.limit/2
	}
}

func (c *Controller) reviewDelay(s *sample, now time.Duration) {
	k, tolerance := &c.cut, c.threshold()
	switch change := s.trip - k.trip; {
	case change < -tolerance:
		k.from, k.trip, k.moved = s.sent, s.trip, true
	case change > tolerance:
		k.moved = true
		c.again(byDelay, now)
	case k.lost > k.arrived/8: // perhaps the queue is full, and its losses were taken for chance
		c.again(byLoss, now)
	case !k.repeated && !c.inUse(): // perhaps the window is what keeps it level
		c.again(byDelay, now)
	default:
		c.undo()
	}
}

func (c *Controller) reviewLoss(s *sample) {
	k := &c.cut
	if k.arrived+k.lost < trialPackets || s.sent-k.from < trialSpan {
		return
	}
	share := float64(k.lost) / float64(k.arrived+k.lost)
	cured := share < k.loss*2/3
	c.loss.settle(share, cured)
	if cured {
		c.resume()
	} else {
		c.undo()
	}
}

// undo accepts the path's delay as its own, and unless a queue has shown itself,
// goes back to the rate before the cut.
func (c *Controller) undo() {
	c.delay.rebase()
	c.resume()
	if !c.cut.moved {
		c.setting = c.cut.before
	}
}

func (c *Controller) resume() {
	c.state, c.since, c.overuse, c.loss.excess = increase, max(c.cut.at, c.cut.from), detector{}, 0
}
