package replicate

import (
	"math"
	"time"

	"github.com/earshot-go/earshot/clientutils"
)

// Instant is a moment as one client drew it. What a client draws depends on the
// time that it draws, and on which packets it had by then.
type Instant struct {
	// Tick is a server tick, with a fraction.
	Tick float64
	// Packet numbers the newest packet that counts. Zero means all so far.
	Packet uint64
}

// instantSteps is how many parts of a tick an instant tells apart on the wire.
const instantSteps = 256

const (
	maxRenderDelay = 250 * time.Millisecond
	maxGap         = 32
	uncovered      = 0.02 // the share of gaps that may outlast the render delay
	gapMemory      = 64   // packets
)

// clock follows the server's time on a replica.
type clock struct {
	render   *clientutils.RenderClock // nil until the first Advance with a packet applied
	arrivals *clientutils.ArrivalMonitor
	origin   uint64 // the tick at which render's time is zero
	instant  Instant

	// How many ticks entities took to get from one update to the next, less one:
	// in this packet, and as shares of recent ones.
	counted [maxGap]int
	gaps    [maxGap]float32
}

// Advance moves the replica's clock on by one frame, and fixes the [Instant] to
// draw. Call it once a frame, after applying that frame's packets. A client that
// never calls it draws the newest states, without interpolation.
func (p *Replica) Advance(dt time.Duration) {
	if p.predictor != nil {
		p.predictor.advance(dt)
	}
	c := &p.clock
	switch {
	case p.seq == 0:
		return
	case c.render == nil:
		c.start(p)
	default:
		c.render.Advance(dt)
	}
	target, _ := c.render.Target()
	tick := min(max(float64(c.origin)+float64(target)/float64(p.interval), 0), 1<<tickBits)
	c.instant = Instant{Tick: math.Floor(tick*instantSteps) / instantSteps, Packet: p.seq}
}

func (c *clock) start(p *Replica) {
	delay := p.cfg.RenderDelay
	if delay == 0 {
		delay = 3 * p.interval
		c.arrivals = clientutils.NewArrivalMonitor(clientutils.ArrivalConfig{MaxDelay: maxRenderDelay})
	}
	c.render, c.origin = clientutils.NewRenderClock(clientutils.RenderClockConfig{Delay: delay, SnapBeyond: max(maxRenderDelay, 4*p.interval)}), p.tick
	c.render.Observe(0)
}

func (c *clock) observe(p *Replica) {
	if c.render == nil {
		return
	}
	stamp := time.Duration(p.tick-c.origin) * p.interval
	c.render.Observe(stamp)
	if c.arrivals == nil {
		return
	}
	now, _ := c.render.Now()
	c.arrivals.Observe(stamp, now)
	arrivals := c.arrivals.Stats()
	delay := time.Duration(c.usualGap())*p.interval + arrivals.Lateness + 2*arrivals.Jitter
	c.render.SlewDelay(max(min(delay, maxRenderDelay), 2*p.interval))
}

// count notes an update that follows one from the given number of ticks before.
func (c *clock) count(ticks uint64, m timing) {
	if m.hold != 0 {
		ticks = min(ticks, uint64(m.hold))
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
		if longer += c.gaps[i]; longer > uncovered {
			gap = max(gap, i+1)
		}
	}
	clear(c.counted[:])
	return gap
}

// Instant returns the moment that [Kind.Drawn] shows. Inputs carry it to the
// server, as [Command.Saw].
func (p *Replica) Instant() Instant {
	if p.clock.render == nil {
		return Instant{Tick: float64(p.tick), Packet: p.seq}
	}
	return p.clock.instant
}

// serverTick returns the tick that a packet arriving now should carry.
func (p *Replica) serverTick() int64 {
	if p.clock.render == nil {
		return int64(p.tick)
	}
	now, _ := p.clock.render.Now()
	return min(max(int64(p.clock.origin)+int64(now/p.interval), 0), 1<<tickBits)
}
