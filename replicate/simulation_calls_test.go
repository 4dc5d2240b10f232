package replicate_test

// Messages and requests: once, in order, and answered after the state of their tick.

import (
	"errors"
	"slices"
	"strings"

	"github.com/earshot-go/earshot/replicate"
)

// session is what outlasts Viewer.Resume, and ends with Viewer.Reset.
type session struct {
	over               bool       // on the server
	calls              []*simCall // sent and not dispatched, in order
	replies            []*simCall // answered and not handled, in order
	pending            int        // requests that are not done
	credit             float64    // of Config.MessageRate
	downloads, uploads payloadQueue
}

func (c *session) idle() bool {
	return len(c.calls)+c.pending+len(c.downloads.open)+len(c.uploads.open) == 0
}

// simCall is one message or request.
type simCall struct {
	cargo
	from      *watcher
	session   *session
	request   bool
	acks      int // that the client had sent before it
	neverSent bool
	done      bool

	call       replicate.Call[cargo, cargo]
	dispatched bool
	reply      cargo
	refused    bool
	answered   uint64 // the tick that the answer belongs to
}

func (s *sim) randomCargo() cargo {
	s.events++
	return cargo{
		note{N: s.events % (1 << 20), Text: strings.Repeat("x", pick(s, 0, 0, 5, 300)), About: pick(s, s.things...).key},
		s.rng.Uint64(), dice{s.rng}.goods(pick(s, 0, 0, 1, 3, 60)),
	}
}

// sendCall has a client send a message or a request, in the session that it knows of.
func (s *sim) sendCall(w *watcher) {
	c := &simCall{cargo: s.randomCargo(), from: w, session: w.heard, request: s.chance(0.6), acks: w.acks}
	var err error
	if c.request {
		err = w.ask.Send(w.replica, c.cargo, func(reply cargo, err error) { s.checkOutcome(c, reply, err) })
	} else {
		err = w.tell.Send(w.replica, c.cargo)
	}
	if !s.connected(w, err) {
		return
	}
	if c.session.calls = append(c.session.calls, c); c.request {
		c.session.pending++
	}
}

// connected allows only the error of a client that has yet to get the schema.
func (s *sim) connected(w *watcher, err error) bool {
	if errors.Is(err, replicate.ErrNotConnected) && w.replica.Len() == 0 && !w.replica.Complete() {
		return false
	}
	s.ok(err)
	return true
}

func (s *sim) handleCalls() {
	s.ok(s.defined.tell.Handle(s.server, func(from *replicate.Viewer, got cargo) { s.takeCall(from, got, false) }))
	s.ok(s.defined.ask.Handle(s.server, func(call replicate.Call[cargo, cargo]) {
		c := s.takeCall(call.From, call.Request, true)
		if c.call = call; s.chance(0.7) {
			s.answer(c)
		} else {
			s.unanswered = append(s.unanswered, c)
		}
	}))
}

// dispatch runs the server's handlers, and answers some earlier requests.
func (s *sim) dispatch() {
	for _, w := range s.watchers {
		w.session.credit = min(w.session.credit+s.cfg.MessageRate/s.cfg.TickRate, s.cfg.MessageRate)
		s.dispatching = w
		s.ok(w.Dispatch())
		s.dispatching = nil
	}
	if len(s.unanswered) > 0 && s.chance(0.2) {
		i := s.rng.IntN(len(s.unanswered))
		s.answer(s.unanswered[i])
		s.unanswered = slices.Delete(s.unanswered, i, i+1)
		s.saw["late answer"]++
	}
}

func (s *sim) takeCall(from *replicate.Viewer, got cargo, request bool) *simCall {
	w := s.dispatching
	s.check(w != nil && w.Viewer == from, "call %d came outside its viewer's Dispatch", got.N)
	s.check(len(w.session.calls) > 0, "call %d was dispatched, and none was due", got.N)
	c := w.session.calls[0]
	w.session.calls, c.dispatched = w.session.calls[1:], true
	s.check(c.request == request && got.About == c.About && sameRelease.sameCargo(got, w.release.sent(c.cargo)), "%+v was dispatched as %+v", c.cargo, got)
	s.check(!c.neverSent, "request %d was dispatched, though never sent", c.N)
	w.session.credit--
	s.check(w.session.credit > -1e-6, "call %d is over the rate", c.N)
	if w.session.credit < 1 {
		s.saw["call at the rate's limit"]++
	}
	s.saw["call from the "+w.release.String()+" release"]++
	return c
}

// sent returns a client's cargo as the server should read it.
func (r release) sent(p cargo) cargo {
	if r == olderRelease {
		p.Serial, p.Goods = defaultSerial, slices.Clone(p.Goods)
		for i := range p.Goods {
			p.Goods[i].Runes = nil
		}
	}
	return p
}

