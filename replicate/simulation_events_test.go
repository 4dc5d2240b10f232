package replicate_test

import (
	"errors"
	"slices"

	"github.com/earshot-go/earshot/replicate"
)

// mailbox holds the events that are on their way to one client.
type mailbox struct {
	reliableDue   []sentEvent            // in order
	unreliableDue map[int]sentEvent      // by note.N
	named         map[replicate.Key]bool // by a reliable event, in format 2
	undrawn       []drawnEvent
}

type sentEvent struct {
	cargo
	subject replicate.Key // of ToObservers, or zero
	after   uint64        // the last tick before it was sent
}

// audience is a replicate.Audience, and the model of it.
type audience struct {
	replicate.Audience
	name     string
	subject  replicate.Key
	includes func(*watcher) bool
	except   *watcher
}

func (s *sim) randomAudience() audience {
	var a audience
	switch s.rng.IntN(6) {
	case 0, 1:
		to := pick(s, s.watchers...)
		a = audience{Audience: replicate.ToViewer(to.Viewer), name: "viewer"}
		a.includes = func(w *watcher) bool { return w == to }
	case 2:
		group := s.randomGroup()
		a = audience{Audience: replicate.ToGroup(group), name: "group"}
		a.includes = func(w *watcher) bool { return w.joined[group] }
	case 3, 4:
		t := pick(s, s.things...)
		a = audience{Audience: replicate.ToObservers(t.key), name: "observers", subject: t.key}
		a.includes = func(w *watcher) bool { return s.observes(w, t) }
	default:
		a = audience{Audience: replicate.ToAll(), name: "all"}
		a.includes = func(*watcher) bool { return true }
	}
	if s.chance(0.25) {
		a.except = pick(s, s.watchers...)
		a.Audience = a.Except(a.except.Viewer)
	}
	return a
}

// observes models ToObservers: the watcher sees the thing, or will from the next tick.
func (s *sim) observes(w *watcher, t *thing) bool {
	if w.hidesAncestry(t) {
		return false
	}
	if w.last.has(t.key) {
		return true
	}
	next := w.outlook
	return next.look(s.things).has(t.key)
}

// sendEvent sends a random event, and checks whose queues it joined.
func (s *sim) sendEvent() {
	to, event, p := s.randomAudience(), pick(s, s.notes, s.notes, s.sparks), s.randomCargo()
	if s.defined.cargoes != nil && s.chance(0.3) {
		event = nil
	} else {
		p = cargo{note: p.note}
	}
	var before []int
	for _, w := range s.watchers {
		before = append(before, w.Stats().EventsQueued)
	}
	var err error
	if event == nil {
		err = s.defined.cargoes.Send(s.server, to.Audience, p)
	} else {
		err = event.Send(s.server, to.Audience, p.note)
	}
	refused := &replicate.DeliveryError{}
	partial := errors.As(err, &refused)
	s.check(err == nil || errors.Is(err, replicate.ErrTooLarge) || partial && errors.Is(err, replicate.ErrQueueFull), "%v", err)
	s.saw["event refused"] += len(refused.Viewers)

	for i, w := range s.watchers {
		queued := w.Stats().EventsQueued - before[i]
		if err != nil && !partial {
			s.check(queued == 0, "an event that no packet can carry was queued")
			continue
		}
		s.checkAddressed(w, to, queued > 0 || slices.Contains(refused.Viewers, w.Viewer))
		if queued > 0 && event != s.sparks && w.format == 2 {
			w.named[p.About], w.named[to.subject] = true, true
		}
		switch sent := (sentEvent{p, to.subject, s.lastTick()}); {
		case queued == 0, event == nil && w.cargoes == nil:
		case event != s.sparks:
			w.reliableDue = append(w.reliableDue, sent)
		default:
			w.unreliableDue[p.N] = sent
		}
	}
}

func (s *sim) checkAddressed(w *watcher, to audience, addressed bool) {
	switch want := to.includes(w); {
	case w == to.except:
		s.check(!addressed, "an event to %s went to the excepted viewer %d", to.name, w.tag)
		if want {
			s.saw["event not to the excepted"]++
		}
	case want:
		s.check(addressed, "an event to %s %v missed viewer %d", to.name, to.subject, w.tag)
		s.saw["event to "+to.name]++
	default:
		s.check(!addressed, "an event to %s %v went to viewer %d", to.name, to.subject, w.tag)
		s.saw["event not to "+to.name]++
	}
}

