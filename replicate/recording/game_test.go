package recording_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/recording"
)

const interval = 50 * time.Millisecond

type body struct {
	X, Z, Yaw float32
	Health    int
	Name      string
	Target    replicate.Key
	Gold      int    // for its owner
	Bag       []item // in format 2
}

type item struct{ Sort, Count int }

type hat struct{ Colour int }

type hit struct {
	Victim replicate.Key
	Number int
	Story  string // in format 2, often longer than a packet
}

type spark struct{ Size int }

// rules is a schema with something of everything that a format carries.
type rules struct {
	schema *replicate.Schema
	bodies *replicate.Kind[body]
	hats   *replicate.Kind[hat]
	hits   *replicate.Event[hit]
	sparks *replicate.Event[spark]
	maps   *replicate.Download[spark] // these two only in format 2
	ping   *replicate.Request[spark, spark]
}

func newRules(format int) *rules {
	r := &rules{schema: replicate.NewSchema()}
	bodyFields := []replicate.Field[body]{
		replicate.Float("x", func(b *body) *float32 { return &b.X }, -100, 100, 1.0/64).Axis(replicate.X).Clamp(),
		replicate.Float("z", func(b *body) *float32 { return &b.Z }, -100, 100, 1.0/64).Axis(replicate.Z).Clamp(),
		replicate.Angle("yaw", func(b *body) *float32 { return &b.Yaw }, 12),
		replicate.Int("health", func(b *body) *int { return &b.Health }, 0, 100),
		replicate.String("name", func(b *body) *string { return &b.Name }, 12),
		replicate.Ref("target", func(b *body) *replicate.Key { return &b.Target }),
		replicate.Int("gold", func(b *body) *int { return &b.Gold }, 0, 1000).OwnerOnly(),
	}
	hitFields := []replicate.Field[hit]{
		replicate.Ref("victim", func(h *hit) *replicate.Key { return &h.Victim }),
		replicate.Int("number", func(h *hit) *int { return &h.Number }, 0, 1<<20-1),
	}
	size := []replicate.Field[spark]{replicate.Int("size", func(s *spark) *int { return &s.Size }, 0, 255)}
	if format == 2 {
		bodyFields = append(bodyFields, replicate.List("bag", func(b *body) *[]item { return &b.Bag }, 400,
			replicate.Int("sort", func(i *item) *int { return &i.Sort }, 0, 255),
			replicate.Int("count", func(i *item) *int { return &i.Count }, 0, 255)))
		hitFields = append(hitFields, replicate.String("story", func(h *hit) *string { return &h.Story }, 1000))
		r.maps = replicate.DefineDownload(r.schema, "map", 1<<16, size...)
		r.ping = replicate.DefineRequest(r.schema, "ping", size, size)
	}
	r.bodies = replicate.Define(r.schema, "body", bodyFields...)
	r.hats = replicate.Define(r.schema, "hat", replicate.Int("colour", func(h *hat) *int { return &h.Colour }, 0, 7))
	r.hits = replicate.DefineEvent(r.schema, "hit", replicate.Reliable, hitFields...)
	r.sparks = replicate.DefineEvent(r.schema, "spark", replicate.Unreliable, size...)
	return r
}

// held describes all that a game can read of a replica's newest states.
func (r *rules) held(p *replicate.Replica) string {
	followed, _ := p.Followed()
	out := fmt.Appendf(nil, "%d held, following %d, complete %v\n", p.Len(), uint64(followed), p.Complete())
	for key, b := range r.bodies.All(p) {
		s, _ := p.Sighting(key)
		out = fmt.Appendf(out, "%d @%d %d %v %v: %v %v %v %d %s %d %d %d:", uint64(key), s.Tick, s.Reason, s.Owned, s.Behind, b.X, b.Z, b.Yaw, b.Health, b.Name, uint64(b.Target), b.Gold, len(b.Bag))
		for _, i := range b.Bag {
			out = append(out, byte(i.Sort), byte(i.Count))
		}
		out = append(out, '\n')
	}
	for key, h := range r.hats.All(p) {
		out = fmt.Appendf(out, "%d hat %d\n", uint64(key), h.Colour)
	}
	for _, c := range p.Crowds() {
		out = fmt.Appendf(out, "crowd %v %v %d\n", c.X, c.Z, c.Count)
	}
	return string(out)
}

// drawn describes what a replica draws.
func (r *rules) drawn(p *replicate.Replica) string {
	out := fmt.Appendf(nil, "%v\n", p.Instant())
	for key, b := range r.bodies.Drawn(p) {
		out = fmt.Appendf(out, "%v %v %v %v %d\n", key, b.X, b.Z, b.Yaw, len(b.Bag))
	}
	return string(out)
}

// client is a replica that notes what its handlers are told.
type client struct {
	*replicate.Replica
	told []string
}

