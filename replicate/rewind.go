package replicate

import (
	"iter"
	"math/bits"
)

// Rewind returns an entity as the viewer's client drew it at an instant, usually
// a [Command.Saw]. It repeats [Kind.At] over the updates that this client really
// got, so loss and a tight budget are accounted for. It reports false if the
// entity is gone or the client was not drawing it. Private fields are included,
// and fields outside the schema are as last set.
//
// A client cannot claim an old instant: the tick is held within
// [Config.MaxRewind] of the last one, and if the packet or the update that it
// rests on is too old, the answer is the server's own state at that tick.
func (k *Kind[T]) Rewind(v *Viewer, key Key, at Instant) (value T, ok bool) {
	if v.server == nil {
		return value, false
	}
	if value, ok = k.Value(v.server, key); !ok {
		return value, false
	}
	from, to, progress, ok := v.rewind(key, at)
	if !ok {
		var none T
		return none, false
	}
	draw(k.layout, &value, pose{from, shapeAll}, pose{to, shapeAll}, progress, nil)
	return value, true
}

// Rewound yields [Kind.Rewind] of every entity of this kind that the client was
// drawing, in order of key: the server's copy of [Kind.Drawn].
func (k *Kind[T]) Rewound(v *Viewer, at Instant) iter.Seq2[Key, T] {
	return func(yield func(Key, T) bool) {
		for i := 0; i < len(v.entries); i++ {
			key := v.entries[i].key()
			if value, ok := k.Rewind(v, key, at); ok && !yield(key, value) {
				return
			}
		}
	}
}

func (v *Viewer) rewind(key Key, at Instant) (from, to []uint32, progress float32, ok bool) {
	s, st := v.server, &v.stream
	_, r, known := v.lookUp(key)
	if !known {
		return nil, nil, 0, false
	}
	e := &s.entities[key.Index()]
	t := s.tables[e.kind]
	oldest := max(float64(s.tick)-float64(s.cfg.MaxRewind)/float64(s.cfg.interval()), 1)
	if !(at.Tick <= float64(s.tick)) {
		at.Tick = float64(s.tick)
	}
	at.Tick = max(at.Tick, oldest)
	if at.Packet == 0 || at.Packet > st.base {
		at.Packet = st.base
	}
	age := st.seq - at.Packet
	trusted := age < window-1 && float64(st.tickAt(int(age))) >= oldest
	if !trusted {
		age = st.seq - st.base
	}
	before, after, base := r.around(st, age, at.Tick)
	if before == 0 && after == 0 {
		return nil, nil, 0, false
	}
	if trusted {
		if before == 0 {
			before, after = after, 0
		}
		from, ok = t.stateAt(e, 0, before, s.tick)
	}
	if !ok {
		before = max(uint64(at.Tick), t.rows[e.row].born)
		from, after, base = t.recent(e, before), min(before+1, s.tick), before
	}
	if after <= before || at.Tick <= float64(before) {
		return from, nil, 0, true
	}
	m := t.timing(e, base, r.since, after)
	return from, t.recent(e, after), m.progress(before, after, at.Tick), true
}

// around returns the ticks of the client's updates on either side of a time, or 0,
// leaving out the newest skip packets, and the baseline of the later update.
func (r *record) around(st *stream, skip uint64, at float64) (before, after, base uint64) {
	all, gone := st.byAge(r.sent&st.arrived), st.byAge(r.gone)
	// next returns the tick of the newest update at least so many packets old.
	next := func(from int) (age int, tick uint64) {
		if all<<from == 0 {
			return window, r.settled
		}
		if age = from + bits.LeadingZeros64(all<<from); gone<<age>>63 != 0 {
			return age, 0
		}
		return age, st.tickAt(age)
	}
	age, tick := next(int(skip))
	for float64(tick) > at {
		after = tick
		if age == window {
			return 0, after, 0
		}
		_, base = next(age + int(st.bases[(st.seq-uint64(age))%window]))
		age, tick = next(age + 1)
	}
	return tick, after, base
}
