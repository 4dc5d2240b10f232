package conn

import (
	"cmp"
	"slices"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// slowFrame is the least time that the inputs of one frame must span to excuse them.
const slowFrame = 200 * time.Millisecond

// clockError is the least by which a client's clock must be shown wrong to excuse it.
const clockError = 50 * time.Millisecond

// unknownTrip stands for a round trip that has yet to be measured.
const unknownTrip = time.Second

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

	seq       uint64      // of the last input seen
	clock     int64       // the client's, when it made that
	silence   schema.Tick // the ticks, run or missed, that clock has yet to show
	last      schema.Tick // the tick given to the last input scheduled
	excusedAt schema.Tick // from this tick, for slowest, no input is too late; 0 before the first
}

func madeAt(s codec.Stamp) int64 { return s.Tick - s.Lead }

// arrive prepares for the new inputs in an acknowledgement of the tick acked.
func (t *inputTiming) arrive(stamps []codec.Stamp, acked, current, silence schema.Tick, roundTrip time.Duration) {
	t.current, t.silence = current, t.silence+silence
	t.slowest = t.cfg.Early + schema.TicksIn(cmp.Or(roundTrip, unknownTrip), t.cfg.Interval)
	// A client's first inputs are stamped with no lead.
	if t.excusedAt == 0 || t.clockWasBehind(stamps, acked) || t.fromSlowFrame(stamps) {
		t.excusedAt = current
	}
}

// clockWasBehind reports whether the client's clock has stepped back, or an input is
// too late and the client knew of a much later time straight after making it.
func (t *inputTiming) clockWasBehind(stamps []codec.Stamp, acked schema.Tick) bool {
	slack, next := int64(schema.TicksIn(clockError, t.cfg.Interval)), int64(acked)
	for _, s := range slices.Backward(stamps) {
		if madeAt(s)+slack < t.clock || madeAt(s)+slack < next && t.tooLate(s) {
			return true
		}
		next = madeAt(s)
	}
	return false
}

// fromSlowFrame reports whether the oldest input is too late, and was made in one
// frame with many more. Nothing else shows such a frame if no packet came during it.
// A small packet may hold only the newer half of them.
func (t *inputTiming) fromSlowFrame(stamps []codec.Stamp) bool {
	many := min(int(schema.TicksIn(slowFrame, t.cfg.Interval)), codec.MaxInputs)
	if stamps[0].Seq > t.seq+1 {
		many /= 2
	}
	many = max(many, 2)
	return len(stamps) >= many && madeAt(stamps[0]) == madeAt(stamps[many-1]) && t.tooLate(stamps[0])
}

// tooLate allows for a lead that the client has yet to hear of.
func (t *inputTiming) tooLate(s codec.Stamp) bool {
	return max(s.Tick, madeAt(s)+int64(t.leads.lead))+int64(t.cfg.Late) < int64(t.current)
}

// measure counts an input's delay towards the lead.
func (t *inputTiming) measure(s codec.Stamp) {
	if delay := int64(t.current) - madeAt(s); delay <= int64(t.slowest) {
		t.leads.observe(schema.Tick(max(delay, 0)), uint64(t.current/schema.TicksIn(leadSpan, t.cfg.Interval)))
	}
}

// place returns the tick in which the next input should run, or false to refuse it.
func (t *inputTiming) place(s codec.Stamp) (schema.Tick, bool) {
	// A clock that has crept ahead has merely outrun the server. One that gains more
	// at once than a freeze could explain is at fault.
	leapt := madeAt(s) > max(t.clock+int64(t.silence), int64(t.current))+int64(t.cfg.Late+t.cfg.Early)
	// The inputs of a slow frame may be stamped before the clock has caught up with it.
	unspent := min(max(t.clock+int64(t.silence)-madeAt(s), 0), int64(t.cfg.Late+t.cfg.Early))
	t.seq, t.clock, t.silence = s.Seq, madeAt(s), schema.Tick(unspent)
	if leapt || t.tooLate(s) && t.current > t.excusedAt+t.slowest {
		return 0, false
	}
	earliest := max(int64(t.current)-int64(t.cfg.Late), 0)
	latest := int64(t.current + min(t.leads.longestWait(), t.cfg.Early))
	return max(schema.Tick(min(max(s.Tick, earliest), latest)), t.last), true // inputs run in order
}