func (r *rules) newClient(t testing.TB) *client {
	p, err := replicate.NewReplica(r.schema, replicate.ReplicaConfig{})
	require.NoError(t, err)
	c := &client{Replica: p}
	note := func(what string, number uint64) { c.told = append(c.told, fmt.Sprint(what, " ", number)) }
	require.NoError(t, errors.Join(
		r.bodies.On(p, replicate.Handlers[body]{
			Enter:  func(key replicate.Key, _ body) { note("enter", uint64(key)) },
			Change: func(key replicate.Key, _ body) { note("change", uint64(key)) },
			Leave:  func(key replicate.Key, _ body, why replicate.Departure) { note("leave "+why.String(), uint64(key)) },
		}),
		r.hits.On(p, func(h hit) { note(fmt.Sprint("hit ", h.Number, " ", len(h.Story)), uint64(h.Victim)) }),
		r.sparks.On(p, func(s spark) { note("spark", uint64(s.Size)) }),
	))
	return c
}

func only(told []string, prefix string) []string {
	return slices.DeleteFunc(slices.Clone(told), func(line string) bool { return !strings.HasPrefix(line, prefix) })
}

type setup struct {
	format   int
	seed     uint64
	link     clientutils.LinkConfig
	viewer   replicate.ViewerConfig
	further  bool // packets are sent
	veto     func(*replicate.Viewer, replicate.Key) bool
	noChecks bool // the client's states are not noted
}

var lossy = clientutils.LinkConfig{Latency: 70 * time.Millisecond, LossPercent: 10}

// game is a server and one client, in a world where things come, go and change.
type game struct {
	*rules
	setup
	t        testing.TB
	rng      *rand.Rand
	server   *replicate.Server
	viewer   *replicate.Viewer
	client   *client
	down, up *clientutils.Link[[]byte]
	keys     []replicate.Key
	tick     uint64
	numbered int // hits

	log          map[uint64]string // what the client held, at the end of each tick that it had a packet of
	sent         bytes.Buffer
	appliedBytes int
	furthers     int
}

func newGame(t testing.TB, s setup) *game {
	g := &game{rules: newRules(s.format), setup: s, t: t, rng: rand.New(rand.NewPCG(s.seed, 1)), log: map[uint64]string{}}
	var err error
	g.server, err = replicate.NewServer(g.schema, replicate.Config{Format: s.format, TickRate: 20, Radius: 22, PacketLimit: 300, Veto: s.veto})
	require.NoError(t, err)
	g.viewer, err = g.server.AddViewer(s.viewer)
	require.NoError(t, err)
	g.client = g.newClient(t)
	g.down, g.up = clientutils.NewByteLink(s.link, clientutils.NewRand(s.seed)), clientutils.NewByteLink(s.link, clientutils.NewRand(s.seed+100))
	for range 20 {
		g.keys = append(g.keys, g.spawn())
	}
	g.viewer.SetCrowds(true)
	g.check(g.viewer.Follow(g.keys[0]), g.server.SetOwner(g.keys[0], g.viewer))
	if s.format == 2 {
		g.check(g.ping.Handle(g.server, func(call replicate.Call[spark, spark]) { g.check(call.Reply(spark{})) }))
		g.check(g.maps.On(g.client.Replica, func(spark, replicate.Transfer) {}))
	}
	return g
}

func (g *game) check(errs ...error) {
	if err := errors.Join(errs...); err != nil {
		g.t.Helper()
		g.t.Fatalf("tick %d: %v", g.tick, err)
	}
}

func (g *game) spawn() replicate.Key {
	key, err := g.bodies.Spawn(g.server, body{X: float32(g.rng.IntN(50)) - 25, Z: float32(g.rng.IntN(50)) - 25, Name: fmt.Sprint("b", g.rng.IntN(999)), Gold: 1 + g.rng.IntN(999)})
	g.check(err)
	if g.rng.IntN(3) == 0 {
		worn, err := g.hats.Spawn(g.server, hat{g.rng.IntN(8)})
		g.check(err, g.server.SetParent(worn, key))
	}
	return key
}

// swing goes from -1 to 1 and back, exactly alike on every platform.
func swing(step uint64, period int) float32 {
	at := int(step % uint64(2*period))
	return float32(2*min(at, 2*period-at)-period) / float32(period)
}

