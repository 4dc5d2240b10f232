package congestion

import "time"

const (
	// leastThreshold is the shortest queue that counts. It is over a tick at 30 Hz,
	// by which a round trip can move without any.
	leastThreshold = 40 * time.Millisecond
	// noiseFactor turns the mean swing of jitter into a delay that it seldom keeps up.
	noiseFactor = 7
	// longQueue is a queue that counts without growing, on a path with no known limit.
	longQueue = 250 * time.Millisecond
	// steep is a rise from one sample to the next that counts when it comes twice running.
	steep = 200 * time.Millisecond
	// leastReaction is the soonest that a queue is acted on after it forms. One that
	// went sooner would be missed by other senders, which would keep their shares.
	leastReaction = 200 * time.Millisecond
	// patience is how long such a queue must stand.
	patience = time.Second
)

// detector follows a run of samples that all show a queue.
type detector struct {
	samples int
	since   time.Duration // when the first was acknowledged
	least   time.Duration // the shortest round trip among them
	sudden  bool          // the first came after a gap, as when a link stalls
}

func (d *detector) observe(h *history) {
	switch s := h.at(0); {
	case !s.queued:
		*d = detector{}
	case d.samples == 0:
		*d = detector{1, s.acked, s.trip, s.acked-h.at(1).acked > stallGap && s.trip-h.at(1).trip > stallGap/2}
	default:
		d.samples, d.least = d.samples+1, min(d.least, s.trip)
	}
}

// allowed returns the delay above the base that ticks and jitter can explain.
func (c *Controller) allowed() time.Duration {
	return max(leastThreshold, c.cfg.Interval*6/5, noiseFactor*c.delay.noise)
}

// threshold returns the delay above the base that means a queue. A packet's own
// time on a slow link is not one.
func (c *Controller) threshold() time.Duration {
	own := c.packetTime()
	if c.state == open || own < c.cfg.Interval*6/5 {
		return c.allowed()
	}
	return max(c.allowed(), own+max(own/4, c.cfg.Interval))
}

// queueing reports whether delay shows that the path is being overused. A queue that
// is already shrinking, as after a stall, does not. A path with no known limit must
// show more: a queue that keeps growing, or that stands and is long or loses packets.
func (c *Controller) queueing() bool {
	d, h := &c.overuse, &c.history
	if d.samples < 2 || h.at(0).trip < h.at(min(d.samples-1, 3)).trip-c.cfg.Interval/2 {
		return false
	}
	if c.state != open {
		if h.at(0).acked-d.since+c.delay.base() < leastReaction {
			return false
		}
		return !d.sudden || h.at(0).trip-d.least > c.allowed() || h.at(0).acked-d.since >= patience
	}
	threshold, queue := c.threshold(), c.delay.queue()
	if min(h.at(0).trip-h.at(1).trip, h.at(1).trip-h.at(2).trip) > steep {
		return true
	}
	if d.samples >= 3 && min(h.at(0).trip, h.at(1).trip)-d.least > threshold && queue > threshold+c.delay.noise*noiseFactor/2 {
		return true
	}
	losing := c.delivery.lost > c.delivery.arrived/8 && queue > 2*threshold
	return h.at(0).acked-d.since >= patience && d.samples >= 6 && (queue > longQueue+threshold || losing)
}

// watchBrush notes a queue that is not quite overuse, and that nothing else explains.
func (c *Controller) watchBrush(now time.Duration) {
	switch {
	case c.state == open, c.overuse.sudden, c.delay.falling(now), c.threshold() > c.allowed():
		c.brushed = false
	case c.delay.queue() > max(c.threshold()*3/5, c.cfg.Interval*6/5, noiseFactor*c.delay.noise):
		c.brushed = true
	}
}

// yielded reports that a queue came near the threshold and went again, which means
// that another sender on the path has cut its rate. It is only fair to follow, unless
// the rate is still under what the full path gave it.
func (c *Controller) yielded() bool {
	return c.brushed && c.rate > c.limit && c.history.at(0).trip-c.delay.base() < c.threshold()/2 && c.inUse()
}
