package delta_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/delta"
)

func randomKeys(rng *rand.Rand, n int) []uint32 {
	keys := make([]uint32, n)
	for i := range keys {
		keys[i] = rng.Uint32N(120)
	}
	return keys
}

// deliver plans a packet over a perfect link.
func deliver[K delta.Key](t *testing.T, b *delta.Baseline[K], m *clientutils.Mirror[K]) *delta.Packet[K] {
	p := new(delta.Packet[K])
	b.Plan(p)
	require.NoError(t, m.Apply(p))
	ack, _ := m.Ack()
	require.NoError(t, b.Acknowledge(ack, 0))
	return p
}

func TestSetAndUpdateAgreeWithAMapUnderLoss(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 1))
		config := delta.Config{History: 1 + rng.IntN(24), MaxKeys: int(seed%2) * (5 + rng.IntN(40))}
		s := newSession[uint32](config, rng, 30, true)
		truth, sent := map[uint32]bool{}, [][]uint32{nil}
		for range 150 {
			for range rng.IntN(3) {
				size := []int{3, 3, 3, 90}[rng.IntN(4)]
				entered, left := randomKeys(rng, rng.IntN(size)), randomKeys(rng, rng.IntN(size))
				if rng.IntN(20) == 0 {
					clear(truth)
					s.server.Set(entered)
				} else {
					s.server.Update(entered, left)
				}
				for _, key := range left {
					delete(truth, key)
				}
				for _, key := range entered {
					truth[key] = true
				}
			}
			probe := rng.Uint32N(120)
			require.Equal(t, truth[probe], s.server.Contains(probe))
			require.Equal(t, len(truth), s.server.Len())
			if rng.IntN(100) == 0 {
				s.server.Rebuild()
			}
			sent = append(sent, slices.Sorted(maps.Keys(truth)))
			p := s.step(t, func() {
				require.True(t, config.MaxKeys > 0 || slices.Equal(sent[s.mirror.Seq()], slices.Collect(s.mirror.All())))
			})
			require.True(t, config.MaxKeys == 0 || len(p.Entered)+len(p.Left) <= config.MaxKeys)
		}
		for range 600 {
			s.step(t, func() {})
		}
		require.Equal(t, sent[len(sent)-1], slices.Collect(s.mirror.All()))
	}
}

func TestOneLossInAStillSetForcesNoRebuild(t *testing.T) {
	b, m := delta.New[uint32](delta.Config{History: 32}), new(clientutils.Mirror[uint32])
	b.Set([]uint32{1, 2, 3})
	for seq := 1; seq <= 100; seq++ {
		if seq == 10 {
			b.Plan(new(delta.Packet[uint32]))
		} else {
			deliver(t, b, m)
		}
	}
	assert.Equal(t, delta.Stats{Packets: 100, FullPackets: 1, Keys: 3, Rebuilds: 1, Acked: 100}, b.Stats())
}

func TestAFirstViewTooBigForADatagramArrivesOverSeveral(t *testing.T) {
	const limit = 1200
	rng := rand.New(rand.NewPCG(1, 2))
	view := make([]uint64, 150)
	for i := range view {
		view[i] = rng.Uint64()
	}
	largest := func(maxKeys int) (size int) {
		s := newSession[uint64](delta.Config{MaxKeys: maxKeys}, rng, 25, true)
		s.server.Set(view)
		for range 60 {
			data, err := s.step(t, func() {}).AppendBinary(nil)
			require.NoError(t, err)
			size = max(size, len(data))
		}
		assert.Equal(t, delta.DigestOf(view), s.mirror.Digest())
		return size
	}
	assert.Greater(t, largest(0), limit)
	assert.LessOrEqual(t, largest(delta.KeysThatFit(limit, ^uint64(0))), limit)
}

func TestACapStarvesNoKeyBehindBusyOnes(t *testing.T) {
	b, m := delta.New[uint32](delta.Config{MaxKeys: 2}), new(clientutils.Mirror[uint32])
	deliver(t, b, m)
	for tick := range uint32(10) {
		b.Set([]uint32{4 * tick, 4*tick + 1, 4*tick + 2, 1000})
		deliver(t, b, m)
	}
	assert.Positive(t, b.Stats().Waiting, "the cap must be overloaded")
	assert.True(t, m.Contains(1000))
}

func TestASilentClientCostsBoundedMemory(t *testing.T) {
	for _, config := range []delta.Config{{History: 16}, {MaxKeys: 16}, {Policy: delta.Naive}} {
		b, m := delta.New[uint32](config), new(clientutils.Mirror[uint32])
		b.Set([]uint32{0})
		deliver(t, b, m)
		var p delta.Packet[uint32]
		for key := range uint32(4000) {
			if b.Update([]uint32{key + 1}, []uint32{key}); key < 2000 {
				b.Plan(&p)
			}
		}
		assert.Less(t, b.Remembered(), 40)
	}
}

