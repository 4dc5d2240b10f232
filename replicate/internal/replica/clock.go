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
	// maxRenderDelay bounds the delay that follows the link. Packets that are sent
	// far apart raise it, as far as maxSparseDelay.
	maxRenderDelay = 250 * time.Millisecond
	maxSparseDelay = time.Second
	// maxOverrun is how far the drawn instant runs past the newest packet. It cannot
	// come back, so this is the longest that it waits for a server that had stopped.
	maxOverrun = time.Second
)

// clock follows the server's time on a replica, and picks the instant to draw. Each
// call is given the position of the newest packet.
type clock struct {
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

func (c *clock) reset() { *c = clock{fixedDelay: c.fixedDelay} }

func (c *clock) start(p *conn.Position) {
	c.started, c.lastSeq, c.lastTick = true, p.Seq, p.Tick
	c.server = newServerTime(float64(p.Tick), p.Interval)
	c.arrivals = clientutils.NewArrivalMonitor(clientutils.ArrivalConfig{MaxDelay: maxRenderDelay})
	c.behind = 3
	if c.fixedDelay != 0 {
		c.behind = c.server.ticks(c.fixedDelay)
	}
}

// advance moves on by one frame, and fixes the instant to draw.
func (c *clock) advance(dt time.Duration, p *conn.Position) {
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
func (c *clock) runFrame(frame float64, p *conn.Position) {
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
func (c *clock) wantedDelay() float64 {
	arrivals := c.arrivals.Stats()
	need := max(float64(c.gaps.usual), c.gaps.spacing) + c.server.ticks(arrivals.Lateness+2*arrivals.Jitter)
	limit := min(max(c.server.ticks(maxRenderDelay), 1.5*c.gaps.spacing), c.server.ticks(maxSparseDelay))
	return max(min(need, limit), 2)
}

// countGap notes an update that follows one from the given number of ticks before.
func (c *clock) countGap(ticks schema.Tick, m schema.Timing) {
	if c.started {
		c.gaps.count(ticks, m)
	}
}

// observe notes a packet that has just arrived, after countGap for its updates.
func (c *clock) observe(p *conn.Position) {
	if c.started {
		c.gaps.endPacket(float64(p.Tick-c.lastTick) / float64(p.Seq-c.lastSeq))
		c.lastSeq, c.lastTick = p.Seq, p.Tick
	}
}

// drawn returns the instant to draw: the newest, for a game that never advances.
func (c *clock) drawn(p *conn.Position) codec.Instant {
	if !c.started {
		return codec.Instant{Tick: float64(p.Tick), Packet: p.Seq}
	}
	return c.instant
}

func (c *clock) delay() time.Duration {
	if c.started && c.fixedDelay != 0 {
		return c.fixedDelay
	}
	return time.Duration(math.Round(c.behind * float64(c.server.interval)))
}

// serverTick returns the tick that a packet arriving now should carry.
func (c *clock) serverTick(p *conn.Position) int64 {
	if !c.started {
		return int64(p.Tick)
	}
	return int64(min(max(c.server.now+c.server.drift, 0), codec.TickLimit))
}
