package replicate_test

// Spaces, control and entities for their owners only, and what the server reads back.

import (
	"errors"
	"slices"

	"github.com/earshot-go/earshot/replicate"
)

// randomSpace favours the one that everything starts in.
func (s *sim) randomSpace() replicate.Space { return pick[replicate.Space](s, 0, 0, 0, 1, 1<<32-1) }

func (s *sim) moveToSpace(t *thing) {
	space := s.randomSpace()
	switch err := s.server.SetSpace(t.key, space); {
	case t.parent == nil:
		s.ok(err)
		t.space = space
	case space != t.root().space:
		s.check(errors.Is(err, replicate.ErrConfig), "a child was moved alone: %v", err)
	default:
		s.ok(err)
	}
}

func (s *sim) passControl(t *thing) {
	to := pick(s, s.watchers...)
	viewer := to.Viewer
	if s.chance(0.3) {
		to, viewer = nil, nil
	}
	if err := s.server.SetController(t.key, viewer); !errors.Is(err, replicate.ErrLimit) {
		s.ok(err)
		if t.controller != nil && to != nil && t.controller != to {
			s.saw["control passed"]++
		}
		t.controller = to
	}
}

// closeTick gives the things what the tick has made of them.
func (s *sim) closeTick() {
	for _, t := range s.things {
		t.space = t.root().space
		if t.born < s.lastTick() && (t.space != t.lastSpace || t.parent != t.lastParent) {
			t.jumps++
		}
		if t.space != t.lastSpace && t.parent != nil && t.parent == t.lastParent {
			s.saw["child taken to a space"]++
		}
		t.lastParent, t.lastSpace, t.wasChild = t.parent, t.space, t.wasChild || t.parent != nil
		t.lastAt, _ = t.exact.position()
	}
}

// checkReadBack compares what the server says of its entities and viewers with the model.
func (s *sim) checkReadBack() {
	viewerOf := func(w *watcher) *replicate.Viewer {
		if !slices.Contains(s.watchers, w) {
			return nil
		}
		return w.Viewer
	}
	count := 0
	for _, kind := range s.kinds.all() {
		var last replicate.Key
		for key, got := range kind.living(s.server) {
			t := s.byKey[key]
			if s.insider.hides(key) {
				continue
			}
			s.check(t != nil && key > last, "%v is yielded out of order, or is not alive", key)
			s.check(got.plain() == t.raw.plain() && (got.stock == nil || sameRelease.sameStock(got.stock, t.version.stock)), "%v reads back as %+v, want %+v", key, got, t.raw)
			r, _ := s.server.Relations(key)
			s.check((t.secret || r.Owner == viewerOf(t.owner)) && r.Controller == viewerOf(t.controller) && r.Group == t.group &&
				r.Space == t.root().space && s.byKey[r.Parent] == t.parent && s.server.Tag(key) == uint64(t.hiddenFrom), "%v has the relations %+v, want %+v", key, r, t)
			last, count = key, count+1
		}
	}
	s.check(count == len(s.things), "%d entities are yielded, of %d", count, len(s.things))
	var tags, want []uint64
	for v := range s.server.Viewers() {
		if v.Tag() != insiderTag {
			tags = append(tags, v.Tag())
		}
	}
	for _, w := range s.watchers {
		want = append(want, w.tag)
	}
	slices.Sort(want)
	s.check(slices.Equal(tags, want), "the viewers are %v, want %v", tags, want)
	s.saw["read back"]++
}

// farRate is what Kind.SetFarRate was given for a kind.
type farRate struct {
	from  float32
	every uint64 // ticks
}

func (s *sim) setFarRate(id kindID) {
	rate := farRate{pick[float32](s, 0, 10), pick[uint64](s, 3, 8)}
	s.ok(s.kinds[id].SetFarRate(s.server, rate.from, s.cfg.TickRate/float64(rate.every)))
	s.farRates[id] = rate
}

// checkCurrent is for a packet that left nothing waiting, on a stream that has lost none.
// The client then has all of its view as of this tick, but for what a far rate holds back,
// and in format 1, children that wait for their parents.
func (s *sim) checkCurrent(w *watcher, served *servedTick) {
	for key, want := range served.view {
		if want.unknown || want.parent != 0 && w.format == 1 {
			continue
		}
		got, held := w.picture[key]
		s.check(held, "%v has not arrived, though there was room", key)
		if want.visit.first == served.tick && want.parent != 0 && served.view[want.parent].visit.first == served.tick {
			s.saw["child with its parent"]++
		}
		if got.plain() == want.plain() && got.access == want.access {
			continue
		}
		far := s.farRates[want.kind]
		s.check(want.distance >= far.from && !want.followed && !want.controlled && served.tick-w.ticks[key] <= far.every,
			"%v is as of tick %d, though there was room at %d", key, w.ticks[key], served.tick)
		s.saw["held back by distance"]++
	}
}
