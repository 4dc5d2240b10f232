package schema

import "time"

// Tick numbers the server's ticks from 1, or counts them. Tick 0 means none.
type Tick uint64

// MaxHistory is the most ticks of states that a baseline may reach back over.
const MaxHistory = 64

// TicksIn returns the whole number of ticks nearest to d, and at least one.
func TicksIn(d, interval time.Duration) Tick { return Tick(max(1, (d+interval/2)/interval)) }

// Timing is what an update says about the ticks before its own. Zero says nothing.
type Timing struct {
	Hold uint8 // the entity stood still until this many ticks ago: unchanged, not unsent
	Jump uint8 // it was teleported this many ticks ago, counting the update's own as 1
}

// MaxTiming is the greatest count in a [Timing].
const MaxTiming = 64

// JumpedWithin reports a teleport in so many ticks, up to the update's own.
func (m Timing) JumpedWithin(ticks Tick) bool { return m.Jump != 0 && Tick(m.Jump) <= ticks }

// Progress returns how far to draw an entity, from 0 to 1, between its updates
// of the ticks from and to, at a time between the two.
func (m Timing) Progress(from, to Tick, at float64) float32 {
	gap := to - from
	if m.JumpedWithin(gap) {
		if at < float64(to+1-Tick(m.Jump)) {
			return 0
		}
		return 1
	}
	if m.Hold != 0 {
		gap = min(gap, Tick(m.Hold))
	}
	return float32(max(0, (at-float64(to-gap))/float64(gap)))
}

// Claim names an entity that a client spawned ahead of the server. The zero Claim is none.
type Claim struct {
	Input   uint16 // the low bits of the number of the input that did
	Ordinal uint8  // which of that input's it was, from 1
}
