package world

import (
	"math/bits"

	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// changeLog records the ticks at which something happened: all of those within
// 64 ticks of the latest, and the one before them. Ticks count from 1.
type changeLog struct {
	last  schema.Tick
	mask  uint64      // bit i stands for the tick last-i
	older schema.Tick // the latest tick that has left the mask
}

// note records a tick later than any before.
func (c *changeLog) note(tick schema.Tick) {
	gap := tick - c.last
	if gap >= 64 {
		*c = changeLog{last: tick, mask: 1, older: c.last}
		return
	}
	if lost := c.mask >> (64 - gap); lost != 0 {
		c.older = tick - 64 - schema.Tick(bits.TrailingZeros64(lost))
	}
	c.last, c.mask = tick, c.mask<<gap|1
}

// after returns the part of the mask later than tick. It is all that happened
// since, unless tick is before c.older.
func (c *changeLog) after(tick schema.Tick) uint64 {
	if tick >= c.last {
		return 0
	}
	return c.mask & (1<<(c.last-tick) - 1)
}

// quietUntil returns the last tick, up to now, to which nothing has happened
// since tick. It returns tick itself if the log does not reach that far back.
func (c *changeLog) quietUntil(tick, now schema.Tick) schema.Tick {
	switch {
	case tick >= c.last:
		return now
	case tick < c.older:
		return tick
	}
	return min(now, c.last-schema.Tick(bits.Len64(c.after(tick))))
}

// latest returns the latest recorded tick up to tick, or 0.
func (c *changeLog) latest(tick schema.Tick) schema.Tick {
	if tick >= c.last {
		return c.last
	}
	if earlier := c.mask >> (c.last - tick); earlier != 0 {
		return tick - schema.Tick(bits.TrailingZeros64(earlier))
	}
	if c.older <= tick {
		return c.older
	}
	return 0
}
