package history_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/history"
)

const tick = 20 * time.Millisecond

func lerp(a, b, t float32) float32 { return a + (b-a)*t }

func newBuffer(capacity int) *history.Buffer[int, float32] {
	return history.New[int](history.Config{Capacity: capacity}, lerp)
}

type sample struct {
	at   time.Duration
	x    float32
	jump bool
}

// scan is the model of a clamped look-up.
func scan(samples []sample, at time.Duration) float32 {
	x := samples[0].x
	for i, s := range samples[1:] {
		before := samples[i]
		if at >= s.at {
			x = s.x
		} else if at > before.at && !s.jump {
			x = lerp(before.x, s.x, float32(at-before.at)/float32(s.at-before.at))
		}
	}
	return x
}

func TestBufferMatchesAScan(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	seen := map[string]bool{}
	for _, capacity := range []int{1, 2, 5, 8} {
		b := newBuffer(capacity)
		model := map[int][]sample{}
		for now := time.Duration(-1000); now < 1000; now++ {
			id, at := rng.IntN(3), now-time.Duration(rng.IntN(6))
			samples := model[id]
			switch op := rng.IntN(40); op {
			case 0:
				require.Equal(t, len(samples) > 0, b.Remove(id))
				samples = nil
			case 1, 2:
				samples = slices.DeleteFunc(samples, func(s sample) bool { return s.at > at })
				require.Equal(t, len(model[id])-len(samples), b.DiscardAfter(id, at))
			default:
				s, record, want := sample{at, rng.Float32(), op < 9}, b.Record, history.Recorded
				if s.jump {
					record = b.RecordTeleport
				}
				switch n := len(samples); {
				case n > 0 && at == samples[n-1].at:
					want = history.SameTime
				case n > 0 && at < samples[n-1].at:
					want = history.OutOfOrder
				default:
					samples = append(samples, s)[max(0, n+1-capacity):]
				}
				require.Equal(t, want, record(id, s.x, at))
				seen[want.String()] = true
			}
			if model[id] = samples; len(samples) == 0 {
				delete(model, id)
			}
			require.Len(t, model, b.Len())

			at = now - time.Duration(rng.IntN(30))
			clamped, known := b.At(id, at)
			strict, inside := b.Within(id, at)
			oldest, hasOldest := b.OldestTime(id)
			newest, hasNewest := b.NewestTime(id)
			if len(samples) == 0 {
				require.False(t, known || inside || hasOldest || hasNewest)
				continue
			}
			require.True(t, known && hasOldest && hasNewest)
			require.Equal(t, [2]time.Duration{samples[0].at, samples[len(samples)-1].at}, [2]time.Duration{oldest, newest})
			require.InDelta(t, scan(samples, at), clamped, 1e-6)
			require.Equal(t, at >= oldest && at <= newest, inside)
			require.True(t, !inside || strict == clamped)
			seen[fmt.Sprint(inside)] = true
		}
		b.Clear()
		require.Zero(t, b.Len())
	}
	require.Len(t, seen, 5, "three verdicts, and times inside and outside")
}

// hits fires through x at a target of radius 0.5.
func hits(t *testing.T, b *history.Buffer[int, float32], x float32, at time.Duration) bool {
	target, ok := b.Within(1, at)
	require.True(t, ok)
	return math.Abs(float64(target-x)) <= 0.5
}

func TestAShotBetweenTicksHits(t *testing.T) {
	b := newBuffer(0)
	b.Record(1, 0, 10*tick)
	b.Record(1, 4, 11*tick)
	require.True(t, hits(t, b, 2, 10*tick+tick/2))
	require.False(t, hits(t, b, 2, 10*tick))
}

func TestAShotThroughATeleportMisses(t *testing.T) {
	b := newBuffer(0)
	b.Record(1, 0, 10*tick)
	b.RecordTeleport(1, 100, 11*tick)
	b.Record(1, 104, 12*tick)
	require.False(t, hits(t, b, 50, 10*tick+tick/2))
	require.True(t, hits(t, b, 0, 11*tick-1))
	require.True(t, hits(t, b, 100, 11*tick))
	require.True(t, hits(t, b, 102, 11*tick+tick/2))
}

func TestAFarFutureSampleIsReportedAndCanBeUndone(t *testing.T) {
	b := newBuffer(0)
	b.Record(1, 0, 10*tick)
	b.Record(1, 999, 1000*time.Hour)
	verdict := b.Record(1, 4, 11*tick)
	require.Equal(t, history.OutOfOrder, verdict)
	require.False(t, verdict.Accepted())

	require.Equal(t, 1, b.DiscardAfter(1, 11*tick))
	require.True(t, b.Record(1, 4, 11*tick).Accepted())
	require.True(t, hits(t, b, 2, 10*tick+tick/2))
}

func TestTheWidestSpanDoesNotOverflow(t *testing.T) {
	b := newBuffer(0)
	b.Record(1, 0, math.MinInt64)
	b.Record(1, 4, math.MaxInt64)
	require.True(t, hits(t, b, 2, 0))
}

func TestNaNStaysWhereItIsPut(t *testing.T) {
	b := history.New[float64](history.Config{}, lerp)
	require.Equal(t, history.InvalidID, b.Record(math.NaN(), 1, 0))
	require.Zero(t, b.Len())

	b.Record(1, 3, 0)
	b.Record(1, float32(math.NaN()), tick)
	b.Record(1, 5, 2*tick)
	before, _ := b.At(1, 0)
	after, _ := b.At(1, 2*tick)
	require.Equal(t, []float32{3, 5}, []float32{before, after})
}

func filled(entities int) *history.Buffer[int, float32] {
	b := newBuffer(0)
	for n := range 100 {
		for id := range entities {
			b.Record(id, float32(n), time.Duration(n)*tick)
		}
	}
	return b
}

func TestShootersShareABuffer(t *testing.T) {
	b := filled(2)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			oldest, _ := b.At(1, 0)
			assert.EqualValues(t, 100-64, oldest)
		})
	}
	wg.Wait()
}

func TestATickAllocatesNothing(t *testing.T) {
	b := filled(3)
	now := 100 * tick
	require.Zero(t, testing.AllocsPerRun(100, func() {
		now += tick
		b.Record(1, 0, now)
		b.Remove(2)
		b.Record(2, 0, now)
		b.At(1, now-tick/2)
		b.Within(1, now-tick/2)
		b.OldestTime(1)
		b.NewestTime(1)
	}))
}

func TestBadArgumentsPanic(t *testing.T) {
	require.Panics(t, func() { newBuffer(-1) })
	require.Panics(t, func() { history.New[int, float32](history.Config{}, nil) })
}

func TestNames(t *testing.T) {
	require.Equal(t, "[Verdict(0) recorded same time out of order invalid id]", fmt.Sprint([...]history.Verdict{0, 1, 2, 3, 4}))
}

func BenchmarkWithin(b *testing.B) {
	buffer := filled(1000)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		buffer.Within(i%1000, time.Duration(40+i%59)*tick+tick/2)
	}
}
