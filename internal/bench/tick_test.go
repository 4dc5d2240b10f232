package bench

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// server does the work of one stage on its world.
type server interface {
	// tick serves every viewer once, and records the results unless o is nil.
	tick(o *outcome)
}

// A server may also have work between ticks that is not timed, such as playing
// its clients.
type betweenTicks interface{ between() }

// depth is how much of a tick a server does.
type depth int

const (
	toRelevance depth = iota
	toPriority
	toDelta
)

type contender struct {
	name  string
	start func(*world) server
}

type stage struct {
	name       string
	contenders []contender // Earshot first
	// plain is the depth of the plain server that every contender must agree
	// with, on the parts listed.
	plain depth
	parts []part
}

// stages may be appended to by the init function of another file.
var stages = []stage{
	{
		"relevance", []contender{earshotTo(toRelevance), plainTo(toRelevance), {"orb", newOrbServer}},
		toRelevance, []part{partVisible, partEntered, partLeft},
	},
	{
		"priority", []contender{earshotTo(toPriority), plainTo(toPriority)},
		toPriority, []part{partVisible, partEntered, partLeft, partChosen},
	},
	{
		"delta", []contender{earshotTo(toDelta), plainTo(toDelta)},
		toDelta, []part{partVisible, partEntered, partLeft, partChosen, partPlanEntered, partPlanLeft, partPlanHeader},
	},
}

const (
	checkedTicks = ackDelay + 4 // far enough to plan against an acknowledgement
	warmTicks    = history + 8  // far enough to fill every ring
)

// run is a server with a world of its own.
type run struct {
	*world
	server
}

func startRun(c contender, s size) run {
	w := newWorld(s)
	return run{w, c.start(w)}
}

// step moves the world and returns the time that the server's tick took.
func (r run) step(o *outcome) time.Duration {
	r.move()
	if s, ok := r.server.(betweenTicks); ok {
		s.between()
	}
	start := time.Now()
	r.tick(o)
	return time.Since(start)
}

func (r run) skip(ticks int) {
	for range ticks {
		r.step(nil)
	}
}

func (r run) record(ticks int) []outcome {
	outcomes := make([]outcome, ticks)
	for i := range outcomes {
		r.step(&outcomes[i])
	}
	return outcomes
}

// measure times ticks. It reads the clock itself because stopping the
// benchmark's timer around each move would stop the world as well.
func (r run) measure(b *testing.B) {
	b.ReportAllocs()
	runtime.GC()
	var total, best time.Duration
	for b.Loop() {
		took := r.step(nil)
		if total += took; best == 0 || took < best {
			best = took
		}
	}
	b.ReportMetric(float64(total)/float64(b.N), "ns/op")
	b.ReportMetric(float64(best), "best-ns/op")
}

func requireAgreement(t testing.TB, s stage, want, got []outcome) {
	for _, p := range s.parts {
		require.Positive(t, want[len(want)-1][p].Count, "part %d is empty, so agreeing on it shows nothing", p)
		for tick := range want {
			require.Equal(t, want[tick][p], got[tick][p], "part %d differs from plain at tick %d", p, tick)
		}
	}
}

func BenchmarkTick(b *testing.B) {
	for _, s := range stages {
		for _, size := range sizes {
			var want []outcome
			for _, c := range s.contenders {
				b.Run(s.name+"/"+size.name+"/"+c.name, func(b *testing.B) {
					if want == nil {
						want = startRun(plainTo(s.plain), size).record(checkedTicks)
					}
					r := startRun(c, size)
					requireAgreement(b, s, want, r.record(checkedTicks))
					r.skip(warmTicks - checkedTicks)
					r.measure(b)
				})
			}
		}
	}
}

// BenchmarkHeap reports the live heap of each stage's server, without its world.
func BenchmarkHeap(b *testing.B) {
	for _, s := range stages {
		for _, c := range s.contenders {
			b.Run(s.name+"/"+size100k.name+"/"+c.name, func(b *testing.B) {
				for b.Loop() {
					b.ReportMetric(liveMB(c, size100k), "live-MB")
				}
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}

func heapMB() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc) / 1e6
}

func liveMB(c contender, s size) float64 {
	w := newWorld(s)
	before := heapMB()
	r := run{w, c.start(w)}
	r.skip(warmTicks)
	defer runtime.KeepAlive(r)
	return heapMB() - before
}

// smallSizes keep the density of the real ones.
var smallSizes = []size{{"spread", 2500, 20, 0, 512}, {"crowd", 2500, 10, 250, 512}}

func TestContendersAgree(t *testing.T) {
	for _, s := range stages {
		for _, size := range smallSizes {
			want := startRun(plainTo(s.plain), size).record(warmTicks)
			for _, c := range s.contenders {
				t.Run(s.name+"/"+size.name+"/"+c.name, func(t *testing.T) {
					requireAgreement(t, s, want, startRun(c, size).record(warmTicks))
				})
			}
		}
	}
}

func TestSteadyTicksDoNotAllocate(t *testing.T) {
	for _, s := range stages {
		t.Run(s.name, func(t *testing.T) {
			r := startRun(s.contenders[0], size10k)
			r.skip(warmTicks)
			require.Zero(t, testing.AllocsPerRun(50, func() { r.step(nil) }))
		})
	}
}

func TestDeltaAt100kFitsFiftyMegabytes(t *testing.T) {
	require.Less(t, liveMB(earshotTo(toDelta), size100k), 50.0)
}

func TestWorldsKeepTheirShape(t *testing.T) {
	r := startRun(earshotTo(toRelevance), size10k)
	require.InDelta(t, 290, r.record(1)[0][partVisible].Count/r.viewers, 25)

	w := newWorld(smallSizes[1])
	for range 2000 {
		before := slices.Clone(w.pos)
		w.move()
		for i, p := range w.pos {
			inside := min(p.X, p.Z) >= 0 && max(p.X, p.Z) <= w.side
			if i < w.crowded {
				inside = distance2(p, vec{w.side / 2, w.side / 2}) <= (discRadius+0.01)*(discRadius+0.01)
			}
			if step := distance2(p, before[i]); !inside || step < 0.249 || step > 0.251 {
				t.Fatalf("entity %d went from %v to %v", i, before[i], p)
			}
		}
	}
}