func (s *sim) listenForEvents(w *watcher) {
	w.unreliableDue, w.named = map[int]sentEvent{}, map[replicate.Key]bool{}
	s.ok(w.notes.On(w.replica, func(n note) {
		s.hearReliable(w, cargo{note: n})
		w.undrawn = append(w.undrawn, drawnEvent{n.N, w.replica.EventTick()})
	}))
	s.ok(w.sparks.On(w.replica, func(n note) {
		s.trace.event(w, n)
		s.checkHanded(w, n.About, "an event")
		sent, due := w.unreliableDue[n.N]
		s.check(due, "event %d arrived twice, or outside its audience", n.N)
		s.checkArrival(w, cargo{note: n}, sent)
		delete(w.unreliableDue, n.N)
		w.undrawn = append(w.undrawn, drawnEvent{n.N, w.replica.EventTick()})
		s.saw["unreliable event"]++
	}))
	draw := func(n note) { s.drawEvent(w, n) }
	s.ok(errors.Join(w.notes.OnDrawn(w.replica, draw), w.sparks.OnDrawn(w.replica, draw)))
	if w.cargoes != nil {
		s.ok(w.cargoes.On(w.replica, func(p cargo) {
			s.hearReliable(w, p)
			s.saw["event with collections"] += min(len(p.Goods), 1)
		}))
	}
}

func (s *sim) hearReliable(w *watcher, p cargo) {
	s.trace.event(w, p.note)
	s.checkHanded(w, p.About, "an event")
	if w.replica.Tick() <= w.resetAt {
		return // the end of an earlier session
	}
	s.check(len(w.reliableDue) > 0, "event %d arrived, and none was due", p.N)
	s.checkArrival(w, p, w.reliableDue[0])
	w.reliableDue = w.reliableDue[1:]
	s.saw["reliable event"]++
}

func (s *sim) checkArrival(w *watcher, got cargo, sent sentEvent) {
	s.check(got.N == sent.N, "event %d arrived in place of %d", got.N, sent.N)
	s.check(w.release.sameCargo(got, sent.cargo) && (got.About == sent.About || got.About == 0), "%+v arrived as %+v", sent.cargo, got)
	if w.format == 2 {
		tick := sent.after + 1
		s.check(w.replica.EventTick() == tick, "event %d of tick %d arrived as of %d", got.N, tick, w.replica.EventTick())
		s.checkNamedAsOf(w, got.About, sent.About, tick)
		if w.visitingSince(sent.subject, tick) {
			s.checkAsNewAs(w, sent.subject, tick)
			s.saw["event after its subject"]++
		}
		return
	}
	if w.inViewSince(sent.About, sent.after) {
		s.check(got.About == sent.About && w.notified[sent.About], "event %d arrived without %v, which it names", got.N, sent.About)
	}
	if w.inViewSince(sent.subject, sent.after) {
		s.check(w.notified[sent.subject], "event %d arrived before its subject %v", got.N, sent.subject)
		s.saw["event after its subject"]++
	}
}

// visitingSince reports whether an entity of a kind that the client knows has been in
// view on every tick served, from the given one to the last that the replica has heard of.
func (w *watcher) visitingSince(key replicate.Key, tick uint64) bool {
	now, _ := w.servedAt(w.replica.Tick())
	seen, ok := now.view[key]
	return ok && !seen.unknown && seen.visit.first <= tick && tick <= now.tick && seen.visit.last >= w.lastFurther && w.ticksServed(tick)
}

// ticksServed reports whether the model still has every view from a tick on.
func (w *watcher) ticksServed(from uint64) bool { return w.lastServed-from < remembered }

// inViewSince reports whether an entity is known to have been in view on every
// tick after the given one, up to the replica's.
func (w *watcher) inViewSince(key replicate.Key, after uint64) bool {
	for tick := after + 1; tick <= w.replica.Tick(); tick++ {
		if served, _ := w.servedAt(tick); !served.view.has(key) {
			return false
		}
	}
	return true
}
