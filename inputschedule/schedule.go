package inputschedule

import (
	"cmp"

	"github.com/earshot-go/earshot/internal/ring"
)

const defaultCapacity = 256

// Config sets the window of ticks that an input may name, and bounds the queue.
type Config struct {
	// MaxLate is how many ticks behind the current one an input may be.
	// Zero accepts nothing late.
	MaxLate uint64
	// MaxEarly is how many ticks ahead of the current one an input may be.
	// Zero accepts nothing early.
	MaxEarly uint64
	// Capacity is the most inputs that may wait. The default is 256.
	Capacity int
}

// Schedule queues one client's inputs until their ticks come. It treats every
// submission as a separate input, so drop a transport's duplicates first.
//
// The zero value is a schedule with a zero [Config]. It allocates only when the
// queue is longer than it has been before.
type Schedule[T any] struct {
	cfg     Config
	queue   ring.Ring[entry[T]] // by due, then by arrival
	drained uint64              // the current tick at the last drain that took something
	stats   Stats
}

type entry[T any] struct {
	due   uint64 // where it sorts: never before an input that has already run
	tick  uint64 // what the client named
	input T
}

// New returns an empty schedule. It panics if cfg.Capacity is negative.
func New[T any](cfg Config) *Schedule[T] {
	if cfg.Capacity < 0 {
		panic("inputschedule: Config.Capacity is negative")
	}
	return &Schedule[T]{cfg: cfg}
}

// SetWindow changes [Config.MaxLate] and [Config.MaxEarly] for later
// submissions, say as a client's latency changes. Queued inputs stay.
func (s *Schedule[T]) SetWindow(maxLate, maxEarly uint64) {
	s.cfg.MaxLate, s.cfg.MaxEarly = maxLate, maxEarly
}

// Submit queues input for tick, judged against the server's current tick. A
// refusal changes only the counters. Any tick is safe to pass.
func (s *Schedule[T]) Submit(tick uint64, input T, current uint64) Verdict {
	switch {
	case tick < current && current-tick > s.cfg.MaxLate:
		s.stats.TickClosed++
		s.stats.LastMargin = margin(tick, current)
		return TickClosed
	case tick > current && tick-current > s.cfg.MaxEarly:
		s.stats.TooFarAhead++
		s.stats.LastMargin = margin(tick, current)
		return TooFarAhead
	case s.queue.Len() >= cmp.Or(s.cfg.Capacity, defaultCapacity):
		s.stats.QueueFull++
		return QueueFull
	}
	s.insert(entry[T]{due: max(tick, s.drained), tick: tick, input: input})
	s.stats.Accepted++
	if tick < current {
		s.stats.Late++
		return Late
	}
	return Scheduled
}

// AppendDue removes every input due at or before current and appends them by
// tick, then by arrival. An input for a tick before the last drain that took
// anything sorts as if it had named that drain's tick.
func (s *Schedule[T]) AppendDue(dst []T, current uint64) []T {
	for s.hasDue(current) {
		dst = append(dst, s.pop(current).input)
	}
	return dst
}

// ExecuteDue removes the inputs that [Schedule.AppendDue] would, and returns
// only the last, if there was one.
func (s *Schedule[T]) ExecuteDue(current uint64) (input T, ok bool) {
	for s.hasDue(current) {
		input, ok = s.pop(current).input, true
	}
	return input, ok
}

// Len returns the number of waiting inputs.
func (s *Schedule[T]) Len() int { return s.queue.Len() }

// Stats returns the counters since the schedule was made or last reset.
func (s *Schedule[T]) Stats() Stats { return s.stats }

// Clear forgets the waiting inputs and the last drain, and keeps the counters.
// Call it if the tick count starts again.
func (s *Schedule[T]) Clear() {
	s.queue.Clear()
	s.drained = 0
}

// Reset clears the schedule and its counters, for a seat's next occupant.
func (s *Schedule[T]) Reset() {
	s.Clear()
	s.stats = Stats{}
}

// insert searches from the back, since inputs mostly arrive in order.
func (s *Schedule[T]) insert(e entry[T]) {
	s.queue.Push(e)
	i := s.queue.Len() - 1
	for ; i > 0 && s.queue.At(i-1).due > e.due; i-- {
		*s.queue.At(i) = *s.queue.At(i - 1)
	}
	*s.queue.At(i) = e
}

func (s *Schedule[T]) hasDue(current uint64) bool {
	return s.queue.Len() > 0 && s.queue.At(0).due <= current
}

func (s *Schedule[T]) pop(current uint64) entry[T] {
	s.drained = current
	return s.queue.PopFront()
}