// answer changes something of the caller's, as crafting would, and replies or refuses.
func (s *sim) answer(c *simCall) {
	for _, t := range s.things {
		if !s.frozen && (t.owner == c.from || t == c.from.follows) && s.chance(0.5) {
			s.edit(t, t)
		}
	}
	c.reply, c.refused, c.answered = s.randomCargo(), s.chance(0.2), s.lastTick()+1
	var err error
	if c.refused {
		err = c.call.Refuse(c.reply.Text)
	} else {
		err = c.call.Reply(c.reply)
	}
	if c.session.over {
		s.check(errors.Is(err, replicate.ErrNoViewer), "an answer in a stream that has ended gave %v", err)
		return
	}
	s.ok(err)
	c.session.replies = append(c.session.replies, c)
}

func (s *sim) checkOutcome(c *simCall, reply cargo, err error) {
	w := c.from
	s.trace.values(w, "reply", c.N, reply.N, err)
	s.check(!c.done, "request %d was done twice", c.N)
	c.done, c.neverSent = true, errors.Is(err, replicate.ErrNeverSent)
	c.session.pending--
	switch {
	case c.neverSent:
		s.check(c.session.over && !c.dispatched, "request %d was never sent, in a stream that goes on or has dispatched it", c.N)
		s.saw["request never sent"]++
	case errors.Is(err, replicate.ErrOutcomeUnknown):
		s.check(c.session.over && w.acks > c.acks, "request %d has an unknown outcome, in a stream that goes on or has not sent it", c.N)
		s.saw["request's outcome unknown"]++
	default:
		s.checkReply(c, reply, err)
	}
}

func (s *sim) checkReply(c *simCall, reply cargo, err error) {
	w, due := c.from, c.session.replies
	s.check(len(due) > 0 && due[0] == c, "request %d was answered out of turn", c.N)
	c.session.replies = due[1:]
	if refusal := (*replicate.RefusedError)(nil); c.refused {
		s.check(errors.As(err, &refusal) && refusal.Reason == c.reply.Text[:min(len(c.reply.Text), 255)], "request %d was refused as %v", c.N, err)
		s.saw["refusal"]++
	} else {
		s.ok(err)
		s.check(w.release.sameCargo(reply, c.reply), "%+v arrived as %+v", c.reply, reply)
		s.checkHanded(w, reply.About, "a reply")
		s.checkNamedAsOf(w, reply.About, c.reply.About, c.answered)
	}
	now, _ := w.servedAt(w.replica.Tick())
	for key := range now.view {
		if w.ownSince(key, c.answered) {
			s.checkAsNewAs(w, key, c.answered)
			s.saw["reply after its state"]++
		}
	}
}

// ownSince reports whether the client is known to have owned, followed or controlled an
// entity in view from a tick to the last that it has heard of.
func (w *watcher) ownSince(key replicate.Key, from uint64) bool {
	if !w.visitingSince(key, from) {
		return false
	}
	for tick := from; tick <= max(w.replica.Tick(), w.lastFurther); tick++ {
		if served, ok := w.servedAt(tick); ok {
			if seen := served.view[key]; !seen.owned && !seen.followed && !seen.controlled {
				return false
			}
		}
	}
	return true
}

// checkNamedAsOf checks the key in an event or a reply of format 2.
func (s *sim) checkNamedAsOf(w *watcher, got, sent replicate.Key, tick uint64) {
	s.check(got == sent || got == 0, "%v was named in place of %v", got, sent)
	if w.visitingSince(sent, tick) {
		s.check(got == sent, "a message of tick %d arrived without %v, which it names", tick, sent)
		s.checkAsNewAs(w, sent, tick)
		s.saw["message after what it names"]++
	}
}

// checkAsNewAs holds an entity's plain fields, and its collections, to being those of
// the given tick or a later one.
func (s *sim) checkAsNewAs(w *watcher, key replicate.Key, from uint64) {
	now, _ := w.servedAt(w.replica.Tick())
	got, held := w.kinds[now.view[key].kind].get(w.replica, key)
	s.check(held, "a message of tick %d arrived before %v", from, key)
	seen, _ := w.replica.Sighting(key)
	plain, collections := seen.Tick >= from, got.stock == nil
	owned, grouped := seen.Owned, seen.Grouped // without a break, which empties what they show
	for tick := from; tick <= w.replica.Tick(); tick++ {
		if served, ok := w.servedAt(tick); ok {
			owned, grouped = owned && served.view[key].owned, grouped && served.view[key].grouped
		}
	}
	for tick := from; tick <= w.replica.Tick() && (!plain || !collections); tick++ {
		if served, ok := w.servedAt(tick); ok {
			want := served.view[key]
			plain = plain || got.plain() == want.plain()
			want.owned, want.grouped = owned, grouped
			collections = collections || w.release.sameStock(new(got.stock.shownTo(&want)), want.version.shownTo(&want))
		}
	}
	s.check(plain, "a message of tick %d found %v as of tick %d", from, key, seen.Tick)
	s.check(collections, "a message of tick %d found older collections in %v", from, key)
}
