package bench

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

// These benchmarks ask whether cost follows change and audience, and not the size of the world.

const (
	million = 1_000_000
	// millionSide keeps the density of the other worlds.
	millionSide = 10_240
	// settleTicks is long enough for every history to have passed.
	settleTicks = 2 * replicate.MaxHistory
)

func eachFormat(b *testing.B, run func(b *testing.B, format int)) {
	for _, format := range formats {
		b.Run(fmt.Sprint("format", format), func(b *testing.B) { run(b, format) })
	}
}

type prop struct {
	X, Z   float32
	Health int
}

type blast struct{ Power int }

// stillWorld is a server of entities that lie uniformly in a square, and stay put.
type stillWorld struct {
	side   float32
	rng    *rand.Rand
	schema *replicate.Schema
	props  *replicate.Kind[prop]
	blasts *replicate.Event[blast]
	server *replicate.Server
	now    time.Duration
}

func newStillWorld(format int, side float32) *stillWorld {
	w := &stillWorld{side: side, rng: rand.New(rand.NewPCG(1, 2)), schema: replicate.NewSchema()}
	w.props = replicate.Define(w.schema, "prop",
		replicate.Float("x", func(p *prop) *float32 { return &p.X }, 0, float64(side), step).Axis(replicate.X),
		replicate.Float("z", func(p *prop) *float32 { return &p.Z }, 0, float64(side), step).Axis(replicate.Z),
		replicate.Int("health", func(p *prop) *int { return &p.Health }, 0, 100))
	w.blasts = replicate.DefineEvent(w.schema, "blast", replicate.Unreliable,
		replicate.Int("power", func(b *blast) *int { return &b.Power }, 0, 100))
	w.server = must(replicate.NewServer(w.schema, inFormat(replicate.Config{TickRate: tickRate, Radius: radius}, format)))
	return w
}

func (w *stillWorld) spawn() replicate.Key {
	return must(w.props.Spawn(w.server, prop{w.rng.Float32() * w.side, w.rng.Float32() * w.side, 100}))
}

func (w *stillWorld) tick() time.Duration {
	w.now += time.Second / tickRate
	start := time.Now()
	w.server.Tick(w.now)
	return time.Since(start)
}

// fill spawns entities, and ticks until they have long been still.
func (w *stillWorld) fill(entities int) {
	for range entities {
		w.spawn()
	}
	for range settleTicks {
		w.tick()
	}
}

// eventWorld is a still world whose viewers have real replicas on perfect links.
type eventWorld struct {
	*stillWorld
	keys     []replicate.Key
	viewers  []*replicate.Viewer
	replicas []*replicate.Replica
	ack      []byte
	heard    int
}

func newEventWorld(format int, s size) *eventWorld {
	w := &eventWorld{stillWorld: newStillWorld(format, s.side)}
	for range s.entities {
		w.keys = append(w.keys, w.spawn())
	}
	for i := range s.viewers {
		v := must(w.server.AddViewer(replicate.ViewerConfig{Tag: uint64(i)}))
		check(v.Follow(w.keys[i]))
		replica := must(replicate.NewReplica(w.schema, replicate.ReplicaConfig{}))
		check(w.blasts.On(replica, func(blast) { w.heard++ }))
		w.viewers, w.replicas = append(w.viewers, v), append(w.replicas, replica)
	}
	for range 10 {
		w.deliver()
	}
	return w
}

func (w *eventWorld) deliver() {
	w.tick()
	w.server.Serve(1, func(v *replicate.Viewer, packet []byte) {
		replica := w.replicas[v.Tag()]
		check(replica.Apply(packet))
		w.ack = replica.AppendAck(w.ack[:0])
		check(v.Receive(w.ack))
	})
}

// send times one event to the observers of each of the keys.
func (w *eventWorld) send(keys []replicate.Key) time.Duration {
	start := time.Now()
	for _, key := range keys {
		check(w.blasts.Send(w.server, replicate.ToObservers(key), blast{1}))
	}
	return time.Since(start)
}

// audience counts the observers of the keys by asking every viewer.
func (w *eventWorld) audience(keys []replicate.Key) (n int) {
	for _, v := range w.viewers {
		for _, key := range keys {
			if v.Sees(key) {
				n++
			}
		}
	}
	return n
}

