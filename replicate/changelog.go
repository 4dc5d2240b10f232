package replicate

import "math/bits"

// changeLog records the ticks at which something happened: all of those within
// 64 ticks of the latest, and the one before them. Ticks count from 1.
type changeLog struct {
	last  uint64
	mask  uint64 // bit i stands for the tick last-i
	older uint64 // the latest tick that has left the mask
}

// note records a tick later than any before.
func (c *changeLog) note(tick uint64) {
	gap := tick - c.last
	if gap >= 64 {
		*c = changeLog{last: tick, mask: 1, older: c.last}
		return
	}
	if lost := c.mask >> (64 - gap); lost != 0 {
		c.older = tick - 64 - uint64(bits.TrailingZeros64(lost))
	}
	c.last, c.mask = tick, c.mask<<gap|1
}

// after returns the part of the mask later than tick. It is all that happened
// since, unless tick is before c.older.
func (c *changeLog) after(tick uint64) uint64 {
	if tick >= c.last {
		return 0
	}
	return c.mask & (1<<(c.last-tick) - 1)
}

// quietUntil returns the last tick, up to now, to which nothing has happened
// since tick. It returns tick itself if the log does not reach that far back.
func (c *changeLog) quietUntil(tick, now uint64) uint64 {
	switch {
	case tick >= c.last:
		return now
	case tick < c.older:
		return tick
	}
	return min(now, c.last-uint64(bits.Len64(c.after(tick))))
}

// latest returns the latest recorded tick up to tick, or 0.
func (c *changeLog) latest(tick uint64) uint64 {
	if tick >= c.last {
		return c.last
	}
	if earlier := c.mask >> (c.last - tick); earlier != 0 {
		return tick - uint64(bits.TrailingZeros64(earlier))
	}
	if c.older <= tick {
		return c.older
	}
	return 0
}

func (c *changeLog) countAfter(tick uint64) int { return bits.OnesCount64(c.after(tick)) }