func TestImpossibleSequencesLeaveTheStreamAlone(t *testing.T) {
	b, m := delta.New[uint32](delta.Config{}), new(clientutils.Mirror[uint32])
	b.Set([]uint32{1, 2, 3})
	stray := &delta.Packet[uint32]{Seq: 1 << 40, Full: true, Digest: delta.DigestOf[uint32](nil)}
	for range 10 {
		assert.ErrorIs(t, m.Apply(stray), clientutils.ErrMirrorAhead)
		assert.ErrorIs(t, b.Acknowledge(delta.Ack{Seq: 1 << 40}, 0), delta.ErrUnsent)
		deliver(t, b, m)
	}
	assert.Equal(t, delta.Stats{Packets: 10, FullPackets: 1, Keys: 3, Rebuilds: 1, Refused: 10, Acked: 10}, b.Stats())
}

func TestBadConfigurationPanics(t *testing.T) {
	for _, config := range []delta.Config{
		{Policy: 2}, {History: -1}, {History: 1<<16 + 1}, {MaxKeys: -1}, {Capacity: -1}, {StallAfter: -1}, {ProbeEvery: -1},
	} {
		assert.Panics(t, func() { delta.New[uint32](config) }, "%+v", config)
	}
	assert.Panics(t, func() { delta.NewAllocator(delta.AllocatorConfig{MaxSlots: -1}) })
	assert.Panics(t, func() { delta.NewAllocator(delta.AllocatorConfig{Reuse: 2}) })
	assert.Panics(t, func() { delta.KeysThatFit(30, uint32(1)) })
	assert.Equal(t, 1, delta.KeysThatFit(48, ^uint64(0)))
	assert.Equal(t, "Policy(2)", delta.Policy(2).String())
}

// viewer is a stream of 300 keys, of which 1.25 are replaced in an average tick,
// acknowledged six ticks late.
type viewer struct {
	server *delta.Baseline[uint32]
	first  uint32 // the set is the scrambled numbers from first on
	acks   [6]delta.Ack
}

func scramble(n uint32) uint32 { return n * 2654435761 }

func newViewer(config delta.Config, first uint32) *viewer {
	v := &viewer{server: delta.New[uint32](config), first: first}
	var keys []uint32
	for i := range uint32(300) {
		keys = append(keys, scramble(first+i))
	}
	v.server.Update(keys, nil)
	return v
}

func (v *viewer) tick(tick int, p *delta.Packet[uint32]) {
	if tick >= len(v.acks) {
		if err := v.server.Acknowledge(v.acks[tick%len(v.acks)], 0); err != nil {
			panic(err)
		}
	}
	var entered, left [3]uint32
	n := [4]int{0, 1, 1, 3}[scramble(scramble(v.first)>>7+uint32(tick)*uint32(tick))>>30]
	for i := range n {
		entered[i], left[i] = scramble(v.first+300), scramble(v.first)
		v.first++
	}
	v.server.Update(entered[:n], left[:n])
	v.server.Plan(p)
	v.acks[tick%len(v.acks)] = delta.Ack{Seq: p.Seq, Digest: p.Digest}
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	for _, config := range []delta.Config{{}, {MaxKeys: 10}} {
		v, tick := newViewer(config, 0), 0
		var p, q delta.Packet[uint32]
		var m clientutils.Mirror[uint32]
		var data []byte
		ticks := func() {
			for range 2000 {
				v.tick(tick, &p)
				tick++
				data, _ = p.AppendBinary(data[:0])
				if q.UnmarshalBinary(data) != nil || m.Apply(&q) != nil {
					t.FailNow()
				}
			}
		}
		assert.Zero(t, testing.AllocsPerRun(2, ticks))
	}
	b, a, c := delta.New[uint32](delta.Config{}), randomKeys(rand.New(rand.NewPCG(1, 1)), 100), []uint32{9, 200, 3}
	var p delta.Packet[uint32]
	ticks := func() {
		for range 100 {
			b.Set(a)
			b.Plan(&p)
			b.Update(c, a)
			b.Plan(&p)
		}
	}
	assert.Zero(t, testing.AllocsPerRun(1, ticks))
}

func BenchmarkTick2000Viewers(b *testing.B) {
	viewers := make([]*viewer, 2000)
	for i := range viewers {
		viewers[i] = newViewer(delta.Config{History: 32}, uint32(i)*1000)
	}
	var p delta.Packet[uint32]
	tick := 0
	step := func() {
		for _, v := range viewers {
			v.tick(tick, &p)
		}
		tick++
	}
	for range 40 {
		step()
	}
	b.ReportAllocs()
	for b.Loop() {
		step()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(viewers)), "ns/viewer")
}
