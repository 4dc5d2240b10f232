package conn

import "github.com/earshot-go/earshot/replicate/internal/schema"

// inputCost is what an input takes from a credit that gains inputCost+1 a tick.
const inputCost = 16

// inputCredit keeps a client from speeding itself up. A client makes its inputs by
// real time, so the ticks that a slow server has missed count too.
type inputCredit struct {
	left   uint64
	paid   schema.Tick // the ticks, run and missed, that left has gained from
	missed schema.Tick // the most by which the ticks run have trailed the time
}

// accrue adds the credit up to the tick current, which a server that had kept to
// its rate would call due. At most burst inputs are saved up, and as many again earned
// in one silence, so that a stall does not spend what a freeze will need. It returns
// the ticks, run and missed, since the last call.
func (c *inputCredit) accrue(current, due schema.Tick, burst uint64) schema.Tick {
	if due > current {
		c.missed = max(c.missed, due-current)
	}
	ticks := current + c.missed - c.paid
	if ticks > 0 {
		c.left = min(c.left, burst*inputCost) + min(uint64(ticks), burst)*(inputCost+1)
	}
	c.paid += ticks
	return ticks
}
