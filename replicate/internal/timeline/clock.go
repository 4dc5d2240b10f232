// Package timeline follows the server's time on a client, and picks the instant to draw.
package timeline

import (
	"math"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

const (
	// maxRenderDelay bounds the delay that follows the link. Packets that are sent
	// far apart raise it, as far as maxSparseDelay.
	maxRenderDelay = 250 * time.Millisecond
	maxSparseDelay = time.Second
	// maxOverrun is how far the drawn instant runs past the newest packet. It cannot
	// come back, so this is the longest that it waits for a server that had stopped.
	maxOverrun = time.Second
)

// Clock follows the server's time on a replica, and picks the instant to draw. Each
// call is given the position of the newest packet.
type Clock struct {
	fixedDelay time.Duration // 0 to follow the link
	started    bool          // by the first advance of a stream

	server   serverTime
	arrivals *clientutils.ArrivalMonitor
	gaps     gapMeter
	lastSeq  codec.Seq // of the last packet observed
	lastTick schema.Tick

	behind  float64       // the render delay, in ticks
	instant codec.Instant // never goes back
}

// NewClock returns a clock that draws so far behind, or with 0 follows the link.
func NewClock(delay time.Duration) Clock { return Clock{fixedDelay: delay} }

// Reset is for a new stream.
func (c *Clock) Reset() { *c = Clock{fixedDelay: c.fixedDelay} }

func (c *Clock) start(p *conn.Position) {
	c.started, c.lastSeq, c.lastTick = true, p.Seq, p.Tick
	c.server = newServerTime(float64(p.Tick), p.Interval)
	c.arrivals = clientutils.NewArrivalMonitor(clientutils.ArrivalConfig{MaxDelay: maxRenderDelay})
	c.behind = 3
	if c.fixedDelay != 0 {
		c.behind = c.server.ticks(c.fixedDelay)
	}
}

// Advance moves on by one frame, and fixes the instant to draw.
func (c *Clock) Advance(dt time.Duration, p *conn.Position) {
	if !c.started {
		c.start(p)
	} else if dt > 0 {
		c.runFrame(c.server.ticks(dt), p)
	}
	tick := min(c.server.now-c.behind, float64(p.Tick)+c.server.ticks(maxOverrun), codec.TickLimit)
	tick = math.Floor(tick*codec.InstantSteps) / codec.InstantSteps
	c.instant = codec.Instant{Tick: max(tick, c.instant.Tick), Packet: p.Seq}
}

// runFrame times only the newest of a frame's packets, as if it came in the frame's
// last tick. The others may have waited for the frame, or have been held up together.
func (c *Clock) runFrame(frame float64, p *conn.Position) {
	afterArrival := min(frame, 1)
	c.server.run(frame - afterArrival)
	if tick := float64(p.Tick); tick > c.server.newest {
		late := min(c.server.observe(tick), c.server.ticks(maxRenderDelay))
		c.arrivals.Observe(0, time.Duration(late*float64(p.Interval))) // only its age is of use
	}
	c.server.run(afterArrival)

	// The server's time and the delay share one allowance, which bounds the drawn speed.
	allowance := float64(frame * maxSlew)
	gain := c.server.slew(allowance)
	if c.fixedDelay == 0 && c.arrivals.Stats().Samples > 0 {
		c.behind += min(max(c.wantedDelay()-c.behind, gain-allowance), gain+allowance)
	}
}

// wantedDelay returns the ticks by which an entity's next update is usually here
// before it is needed.
func (c *Clock) wantedDelay() float64 {
	arrivals := c.arrivals.Stats()
	need := max(float64(c.gaps.usual), c.gaps.spacing) + c.server.ticks(arrivals.Lateness+2*arrivals.Jitter)
	limit := min(max(c.server.ticks(maxRenderDelay), 1.5*c.gaps.spacing), c.server.ticks(maxSparseDelay))
	return max(min(need, limit), 2)
}

// CountGap notes an update that follows one from the given number of ticks before.
func (c *Clock) CountGap(ticks schema.Tick, m schema.Timing) {
	if c.started {
		c.gaps.count(ticks, m)
	}
}

// Observe notes a packet that has just arrived, after CountGap for its updates.
func (c *Clock) Observe(p *conn.Position) {
	if c.started {
		c.gaps.endPacket(float64(p.Tick-c.lastTick) / float64(p.Seq-c.lastSeq))
		c.lastSeq, c.lastTick = p.Seq, p.Tick
	}
}

// Drawn returns the instant to draw: the newest, for a game that never advances.
func (c *Clock) Drawn(p *conn.Position) codec.Instant {
	if !c.started {
		return codec.Instant{Tick: float64(p.Tick), Packet: p.Seq}
	}
	return c.instant
}

// Delay returns how far behind the arriving packets it draws.
func (c *Clock) Delay() time.Duration {
	if c.started && c.fixedDelay != 0 {
		return c.fixedDelay
	}
	return time.Duration(math.Round(c.behind * float64(c.server.interval)))
}

// ServerTick returns the tick that a packet arriving now should carry.
func (c *Clock) ServerTick(p *conn.Position) int64 {
	if !c.started {
		return int64(p.Tick)
	}
	return int64(min(max(c.server.now+c.server.drift, 0), codec.TickLimit))
}
