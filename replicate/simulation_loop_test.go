package replicate_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/earshot-go/earshot/replicate"
)

// situations counts how often each situation arose.
type situations map[string]int

// sim is one schedule of one profile.
type sim struct {
	*world
	defined    *simSchema // the server's
	kinds      simKinds   // of that
	profile    *profile
	seed       uint64
	rng        *rand.Rand
	cfg        replicate.Config
	farRates   [kindIDs]farRate
	setters    []*replicate.Setter // to take turns, or none
	sets       int                 // so far
	population int
	frozen     bool // the game changes nothing
	pace       pace

	things   []*thing
	byKey    map[replicate.Key]*thing
	census   census
	watchers []*watcher // by seat
	tags     uint64     // watchers so far
	events   int        // and calls and payloads, sent so far
	insider  *insider   // or nil

	dispatching *watcher // or nil
	unanswered  []*simCall

	saw   situations
	paths pathsBySeat
	trace *trace // or nil
}

// newSim returns a simulation with no entities and no clients; see populate.
func newSim(t testing.TB, p *profile, seed uint64) *sim {
	s := &sim{
		profile: p, seed: seed, rng: rand.New(rand.NewPCG(seed, 0)), byKey: map[replicate.Key]*thing{},
		saw: situations{}, paths: make(pathsBySeat, len(p.seats)),
	}
	s.population = pick(s, p.populations...)
	s.cfg = replicate.Config{
		TickRate: pick(s, p.tickRates...), Radius: p.radius, PacketLimit: pick(s, p.packetLimits...), Overhead: pick(s, 0, 28),
		History: pick(s, p.histories...), EventLimit: pick(s, 4, 64, 64), FirstEpoch: pick[uint32](s, 0, 1<<32-2),
	}
	s.cfg.Format, s.cfg.MessageRate = pick(s, p.formats...), pick[float64](s, 2, 240, 240)
	s.cfg.Crowd = s.randomCrowdConfig()
	if pick(s, p.vetoes...) {
		s.cfg.Veto = func(v *replicate.Viewer, key replicate.Key) bool { return vetoed(s.server.Tag(key), v.Tag()) }
	}
	s.defined, s.kinds = p.schemas[sameRelease], p.schemas[sameRelease].kinds
	s.world = newWorldOf(t, s.defined.game, s.cfg)
	if s.chance(0.25) {
		s.setFarRate(pick(s, p.farKinds...))
	}
	if s.defined.ask != nil {
		s.handleCalls()
		s.handleUploads()
	}
	return s
}

// useSetters has the game set its entities through several setters.
func (s *sim) useSetters() {
	s.setters = []*replicate.Setter{s.server.NewSetter(), s.server.NewSetter(), s.server.NewSetter()}
}

func (s *sim) populate() {
	for range s.population {
		s.spawn()
	}
	for seat := range s.profile.seats {
		s.watchers = append(s.watchers, s.newWatcher(seat))
	}
}

// lastTick returns the number of the last tick.
func (s *sim) lastTick() uint64 { return s.server.Stats().Tick }

func (s *sim) failf(format string, args ...any) {
	s.t.Helper()
	s.t.Fatalf("seed %d, tick %d: %s\nrepeat with: go test ./replicate -run '^%s$' -sim.first %[1]d -sim.seeds 1",
		s.seed, s.lastTick(), fmt.Sprintf(format, args...), strings.TrimSuffix(s.t.Name(), fmt.Sprint("/", s.seed)))
}

func (s *sim) check(ok bool, format string, args ...any) {
	if !ok {
		s.t.Helper()
		s.failf(format, args...)
	}
}

func (s *sim) ok(err error) {
	if err != nil {
		s.t.Helper()
		s.failf("%v", err)
	}
}

// step runs one tick of the game, the server, the links and the clients.
func (s *sim) step() {
	s.trace.beginTick()
	s.waitForServer()
	for _, w := range s.watchers {
		s.runInputs(w)
	}
	s.dispatch()
	if !s.frozen {
		s.play()
	}
	if s.lastTick()%32 == 0 {
		s.checkReadBack()
	}
	s.now += s.interval
	s.server.Tick(s.now)
	s.closeTick()
	s.takeCensus()
	if s.insider != nil {
		s.serveInsider()
	}
	for _, w := range s.watchers {
		s.serve(w)
		s.runFrame(w)
		s.receiveAcks(w)
		s.checkProgress(&w.session.downloads)
		s.checkProgress(&w.session.uploads)
	}
}

// settle freezes the world, with the links as bad as ever. Every replica must
// become its view, and then cost next to nothing and keep nothing more.
func (s *sim) settle() {
	s.frozen = true
	second := int(s.cfg.TickRate)
	const patience = 2000 // seconds: the worst links lose 85% of four packets a second
	// A short message may be lost again and again, unseen by busy. A viewer has nothing
	// new only once all its news is acknowledged.
	idle := map[*watcher]bool{}
	for ticks, quiet := 0, 0; quiet < s.profile.quietSeconds*second || len(idle) < len(s.watchers); ticks++ {
		s.check(ticks < patience*second, "no convergence")
		quiet++
		if slices.ContainsFunc(s.watchers, func(w *watcher) bool { return w.busy() || s.lastTick() < w.darkUntil }) {
			quiet = 0
			clear(idle)
		}
		s.step()
		for _, w := range s.watchers {
			if outcome, _ := w.Outcome(); outcome == "nothing new" {
				idle[w] = true
			}
		}
	}
	for _, w := range s.watchers {
		s.checkSettledCrowds(w)
	}
	s.frozen = false
}

// forget drops what the model knows of entities long out of view, and of
// unreliable events long lost.
func (s *sim) forget() {
	old := func(tick uint64) bool { return s.lastTick()-tick > 5000 }
	for _, w := range s.watchers {
		for key, last := range w.ever {
			if old(last) {
				delete(w.ever, key)
				delete(w.ticks, key)
			}
		}
		maps.DeleteFunc(w.unreliableDue, func(_ int, e sentEvent) bool { return old(e.after) })
	}
}
