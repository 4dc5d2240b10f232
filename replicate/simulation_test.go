package replicate_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

var (
	simSeeds = flag.Uint64("sim.seeds", 60, "how many schedules TestSimulation runs")
	simFirst = flag.Uint64("sim.first", 1, "the seed of the first")
	simTicks = flag.Uint64("sim.ticks", 6000, "the length of TestLongSimulation")
)

// remembered is for how many ticks views are kept: longer than any packet is delayed.
const remembered = 128

// sim drives a server, links and replicas through a random schedule, and checks
// the guarantees against the model at every step.
type sim struct {
	*world
	seed       uint64
	rng        *rand.Rand
	cfg        replicate.Config
	population int
	things     []*thing
	byKey      map[replicate.Key]*thing
	watchers   []*watcher
	tags       uint64
	frozen     bool
	saw        map[string]int // how often each situation arose
}

type watcher struct {
	*client
	outlook
	link         clientutils.LinkConfig
	reliable     bool
	budget       int
	darkUntil    uint64
	skippedUntil uint64 // the game asks for no packet before this tick

	views    [remembered]view
	ever     map[replicate.Key]uint64 // the last tick in view
	picture  view
	ticks    map[replicate.Key]uint64
	notified map[replicate.Key]bool
	spent    []spending

	restartedAt         uint64
	notesSent, notesGot int
	inputs, lastInput   uint64
}

type spending struct {
	at   time.Duration
	bits int
}

func (s *sim) check(ok bool, format string, args ...any) {
	if !ok {
		s.t.Helper()
		s.t.Fatalf("seed %d, tick %d: %s\nrepeat with: go test ./replicate -run TestSimulation -sim.first %[1]d -sim.seeds 1",
			s.seed, s.server.Stats().Tick, fmt.Sprintf(format, args...))
	}
}

func (s *sim) ok(err error) {
	if err != nil {
		s.check(false, "%v", err)
	}
}

func newSim(t testing.TB, seed uint64, saw map[string]int) *sim {
	s := &sim{seed: seed, rng: rand.New(rand.NewPCG(seed, 0)), byKey: map[replicate.Key]*thing{}, saw: saw}
	s.population = pick(s, 6, 20, 40)
	s.cfg = replicate.Config{
		TickRate: pick(s, 10.0, 30, 60), Radius: 25, PacketLimit: pick(s, 160, 1200), Overhead: pick(s, 0, 28),
		History: pick(s, 2, 8, 64), EventLimit: 64, FirstEpoch: pick[uint32](s, 0, 1<<32-2),
		Veto: func(v *replicate.Viewer, key replicate.Key) bool { return s.byKey[key].hiddenFrom>>(v.Tag()%8)&1 != 0 },
	}
	s.world = newWorld(t, s.cfg)
	for range s.population {
		s.spawn()
	}
	s.watchers = []*watcher{s.newWatcher(), s.newWatcher()}
	return s
}

func (s *sim) newWatcher() *watcher {
	s.tags++
	w := &watcher{link: s.randomLink(), reliable: s.chance(0.15), budget: s.randomBudget()}
	w.outlook = outlook{tag: s.tags, radius: 25, margin: pick[float32](s, 0, 3)}
	if w.reliable {
		w.link = clientutils.LinkConfig{Latency: w.link.Latency, Jitter: w.link.Jitter}
	}
	w.client = s.join(replicate.ViewerConfig{Margin: w.margin, Budget: w.budget, Reliable: w.reliable, Tag: w.tag}, w.link)
	s.clients = nil
	rng := clientutils.NewRand(s.rng.Uint64())
	w.down, w.up = clientutils.NewByteLink(w.link, rng), clientutils.NewByteLink(w.link, rng)
	w.ever, w.picture, w.ticks, w.notified = map[replicate.Key]uint64{}, view{}, map[replicate.Key]uint64{}, map[replicate.Key]bool{}
	listen(s, w, s.units)
	listen(s, w, s.crates)
	listen(s, w, s.scores)
	s.ok(s.notes.On(w.replica, func(n note) {
		if w.replica.Tick() > w.restartedAt {
			w.notesGot++
			s.check(n.N == w.notesGot%(1<<20), "event %d arrived in place of %d", n.N, w.notesGot)
		}
		s.checkNamed(w, n.About)
	}))
	s.ok(s.sparks.On(w.replica, func(n note) { s.checkNamed(w, n.About) }))
	return w
}

