package replicate_test

import (
	"cmp"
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
	*simSchema // the client's
	outlook
	mailbox
	crowdOutlook
	frames

	seat, format int
	link         clientutils.LinkConfig
	reliable     bool
	budget       int
	sendRate     float64
	darkUntil    uint64
	skippedUntil uint64 // the game asks for no packet before this tick
	further      bool   // the game asks for further packets
	resetAt      uint64 // the last tick of the previous session

	stream, following *stream           // the server's newest, and the replica's or nil
	session, heard    *session          // likewise
	furtherTicks      map[string]uint64 // of each further packet
	lastFurther       uint64            // the newest of those to reach the replica
	lastServed        uint64
	lastApplied       uint64 // the tick of a packet, while the replica has missed none of its stream
	complete          bool

	served [remembered]servedTick
	ever   map[replicate.Key]uint64 // the last tick in view
	spent  []spending

	picture   view
	ticks     map[replicate.Key]uint64
	notified  map[replicate.Key]bool
	stocks    map[replicate.Key]heldStock
	showings  map[showing]bool
	lifelines map[replicate.Key]*lifeline
	orphaned  map[uint64]view // by tick: views that may be needed after they are no longer remembered
}

// stream lasts until Viewer.Reset or Viewer.Resume.
type stream struct {
	session  *session
	first    uint64 // the first tick served
	lastSent uint64 // the last tick with a packet
}

