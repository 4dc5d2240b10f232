package clientutils

import (
	"cmp"
	"time"

	"github.com/earshot-go/earshot/internal/ring"
)

// maxSkew bounds the fitted slope. Real clocks differ by parts in a million;
// two noisy samples close together can suggest anything.
const maxSkew = 0.02

// ClockSyncConfig configures a [ClockSync].
type ClockSyncConfig struct {
	// Window is the number of recent samples to fit. The default is 32.
	Window int
}

// ClockSync estimates the offset between the local clock and the server's, and
// how fast it drifts, by fitting a line through recent samples.
type ClockSync struct {
	window  int
	samples ring.Ring[offsetSample]
	// The line, in nanoseconds relative to the oldest sample, which keeps its
	// precision when the clocks count from a distant epoch.
	meanLocal, meanOffset, skew float64
}

type offsetSample struct{ local, offset time.Duration }

// NewClockSync returns an estimator with no samples. It panics if cfg.Window is
// negative.
func NewClockSync(cfg ClockSyncConfig) *ClockSync {
	must(cfg.Window >= 0, "ClockSyncConfig.Window is negative")
	return &ClockSync{window: cmp.Or(cfg.Window, 32)}
}

// ObserveExchange takes one ping: sent at local time sent, stamped serverTime by
// the server, and answered at local time now. It assumes that both directions
// take equally long. It reports false, and changes nothing, if now is before sent.
func (c *ClockSync) ObserveExchange(sent, serverTime, now time.Duration) bool {
	if now < sent {
		return false
	}
	midway := sent + duration(gap(now, sent)/2)
	c.Observe(serverTime-midway, midway)
	return true
}

// Observe takes one measurement of the offset, which is the server's time less
// the local time, made at local time now.
func (c *ClockSync) Observe(offset, now time.Duration) {
	if c.Len() == c.window {
		c.samples.PopFront()
	}
	c.samples.Push(offsetSample{now, offset})

	var sumX, sumY, sumXX, sumXY float64
	for i := range c.Len() {
		x, y := c.relative(i)
		sumX, sumY = sumX+x, sumY+y
	}
	c.meanLocal, c.meanOffset, c.skew = sumX/float64(c.Len()), sumY/float64(c.Len()), 0
	for i := range c.Len() {
		x, y := c.relative(i)
		x, y = x-c.meanLocal, y-c.meanOffset
		sumXX, sumXY = sumXX+float64(x*x), sumXY+float64(x*y)
	}
	if sumXX > 0 {
		c.skew = min(max(sumXY/sumXX, -maxSkew), maxSkew)
	}
}

func (c *ClockSync) relative(i int) (local, offset float64) {
	s, oldest := c.samples.At(i), c.samples.At(0)
	return gap(s.local, oldest.local), gap(s.offset, oldest.offset)
}

// Offset returns the server's time less the local time, at local time now, or
// false if there is no sample.
func (c *ClockSync) Offset(now time.Duration) (time.Duration, bool) {
	if c.Len() == 0 {
		return 0, false
	}
	oldest := c.samples.At(0)
	return oldest.offset + duration(c.meanOffset+float64(c.skew*(gap(now, oldest.local)-c.meanLocal))), true
}

// ServerTime returns the server's time at local time now, or false if there is
// no sample.
func (c *ClockSync) ServerTime(now time.Duration) (time.Duration, bool) {
	offset, ok := c.Offset(now)
	if !ok {
		return 0, false
	}
	return now + offset, true
}

// Skew returns the seconds that the server's clock gains in each local second,
// within ±0.02. It is zero until there are two samples.
func (c *ClockSync) Skew() float64 { return c.skew }

// Len returns the number of samples in the window.
func (c *ClockSync) Len() int { return c.samples.Len() }

// Reset forgets every sample.
func (c *ClockSync) Reset() {
	c.samples.Clear()
	c.skew = 0
}
