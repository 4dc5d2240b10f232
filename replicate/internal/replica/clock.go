package replica

import (
	"math"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

const (
	maxRenderDelay = 250 * time.Millisecond
	maxGap         = 32
	uncovered      = 0.02 // the share of gaps that may outlast the render delay
	gapMemory      = 64   // packets
)

// clock follows the server's time on a replica. Each call is given the position
// of the newest packet.
type clock struct {
	fixedDelay time.Duration               // 0 to follow the link
	render     *clientutils.RenderClock    // nil until the first advance of a stream
	arrivals   *clientutils.ArrivalMonitor // nil until then, and with a fixed delay
	origin     schema.Tick                 // at which render's time is zero
	instant    codec.Instant

	// How many ticks entities took to get from one update to the next, less one:
	// in this packet, and as shares of recent ones.
	counted [maxGap]int
	gaps    [maxGap]float32
}

func (c *clock) reset() { *c = clock{fixedDelay: c.fixedDelay} }

// advance moves on by one frame, and fixes the instant to draw.
func (c *clock) advance(dt time.Duration, p *conn.Position) {
	if c.render == nil {
		c.start(p)
	} else {
		c.render.Advance(dt)
	}
	target, _ := c.render.Target()
	tick := min(max(float64(c.origin)+float64(target)/float64(p.Interval), 0), codec.TickLimit)
	c.instant = codec.Instant{Tick: math.Floor(tick*codec.InstantSteps) / codec.InstantSteps, Packet: p.Seq}
}

func (c *clock) start(p *conn.Position) {
	delay := c.fixedDelay
	if delay == 0 {
		delay = 3 * p.Interval
		c.arrivals = clientutils.NewArrivalMonitor(clientutils.ArrivalConfig{MaxDelay: maxRenderDelay})
	}
	c.render, c.origin = clientutils.NewRenderClock(clientutils.RenderClockConfig{Delay: delay, SnapBeyond: max(maxRenderDelay, 4*p.Interval)}), p.Tick
	c.render.Observe(0)
}

// observe notes a packet that has just arrived, after countGap for its updates.
func (c *clock) observe(p *conn.Position) {
	if c.render == nil {
		return
	}
	stamp := time.Duration(p.Tick-c.origin) * p.Interval
	c.render.Observe(stamp)
	if c.arrivals == nil {
		return
	}
	now, _ := c.render.Now()
	c.arrivals.Observe(stamp, now)
	arrivals := c.arrivals.Stats()
	delay := time.Duration(c.usualGap())*p.Interval + arrivals.Lateness + 2*arrivals.Jitter
	c.render.SlewDelay(max(min(delay, maxRenderDelay), 2*p.Interval))
}

// countGap notes an update that follows one from the given number of ticks before.
func (c *clock) countGap(ticks schema.Tick, m schema.Timing) {
	if m.Hold != 0 {
		ticks = min(ticks, schema.Tick(m.Hold))
	}
	if c.arrivals != nil && ticks <= maxGap {
		c.counted[ticks-1]++
	}
}

// usualGap takes in the packet's counts, and returns a gap that few exceed.
func (c *clock) usualGap() int {
	updates := 0
	for _, n := range c.counted {
		updates += n
	}
	gap, longer := 1, float32(0)
	for i := maxGap - 1; i >= 0; i-- {
		if updates > 0 {
			c.gaps[i] += (float32(c.counted[i])/float32(updates) - c.gaps[i]) / gapMemory
		}
		longer += c.gaps[i]
		if longer > uncovered {
			gap = max(gap, i+1)
		}
	}
	clear(c.counted[:])
	return gap
}

// drawn returns the instant to draw: the newest, for a game that never advances.
func (c *clock) drawn(p *conn.Position) codec.Instant {
	if c.render == nil {
		return codec.Instant{Tick: float64(p.Tick), Packet: p.Seq}
	}
	return c.instant
}

func (c *clock) delay() time.Duration {
	if c.render == nil {
		return 0
	}
	return c.render.Delay()
}

// serverTick returns the tick that a packet arriving now should carry.
func (c *clock) serverTick(p *conn.Position) int64 {
	if c.render == nil {
		return int64(p.Tick)
	}
	now, _ := c.render.Now()
	return min(max(int64(c.origin)+int64(now/p.Interval), 0), codec.TickLimit)
}