// restart begins a new stream to the same replica, with old packets still in flight.
func (s *sim) restart(w *watcher) {
	w.Reset()
	w.restartedAt, w.notesSent, w.notesGot, w.last = s.server.Stats().Tick, 0, 0, nil
	s.saw["restart"]++
}

func (s *sim) checkNamed(w *watcher, key replicate.Key) {
	s.check(key == 0 || w.ever[key] != 0, "%v was named, though never in view", key)
}

func listen[T any](s *sim, w *watcher, kind *replicate.Kind[T]) {
	s.ok(kind.On(w.replica, replicate.Handlers[T]{
		Enter: func(key replicate.Key, _ T) {
			s.check(!w.notified[key], "%v entered twice", key)
			w.notified[key] = true
			if parent := w.views[w.replica.Tick()%remembered][key].parent; parent != 0 {
				s.check(w.notified[parent], "%v arrived before its parent", key)
				s.saw["child"]++
			}
		},
		Leave: func(key replicate.Key, _ T, why replicate.Departure) {
			s.check(w.notified[key], "%v left without entering", key)
			s.check(why != replicate.Destroyed || s.byKey[key] == nil, "%v is not destroyed", key)
			delete(w.notified, key)
			s.saw[why.String()]++
		},
	}))
}

func (s *sim) step() {
	for _, w := range s.watchers {
		for _, c := range s.moves.AppendDue(nil, w.Viewer) {
			s.check(c.Seq > w.lastInput && c.Input.Fire == (c.Seq%3 == 0), "input %d ran after %d, as %v", c.Seq, w.lastInput, c.Input)
			w.lastInput = c.Seq
			s.saw["input"]++
		}
	}
	if !s.frozen {
		s.move()
		for s.chance(0.55) {
			s.disturbThing()
		}
		if s.chance(0.12) {
			s.disturbWatcher()
		}
		if s.chance(0.15) {
			s.sendEvent()
		}
	}
	s.now += s.interval
	s.server.Tick(s.now)
	for _, w := range s.watchers {
		s.serve(w)
		s.deliver(w)
	}
}

func (s *sim) serve(w *watcher) {
	tick := s.server.Stats().Tick
	if tick == w.darkUntil {
		s.ok(errors.Join(w.down.SetConfig(w.link), w.up.SetConfig(w.link)))
	}
	if w.packet = w.packet[:0]; tick < w.skippedUntil {
		s.saw["unserved tick"]++
		return
	}
	want := w.look(s.things, w)
	w.views[tick%remembered] = want
	for key := range want {
		w.ever[key] = tick
	}
	w.packet = must(w.AppendPacket(w.packet[:0]))
	got := w.AppendView(nil)
	s.check(len(got) == len(want) && !slices.ContainsFunc(got, func(key replicate.Key) bool { return want[key].reason == 0 }),
		"the view is %v, want %v", got, want)
	stats := w.Stats()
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
	size := len(w.packet) + s.cfg.Overhead
	s.check(size <= s.cfg.PacketLimit, "a packet of %d bytes", size)
	w.spent = slices.DeleteFunc(append(w.spent, spending{s.now, 8 * size}), func(e spending) bool { return s.now-e.at > time.Second })
	total := 0
	for _, e := range w.spent {
		total += e.bits
	}
	s.check(w.budget == 0 || total <= w.budget, "%d bits in a second, over %d", total, w.budget)
	w.down.Send(w.packet, s.now)
}

func (s *sim) deliver(w *watcher) {
	w.due = w.down.AppendDue(w.due[:0], s.now)
	for _, packet := range w.due {
		before := w.replica.Stats()
		if err := w.replica.Apply(packet); errors.Is(err, replicate.ErrStale) {
			s.check(w.replica.Stats() == before, "a refused packet changed the replica")
			s.saw["stale packet"]++
		} else {
			s.ok(err)
			s.checkPicture(w)
		}
	}
	w.replica.Advance(s.interval)
	if !s.frozen && w.tag%2 == 0 && w.replica.Tick() != 0 {
		w.inputs++
		s.check(must(s.moves.Send(w.replica, move{Fire: w.inputs%3 == 0})) == w.inputs, "inputs are misnumbered")
	}
	if w.ack = w.replica.AppendAck(w.ack[:0]); len(w.ack) > 0 {
		s.check(len(w.ack)+s.cfg.Overhead <= s.cfg.PacketLimit, "an ack of %d bytes", len(w.ack))
		w.up.Send(w.ack, s.now)
	}
	w.due = w.up.AppendDue(w.due[:0], s.now)
	for _, ack := range w.due {
		if err := w.Receive(ack); !errors.Is(err, replicate.ErrStale) {
			s.ok(err)
		}
	}
}

