package recording_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/recording"
)

func TestSeekingGivesWhatPlayingGives(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		for seed := range *seeds {
			g, file := recorded(t, setup{format: format, seed: seed, link: lossy, further: true, noChecks: true}, 200)
			state := func(c *client) string { return g.held(c.Replica) + g.drawn(c.Replica) }
			first, last := must(open(file)).Ticks()
			states, told := map[uint64]string{}, map[uint64][]string{}
			player, c := g.play(t, file)
			for tick := first; tick <= last; tick++ {
				require.Equal(t, tick, player.Tick())
				states[tick], c.told = state(c), nil
				require.NoError(t, player.Advance(interval))
				told[tick] = slices.Sorted(slices.Values(c.told))
			}
			for _, n := range rand.New(rand.NewPCG(seed, 2)).Perm(int(last - first + 1)) {
				tick, keys := first+uint64(n), maps.Collect(g.bodies.All(c.Replica))
				c.told = nil
				require.NoError(t, player.Seek(tick))
				require.Equal(t, states[tick], state(c), "tick %d", tick)
				followDifference(t, keys, c.told)
				require.ElementsMatch(t, slices.Collect(maps.Keys(keys)), slices.Collect(maps.Keys(maps.Collect(g.bodies.All(c.Replica)))))

				c.told = nil
				require.NoError(t, player.Advance(interval))
				require.Equal(t, told[tick], slices.Sorted(slices.Values(c.told)), "after tick %d", tick)
			}
		}
	})
}

// followDifference applies what handlers were told of a seek to the set of keys before it.
func followDifference(t *testing.T, keys map[replicate.Key]body, told []string) {
	left := map[replicate.Key]bool{}
	for _, line := range told {
		at := strings.LastIndex(line, " ")
		key := replicate.Key(must(strconv.ParseUint(line[at+1:], 10, 64)))
		_, held := keys[key]
		require.Equal(t, line[:at] != "enter", held, line)
		switch line[:at] {
		case "enter":
			require.False(t, left[key], "it left and came back")
			keys[key] = body{}
		case "leave out of view":
			left[key] = true
			delete(keys, key)
		default:
			require.Equal(t, "change", line[:at])
		}
	}
}

func TestAPlayerPausesAndChangesSpeed(t *testing.T) {
	g, file := recorded(t, setup{format: 2}, 100)
	player, c := g.play(t, file)
	var drawnAt []float64
	g.check(g.sparks.OnDrawn(c.Replica, func(spark) { drawnAt = append(drawnAt, c.Instant().Tick-float64(c.EventTick())) }))
	require.NoError(t, player.Seek(20))
	for _, step := range []struct {
		speed float64
		tick  uint64
		drawn float64
	}{{1, 21, 19}, {0, 21, 19}, {0.25, 21, 19.25}, {4, 25, 23.25}} {
		require.NoError(t, player.SetSpeed(step.speed))
		require.NoError(t, player.Advance(interval))
		c.Advance(time.Second) // which is not the clock now
		assert.Equal(t, step.tick, c.Tick())
		assert.Equal(t, step.drawn, c.Instant().Tick)
	}
	before, _ := g.bodies.At(c.Replica, g.keys[0], replicate.Instant{Tick: 23})
	after, _ := g.bodies.At(c.Replica, g.keys[0], replicate.Instant{Tick: 24})
	require.NotEqual(t, before.X, after.X)
	assert.Equal(t, g.bodies.Blend(before, after, 0.25).X, maps.Collect(g.bodies.Drawn(c.Replica))[g.keys[0]].X)

	drawnAt = nil
	require.NoError(t, player.SetSpeed(0.25))
	for !player.Done() {
		require.NoError(t, player.Advance(interval))
	}
	assert.EqualValues(t, 100, c.Instant().Tick)
	assert.Equal(t, []float64{0}, slices.Compact(drawnAt), "each event is drawn on its tick")

	player.Close()
	assert.Zero(t, c.Len())
	g.viewer.Reset()
	g.client = c
	g.run(10)
	assert.Positive(t, c.Len(), "the replica is free for a live stream")
}

func TestARecordingOpensUnderALaterSchema(t *testing.T) {
	type later struct {
		Armour int
		X, Z   float32
		Name   string
	}
	bothFormats(t, func(t *testing.T, format int) {
		g, file := recorded(t, setup{format: format, link: lossy}, 120)
		schema := replicate.NewSchema()
		schema.SetVersion(7, 7)
		replicate.Define(schema, "tree", replicate.Int("colour", func(h *hat) *int { return &h.Colour }, 0, 7))
		bodies := replicate.Define(schema, "body",
			replicate.Int("armour", func(b *later) *int { return &b.Armour }, 0, 9).Default(later{Armour: 3}),
			replicate.String("name", func(b *later) *string { return &b.Name }, 40),
			replicate.Float("z", func(b *later) *float32 { return &b.Z }, -900, 900, 0.5).Axis(replicate.Z),
			replicate.Float("x", func(b *later) *float32 { return &b.X }, -900, 900, 0.5).Axis(replicate.X))
		hits := replicate.DefineEvent(schema, "hit", replicate.Reliable, replicate.Int64("number", func(n *int64) *int64 { return n }))
		p, count := must(replicate.NewReplica(schema, replicate.ReplicaConfig{})), 0
		require.NoError(t, hits.On(p, func(int64) { count++ }))
		player := must(recording.NewPlayer(must(open(file)), p, recording.PlayerConfig{}))
		old, c := g.play(t, file)
		same := func() {
			want := map[replicate.Key]later{}
			for key, b := range g.bodies.All(c.Replica) {
				want[key] = later{3, b.X, b.Z, b.Name}
			}
			require.NotEmpty(t, want)
			require.Equal(t, want, maps.Collect(bodies.All(p)))
		}
		g.check(player.Advance(time.Hour), old.Advance(time.Hour))
		same()
		assert.Len(t, only(c.told, "hit"), count)
		g.check(player.Seek(90), old.Seek(90))
		same()

		schema = replicate.NewSchema()
		replicate.Define(schema, "body", replicate.Bool("name", func(b *bool) *bool { return b }))
		player, err := recording.NewPlayer(must(open(file)), must(replicate.NewReplica(schema, replicate.ReplicaConfig{})), recording.PlayerConfig{})
		if err == nil {
			err = player.Advance(time.Hour)
		}
		assert.ErrorIs(t, err, replicate.ErrSchema)
		assert.ErrorContains(t, err, `"name"`)
	})
}

