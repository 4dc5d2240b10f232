package bench

import (
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/internal/shareddata"
	"github.com/earshot-go/earshot/replicate"
)

const playerViewers = 8

var (
	playerRecordings = []string{"deathmatch", "wipeout", "corridor"}
	playerLosses     = []int{0, 25} // per cent, each way
)

// player is a row of a recording, with Y up and angles in radians.
type player struct{ X, Y, Z, Yaw, Pitch float32 }

// recording is real movement. Each distinct time in its file is one tick.
type recording struct {
	ticks     []map[int]player // by id
	rate      float64
	hasAngles bool
}

func readRecording(tb testing.TB, name string) recording {
	file, err := os.Open(shareddata.Path(tb, "recordings/"+name+".csv"))
	require.NoError(tb, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	require.NoError(tb, err)
	header := rows[0]
	byTime := map[float64]map[int]player{}
	for _, row := range rows[1:] {
		cell := func(column string) float64 {
			if i := slices.Index(header, column); i >= 0 {
				return must(strconv.ParseFloat(row[i], 64))
			}
			return 0
		}
		at := cell("time")
		if byTime[at] == nil {
			byTime[at] = map[int]player{}
		}
		byTime[at][int(cell("id"))] = player{
			float32(cell("x")), float32(cell("z")), float32(cell("y")),
			float32(cell("yaw") * math.Pi / 180), float32(cell("pitch") * math.Pi / 180),
		}
	}
	times := slices.Sorted(maps.Keys(byTime))
	r := recording{rate: float64(len(times)-1) / (times[len(times)-1] - times[0]), hasAngles: slices.Contains(header, "yaw")}
	for _, at := range times {
		r.ticks = append(r.ticks, byTime[at])
	}
	return r
}

// match plays a recording to viewers that see everything.
type match struct {
	tb      testing.TB
	rate    float64
	rng     *rand.Rand
	players *replicate.Kind[player]
	server  *replicate.Server
	clients []matchClient
	keys    map[int]replicate.Key
	// held is the quantised world at each tick so far.
	held    []map[replicate.Key]player
	changes int // states that differ from the tick before
	bits    int // sent to all the viewers
	packet  []byte
}

type matchClient struct {
	viewer  *replicate.Viewer
	replica *replicate.Replica
	acks    [][]byte // on their way back
}

func newMatch(tb testing.TB, r recording, format int) *match {
	fields := []replicate.Field[player]{
		replicate.Float("x", func(p *player) *float32 { return &p.X }, -256, 256, step).Axis(replicate.X),
		replicate.Float("y", func(p *player) *float32 { return &p.Y }, -256, 256, step).Axis(replicate.Y),
		replicate.Float("z", func(p *player) *float32 { return &p.Z }, -256, 256, step).Axis(replicate.Z),
	}
	if r.hasAngles {
		fields = append(fields,
			replicate.Angle("yaw", func(p *player) *float32 { return &p.Yaw }, 16),
			replicate.Angle("pitch", func(p *player) *float32 { return &p.Pitch }, 16))
	}
	schema := replicate.NewSchema()
	m := &match{tb: tb, rate: r.rate, rng: rand.New(rand.NewPCG(5, 6)), keys: map[int]replicate.Key{}}
	m.players = replicate.Define(schema, "player", fields...)
	m.server = must(replicate.NewServer(schema, inFormat(replicate.Config{TickRate: r.rate, Radius: 1000}, format)))
	for range playerViewers {
		v := must(m.server.AddViewer(replicate.ViewerConfig{}))
		check(v.SetEye(field.Point{}))
		replica := must(replicate.NewReplica(schema, replicate.ReplicaConfig{}))
		m.clients = append(m.clients, matchClient{v, replica, make([][]byte, int(math.Ceil(r.rate/10)))})
	}
	return m
}

// publish gives the server one tick of the recording.
func (m *match) publish(rows map[int]player) {
	for _, id := range slices.Sorted(maps.Keys(m.keys)) {
		if _, ok := rows[id]; !ok {
			check(m.server.Despawn(m.keys[id]))
			delete(m.keys, id)
		}
	}
	now := make(map[replicate.Key]player, len(rows))
	for _, id := range slices.Sorted(maps.Keys(rows)) {
		state := must(m.players.Quantize(rows[id]))
		key, known := m.keys[id]
		if known {
			check(m.players.Set(m.server, key, rows[id]))
		} else {
			key = must(m.players.Spawn(m.server, rows[id]))
			m.keys[id] = key
		}
		if !known || state != m.held[len(m.held)-1][key] {
			m.changes++
		}
		now[key] = state
	}
	m.held = append(m.held, now)
}

// exact reports whether a replica is the world of this tick. It fails the test if an
// entity is not as the server held it at the tick that the replica names.
func (m *match) exact(replica *replicate.Replica) bool {
	now := m.held[len(m.held)-1]
	exact := replica.Len() == len(now)
	for key, got := range m.players.All(replica) {
		seen, _ := replica.Sighting(key)
		if want, ok := m.held[seen.Tick-1][key]; !ok || got != want {
			m.tb.Fatalf("tick %d: %v is %v, but at tick %d it was %v", len(m.held), key, got, seen.Tick, want)
		}
		want, ok := now[key]
		exact = exact && ok && got == want
	}
	return exact
}

// play runs one tick over links that lose the given percentage each way, and returns
// how many replicas are not the world of that tick.
func (m *match) play(rows map[int]player, lossPercent int) (behind int) {
	slot := len(m.held) % len(m.clients[0].acks)
	for _, c := range m.clients {
		if len(c.acks[slot]) > 0 {
			checkUnlessStale(c.viewer.Receive(c.acks[slot]))
		}
	}
	m.publish(rows)
	m.server.Tick(time.Duration(float64(len(m.held)) / m.rate * float64(time.Second)))
	for _, c := range m.clients {
		downLost, upLost := m.rng.IntN(100) < lossPercent, m.rng.IntN(100) < lossPercent
		m.packet = must(c.viewer.AppendPacket(m.packet[:0]))
		m.bits += 8 * len(m.packet)
		if len(m.packet) > 0 && !downLost {
			check(c.replica.Apply(m.packet))
		}
		if !m.exact(c.replica) {
			behind++
		}
		if c.acks[slot] = c.acks[slot][:0]; !upLost {
			c.acks[slot] = c.replica.AppendAck(c.acks[slot])
		}
	}
	return behind
}

// playMatch returns all downstream bits over changed states. Without loss every
// replica must be exact at every tick. With it, a replica may be behind about as often
// as its packet is lost, and must be exact once the world has stood still.
func playMatch(tb testing.TB, r recording, format, lossPercent int) (bitsPerUpdate float64) {
	m := newMatch(tb, r, format)
	// Format 2 sends no entity until its greeting is answered, so the clients join
	// a round trip before the first row. Those bits count.
	for range m.clients[0].acks {
		m.play(nil, 0)
	}
	behind := 0
	for _, rows := range r.ticks {
		behind += m.play(rows, lossPercent)
	}
	bitsPerUpdate = float64(m.bits) / float64(m.changes*playerViewers)
	if lossPercent == 0 {
		require.Zero(tb, behind, "replicas that were not exact")
		return bitsPerUpdate
	}
	require.InDelta(tb, lossPercent, 100*float64(behind)/float64(len(r.ticks)*playerViewers), 5, "per cent of replicas that were behind")
	for range int(3 * r.rate) {
		behind = m.play(r.ticks[len(r.ticks)-1], lossPercent)
	}
	require.Zero(tb, behind, "replicas that were not exact once the world stood still")
	return bitsPerUpdate
}

// BenchmarkPlayers reports the bits that an update takes on recordings of real movement.
func BenchmarkPlayers(b *testing.B) {
	for _, name := range playerRecordings {
		for _, loss := range playerLosses {
			b.Run(fmt.Sprintf("%s/loss%d", name, loss), func(b *testing.B) {
				r := readRecording(b, name)
				eachFormat(b, func(b *testing.B, format int) {
					for b.Loop() {
						b.ReportMetric(playMatch(b, r, format, loss), "bits/update")
					}
					b.ReportMetric(0, "ns/op")
				})
			})
		}
	}
}

func TestRealPlayersArriveExactly(t *testing.T) {
	for _, name := range playerRecordings {
		t.Run(name, func(t *testing.T) {
			r := readRecording(t, name)
			r.ticks = r.ticks[:min(len(r.ticks), 1000)] // the benchmark checks them all
			earlier := math.Inf(1)
			for _, format := range formats {
				clean, lossy := playMatch(t, r, format, 0), playMatch(t, r, format, 25)
				t.Logf("format %d: %.1f bits an update, and %.1f at 25%% loss", format, clean, lossy)
				require.Less(t, clean, earlier, "format %d should be smaller than the one before", format)
				require.Greater(t, lossy, clean)
				require.Less(t, lossy, 1.2*clean)
				earlier = clean
			}
		})
	}
}
