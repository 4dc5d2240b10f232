package replicate_test

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

// remembered is for how many ticks views are kept: longer than any packet is delayed.
const remembered = 512

// watcher is one client, and what the model expects of it.
type watcher struct {
	*client
	outlook
	mailbox
	crowdOutlook
	frames

	seat         int
	link         clientutils.LinkConfig
	reliable     bool
	budget       int
	sendRate     float64
	darkUntil    uint64
	skippedUntil uint64 // the game asks for no packet before this tick
	restartedAt  uint64

	served [remembered]servedTick
	ever   map[replicate.Key]uint64 // the last tick in view
	spent  []spending

	picture  view
	ticks    map[replicate.Key]uint64
	notified map[replicate.Key]bool
}

// servedTick is what one tick's packet may say.
type servedTick struct {
	tick    uint64
	view    view
	updates kindCounts // according to Kind.Stats
	crowd   *crowdSource
}

type kindCounts [kindIDs]uint64

type spending struct {
	at   time.Duration
	bits int
}

// servedAt reports false if no packet was asked for at that tick, or too long ago.
func (w *watcher) servedAt(tick uint64) (servedTick, bool) {
	if served := w.served[tick%remembered]; served.tick == tick {
		return served, true
	}
	return servedTick{}, false
}

func (s *sim) newWatcher(seat int) *watcher {
	s.tags++
	w := &watcher{
		seat: seat, outlook: outlook{tag: s.tags, radius: s.profile.radius, margin: pick[float32](s, 0, 3)},
		ever: map[replicate.Key]uint64{}, picture: view{}, ticks: map[replicate.Key]uint64{}, notified: map[replicate.Key]bool{},
	}
	s.chooseTransport(w)
	w.frames = s.newFrames()
	w.client = s.join(replicate.ViewerConfig{Margin: w.margin, Budget: w.budget, SendRate: w.sendRate, Reliable: w.reliable, Tag: w.tag}, w.link)
	s.clients = nil
	rng := clientutils.NewRand(s.rng.Uint64())
	w.down, w.up = clientutils.NewByteLink(w.link, rng), clientutils.NewByteLink(w.link, rng)
	s.listenForEntities(w)
	s.listenForEvents(w)
	s.toggleMembership(w, s.randomGroup())
	w.setCrowds(s.chance(0.5))
	return w
}

// restart begins a new stream to the same replica, with old packets still in flight.
func (s *sim) restart(w *watcher) {
	w.Reset()
	w.restartedAt, w.last, w.reliableDue, w.crowd = s.lastTick(), nil, nil, nil
	w.restarts = append(w.restarts, s.lastTick())
	s.saw["restart"]++
}

func (s *sim) checkNamed(w *watcher, key replicate.Key) {
	if key != 0 && w.ever[key] == 0 {
		s.failf("%v was named, though never in view", key)
	}
}

// checkHanded holds a key that the game is given to naming an entity on the replica.
func (s *sim) checkHanded(w *watcher, key replicate.Key, where string) {
	if key == 0 {
		return
	}
	s.checkNamed(w, key)
	if _, held := w.replica.Sighting(key); !held {
		s.failf("%s names %v, which the replica does not hold", where, key)
	}
	s.saw["key in "+where]++
}

func (s *sim) listenForEntities(w *watcher) {
	enter := func(key replicate.Key, value state) {
		s.checkHanded(w, value.unit.Target, "an entry")
		s.check(!w.notified[key], "%v entered twice", key)
		w.notified[key] = true
		served, _ := w.servedAt(w.replica.Tick())
		if parent := served.view[key].parent; parent != 0 {
			s.check(w.notified[parent], "%v arrived before its parent", key)
			s.saw["child"]++
		}
	}
	change := func(key replicate.Key, value state) {
		s.check(w.notified[key], "%v changed without entering", key)
		s.checkHanded(w, value.unit.Target, "a change")
	}
	leave := func(key replicate.Key, value state, why replicate.Departure) {
		s.checkHanded(w, value.unit.Target, "a departure")
		s.check(w.notified[key], "%v left without entering", key)
		s.check(why != replicate.Destroyed || s.byKey[key] == nil, "%v is not destroyed", key)
		delete(w.notified, key)
		s.saw[why.String()]++
	}
	for _, kind := range s.kinds {
		s.ok(kind.on(w.replica, replicate.Handlers[state]{Enter: enter, Change: change, Leave: leave}))
	}
}

