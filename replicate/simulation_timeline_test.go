package replicate_test

// Format 2's one timeline: what is drawn when, how an entity ends, and the first view.

import (
	"slices"

	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// lifeline is what a client has been told of one entity in this stream, oldest first.
type lifeline struct {
	thing *thing
	marks []mark
}

// mark is an update, or a departure and the packet that told of it.
type mark struct {
	state
	tick  uint64
	visit *visit // nil for a departure
	jumps int
	child bool // it may have been kept from the game, with earlier updates, for want of its parent
	final bool // a departure with the entity's last state
}

func (w *watcher) mark(t *thing, m mark) {
	tr := w.lifelines[t.key]
	if tr == nil {
		tr = &lifeline{thing: t}
		w.lifelines[t.key] = tr
	}
	tr.marks = append(tr.marks, m)
}

// markDeparture checks the state with which an entity leaves, unless that has been done.
func (s *sim) markDeparture(w *watcher, key replicate.Key, got state, destroyed bool) {
	tr := w.lifelines[key]
	t, last := tr.thing, &tr.marks[len(tr.marks)-1]
	if last.visit == nil {
		return
	}
	const keptSeconds = 5
	final := destroyed && !t.withheldFrom(w) && float64(w.replica.Tick()-t.died) < keptSeconds*s.cfg.TickRate
	if final {
		want := sight{state: t.exact}
		w.release.adapt(&want.state)
		s.check(got.public() == want.public(), "%v left as %+v, want %+v", key, got, want.state)
		s.check(t.owner != w || got.unit.Ammo == want.unit.Ammo || got.unit.Ammo == 0, "%v left with %d rounds, want %d", key, got.unit.Ammo, want.unit.Ammo)
		s.check(got.stock == nil || !t.version.small || w.release.sameStock(new(got.stock.shownTo(&want)), t.version.shownTo(&want)), "%v left with older collections", key)
		if got.public() != last.public() {
			s.saw["last state in a departure"]++
		}
	}
	w.mark(t, mark{state: got, tick: w.replica.Tick(), jumps: t.jumps, final: final})
}

// checkDrawn checks Kind.Drawn, and Kind.At of that instant and an earlier one.
func (s *sim) checkDrawn(w *watcher) {
	now := w.replica.Instant()
	earlier := replicate.Instant{Tick: now.Tick - float64(s.lastTick()%40)/4}
	drawn := 0
	for _, kind := range w.kinds.all() {
		for key, got := range kind.drawn(w.replica) {
			s.check(w.lifelines[key] != nil, "%v is drawn at %v, and has not entered, or left long ago", key, now.Tick)
			s.checkPose(w, w.lifelines[key], now.Tick, got, true)
			drawn++
		}
	}
	for key, tr := range w.lifelines {
		kind := w.kinds[tr.thing.exact.kind]
		if got, there := kind.at(w.replica, key, now); there {
			drawn--
		} else {
			s.checkPose(w, tr, now.Tick, got, false)
		}
		if s.remembers(w, earlier.Tick) {
			got, there := kind.at(w.replica, key, earlier)
			s.checkPose(w, tr, earlier.Tick, got, there)
		}
		if tr.forget(now.Tick - 12); tr.endedBefore(now.Tick-remembered) && !w.notified[key] {
			delete(w.lifelines, key)
		}
	}
	s.check(drawn == 0, "Kind.Drawn and Kind.At disagree")
}

// draws reports whether an entity that has entered in this stream is being drawn.
func (w *watcher) draws(key replicate.Key) (there bool) {
	if tr := w.lifelines[key]; tr != nil {
		_, there = w.kinds[tr.thing.exact.kind].at(w.replica, key, w.replica.Instant())
	}
	return there
}

// remembers reports whether an instant is within the replica's history.
func (s *sim) remembers(w *watcher, at float64) bool {
	return at > 0 && at >= float64(w.replica.Tick())-float64(s.cfg.History)
}

// forget drops the marks that no later instant needs.
func (tr *lifeline) forget(at float64) {
	for len(tr.marks) > 1 && float64(tr.marks[1].tick+1) < at {
		tr.marks = tr.marks[1:]
	}
}

func (tr *lifeline) endedBefore(at float64) bool {
	last := &tr.marks[len(tr.marks)-1]
	return last.visit == nil && float64(last.tick) < at
}

// checkPose holds an entity to being there from its first update to its last tick, and
// to lying between the updates on either side.
func (s *sim) checkPose(w *watcher, tr *lifeline, at float64, got state, there bool) {
	t, i := tr.thing, len(tr.marks)-1
	for i >= 0 && (tr.marks[i].visit == nil || float64(tr.marks[i].tick) > at) {
		i--
	}
	if j := slices.IndexFunc(tr.marks[i+1:], func(m mark) bool { return m.visit != nil }); j >= 0 && tr.marks[i+1+j].child && at >= float64(t.born) {
		return
	}
	if i < 0 {
		s.check(!there || !s.remembers(w, at), "%v is drawn at %v, outside its life", t.key, at)
		s.saw["not drawn before its birth"]++
		return
	}
	from, to := &tr.marks[i], &tr.marks[min(i+1, len(tr.marks)-1)]
	least, most := from.visit.last+1, to.tick+1
	if to.final {
		least, most = t.died, t.died+1
	}
	if !there && w.mayAwaitParent(tr) {
		return
	}
	if !there {
		s.check(at >= float64(least), "%v is not drawn at %v, though there from %d until %d", t.key, at, from.tick, least)
		s.saw["not drawn after its end"]++
		return
	}
	if to.visit == nil && (s.remembers(w, at) || i+2 == len(tr.marks)) {
		s.check(at < float64(most), "%v is drawn at %v, after its end at %d", t.key, at, most)
		s.saw["drawn after it has left"]++
	}
	if s.remembers(w, at) {
		s.checkBlend(t.key, at, got, from, to)
	}
}

// mayAwaitParent reports whether a child has come back into view since it left, and has
// not entered. While it waits for its parent, its earlier stay is not drawn either.
func (w *watcher) mayAwaitParent(tr *lifeline) bool {
	last := &tr.marks[len(tr.marks)-1]
	return tr.thing.wasChild && last.visit == nil && w.ever[tr.thing.key] > last.tick
}

func (s *sim) checkBlend(key replicate.Key, at float64, got state, from, to *mark) {
	shows := func(m *mark) bool {
		return got.discrete() == m.discrete() && (got.stock == nil || sameRelease.sameStock(got.stock, *m.stock))
	}
	// An update cannot say that a teleport was more than MaxTiming ticks ago.
	mayHaveJumped := from.jumps != to.jumps || to.jumps > 0 && to.tick-from.tick >= schema.MaxTiming
	if early := mayHaveJumped || to.visit == nil; !shows(from) && (!early || !shows(to)) {
		s.failf("%v is drawn at %v as %v, and was %v at %d", key, at, got, from.state, from.tick)
	}
	p, _ := got.position()
	a, _ := from.position()
	b, _ := to.position()
	jumped := from.jumps != to.jumps && from.visit == to.visit
	switch {
	case p == a || p == b:
		if jumped && a != b {
			s.saw["jump drawn"]++
		}
	case jumped || !inBox(p, a, b):
		s.failf("%v is drawn at %v in %v, between %v at %d and %v at %d; jumped: %v", key, at, p, a, from.tick, b, to.tick, jumped)
	default:
		s.saw["blend drawn"]++
	}
}

func inBox(p, a, b field.Point) bool {
	const slack = 1e-4
	between := func(v, a, b float32) bool { return min(a, b)-slack <= v && v <= max(a, b)+slack }
	return between(p.X, a.X, b.X) && between(p.Y, a.Y, b.Y) && between(p.Z, a.Z, b.Z)
}

// checkComplete holds the news that the first view is complete to coming after every
// entity that has been in view from the start, and to standing.
func (s *sim) checkComplete(w *watcher, served *servedTick) {
	was := w.complete
	w.complete = w.replica.Complete()
	s.check(w.complete || !was, "the first view is no longer complete")
	if was || !w.complete {
		return
	}
	for key := range served.view {
		if w.visitingSince(key, served.stream.first) {
			s.check(w.notified[key], "the first view is complete without %v", key)
			s.saw["first view complete"]++
		}
	}
}

// drawnEvent is one that has arrived, and waits to be drawn.
type drawnEvent struct {
	n    int
	tick uint64
}

func (s *sim) drawEvent(w *watcher, n note) {
	e := drawnEvent{n.N, w.replica.EventTick()}
	s.trace.values(w, "drawn event", e)
	s.checkNamed(w, n.About)
	i := slices.Index(w.undrawn, e)
	s.check(i >= 0, "event %d was drawn twice, or at another tick than it arrived with", n.N)
	w.undrawn = slices.Delete(w.undrawn, i, i+1)
	if w.drawing { // or else its stream is ending
		s.check(float64(e.tick) <= w.replica.Instant().Tick, "event %d of tick %d was drawn at %v", n.N, e.tick, w.replica.Instant().Tick)
		s.saw["event drawn"]++
	}
}
