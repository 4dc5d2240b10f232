package replicate

// track is one entity on a replica: its recent updates, oldest first, as baselines
// and for drawing. After a departure it lingers until the server builds on that.
type track struct {
	key     Key
	kind    uint8
	visit   uint64 // the last call of Apply that named it
	entered uint64 // the packet that began its present stay; 0 once it has left
	texts   []string

	samples *[maxSamples]sample // a ring
	states  []uint32            // a state for each place in the ring
	width   int
	first   int
	count   int
}

type sample struct {
	seq, tick uint64
	shape     shape // zero for a departure
	timing    timing
}

// maxSamples bounds a track. After push has pruned it, all but the oldest are
// either after the base or within the history.
const maxSamples = max(window, MaxHistory) + 1

func (t *track) place(i int) int {
	if i += t.first; i >= maxSamples {
		return i - maxSamples
	}
	return i
}

func (t *track) at(i int) *sample { return &t.samples[t.place(i)] }

func (t *track) state(i int) []uint32 { return t.states[t.place(i)*t.width:][:t.width] }

func (t *track) pose(i int) pose { return pose{t.state(i), t.at(i).shape} }

// upTo returns the newest sample, from the one numbered from backwards, that came
// in the packet seq or an earlier one, or -1.
func (t *track) upTo(seq uint64, from int) int {
	for from >= 0 && t.at(from).seq > seq {
		from--
	}
	return from
}

// heldAt reports whether the entity was held once the packet seq had been applied.
func (t *track) heldAt(seq uint64) bool {
	if t.entered != 0 && t.entered <= seq {
		return true
	}
	i := t.upTo(seq, t.count-1)
	return i >= 0 && t.at(i).shape != 0
}

// push adds a sample, and drops those that no packet or picture can need again.
func (t *track) push(s sample, state []uint32, base, history uint64) {
	for t.count > 1 && t.at(1).seq <= base && t.at(1).tick+history <= s.tick {
		t.first, t.count = t.place(1), t.count-1
	}
	*t.at(t.count) = s
	copy(t.state(t.count), state)
	t.count++
}

// poses returns what to draw at an instant: two states and how far between them.
func (t *track) poses(at Instant) (from, to pose, progress float32, ok bool) {
	newest := t.upTo(at.Packet, t.count-1)
	if newest < 0 || t.at(newest).shape == 0 {
		return from, to, 0, false
	}
	i := newest
	for i > 0 && float64(t.at(i).tick) > at.Tick && t.at(i-1).shape != 0 {
		i--
	}
	if i == newest || float64(t.at(i).tick) > at.Tick {
		return t.pose(i), to, 0, true
	}
	next := t.at(i + 1)
	return t.pose(i), t.pose(i + 1), next.timing.progress(t.at(i).tick, next.tick, at.Tick), true
}