// march is a world of so many movers in view, at 30 Hz, which allocates nothing.
type march struct {
	*rules
	t           testing.TB
	server      *replicate.Server
	viewer      *replicate.Viewer
	client      *replicate.Replica
	keys        []replicate.Key
	tick        uint64
	packet, ack []byte
}

func newMarch(t testing.TB, format, movers int) *march {
	m := &march{rules: newRules(1), t: t}
	m.server = must(replicate.NewServer(m.schema, replicate.Config{Format: format, Radius: 500}))
	m.viewer, m.client = must(m.server.AddViewer(replicate.ViewerConfig{})), must(replicate.NewReplica(m.schema, replicate.ReplicaConfig{}))
	for range movers {
		m.keys = append(m.keys, must(m.bodies.Spawn(m.server, body{})))
	}
	require.NoError(t, m.viewer.Follow(m.keys[0]))
	return m
}

func (m *march) step() {
	m.tick++
	check := func(err error) {
		if err != nil {
			m.t.Fatal(err)
		}
	}
	for i, key := range m.keys {
		check(m.bodies.Set(m.server, key, body{X: 9 * swing(m.tick+uint64(7*i), 30), Z: 5 * swing(m.tick+uint64(i), 15), Yaw: swing(m.tick, 15)}))
	}
	m.server.Tick(time.Duration(m.tick) * time.Second / 30)
	m.packet = must(m.viewer.AppendPacket(m.packet[:0]))
	check(m.client.Apply(m.packet))
	m.ack = m.client.AppendAck(m.ack[:0])
	check(m.viewer.Receive(m.ack))
}

func recordMarch(t testing.TB, movers int, length, keyframes time.Duration) []byte {
	m := newMarch(t, 2, movers)
	var file bytes.Buffer
	r := must(must(recording.TapViewer(m.viewer)).Record(&file, recording.Config{KeyframeEvery: keyframes, Queue: 1 << 30}))
	for range 30 * length / time.Second {
		m.step()
	}
	r.Stop()
	require.NoError(t, r.Wait())
	return file.Bytes()
}

type countingReader struct {
	io.ReaderAt
	bytes int
}

func (r *countingReader) ReadAt(dst []byte, offset int64) (int, error) {
	r.bytes += len(dst)
	return r.ReaderAt.ReadAt(dst, offset)
}

func TestOpeningAndSeekingReadLittleOfALongFile(t *testing.T) {
	if testing.Short() {
		t.Skip("it records an hour")
	}
	file := recordMarch(t, 1, time.Hour, 0)
	require.Greater(t, len(file), 2<<20)
	source, r := &countingReader{ReaderAt: bytes.NewReader(file)}, newRules(1)
	c := r.newClient(t)
	player := must(recording.NewPlayer(must(recording.Open(source, int64(len(file)))), c.Replica, recording.PlayerConfig{}))
	assert.Less(t, source.bytes, 300_000)
	for _, tick := range []uint64{108_000, 2, 54_321, 301, 107_999} {
		source.bytes = 0
		require.NoError(t, player.Seek(tick))
		assert.Equal(t, tick, c.Tick())
		assert.Less(t, source.bytes, 300_000)
	}
}

// BenchmarkSeek seeks at random in an hour of 200 movers at 30 Hz, and reports the slowest.
func BenchmarkSeek(b *testing.B) {
	file := recordMarch(b, 200, time.Hour, 0)
	p := must(replicate.NewReplica(newRules(1).schema, replicate.ReplicaConfig{}))
	player, rng := must(recording.NewPlayer(must(open(file)), p, recording.PlayerConfig{})), rand.New(rand.NewPCG(1, 1))
	var slowest time.Duration
	for b.Loop() {
		began := time.Now()
		require.NoError(b, player.Seek(rng.Uint64N(108_000)))
		slowest = max(slowest, time.Since(began))
	}
	b.ReportMetric(slowest.Seconds()*1000, "ms-slowest")
	b.ReportMetric(float64(len(file))/1e6, "MB-file")
}

// BenchmarkTap is a whole tick of 200 movers, for a server and its one client.
func BenchmarkTap(b *testing.B) {
	for _, use := range []string{"none", "record", "measure"} {
		b.Run(fmt.Sprint("tap=", use), func(b *testing.B) {
			m := newMarch(b, 2, 200)
			switch use {
			case "record":
				defer must(must(recording.TapViewer(m.viewer)).Record(io.Discard, recording.Config{})).Stop()
			case "measure":
				must(must(recording.TapViewer(m.viewer)).Measure())
			}
			for b.Loop() {
				m.step()
			}
		})
	}
}