// servedTick is what one tick's packet may say.
type servedTick struct {
	tick     uint64
	view     view
	updates  kindCounts // according to Kind.Stats
	crowd    *crowdSource
	stream   *stream
	previous uint64 // the tick of the stream's packet before, or 0
	roomy    bool   // the packet had news, and left none waiting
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

// viewAt returns the view of a tick that is remembered, or at which a child was kept waiting.
func (w *watcher) viewAt(tick uint64) view {
	if served, ok := w.servedAt(tick); ok {
		return served.view
	}
	return w.orphaned[tick]
}

func (s *sim) newWatcher(seat int) *watcher {
	s.tags++
	w := &watcher{
		seat: seat, outlook: outlook{tag: s.tags, radius: s.profile.radius, margin: pick[float32](s, 0, 3)},
		ever: map[replicate.Key]uint64{}, picture: view{}, ticks: map[replicate.Key]uint64{}, notified: map[replicate.Key]bool{},
		stocks: map[replicate.Key]heldStock{}, showings: map[showing]bool{}, lifelines: map[replicate.Key]*lifeline{}, furtherTicks: map[string]uint64{},
		orphaned:  map[uint64]view{},
		simSchema: pick(s, s.profile.schemas...), format: cmp.Or(s.profile.seats[seat].format, pick(s, s.profile.formats...)), further: s.chance(0.8),
	}
	w.self = w
	s.chooseTransport(w)
	w.frames = s.newFrames()
	w.client = &client{
		Viewer:  must(s.server.AddViewer(replicate.ViewerConfig{Format: w.format, Margin: w.margin, Budget: w.budget, SendRate: w.sendRate, Reliable: w.reliable, Tag: w.tag})),
		replica: must(replicate.NewReplica(w.schema, replicate.ReplicaConfig{Budget: w.upBudget})),
	}
	s.ok(w.SetEye(w.eye))
	s.connect(w)
	s.beginSession(w)
	if w.downloads != nil {
		s.listenForDownloads(w)
	}
	s.listenForEntities(w)
	s.listenForEvents(w)
	s.toggleMembership(w, s.randomGroup())
	w.setCrowds(s.chance(0.5))
	return w
}

// connect gives a client new links, and loses what was on the old ones.
func (s *sim) connect(w *watcher) {
	rng := clientutils.NewRand(s.rng.Uint64())
	w.down, w.up = clientutils.NewByteLink(w.link, rng), clientutils.NewByteLink(w.upLink(), rng)
}

// upLink has room in format 2 for more than the acknowledgements, or no message would pass.
func (w *watcher) upLink() clientutils.LinkConfig {
	link := w.link
	if w.format == 2 && link.BitsPerSecond != 0 {
		link.BitsPerSecond = max(link.BitsPerSecond, 64_000)
	}
	return link
}

func (s *sim) beginSession(w *watcher) {
	w.session, w.resetAt, w.reliableDue = &session{credit: s.cfg.MessageRate}, s.lastTick(), nil
	w.beginStream()
}

func (w *watcher) beginStream() { w.stream, w.last, w.crowd = &stream{session: w.session}, nil, nil }

// restart begins a new session with the same replica, with old packets still in flight.
func (s *sim) restart(w *watcher) {
	w.session.over = true
	w.Reset()
	s.beginSession(w)
	s.saw["restart"]++
}

// reconnect is restart for a client that has dropped its connection, and emptied its replica.
func (s *sim) reconnect(w *watcher) {
	s.restart(w)
	w.replica.Reset()
	s.follow(w, nil)
	s.connect(w)
	clear(w.picture)
	s.saw["reconnected"]++
}

// resume begins a new stream, on the old links or on new ones.
func (s *sim) resume(w *watcher) {
	s.ok(w.Resume(replicate.ViewerConfig{Reliable: w.reliable}))
	if s.chance(0.5) {
		s.connect(w)
		w.troubledUntil = max(w.troubledUntil, s.now)
	}
	if w.format == 1 {
		s.beginSession(w)
	}
	w.beginStream()
	s.saw["resumed"]++
	if !w.session.idle() {
		s.saw["resumed with messages on their way"]++
	}
}

// follow notes that the replica has left its stream for another, or for none.
func (s *sim) follow(w *watcher, next *stream) {
	old := w.heard
	w.following, w.heard, w.instant, w.complete, w.lastApplied, w.upSpent = next, nil, 0, false, 0, nil
	clear(w.lifelines)
	if next != nil {
		w.heard = next.session
	}
	if old != nil && old != w.heard {
		s.check(old.pending == 0, "%d requests outlast their session", old.pending)
		for _, p := range slices.Concat(old.downloads.open, old.uploads.open) {
			s.check(p.ends[sendingEnd].done && p.ends[receivingEnd].done == p.ends[receivingEnd].begun, "%s %d outlasts its session", p.name, p.n)
		}
	}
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
		seen, _ := w.replica.Sighting(key)
		sent := w.viewAt(seen.Tick)
		if parent := sent[key].parent; parent != 0 && !sent[parent].unknown {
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
		delete(w.stocks, key)
		if w.format == 2 && why != replicate.Disconnected {
			s.markDeparture(w, key, value, why == replicate.Destroyed)
		}
		s.saw[why.String()]++
	}
	for _, kind := range w.kinds.all() {
		s.ok(kind.on(w.replica, replicate.Handlers[state]{Enter: enter, Change: change, Leave: leave}))
	}
}

// serve asks for the watcher's packet, checks it and sends it.
func (s *sim) serve(w *watcher) {
	tick := s.lastTick()
	if tick == w.darkUntil {
		s.ok(errors.Join(w.down.SetConfig(w.link), w.up.SetConfig(w.upLink())))
	}
	w.packet = w.packet[:0]
	if tick < w.skippedUntil || s.profile.seats[w.seat].halfRate && tick%2 == 0 {
		s.saw["unserved tick"]++
		return
	}
	before := s.updatesSent(w)
	w.packet = must(w.AppendPacket(w.packet))
	outcome, _ := w.Outcome()
	if outcome == "not due" && w.sendRate != 0 {
		s.saw["tick between packets"]++ // which leaves the view as it was
		return
	}
	want := w.look(s.things)
	s.noteVisits(w, want)
	s.lookAtCensus(w)

	if !s.frozen {
		s.paths[w.seat].count(w.Paths())
	}
	updates := s.updatesSent(w)
	for id := range updates {
		updates[id] -= before[id]
	}
	stats := w.Stats()
	w.lastServed, w.stream.first = tick, cmp.Or(w.stream.first, tick)
	w.served[tick%remembered] = servedTick{tick, want, updates, w.crowd, w.stream, w.stream.lastSent, outcome == "packet" && stats.Waiting == 0 && updates != kindCounts{}}
	s.trace.served(w, &s.kinds)

	s.checkView(w, want)
	s.saw["waiting"] += stats.Waiting
	if stats.Throttled {
		s.saw["throttled"]++
	}
	if len(w.packet) == 0 {
		return
	}
	for _, key := range w.Mentioned() {
		s.checkNamed(w, key)
	}
	w.stream.lastSent = tick
	s.send(w, w.packet)
	for w.further {
		packet := w.AppendFurther(nil)
		if len(packet) == 0 {
			break
		}
		w.furtherTicks[string(packet)] = tick
		s.trace.bytes(w, "further packet", packet)
		s.send(w, packet)
		s.saw["further packet"]++
	}
}

func (s *sim) noteVisits(w *watcher, want view) {
	tick := s.lastTick()
	for key, seen := range want {
		if seen.visit == nil {
			seen.visit = &visit{first: tick}
			want[key] = seen
			s.countEntry(w, &seen)
		}
		w.ever[key], seen.visit.last = tick, tick
		if seen.version != nil {
			w.showings[showing{seen.version, seen.owned, seen.grouped}] = true
		}
	}
}

func (s *sim) countEntry(w *watcher, seen *sight) {
	for what, so := range map[string]bool{
		"unknown kind": seen.unknown, "for its owner only": seen.thing.ownerOnly, "controlled": seen.controlled,
		"view in another space": w.space != 0 && seen.reason.IsNear(),
	} {
		if so {
			s.saw[what]++
		}
	}
}

// send holds a packet to the limit and the budget, and puts it on the link.
func (s *sim) send(w *watcher, packet []byte) {
	size := len(packet) + s.cfg.Overhead
	s.check(size <= s.cfg.PacketLimit, "a packet of %d bytes", size)
	total := s.spend(&w.spent, 8*size)
	s.check(w.budget == 0 || total <= w.budget, "%d bits in a second, over %d", total, w.budget)
	overflowed := w.down.Stats().Overflowed
	w.down.Send(packet, s.now)
	s.saw["full queue"] += int(w.down.Stats().Overflowed - overflowed)
}

// spend returns the bits of the last second, these included.
func (s *sim) spend(spent *[]spending, bits int) (total int) {
	*spent = slices.DeleteFunc(append(*spent, spending{s.now, bits}), func(e spending) bool { return s.now-e.at > time.Second })
	for _, e := range *spent {
		total += e.bits
	}
	return total
}

func (s *sim) updatesSent(w *watcher) (counts kindCounts) {
	for id, kind := range s.kinds.all() {
		counts[id] = kind.Stats(w.Viewer).Updates
	}
	return counts
}

func (s *sim) checkView(w *watcher, want view) {
	got := w.AppendView(nil)
	s.check(len(got) == len(want) && !slices.ContainsFunc(got, func(key replicate.Key) bool { return !want.has(key) }),
		"the view is %v, want %v", got, want)
}

func (s *sim) applyPackets(w *watcher) {
	w.due = w.down.AppendDue(w.due[:0], s.now)
	for _, packet := range w.due {
		before := w.replica.Stats()
		w.lastFurther = max(w.lastFurther, w.furtherTicks[string(packet)])
		var err error
		if w.timed {
			err = w.replica.ApplyAt(packet, s.now)
		} else {
			err = w.replica.Apply(packet)
		}
		if errors.Is(err, replicate.ErrStale) {
			s.check(w.replica.Stats() == before, "a refused packet changed the replica")
			s.saw["stale packet"]++
			continue
		}
		s.ok(err)
		s.checkPacket(w)
	}
}

// checkPacket checks the replica after a packet.
func (s *sim) checkPacket(w *watcher) {
	served, ok := w.servedAt(w.replica.Tick()) // only an empty packet, repeated, is older
	if ok && served.stream != w.following {
		s.follow(w, served.stream)
	}
	updates := s.checkPicture(w)
	for id := range w.kinds.all() {
		orphans := w.format == 2 && updates[id] < served.updates[id] && w.awaitsParent(served.view)
		s.check(updates[id] == served.updates[id] || orphans, "the packet updated %v of each kind, and Kind.Stats counted %v", updates, served.updates)
		if orphans {
			w.orphaned[served.tick] = served.view
		}
	}
	s.checkNewCrowds(w, served.crowd)
	if w.format == 2 {
		s.checkComplete(w, &served)
	}
	if ok && served.previous == w.lastApplied {
		if w.lastApplied = served.tick; served.roomy {
			s.checkCurrent(w, &served)
		}
	}
}

// awaitsParent reports whether the replica may be keeping an entity in view from the game.
func (w *watcher) awaitsParent(sent view) bool {
	for key, seen := range sent {
		if seen.parent != 0 && !w.notified[key] {
			return true
		}
	}
	return false
}

// checkPicture holds every entity to the state of the tick that it claims: this
// packet's, or else the same as before. It counts those that the packet updated.
func (s *sim) checkPicture(w *watcher) (updates kindCounts) {
	count := 0
	for id, kind := range w.kinds.all() {
		for key, value := range kind.all(w.replica) {
			count++
			s.check(w.notified[key], "an entity is held, and not announced")
			s.checkHanded(w, value.unit.Target, "a newest state")
			if w.replica.Leaving(key) {
				s.check(w.named[key], "%v is slow to leave, and no reliable event named it", key)
				s.markDeparture(w, key, value, false)
				delete(w.stocks, key) // if it comes back, they start afresh
				s.saw["departure after an event"]++
			} else if s.checkEntity(w, key, value) == w.replica.Tick() {
				updates[id]++
			}
		}
	}
	s.check(count == len(w.notified) && count == w.replica.Len(), "%d entities are held and %d announced", count, len(w.notified))
	if len(w.picture) > count {
		maps.DeleteFunc(w.picture, func(key replicate.Key, _ sight) bool { return !w.notified[key] })
	}
	return updates
}

// checkEntity returns the tick of the entity's state.
func (s *sim) checkEntity(w *watcher, key replicate.Key, got state) uint64 {
	seen, _ := w.replica.Sighting(key)
	want, known := w.picture[key]
	if last := w.ticks[key]; seen.Tick != last || !known {
		want = w.viewAt(seen.Tick)[key]
		if adopted := w.format == 2 && !known && want.parent != 0; seen.Tick < last || seen.Tick != w.replica.Tick() && !adopted || want.thing == nil {
			s.failf("%v went from tick %d to %d", key, last, seen.Tick)
		}
		w.picture[key], w.ticks[key] = want, seen.Tick
		if w.format == 2 {
			w.mark(want.thing, mark{state: got, tick: seen.Tick, visit: want.visit, jumps: want.jumps, child: !known && want.thing.wasChild})
		}
		if got.stock != nil {
			s.checkStock(w, key, got.stock, &want, seen.Behind)
		}
	}
	if !w.notified[want.unit.Target] {
		want.unit.Target = 0
	}
	if got.stock = nil; got != want.state || (access{seen.Reason, seen.Owned, seen.Grouped, seen.Controlled}) != want.access {
		s.failf("%v is %+v, %+v, want %+v, %+v", key, got, seen, want.state, want.access)
	}
	return seen.Tick
}

func (s *sim) receiveAcks(w *watcher) {
	w.due = w.up.AppendDue(w.due[:0], s.now)
	for _, ack := range w.due {
		var err error
		if w.timed {
			err = w.ReceiveAt(ack, s.now)
		} else {
			err = w.Receive(ack)
		}
		if !errors.Is(err, replicate.ErrStale) {
			s.ok(err)
		}
	}
}

func (w *watcher) converged() bool {
	if w.following != w.stream || len(w.reliableDue) > 0 || !w.session.idle() || w.format == 2 && !w.complete {
		return false
	}
	known := 0
	for key, want := range w.last {
		if want.unknown {
			continue
		}
		got := w.picture[key]
		if seen, held := w.replica.Sighting(key); !held || seen.Behind || got.state != want.state || got.access != want.access {
			return false
		}
		if want.version != nil && !w.release.sameStock(new(w.stocks[key].stock), want.version.shownTo(&want)) {
			return false
		}
		known++
	}
	return known == len(w.picture)
}

// busy reports whether the stream has more to do than keep alive.
func (w *watcher) busy() bool {
	return len(w.packet) > 16 || len(w.packet) > 0 && len(w.Mentioned()) > 0 ||
		w.Records() != len(w.last) || w.Stats().EventsQueued > 0 || !w.converged()
}
