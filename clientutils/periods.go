package clientutils

import (
	"cmp"
	"math"
	"time"
)

// periods is a random series of spans of time, such as a link's stalls.
type periods struct {
	every, length time.Duration // the means; there are no periods if every is zero
	start, end    time.Duration // the current period or the next, if drawn
	drawn         bool
}

// configure sets the means. The series starts over if they have changed.
func (p *periods) configure(every, length time.Duration) {
	length = cmp.Or(length, 100*time.Millisecond)
	if every != p.every || length != p.length {
		*p = periods{every: every, length: length}
	}
}

func (p *periods) reset() { p.drawn = false }

// endAt returns the end of the period that t is in, or t if it is in none.
func (p *periods) endAt(t time.Duration, rng *Rand) time.Duration {
	if p.every == 0 || t > math.MaxInt64-4*maxLinkDelay { // the next one's end could overflow
		return t
	}
	const mostSkipped = 64 // bounds the work after a long silence
	if !p.drawn || gap(t, p.end) > mostSkipped*float64(p.every+p.length) {
		p.drawAfter(t, rng)
	}
	for p.end <= t {
		p.drawAfter(p.end, rng)
	}
	if p.start <= t {
		return p.end
	}
	return t
}

func (p *periods) drawAfter(t time.Duration, rng *Rand) {
	about := func(mean time.Duration) time.Duration { return (mean+1)/2 + time.Duration(rng.UpTo(uint64(mean))) }
	p.start = t + about(p.every)
	p.end = p.start + about(p.length)
	p.drawn = true
}