// checkPicture holds every entity to the state of the tick that it claims: this
// packet's, or else the same as before.
func (s *sim) checkPicture(w *watcher) {
	tick, count := w.replica.Tick(), 0
	examine := func(key replicate.Key, value state) {
		count++
		seen, _ := w.replica.Sighting(key)
		want := w.picture[key]
		if seen.Tick == tick {
			want = w.views[tick%remembered][key]
		} else {
			s.check(seen.Tick == w.ticks[key], "%v went from tick %d to %d", key, w.ticks[key], seen.Tick)
		}
		s.check(seen.Tick >= w.ticks[key], "%v stepped back in time", key)
		if got := (sight{value, seen.Reason, seen.Owned, seen.Grouped, want.parent}); got != want || !w.notified[key] {
			s.check(false, "%v is %+v, want %+v, and announced", key, got, want)
		}
		w.picture[key], w.ticks[key] = want, seen.Tick
	}
	for key, u := range s.units.All(w.replica) {
		examine(key, state{kind: unitKind, unit: u})
	}
	for key, c := range s.crates.All(w.replica) {
		examine(key, state{kind: crateKind, crate: c})
	}
	for key, c := range s.scores.All(w.replica) {
		examine(key, state{kind: scoreKind, score: c})
	}
	s.check(count == len(w.notified) && count == w.replica.Len(), "%d entities are held and %d announced", count, len(w.notified))
	if len(w.picture) > count {
		maps.DeleteFunc(w.picture, func(key replicate.Key, _ sight) bool { return !w.notified[key] })
	}
}

func (w *watcher) converged() bool {
	return w.replica.Tick() > w.restartedAt && w.notesGot == w.notesSent && maps.EqualFunc(w.picture, w.last, func(a, b sight) bool {
		a.parent = b.parent
		return a == b
	})
}

// settle freezes the world, with the links as bad as ever. Every replica must
// become its view, and then cost next to nothing and keep nothing more.
func (s *sim) settle() {
	s.frozen = true
	for ticks, quiet := 0, 0; quiet < 5*int(s.cfg.TickRate); ticks++ {
		s.check(ticks < 200*int(s.cfg.TickRate), "no convergence")
		quiet++
		for _, w := range s.watchers {
			if !w.converged() || len(w.packet) > 16 || len(w.packet) > 0 && len(w.Mentioned()) > 0 ||
				w.Records() != len(w.last) || w.Stats().EventsQueued > 0 {
				quiet = 0
			}
		}
		s.step()
	}
	s.frozen = false
}

// forget drops what the model knows of entities long out of view.
func (s *sim) forget() {
	tick := s.server.Stats().Tick
	for _, w := range s.watchers {
		maps.DeleteFunc(w.ever, func(key replicate.Key, last uint64) bool {
			old := tick-last > 5000
			if old {
				delete(w.ticks, key)
			}
			return old
		})
	}
}

func TestSimulation(t *testing.T) {
	saw := map[string]int{}
	for seed := *simFirst; seed < *simFirst+*simSeeds; seed++ {
		s := newSim(t, seed, saw)
		for range 300 {
			s.step()
		}
		s.settle()
	}
	t.Log(saw)
	if *simSeeds >= 50 {
		for _, what := range []string{"reused slot", "restart", "child", "input", "waiting", "throttled", "unserved tick", "stale packet", "out of view", "destroyed", "disconnected"} {
			require.Positive(t, saw[what], "the schedules never produced: %s", what)
		}
	}
}

func TestLongSimulationKeepsMemoryFlat(t *testing.T) {
	s := newSim(t, *simFirst+2, map[string]int{})
	var heaps []uint64
	for range 10 {
		for i := range *simTicks / 10 {
			if s.step(); i%1000 == 0 {
				s.forget()
			}
		}
		s.settle()
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		heaps = append(heaps, m.HeapAlloc>>10)
	}
	t.Logf("%d ticks; live KiB after each tenth: %v", s.server.Stats().Tick, heaps)
	require.Less(t, slices.Max(heaps[5:]), slices.Max(heaps[:5])+1024)
}
