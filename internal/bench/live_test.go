package bench

import (
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

var (
	timedTicks  = flag.Int("ticks", 100, "how many ticks BenchmarkLive times, after its warm-up")
	liveWorkers = flag.Int("workers", 1, "how many goroutines set the entities and serve the viewers in BenchmarkLive")
)

const (
	liveWarmTicks = 100
	tightBudget   = 64_000
)

// sizeThrong is a square whose diagonal is shorter than the radius.
var sizeThrong = size{"1k", 1000, 1000, 0, 70}

// workload is a world of movers, served in one format.
type workload struct {
	name           string
	size           size
	budget, format int
}

func (w workload) String() string {
	return fmt.Sprintf("%s/%s/format%d", w.name, w.size.name, w.format)
}

// workloads lists live and tight at each of the sizes, and then the throng.
func workloads(throng size, sizes ...size) (all []workload) {
	add := func(name string, s size, budget int) {
		for _, format := range formats {
			all = append(all, workload{name, s, budget, format})
		}
	}
	for _, s := range sizes {
		add("live", s, 0)
		add("tight", s, tightBudget)
	}
	add("throng", throng, 0)
	return all
}

// datagram is a packet for a viewer, or an acknowledgement from it.
type datagram struct {
	Viewer int
	Bytes  []byte
}

// liveServer is the server's side of a workload.
type liveServer struct {
	world   *movers
	schema  *replicate.Schema
	bodies  *replicate.Kind[body]
	server  *replicate.Server
	keys    []replicate.Key
	viewers []*replicate.Viewer
	set     func()
	ticks   int
	packets []datagram // of the last tick
}

func newLiveServer(w workload) *liveServer {
	s := &liveServer{world: newMovers(w.size), packets: make([]datagram, 0, w.size.viewers)}
	s.schema, s.bodies = bodySchema(w.size.side)
	s.server = must(replicate.NewServer(s.schema, inFormat(replicate.Config{TickRate: tickRate, Radius: radius}, w.format)))
	for _, state := range s.world.states {
		s.keys = append(s.keys, must(s.bodies.Spawn(s.server, state)))
	}
	for i := range w.size.viewers {
		v := must(s.server.AddViewer(replicate.ViewerConfig{Budget: w.budget, Tag: uint64(i)}))
		check(v.Follow(s.keys[i]))
		s.viewers = append(s.viewers, v)
	}
	s.set = newSetAll(s, *liveWorkers)
	return s
}

// tick is all that is timed.
func (s *liveServer) tick(acks []datagram) {
	for _, ack := range acks {
		checkUnlessStale(s.viewers[ack.Viewer].Receive(ack.Bytes))
	}
	s.set()
	s.ticks++
	s.server.Tick(time.Duration(s.ticks) * time.Second / tickRate)
	s.packets = s.packets[:0]
	s.server.Serve(*liveWorkers, s.send)
}

func (s *liveServer) setAll() {
	for i, key := range s.keys {
		check(s.bodies.Set(s.server, key, s.world.states[i]))
	}
}

func (s *liveServer) send(v *replicate.Viewer, packet []byte) {
	s.packets = append(s.packets, datagram{int(v.Tag()), packet})
}

func checkUnlessStale(err error) {
	if err != nil && !errors.Is(err, replicate.ErrStale) {
		panic(err)
	}
}

// checksum covers the last tick's packets.
func (s *liveServer) checksum() (sum uint32) {
	for _, p := range s.packets {
		sum = crc32.Update(sum+uint32(p.Viewer), crc32.IEEETable, p.Bytes)
	}
	return sum
}

// totals sums the viewers' statistics, and takes the longest wait of any.
func totals(viewers []*replicate.Viewer) (sum replicate.ViewerStats) {
	for _, viewer := range viewers {
		v := viewer.Stats()
		sum.Bits += v.Bits
		sum.Updates += v.Updates
		sum.Arrived += v.Arrived
		sum.Lost += v.Lost
		sum.InView += v.InView
		sum.Waiting += v.Waiting
		sum.LongestWait = max(sum.LongestWait, v.LongestWait)
	}
	return sum
}

// liveResult describes the ticks of a second run that follow its warm-up.
type liveResult struct {
	times         []time.Duration
	allocs, bytes uint64
	waiting       int // summed over ticks and viewers
	before, after replicate.ViewerStats
}

var errDiverged = errors.New("the server's packets differ from those of the first run")

// secondRun feeds a first run's acknowledgements to a fresh server, and times it.
func secondRun(w workload, first firstRun) (r liveResult, err error) {
	s := newLiveServer(w)
	r.times = make([]time.Duration, 0, len(first))
	var before, after runtime.MemStats
	for i, recorded := range first {
		if i == liveWarmTicks {
			r.before = totals(s.viewers)
			runtime.GC()
			runtime.ReadMemStats(&before)
		}
		s.world.move()
		if i < liveWarmTicks {
			s.tick(recorded.Acks)
		} else {
			r.times = append(r.times, s.timedTick(recorded.Acks))
			r.waiting += totals(s.viewers).Waiting
		}
		if s.checksum() != recorded.Checksum {
			return r, fmt.Errorf("tick %d: %w", s.ticks, errDiverged)
		}
	}
	runtime.ReadMemStats(&after)
	r.allocs, r.bytes, r.after = after.Mallocs-before.Mallocs, after.TotalAlloc-before.TotalAlloc, totals(s.viewers)
	return r, nil
}

// timedTick is the function for a profile to focus on.
func (s *liveServer) timedTick(acks []datagram) time.Duration {
	start := time.Now()
	s.tick(acks)
	return time.Since(start)
}

// reportTimes gives the mean of times as ns/op, and their median and least beside it.
func reportTimes(b *testing.B, times []time.Duration) {
	var total time.Duration
	for _, took := range times {
		total += took
	}
	b.ReportMetric(float64(total)/float64(len(times)), "ns/op")
	b.ReportMetric(float64(median(times)), "median-ns/op")
	b.ReportMetric(float64(slices.Min(times)), "best-ns/op")
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// BenchmarkLive times the workloads. One iteration is a whole second run, but every
// figure is for one tick of it.
func BenchmarkLive(b *testing.B) {
	for _, w := range workloads(sizeThrong, size10k, size100k) {
		b.Run(w.String(), func(b *testing.B) {
			var r liveResult
			var times []time.Duration
			for b.Loop() {
				r = measureLive(b, w, liveWarmTicks+*timedTicks)
				times = append(times, r.times...)
			}
			reportTimes(b, times)
			ticks := float64(len(r.times))
			b.ReportMetric(float64(r.allocs)/ticks, "allocs/tick")
			b.ReportMetric(float64(r.allocs)/ticks, "allocs/op") // -benchmem would count the set-up
			b.ReportMetric(float64(r.bytes)/ticks, "B/op")
			b.ReportMetric(float64(r.after.Bits-r.before.Bits)/float64(r.after.Updates-r.before.Updates), "bits/update")
			b.ReportMetric(float64(r.waiting)/ticks/float64(w.size.viewers), "waiting/viewer")
			b.ReportMetric(float64(r.after.LongestWait), "longest-wait")
		})
	}
}

func TestLiveWorkloadsReplayTheirFirstRun(t *testing.T) {
	for _, w := range workloads(size{"small", 1000, 8, 0, sizeThrong.side}, size{"small", 1500, 8, 0, 400}) {
		t.Run(w.String(), func(t *testing.T) {
			first := playFirstRun(t, w, liveWarmTicks+20)
			r, err := secondRun(w, first)
			require.NoError(t, err)
			require.Len(t, r.times, 20)
			require.InDelta(t, liveLoss, float64(r.after.Lost)/float64(r.after.Lost+r.after.Arrived), 0.015)
			require.Less(t, r.after.LongestWait, uint64(tickRate))
			if w.name != "live" {
				require.Positive(t, r.waiting, "not everything should fit")
			}
			if w.name == "throng" {
				require.Equal(t, w.size.entities*w.size.viewers, r.after.InView)
			}

			for i := range 20 {
				first[i].Acks = nil
			}
			_, err = secondRun(w, first)
			require.ErrorIs(t, err, errDiverged)
		})
	}
}
