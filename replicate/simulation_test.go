package replicate_test

// The simulation drives a server, links and replicas through a seeded random
// schedule, and checks the guarantees against a model at every step.
//
//	simulation_test.go            the tests and their flags
//	simulation_profile_test.go    the sorts of game that are played
//	simulation_loop_test.go       one tick, and settling down at the end
//	simulation_watcher_test.go    one client: its streams, its packets and its picture
//	simulation_time_test.go       slow frames and slow ticks; inputs and the drawn instant
//	simulation_schema_test.go     the schemas, and their older and newer releases
//	simulation_kinds_test.go      the kinds of entity, behind one interface
//	simulation_lockers_test.go    collections, and the fields that need format 2
//	simulation_relations_test.go  spaces, control, far rates and reading back
//	simulation_events_test.go     who is sent an event, and what arrives
//	simulation_calls_test.go      messages, requests and replies
//	simulation_payloads_test.go   downloads and uploads
//	simulation_timeline_test.go   what format 2 draws, and when
//	simulation_crowds_test.go     what the summaries of crowds may say
//	simulation_secrets_test.go    a twin that differs in what is hidden
//	simulation_trace_test.go      everything observable, to compare two runs
//	simulation_paths_test.go      how often the server's short cuts are taken
//	schedule_test.go              what the game and the links do next
//	model_test.go                 each view, by brute force

import (
	"cmp"
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	simSeeds  = flag.Uint64("sim.seeds", 0, "how many schedules to run, by default 60, or 10 with -short; a costly profile runs a share of them")
	simFirst  = flag.Uint64("sim.first", 1, "the seed of the first")
	simTicks  = flag.Uint64("sim.ticks", 6000, "the length of TestLongSimulation")
	simDigest = flag.Bool("sim.digest", false, "with -v, TestSimulation prints a digest of each schedule, to compare two commits")
)

const (
	defaultSeeds = 60
	shortSeeds   = 10
	// busyTicks is how long a schedule runs before the world freezes.
	busyTicks = 300
)

func askedSeeds() uint64 {
	if testing.Short() {
		return cmp.Or(*simSeeds, shortSeeds)
	}
	return cmp.Or(*simSeeds, defaultSeeds)
}

func TestSimulation(t *testing.T) {
	for _, p := range profiles {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			saw, paths := situations{}, make(pathsBySeat, len(p.seats))
			for seed := range p.seeds(*simFirst, askedSeeds()) {
				t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) { simulate(t, p, seed, saw, paths) })
			}
			t.Log(saw)
			t.Log(paths)
			if askedSeeds() >= defaultSeeds {
				for _, what := range p.produces {
					require.Positive(t, saw[what], "the schedules never produced: %s", what)
				}
				paths.requireShares(t, p.seats)
			}
		})
	}
}

func TestRareSchedules(t *testing.T) {
	for name, rare := range map[string]struct {
		*profile
		seed uint64
	}{
		"small packets fill a short queue":              {wholeProfile, 368},
		"a child of the first view waits for a parent":  {wholeProfile, 1801},
		"an event names a child that has been detached": {mixedProfile, 529},
		"a slow frame follows a freeze":                 {wholeProfile, 5435},
		"a slow frame's inputs overflow their packet":   {roughProfile, 1171},
		"a freeze follows a stall":                      {mixedProfile, 1660},
		"inputs come before a round trip is known":      {roughProfile, 8207},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, rare.profile, rare.seed, situations{}, make(pathsBySeat, len(rare.seats)))
		})
	}
}

func simulate(t *testing.T, p *profile, seed uint64, saw situations, paths pathsBySeat) {
	s := newSim(t, p, seed)
	s.saw, s.paths = saw, paths
	if *simDigest {
		s.trace = newTrace()
	}
	if seed%2 == 0 {
		s.useSetters()
	}
	s.populate()
	for range busyTicks {
		s.step()
	}
	s.settle()
	if *simDigest {
		fmt.Printf("digest %s %d %x\n", p.name, seed, s.trace.digest())
	}
}

func TestSimulationIsTheSameWithoutFastPaths(t *testing.T) {
	for _, p := range profiles {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			if testing.Short() && p.height > 0 {
				t.Skip("too costly for -short")
			}
			fastPaths, slowPaths := make(pathsBySeat, len(p.seats)), make(pathsBySeat, len(p.seats))
			for seed := range p.seeds(*simFirst, askedSeeds()/4) {
				fast, slow := newSim(t, p, seed), newSim(t, p, seed)
				fast.paths, slow.paths = fastPaths, slowPaths
				if seed%2 == 1 {
					fast.useSetters()
				}
				slow.server.DisableFastPaths()
				runInLockstep(fast, slow)
			}
			taken, avoided := fastPaths.total(), slowPaths.total()
			require.Equal(t, pathCounts{ticks: taken.ticks, visits: taken.visits}, avoided, "short cuts that are off")
			if askedSeeds() >= defaultSeeds && p.height > 0 {
				require.Positive(t, min(taken.steady, taken.packed, taken.idle, taken.cachedTicks), "short cuts that are on: %v", taken)
			}
		})
	}
}

// runInLockstep plays one schedule twice, and fails at the first difference.
func runInLockstep(a, b *sim) {
	for _, s := range []*sim{a, b} {
		s.trace = &trace{}
		s.populate()
	}
	const frozenTicks = 80 // long enough for what was moving to go idle
	for i := range busyTicks + frozenTicks {
		a.frozen, b.frozen = i >= busyTicks, i >= busyTicks
		a.step()
		b.step()
		a.ok(a.trace.compare(b.trace))
	}
}

func TestLongSimulationKeepsMemoryFlat(t *testing.T) {
	s := newSim(t, roughProfile, *simFirst+2)
	s.populate()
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
	t.Logf("%d ticks; live KiB after each tenth: %v", s.lastTick(), heaps)
	// The model's own share comes and goes by megabytes. A leak raises both the least and the most.
	early, late := heaps[:5], heaps[5:]
	require.False(t, slices.Min(late) > slices.Min(early)+1024 && slices.Max(late) > slices.Max(early)+1024, "memory has grown")
}