// BenchmarkEvents times sending 1,000 events, each to the observers of one entity,
// among the 2,000 viewers of the 100k world. tick-ns/op is the rest of the server's
// and the replicas' work, where a cost that was only put off would show.
func BenchmarkEvents(b *testing.B) {
	eachFormat(b, func(b *testing.B, format int) {
		w := newEventWorld(format, size100k)
		sources := w.keys[len(w.keys)-1000:]
		var sends, rests []time.Duration
		for b.Loop() {
			sends = append(sends, w.send(sources))
			start := time.Now()
			w.deliver()
			rests = append(rests, time.Since(start))
		}
		require.Equal(b, b.N*w.audience(sources), w.heard)
		reportTimes(b, sends)
		b.ReportMetric(float64(median(rests)), "tick-ns/op")
		b.ReportMetric(float64(w.heard)/float64(b.N*len(sources)), "heard/event")
	})
}

func TestEventsReachExactlyTheirObservers(t *testing.T) {
	for _, format := range formats {
		w := newEventWorld(format, smallSizes[0])
		sources := w.keys[len(w.keys)-100:]
		w.send(sources)
		w.deliver()
		require.Equal(t, w.audience(sources), w.heard)
		require.Positive(t, w.heard)
		require.Less(t, w.heard, len(sources)*len(w.replicas)/2)
	}
}

// BenchmarkStillHeap reports the live heap of a million still entities with three fields.
func BenchmarkStillHeap(b *testing.B) {
	eachFormat(b, func(b *testing.B, format int) {
		for b.Loop() {
			before := heapMB()
			w := newStillWorld(format, millionSide)
			w.fill(million)
			b.ReportMetric(heapMB()-before, "live-MB")
			runtime.KeepAlive(w)
		}
		b.ReportMetric(0, "ns/op")
	})
}

// BenchmarkOneMover times Server.Tick with one mover among a million still entities,
// and in turn with one mover alone. Each has a viewer that follows it.
func BenchmarkOneMover(b *testing.B) {
	eachFormat(b, func(b *testing.B, format int) {
		tickAmong, tickAlone := oneMover(format, million), oneMover(format, 0)
		var among, alone []time.Duration
		for b.Loop() {
			among, alone = append(among, tickAmong()), append(alone, tickAlone())
		}
		reportTimes(b, among)
		b.ReportMetric(float64(median(alone)), "alone-ns/op")
		b.ReportMetric(float64(median(among))/float64(median(alone)), "times-alone")
	})
}

// oneMover returns a function that moves the mover, and times the tick.
func oneMover(format, still int) func() time.Duration {
	w := newStillWorld(format, millionSide)
	key := w.spawn()
	check(must(w.server.AddViewer(replicate.ViewerConfig{})).Follow(key))
	w.fill(still)
	m := mover{x: millionSide / 2, z: millionSide / 2, heading: 1, speed: speed}
	return func() time.Duration {
		m.advance(millionSide)
		check(w.props.Set(w.server, key, prop{float32(m.x), float32(m.z), 100}))
		return w.tick()
	}
}

// BenchmarkGrowth spawns a million entities, a thousand in each tick, and reports the
// worst spawn and the worst tick. Each call counts at its fastest over three worlds,
// which keeps a stall of the library's and drops one of the machine's.
func BenchmarkGrowth(b *testing.B) {
	const perTick, worlds = 1000, 3
	eachFormat(b, func(b *testing.B, format int) {
		spawns, ticks := make(fastest, million), make(fastest, million/perTick)
		for b.Loop() {
			for range worlds {
				w := newStillWorld(format, millionSide)
				for i := range million {
					start := time.Now()
					w.spawn()
					spawns.note(i, time.Since(start))
					if (i+1)%perTick == 0 {
						ticks.note(i/perTick, w.tick())
					}
				}
			}
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(median(spawns)), "median-spawn-ns")
		b.ReportMetric(float64(slices.Max(spawns)), "worst-spawn-ns")
		b.ReportMetric(float64(median(ticks)), "median-tick-ns")
		b.ReportMetric(float64(slices.Max(ticks)), "worst-tick-ns")
	})
}

// fastest holds the least time noted for each of a series of calls.
type fastest []time.Duration

func (f fastest) note(call int, took time.Duration) {
	if f[call] == 0 || took < f[call] {
		f[call] = took
	}
}
