package conn

import (
	"time"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// clockError is the least by which a client's clock must be shown wrong to excuse it.
const clockError = 50 * time.Millisecond

// inputTiming turns a client's stamps into the ticks in which its inputs run.
//
// A stamp is only as good as the client's clock, which is behind after a slow frame
// and ahead after the server has frozen. Neither is a reason to lose an input, or
// to keep one waiting.
type inputTiming struct {
	cfg   *InputConfig
	leads leadEstimator

	current schema.Tick // the tick that the game is working on
	slowest schema.Tick // the longest delay that is not a stall

	clock        int64       // the client's, when it made the last input seen
	last         schema.Tick // the tick given to the last input scheduled
	lenientUntil schema.Tick // up to this tick, no input is too late; 0 before the first
}

func madeAt(s codec.Stamp) int64 { return s.Tick - s.Lead }

// arrive prepares for an acknowledgement of the tick acked, whose newest input is new.
func (t *inputTiming) arrive(newest codec.Stamp, acked, current schema.Tick, roundTrip time.Duration) {
	t.current, t.slowest = current, t.cfg.Early+schema.TicksIn(roundTrip, t.cfg.Interval)
	// The client's clock is wrong if it is behind a packet that the client has, or
	// its own earlier reading. And its first inputs are stamped with no lead.
	clock := madeAt(newest) + int64(schema.TicksIn(clockError, t.cfg.Interval))
	stale, steppedBack := clock < int64(acked), clock < t.clock
	if t.lenientUntil == 0 || steppedBack || stale && t.tooLate(newest) {
		t.lenientUntil = current + t.slowest
	}
}

func (t *inputTiming) tooLate(s codec.Stamp) bool { return s.Tick+int64(t.cfg.Late) < int64(t.current) }

// measure counts an input's delay towards the lead.
func (t *inputTiming) measure(s codec.Stamp) {
	if delay := int64(t.current) - madeAt(s); delay <= int64(t.slowest) {
		t.leads.observe(schema.Tick(max(delay, 0)), uint64(t.current/schema.TicksIn(leadSpan, t.cfg.Interval)))
	}
}

// place returns the tick in which the next input should run, or false to refuse it.
func (t *inputTiming) place(s codec.Stamp) (schema.Tick, bool) {
	// A clock that has crept ahead has merely outrun the server. One that leaps is at fault.
	leapt := madeAt(s) > max(t.clock, int64(t.current))+int64(t.cfg.Early)
	t.clock = madeAt(s)
	if leapt || t.tooLate(s) && t.current > t.lenientUntil {
		return 0, false
	}
	earliest := max(int64(t.current)-int64(t.cfg.Late), 0)
	latest := int64(t.current + min(t.leads.longestWait(), t.cfg.Early))
	return max(schema.Tick(min(max(s.Tick, earliest), latest)), t.last), true // inputs run in order
}
