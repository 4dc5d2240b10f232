package congestion

import "time"

// A gain is the share of the rate that is added to it in a second.
const (
	leastGain, mostGain = 0.01, 0.4
	// climb, times the square of the seconds since a cut, is the bits a second added in
	// a second. Being the same at any rate, it evens out the senders that share a path.
	climb = 600
	// beyond is the multiple of the last limit past which that limit is taken to be
	// gone. The gain then rises by quicken each second.
	beyond, quicken = 1.15, 0.25
	// headroom is the most that the rate grows to, as a multiple of what is in use.
	headroom = 1.5
)

// used returns the bits a second lately sent.
func (c *Controller) used() float64 { return c.delivery.arrived + c.delivery.lost }

// inUse reports whether the sender has use for most of the rate.
func (c *Controller) inUse() bool { return 4*c.used() > 3*c.rate }

// grow raises the rate, as far as it is in use.
func (c *Controller) grow(elapsed, now time.Duration) {
	if c.inUse() {
		c.pressed = now
	} else if now-c.pressed > forgetAfter {
		c.state = open
	}
	most := float64(headroom * c.used())
	if c.rate >= most {
		return
	}
	if c.state == increase && c.rate > beyond*c.limit {
		c.boost = min(c.boost+float64(quicken*elapsed.Seconds()), mostGain)
	}
	c.rate = clampRate(min(c.rate+float64(c.rate*c.gain(now)*elapsed.Seconds()), most))
}

func (c *Controller) gain(now time.Duration) float64 {
	if c.state == open {
		return 1 / max(c.delay.standing, stallGap).Seconds()
	}
	t := (now - c.since).Seconds()
	return min(leastGain+climb*t*t/c.rate+c.boost, mostGain)
}