func (g *game) change() {
	for i, key := range g.keys {
		b, _ := g.bodies.Value(g.server, key)
		if i%4 != 3 {
			b.X, b.Z, b.Yaw = b.X+swing(g.tick+uint64(17*i), 32)/2, b.Z+swing(g.tick+uint64(29*i), 64)/4, 3*swing(g.tick+uint64(i), 16)
		}
		switch g.rng.IntN(120) {
		case 0, 1:
			b.Health, b.Gold = g.rng.IntN(101), 1+g.rng.IntN(999)
		case 2:
			b.Target = g.keys[g.rng.IntN(len(g.keys))]
		case 3:
			b.Bag = append(slices.Clone(b.Bag[:min(len(b.Bag), 5)]), item{g.rng.IntN(256), 1})
		case 4:
			if i%5 == 0 {
				b.Bag = slices.Repeat([]item{{g.rng.IntN(256), g.rng.IntN(256)}}, 200)
			}
		}
		if !g.server.Alive(b.Target) {
			b.Target = 0
		}
		g.check(g.bodies.Set(g.server, key, b))
	}
	if g.rng.IntN(6) == 0 {
		i := 1 + g.rng.IntN(len(g.keys)-1)
		g.numbered++
		g.check(g.hits.Send(g.server, replicate.ToAll(), hit{g.keys[i], g.numbered, strings.Repeat("ow", g.rng.IntN(4)*g.rng.IntN(100))}))
		if g.rng.IntN(2) == 0 {
			g.check(g.server.Despawn(g.keys[i]))
			g.keys[i] = g.spawn()
		}
	}
	if g.rng.IntN(5) == 0 {
		g.check(g.sparks.Send(g.server, replicate.ToObservers(g.keys[0]), spark{g.rng.IntN(256)}))
	}
	if g.format == 2 && g.tick%90 == 30 {
		_, err := g.maps.Send(g.viewer, spark{}, make([]byte, 2000))
		g.check(err)
		if err := g.ping.Send(g.client.Replica, spark{}, func(spark, error) {}); !errors.Is(err, replicate.ErrNotConnected) {
			g.check(err)
		}
	}
}

func routine(err error) error {
	if errors.Is(err, replicate.ErrStale) {
		return nil
	}
	return err
}

// run plays so many ticks.
func (g *game) run(ticks int) {
	for range ticks {
		g.change()
		g.exchange()
	}
}

// settle lets the stream catch up with a world that is still.
func (g *game) settle() {
	for range 80 {
		g.exchange()
	}
}

func (g *game) exchange() {
	g.tick++
	now := time.Duration(g.tick) * interval
	g.server.Tick(now)
	packet, err := g.viewer.AppendPacket(nil)
	g.check(err)
	for len(packet) > 0 {
		g.sent.Write(packet)
		g.down.Send(packet, now)
		if packet = nil; g.further {
			packet = g.viewer.AppendFurther(nil)
			g.furthers += min(len(packet), 1)
		}
	}
	for _, packet := range g.down.AppendDue(nil, now) {
		err := g.client.Apply(packet)
		if g.check(routine(err)); err == nil && !g.noChecks {
			g.log[g.client.Tick()] = g.held(g.client.Replica)
			g.appliedBytes += len(packet)
		}
	}
	if ack := g.client.AppendAck(nil); len(ack) > 0 {
		g.up.Send(ack, now)
	}
	for _, ack := range g.up.AppendDue(nil, now) {
		g.check(routine(g.viewer.Receive(ack)))
	}
	g.check(g.viewer.Dispatch())
}

// heldAt returns what the client held once it had all that it would get up to a tick.
func (g *game) heldAt(tick uint64) string {
	for ; tick > 0 && g.log[tick] == ""; tick-- {
	}
	return g.log[tick]
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// record starts a recording in memory, and returns what ends it.
func record(t testing.TB, tap *recording.Tap) (finish func() []byte) {
	var file bytes.Buffer
	r := must(tap.Record(&file, recording.Config{KeyframeEvery: 2 * time.Second, Queue: 1 << 28}))
	return func() []byte {
		r.Stop()
		require.NoError(t, r.Wait())
		require.EqualValues(t, file.Len(), r.Stats().Written)
		return file.Bytes()
	}
}

// recorded plays a game, and returns the server's recording of its viewer.
func recorded(t testing.TB, s setup, ticks int) (*game, []byte) {
	g := newGame(t, s)
	finish := record(t, must(recording.TapViewer(g.viewer)))
	g.run(ticks)
	return g, finish()
}

func open(file []byte) (*recording.Recording, error) {
	return recording.Open(bytes.NewReader(file), int64(len(file)))
}

func (r *rules) play(t testing.TB, file []byte) (*recording.Player, *client) {
	c := r.newClient(t)
	return must(recording.NewPlayer(must(open(file)), c.Replica, recording.PlayerConfig{})), c
}

// replays requires that a recording has, at every tick, what the game's client held.
func (g *game) replays(file []byte) *client {
	g.t.Helper()
	player, c := g.play(g.t, file)
	for !player.Done() {
		require.Equal(g.t, g.heldAt(player.Tick()), g.held(c.Replica), "tick %d", player.Tick())
		g.check(player.Advance(interval))
	}
	return c
}

func bothFormats(t *testing.T, test func(t *testing.T, format int)) {
	for format := 1; format <= 2; format++ {
		t.Run(fmt.Sprint("format ", format), func(t *testing.T) { test(t, format) })
	}
}
