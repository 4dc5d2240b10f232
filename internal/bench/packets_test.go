package bench

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/wire"
)

func init() {
	// There is no plain way to make packets, so plain delta stands beside them.
	stages = append(stages, stage{"packets", []contender{packetsOn(1), plainTo(toDelta)}, toRelevance, []part{partVisible}})
}

type body struct {
	X, Y, Heading float32
	Health        int
}

const (
	tickRate = 30
	step     = 0.01
	// witnesses is how many viewers get a real replica while results are recorded.
	witnesses = 8
)

// packetServer is replicate from end to end. Its clients only acknowledge, since
// thousands of replicas between the ticks would flush the server's caches.
type packetServer struct {
	w       *world
	workers int
	schema  *replicate.Schema
	bodies  *replicate.Kind[body]
	server  *replicate.Server
	keys    []replicate.Key
	states  []body
	viewers []*replicate.Viewer
	clients []packetClient
	ticks   int
	send    func(*replicate.Viewer, []byte)

	serving  time.Duration // the last tick's time in Serve
	checksum uint32        // of every packet while results are recorded
}

type packetClient struct {
	viewer  *replicate.Viewer
	packet  []byte
	acks    [ackDelay][]byte // on their way back
	replica *replicate.Replica
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func packetsOn(workers int) contender {
	return contender{"earshot", func(w *world) server { return newPacketServer(w, workers) }}
}

func bodySchema(side float32) (*replicate.Schema, *replicate.Kind[body]) {
	schema := replicate.NewSchema()
	return schema, replicate.Define(schema, "body",
		replicate.Float("x", func(b *body) *float32 { return &b.X }, 0, float64(side), step).Axis(replicate.X),
		replicate.Float("y", func(b *body) *float32 { return &b.Y }, 0, float64(side), step).Axis(replicate.Z),
		replicate.Angle("heading", func(b *body) *float32 { return &b.Heading }, 10),
		replicate.Int("health", func(b *body) *int { return &b.Health }, 0, 100))
}

func newPacketServer(w *world, workers int) *packetServer {
	s := &packetServer{w: w, workers: workers, states: make([]body, w.entities)}
	s.schema, s.bodies = bodySchema(w.side)
	s.server = must(replicate.NewServer(s.schema, replicate.Config{TickRate: tickRate, Radius: radius}))
	for range w.entities {
		s.keys = append(s.keys, must(s.bodies.Spawn(s.server, body{})))
	}
	for i := range w.viewers {
		v := must(s.server.AddViewer(replicate.ViewerConfig{Tag: uint64(i)}))
		check(v.Follow(s.keys[i]))
		s.viewers = append(s.viewers, v)
		s.clients = append(s.clients, packetClient{viewer: v})
	}
	s.send = func(v *replicate.Viewer, packet []byte) { s.clients[v.Tag()].packet = packet }
	return s
}

// between plays the game and the clients.
func (s *packetServer) between() {
	for i, p := range s.w.pos {
		v := s.w.vel[i]
		s.states[i] = body{p.X, p.Z, float32(math.Atan2(float64(v.Z), float64(v.X))), 1 + i%100}
	}
	for i := range s.clients {
		c := &s.clients[i]
		ack := &c.acks[(s.ticks+ackDelay-1)%ackDelay]
		*ack, c.packet = appendAck((*ack)[:0], c.packet), nil
	}
}

// appendAck answers a packet as a replica that has lost none would.
func appendAck(dst, packet []byte) []byte {
	if len(packet) == 0 {
		return dst
	}
	var r wire.Reader
	var w wire.Writer
	r.Reset(packet)
	w.Reset(dst)
	w.Bits(r.Bits(5)|1<<4, 5)
	w.Bits(r.Bits(16), 16)
	seq := r.Bits(16)
	w.Bits(seq, 16)
	between := seq - 1
	if !r.Bool() {
		between = r.Golomb(2)
	}
	w.Golomb(between, 2)
	w.Bits(math.MaxUint64, int(between))
	w.Golomb(0, 0)
	return w.Bytes()
}

func (s *packetServer) tick(o *outcome) {
	for i := range s.clients {
		if ack := s.clients[i].acks[s.ticks%ackDelay]; len(ack) > 0 {
			check(s.clients[i].viewer.Receive(ack))
		}
	}
	for i, key := range s.keys {
		check(s.bodies.Set(s.server, key, s.states[i]))
	}
	s.ticks++
	s.server.Tick(time.Duration(s.ticks) * time.Second / tickRate)
	start := time.Now()
	s.server.Serve(s.workers, s.send)
	s.serving = time.Since(start)
	if o != nil {
		s.record(o)
	}
}

// record notes every view, and has the witnesses decode their packets.
//
// replicate measures between quantised positions and plain between exact ones, so
// only within two steps of the edge does the exact position decide.
func (s *packetServer) record(o *outcome) {
	for id := range s.clients {
		c := &s.clients[id]
		s.checksum = crc32.Update(s.checksum, crc32.IEEETable, c.packet)
		seen := map[int]bool{}
		for _, key := range c.viewer.AppendView(nil) {
			seen[int(key.Index())-1] = true
		}
		for other, p := range s.w.pos {
			d := distance2(p, s.w.pos[id])
			if d >= (radius-2*step)*(radius-2*step) && d <= (radius+2*step)*(radius+2*step) {
				seen[other] = d <= radius*radius
			}
		}
		for other, visible := range seen {
			if visible {
				o.add(partVisible, id, uint64(other))
			}
		}
		if id < witnesses && len(c.packet) > 0 {
			s.witness(c)
		}
	}
}

func (s *packetServer) witness(c *packetClient) {
	if c.replica == nil {
		c.replica = must(replicate.NewReplica(s.schema, replicate.ReplicaConfig{}))
	}
	check(c.replica.Apply(c.packet))
	if len(c.packet) > 1200 || !bytes.Equal(c.replica.AppendAck(nil), appendAck(nil, c.packet)) {
		panic("a packet is too long, or a real replica acknowledges it differently")
	}
	for key, got := range s.bodies.All(c.replica) {
		seen, _ := c.replica.Sighting(key)
		if want := must(s.bodies.Quantize(s.states[key.Index()-1])); seen.Tick == uint64(s.ticks) && got != want {
			panic(fmt.Sprintf("%v decodes as %v, want %v", key, got, want))
		}
	}
}

// startPackets returns a run in which the given percentage of the entities
// stand still, all the viewers among them.
func startPackets(size size, workers, stillPercent int) (run, *packetServer) {
	r := startRun(packetsOn(workers), size)
	clear(r.vel[:size.entities*stillPercent/100])
	return r, r.server.(*packetServer)
}

// BenchmarkPackets varies the packets stage. Beside the tick's time it reports the
// part spent in Serve, the time for each entity in view, the bits for each update,
// and the longest that any entity has waited.
func BenchmarkPackets(b *testing.B) {
	for _, size := range sizes {
		for _, variant := range []struct {
			name           string
			workers, still int
		}{{"usual", 1, 0}, {"two-cores", 2, 0}, {"still", 1, 95}} {
			if size == sizeCrowd && variant.name != "usual" {
				continue
			}
			b.Run(size.name+"/"+variant.name, func(b *testing.B) {
				r, s := startPackets(size, variant.workers, variant.still)
				r.skip(replicate.MaxHistory + 2*ackDelay)
				before := totals(s.viewers)
				var serving, whole time.Duration
				r.server = timedServer{s, &serving, &whole}
				r.measure(b)
				after := totals(s.viewers)
				b.ReportMetric(float64(serving)/float64(b.N), "serve-ns/op")
				b.ReportMetric(float64(whole)/float64(b.N)/float64(after.InView), "ns/visible")
				b.ReportMetric(float64(after.Bits-before.Bits)/float64(after.Updates-before.Updates), "bits/update")
				b.ReportMetric(float64(after.LongestWait), "longest-wait")
			})
		}
	}
}

type timedServer struct {
	*packetServer
	serving, whole *time.Duration
}

func (t timedServer) tick(o *outcome) {
	start := time.Now()
	t.packetServer.tick(o)
	*t.serving, *t.whole = *t.serving+t.packetServer.serving, *t.whole+time.Since(start)
}

// BenchmarkApply times one replica of the 10k world.
func BenchmarkApply(b *testing.B) {
	r, s := startPackets(size{"one", size10k.entities, 1, 0, size10k.side}, 1, 0)
	replica := must(replicate.NewReplica(s.schema, replicate.ReplicaConfig{}))
	apply := func() time.Duration {
		r.step(nil)
		start := time.Now()
		check(replica.Apply(s.clients[0].packet))
		return time.Since(start)
	}
	for range 1000 {
		apply()
	}
	b.ReportAllocs()
	var total time.Duration
	for b.Loop() {
		total += apply()
	}
	b.ReportMetric(float64(total)/float64(b.N), "ns/op")
}

func TestTwoCoresSendTheSameBytes(t *testing.T) {
	one, a := startPackets(smallSizes[0], 1, 0)
	two, b := startPackets(smallSizes[0], 2, 0)
	require.Equal(t, one.record(warmTicks), two.record(warmTicks))
	require.NotZero(t, a.checksum)
	require.Equal(t, a.checksum, b.checksum)
}

func TestTheCrowdStarvesNobody(t *testing.T) {
	r, s := startPackets(size{"crowd", size10k.entities, 20, sizeCrowd.crowded, size10k.side}, 1, 0)
	r.skip(300)
	require.Positive(t, totals(s.viewers).LongestWait)
	require.Less(t, totals(s.viewers).LongestWait, uint64(tickRate))
}

func TestPacketsAt100kFit250Megabytes(t *testing.T) {
	require.Less(t, liveMB(packetsOn(1), size100k), 250.0)
}
