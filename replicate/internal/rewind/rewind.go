// Package rewind works out on the server what a client drew, from the packets that
// it is known to have applied.
package rewind

import (
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/mention"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// Told is what one client has been told of one entity.
type Told struct {
	Stream *conn.Stream
	mention.Log
	Since     schema.Tick // from which the viewer has seen it as it does now
	History   schema.Tick // of the stream
	FromBirth bool        // the client draws nothing before an entity's first update
}

// Tween returns the point between two states at which the client drew a living
// entity at an instant, or false if it did not draw it. The instant is a claim,
// and is held within reach ticks of the last.
func (t *Told) Tween(w *world.World, e *world.Entity, at codec.Instant, reach float64) (schema.Tween, bool) {
	st := t.Stream
	oldest := max(float64(w.Tick())-reach, 1)
	tick := clampTick(at.Tick, oldest, float64(w.Tick()))
	newest, trusted := claimedPacket(st, at.Packet, oldest)
	updates := received{st, st.ByAge(t.Sent & st.Arrived()), st.ByAge(t.Gone), t.Settled}.around(newest, tick)
	if updates.before == 0 && (updates.after == 0 || t.FromBirth) {
		return schema.Tween{}, false
	}
	past := entityHistory{w.Table(e.Kind()), e, w.Tick(), t.History, t.Since}
	if trusted {
		if tween, ok := past.between(updates, tick); ok {
			return tween, true
		}
	}
	return past.between(past.ticksAround(tick), tick)
}

// clampTick takes NaN for the newest.
func clampTick(tick, oldest, newest float64) float64 {
	if !(tick <= newest) {
		tick = newest
	}
	return max(tick, oldest)
}

// claimedPacket returns the age of the newest packet that the client says it had.
// If that is from before the tick oldest, it returns the base's instead, and false.
func claimedPacket(st *conn.Stream, claim codec.Seq, oldest float64) (conn.Age, bool) {
	if claim == 0 || claim > st.Base() {
		claim = st.Base()
	}
	if age := st.Last() - claim; age < codec.Window-1 && float64(st.TickOf(claim)) >= oldest {
		return conn.Age(age), true
	}
	return conn.Age(st.Last() - st.Base()), false
}

// bracket is the ticks of a client's updates on either side of a time, and of the
// later one's baseline. Any may be 0 for none.
type bracket struct{ before, after, baseline schema.Tick }

// received is the updates of one entity that a client is known to have applied.
type received struct {
	stream        *conn.Stream
	all, departed conn.AgeSet
	settled       schema.Tick
}

// newestFrom returns the newest update of at least an age: its own age, which is
// conn.NoAge if it has left the window, and its tick, which is 0 for a departure.
func (h received) newestFrom(from conn.Age) (conn.Age, schema.Tick) {
	switch age := h.all.NewestFrom(from); {
	case age >= conn.NoAge:
		return conn.NoAge, h.settled
	case h.departed.Has(age):
		return age, 0
	default:
		return age, h.stream.TickAt(age)
	}
}

// around walks back from the packet of an age until it has passed a time.
func (h received) around(newest conn.Age, at float64) (b bracket) {
	age, tick := h.newestFrom(newest)
	for float64(tick) > at {
		if age == conn.NoAge {
			return bracket{after: tick}
		}
		b.after = tick
		_, b.baseline = h.newestFrom(h.stream.BaseAt(age))
		age, tick = h.newestFrom(age + 1)
	}
	b.before = tick
	return b
}

// entityHistory is the world's memory of one entity.
type entityHistory struct {
	table      *world.Table
	entity     *world.Entity
	now, reach schema.Tick
	since      schema.Tick // from which the viewer has seen it as it does now
}

// ticksAround returns the bracket of a client that was sent every tick.
func (h entityHistory) ticksAround(at float64) bracket {
	before := max(schema.Tick(at), h.table.Born(h.entity))
	return bracket{before, min(before+1, h.now), before}
}

// between draws as a replica does. It fails if the earlier state is forgotten.
func (h entityHistory) between(b bracket, at float64) (schema.Tween, bool) {
	if b.before == 0 {
		b = bracket{before: b.after}
	}
	from, ok := h.table.StateAt(h.entity, 0, b.before, h.now, h.reach)
	tween := schema.Tween{From: schema.Pose{State: from, Shape: schema.AllFields}}
	if ok && b.after > b.before && at > float64(b.before) {
		tween.To = schema.Pose{State: h.table.Ago(h.entity, h.now-b.after), Shape: schema.AllFields}
		tween.Progress = h.table.Timing(h.entity, b.baseline, min(h.since, b.before), b.after).Progress(b.before, b.after, at)
	}
	return tween, ok
}
