package inputschedule

// Held turns a schedule of control states, such as a stick and buttons, into
// the state in force on each tick. A lost input leaves the previous state in
// force, so it neither interrupts a held button nor causes a second press, and
// a late input never replaces one for a later tick.
//
// The zero value starts from the zero T and holds a state for ever.
type Held[T any] struct {
	// Timeout is how many ticks a state may be repeated with nothing new from
	// the client before the zero T replaces it, so that a player who has gone
	// silent stops running. Zero means never.
	Timeout uint64

	state T
	tick  uint64 // the tick that state named
	since uint64 // the tick on which it took effect
}

// AdvanceTo drains s and returns the state in force on the current tick, with the
// one that the last call returned. A button that is down in state and up in
// previous has just been pressed. Call it once a tick.
//
// Of several states due together only the newest shows, so send actions that
// must each count through a second schedule.
func (h *Held[T]) AdvanceTo(s *Schedule[T], current uint64) (state, previous T) {
	previous = h.state
	for s.hasDue(current) {
		if e := s.pop(current); e.tick >= h.tick {
			h.state, h.tick, h.since = e.input, e.tick, current
		}
	}
	if h.Timeout > 0 && current-h.since > h.Timeout {
		var neutral T
		h.state = neutral
	}
	return h.state, previous
}

// Reset forgets the state and keeps Timeout. Call it whenever the schedule is
// cleared or reset.
func (h *Held[T]) Reset() { *h = Held[T]{Timeout: h.Timeout} }