// serve asks for the watcher's packet, checks it and sends it.
func (s *sim) serve(w *watcher) {
	tick := s.lastTick()
	if tick == w.darkUntil {
		s.ok(errors.Join(w.down.SetConfig(w.link), w.up.SetConfig(w.link)))
	}
	w.packet = w.packet[:0]
	if tick < w.skippedUntil || s.profile.seats[w.seat].halfRate && tick%2 == 0 {
		s.saw["unserved tick"]++
		return
	}
	before := s.updatesSent(w)
	w.packet = must(w.AppendPacket(w.packet))
	if outcome, _ := w.Outcome(); outcome == "not due" && w.sendRate != 0 {
		s.saw["tick between packets"]++ // which leaves the view as it was
		return
	}
	want := w.look(s.things, w)
	for key := range want {
		w.ever[key] = tick
	}
	s.lookAtCensus(w)

	if !s.frozen {
		s.paths[w.seat].count(w.Paths())
	}
	updates := s.updatesSent(w)
	for id := range updates {
		updates[id] -= before[id]
	}
	w.served[tick%remembered] = servedTick{tick, want, updates, w.crowd}
	s.trace.served(w, s.kinds)

	s.checkView(w, want)
	stats := w.Stats()
	s.saw["waiting"] += stats.Waiting
	if stats.Throttled {
		s.saw["throttled"]++
	}
	if len(w.packet) > 0 {
		for _, key := range w.Mentioned() {
			s.checkNamed(w, key)
		}
		s.checkSize(w)
		overflowed := w.down.Stats().Overflowed
		w.down.Send(w.packet, s.now)
		s.saw["full queue"] += int(w.down.Stats().Overflowed - overflowed)
	}
}

func (s *sim) updatesSent(w *watcher) (counts kindCounts) {
	for id, kind := range s.kinds {
		counts[id] = kind.Stats(w.Viewer).Updates
	}
	return counts
}

func (s *sim) checkView(w *watcher, want view) {
	got := w.AppendView(nil)
	s.check(len(got) == len(want) && !slices.ContainsFunc(got, func(key replicate.Key) bool { return !want.has(key) }),
		"the view is %v, want %v", got, want)
}

// checkSize holds this tick's packet to the limit and the budget.
func (s *sim) checkSize(w *watcher) {
	size := len(w.packet) + s.cfg.Overhead
	s.check(size <= s.cfg.PacketLimit, "a packet of %d bytes", size)
	w.spent = slices.DeleteFunc(append(w.spent, spending{s.now, 8 * size}), func(e spending) bool { return s.now-e.at > time.Second })
	total := 0
	for _, e := range w.spent {
		total += e.bits
	}
	s.check(w.budget == 0 || total <= w.budget, "%d bits in a second, over %d", total, w.budget)
}

func (s *sim) applyPackets(w *watcher) {
	w.due = w.down.AppendDue(w.due[:0], s.now)
	for _, packet := range w.due {
		before := w.replica.Stats()
		err := w.replica.Apply(packet)
		if errors.Is(err, replicate.ErrStale) {
			s.check(w.replica.Stats() == before, "a refused packet changed the replica")
			s.saw["stale packet"]++
			continue
		}
		s.ok(err)
		served, _ := w.servedAt(w.replica.Tick()) // only an empty packet, repeated, is older
		updates := s.checkPicture(w, served.view)
		s.check(updates == served.updates, "the packet updated %v of each kind, and Kind.Stats counted %v", updates, served.updates)
		s.checkNewCrowds(w, served.crowd)
	}
}

// checkPicture holds every entity to the state of the tick that it claims: this
// packet's, or else the same as before. It counts those that the packet updated.
func (s *sim) checkPicture(w *watcher, sent view) (updates kindCounts) {
	tick, count := w.replica.Tick(), 0
	for id, kind := range s.kinds {
		for key, value := range kind.all(w.replica) {
			count++
			s.checkHanded(w, value.unit.Target, "a newest state")
			seen, _ := w.replica.Sighting(key)
			if last := w.ticks[key]; seen.Tick < last || seen.Tick != last && seen.Tick != tick {
				s.failf("%v went from tick %d to %d", key, last, seen.Tick)
			}
			if seen.Tick == tick {
				w.picture[key], w.ticks[key] = sent[key], tick
				updates[id]++
			}
			want := w.picture[key]
			if !w.notified[want.unit.Target] {
				want.unit.Target = 0
			}
			if got := (sight{value, seen.Reason, seen.Owned, seen.Grouped, want.parent}); got != want || !w.notified[key] {
				s.failf("%v is %+v, want %+v, and announced", key, got, want)
			}
		}
	}
	s.check(count == len(w.notified) && count == w.replica.Len(), "%d entities are held and %d announced", count, len(w.notified))
	if len(w.picture) > count {
		maps.DeleteFunc(w.picture, func(key replicate.Key, _ sight) bool { return !w.notified[key] })
	}
	return updates
}

func (s *sim) receiveAcks(w *watcher) {
	w.due = w.up.AppendDue(w.due[:0], s.now)
	for _, ack := range w.due {
		if err := w.Receive(ack); !errors.Is(err, replicate.ErrStale) {
			s.ok(err)
		}
	}
}

func (w *watcher) converged() bool {
	return w.replica.Tick() > w.restartedAt && len(w.reliableDue) == 0 && maps.EqualFunc(w.picture, w.last, func(a, b sight) bool {
		a.parent = b.parent
		return a == b
	})
}

// busy reports whether the stream has more to do than keep alive.
func (w *watcher) busy() bool {
	return len(w.packet) > 16 || len(w.packet) > 0 && len(w.Mentioned()) > 0 ||
		w.Records() != len(w.last) || w.Stats().EventsQueued > 0 || !w.converged()
}
