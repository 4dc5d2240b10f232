package clientutils

import (
	"cmp"
	"math"
	"time"
)

// RenderClockConfig configures a [RenderClock].
type RenderClockConfig struct {
	// Delay is how far behind the server's time to draw, at first.
	Delay time.Duration
	// MaxSlew is how much faster or slower than real time the drawn time may
	// run while it closes an error, from 0 to 1. The default is 0.1.
	MaxSlew float64
	// SnapBeyond is the error above which the clock jumps, because slewing would
	// take too long. The default is one second.
	SnapBeyond time.Duration
}

// RenderClock picks the instant of server time at which to draw other players.
// It runs on frame time, and steers towards the stamps on arriving snapshots by
// running a little fast or slow, so jitter does not shake the picture.
//
// The drawn time goes backwards only through [RenderClock.Resync],
// [RenderClock.SetDelay] or an error beyond SnapBeyond.
type RenderClock struct {
	cfg      RenderClockConfig
	started  bool
	now      time.Duration // the estimate of server time
	drift    float64       // nanoseconds that now should still gain
	delay    time.Duration
	wanted   time.Duration // the delay being slewed to
	newest   time.Duration // the newest stamp observed
	sinceNew time.Duration // frame time since newest changed
}

// driftGain is the weight of one stamp in the estimate of the clock's error.
const driftGain = 0.1

// NewRenderClock returns a clock that starts with its first stamp. It panics if
// cfg is out of range.
func NewRenderClock(cfg RenderClockConfig) *RenderClock {
	must(cfg.Delay >= 0, "RenderClockConfig.Delay is negative")
	must(isShare(cfg.MaxSlew), "RenderClockConfig.MaxSlew is not from 0 to 1")
	must(cfg.SnapBeyond >= 0, "RenderClockConfig.SnapBeyond is negative")
	cfg.MaxSlew = cmp.Or(cfg.MaxSlew, 0.1)
	cfg.SnapBeyond = cmp.Or(cfg.SnapBeyond, time.Second)
	c := &RenderClock{cfg: cfg}
	c.Reset()
	return c
}

// Observe notes the server time on a snapshot that has just arrived. The first
// stamp starts the clock; later ones act through [RenderClock.Advance].
//
// A stamp no newer than the newest is ignored, unless nothing newer has come
// for SnapBeyond. So the clock recovers from a stamp far in the future, and
// from a server whose time starts again.
func (c *RenderClock) Observe(serverTime time.Duration) {
	if !c.started {
		c.Resync(serverTime, 1)
		return
	}
	if serverTime <= c.newest && c.sinceNew <= c.cfg.SnapBeyond {
		return
	}
	c.newest, c.sinceNew = serverTime, 0
	if off := gap(serverTime, c.now); c.tooFar(off) || c.tooFar(c.drift) {
		c.drift = off
	} else {
		c.drift = toward(c.drift, off, driftGain)
	}
}

func (c *RenderClock) tooFar(nanos float64) bool {
	return math.Abs(nanos) > float64(c.cfg.SnapBeyond)
}

// Advance moves the clock on by one frame's time. Call it before observing the
// frame's packets. A negative dt counts as zero.
func (c *RenderClock) Advance(dt time.Duration) {
	if !c.started || dt <= 0 {
		return
	}
	c.sinceNew += dt
	if c.tooFar(c.drift) {
		c.now, c.drift = c.newest, 0
		return
	}
	// The drift and the delay share one allowance, which bounds the drawn speed.
	allowance := duration(float64(dt) * c.cfg.MaxSlew)
	gain := min(max(duration(c.drift), -allowance), allowance)
	c.now += dt + gain
	c.drift -= float64(gain)
	c.delay += min(max(c.wanted-c.delay, gain-allowance), gain+allowance)
}

// Resync moves the clock at once by the share strength, from 0 to 1, of the way
// to serverTime. It starts a clock that has not started.
func (c *RenderClock) Resync(serverTime time.Duration, strength float64) {
	if !c.started || strength >= 1 {
		c.now = serverTime
	} else if strength > 0 {
		c.now += duration(gap(serverTime, c.now) * strength)
	}
	c.started, c.drift, c.newest, c.sinceNew = true, 0, serverTime, 0
}

// Now returns the estimate of server time, as the arriving stamps show it, or
// false before the clock has started.
func (c *RenderClock) Now() (time.Duration, bool) { return c.now, c.started }

// Target returns the server time to draw, which is Now less Delay, or false
// before the clock has started.
func (c *RenderClock) Target() (time.Duration, bool) {
	if !c.started {
		return 0, false
	}
	return c.now - c.delay, true
}

// Delay returns the delay in force.
func (c *RenderClock) Delay() time.Duration { return c.delay }

// SetDelay changes the delay at once, so the drawn time jumps. A negative delay
// counts as zero.
func (c *RenderClock) SetDelay(delay time.Duration) {
	c.SlewDelay(delay)
	c.delay = c.wanted
}

// SlewDelay changes the delay gradually, within MaxSlew. It suits a delay that
// is chosen afresh for each packet, such as [ArrivalMonitor.Delay]. A negative
// delay counts as zero.
func (c *RenderClock) SlewDelay(delay time.Duration) { c.wanted = max(delay, 0) }

// Reset stops the clock and restores the configured delay.
func (c *RenderClock) Reset() {
	*c = RenderClock{cfg: c.cfg, delay: c.cfg.Delay, wanted: c.cfg.Delay}
}
