package inputschedule

import (
	"math"
	"strconv"
)

// Verdict says what became of a submitted input.
type Verdict uint8

const (
	// Scheduled accepts an input for the current tick or a later one.
	Scheduled Verdict = iota + 1
	// Late accepts an input for a recent tick. It is due at once.
	Late
	// TickClosed refuses an input more than [Config.MaxLate] ticks old.
	TickClosed
	// TooFarAhead refuses an input more than [Config.MaxEarly] ticks ahead.
	TooFarAhead
	// QueueFull refuses an input because [Config.Capacity] others are waiting.
	QueueFull
)

// Accepted reports whether the input was queued.
func (v Verdict) Accepted() bool { return v == Scheduled || v == Late }

// String returns the verdict in lower-case words.
func (v Verdict) String() string {
	switch v {
	case Scheduled:
		return "scheduled"
	case Late:
		return "late"
	case TickClosed:
		return "tick closed"
	case TooFarAhead:
		return "too far ahead"
	case QueueFull:
		return "queue full"
	}
	return "Verdict(" + strconv.Itoa(int(v)) + ")"
}

// Stats counts verdicts.
type Stats struct {
	Accepted    uint64 // inputs queued, late ones included
	Late        uint64 // inputs queued after their tick
	TickClosed  uint64 // inputs refused as too old
	TooFarAhead uint64 // inputs refused as too new
	QueueFull   uint64 // inputs refused for lack of room

	// LastMargin is the named tick minus the current one, saturated, for the
	// last input that fell outside the window. It is zero until one does, and
	// never zero afterwards. A client told this figure can correct its clock.
	LastMargin int64
}

// Rejected returns the number of inputs refused for any reason.
func (s Stats) Rejected() uint64 { return s.TickClosed + s.TooFarAhead + s.QueueFull }

// margin returns tick - current, saturated.
func margin(tick, current uint64) int64 {
	if tick >= current {
		return int64(min(tick-current, math.MaxInt64))
	}
	return -int64(min(current-tick-1, math.MaxInt64)) - 1
}
