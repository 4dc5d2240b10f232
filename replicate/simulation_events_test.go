package replicate_test

import (
	"errors"
	"slices"
	"strings"

	"github.com/earshot-go/earshot/replicate"
)

// mailbox holds the events that are on their way to one client.
type mailbox struct {
	reliableDue   []sentEvent       // in order
	unreliableDue map[int]sentEvent // by note.N
}

type sentEvent struct {
	note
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
	return next.look(s.things, w).has(t.key)
}

// sendEvent sends a random event, and checks whose queues it joined.
func (s *sim) sendEvent() {
	s.events++
	to, event := s.randomAudience(), pick(s, s.notes, s.notes, s.sparks)
	n := note{N: s.events % (1 << 20), Text: strings.Repeat("x", pick(s, 0, 0, 5, 300)), About: pick(s, s.things...).key}
	var before []int
	for _, w := range s.watchers {
		before = append(before, w.Stats().EventsQueued)
	}
	err := event.Send(s.server, to.Audience, n)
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
		switch sent := (sentEvent{n, to.subject, s.lastTick()}); {
		case queued == 0:
		case event == s.notes:
			w.reliableDue = append(w.reliableDue, sent)
		default:
			w.unreliableDue[n.N] = sent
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
	w.unreliableDue = map[int]sentEvent{}
	s.ok(s.notes.On(w.replica, func(n note) {
		s.trace.event(w, n)
		s.checkHanded(w, n.About, "an event")
		if w.replica.Tick() <= w.restartedAt {
			return // the end of an earlier stream
		}
		s.check(len(w.reliableDue) > 0, "event %d arrived, and none was due", n.N)
		s.checkArrival(w, n, w.reliableDue[0])
		w.reliableDue = w.reliableDue[1:]
		s.saw["reliable event"]++
	}))
	s.ok(s.sparks.On(w.replica, func(n note) {
		s.trace.event(w, n)
		s.checkHanded(w, n.About, "an event")
		sent, due := w.unreliableDue[n.N]
		s.check(due, "event %d arrived twice, or outside its audience", n.N)
		s.checkArrival(w, n, sent)
		delete(w.unreliableDue, n.N)
		s.saw["unreliable event"]++
	}))
}

func (s *sim) checkArrival(w *watcher, got note, sent sentEvent) {
	s.check(got.N == sent.N, "event %d arrived in place of %d", got.N, sent.N)
	s.check(got.Text == sent.Text && (got.About == sent.About || got.About == 0), "%+v arrived as %+v", sent.note, got)
	if w.inViewSince(sent.About, sent.after) {
		s.check(got.About == sent.About && w.notified[sent.About], "event %d arrived without %v, which it names", got.N, sent.About)
	}
	if w.inViewSince(sent.subject, sent.after) {
		s.check(w.notified[sent.subject], "event %d arrived before its subject %v", got.N, sent.subject)
		s.saw["event after its subject"]++
	}
}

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
