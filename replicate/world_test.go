package replicate_test

import (
	"errors"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/wire"
)

type stance uint8

type unit struct {
	X, Z, Yaw float32
	Health    int
	Stance    stance
	Ammo      uint16
	Plan      int8
	Name      string
	Target    replicate.Key
}

type crate struct {
	X, Z float32
	Spin wire.Quat
	Open bool
}

type score struct{ Points int64 }

type note struct {
	N     int
	Text  string
	About replicate.Key
}

type move struct {
	DX   float32
	Fire bool
	At   replicate.Key
}

// game is the schema that most tests share.
type game struct {
	schema *replicate.Schema
	units  *replicate.Kind[unit]
	crates *replicate.Kind[crate]
	scores *replicate.Kind[score]
	notes  *replicate.Event[note]
	sparks *replicate.Event[note]
	moves  *replicate.Input[move]
}

func newGame() game {
	s := replicate.NewSchema()
	noteFields := []replicate.Field[note]{
		replicate.Int("n", func(n *note) *int { return &n.N }, 0, 1<<20),
		replicate.String("text", func(n *note) *string { return &n.Text }, 2000),
		replicate.Ref("about", func(n *note) *replicate.Key { return &n.About }),
	}
	return game{
		schema: s,
		units: replicate.Define(s, "unit",
			replicate.Float("x", func(u *unit) *float32 { return &u.X }, -1000, 1000, 0.01).Axis(replicate.X),
			replicate.Float("z", func(u *unit) *float32 { return &u.Z }, -1000, 1000, 0.01).Axis(replicate.Z),
			replicate.Angle("yaw", func(u *unit) *float32 { return &u.Yaw }, 8),
			replicate.Int("health", func(u *unit) *int { return &u.Health }, 0, 100),
			replicate.Enum("stance", func(u *unit) *stance { return &u.Stance }, 3),
			replicate.Int("ammo", func(u *unit) *uint16 { return &u.Ammo }, 0, 999).OwnerOnly(),
			replicate.Int("plan", func(u *unit) *int8 { return &u.Plan }, -50, 50).GroupOnly(),
			replicate.String("name", func(u *unit) *string { return &u.Name }, 12),
			replicate.Ref("target", func(u *unit) *replicate.Key { return &u.Target })),
		crates: replicate.Define(s, "crate",
			replicate.Float("x", func(c *crate) *float32 { return &c.X }, -1000, 1000, 0.01).Axis(replicate.X),
			replicate.Float("z", func(c *crate) *float32 { return &c.Z }, -1000, 1000, 0.01).Axis(replicate.Z),
			replicate.Rotation("spin", func(c *crate) *wire.Quat { return &c.Spin }, 9),
			replicate.Bool("open", func(c *crate) *bool { return &c.Open })),
		scores: replicate.Define(s, "score",
			replicate.Int("points", func(c *score) *int64 { return &c.Points }, -1<<31, 1<<31-1)),
		notes:  replicate.DefineEvent(s, "note", replicate.Reliable, noteFields...),
		sparks: replicate.DefineEvent(s, "spark", replicate.Unreliable, noteFields...),
		moves: replicate.DefineInput(s, "move",
			replicate.Float("dx", func(m *move) *float32 { return &m.DX }, -1, 1, 0.01),
			replicate.Bool("fire", func(m *move) *bool { return &m.Fire }),
			replicate.Ref("at", func(m *move) *replicate.Key { return &m.At })),
	}
}

// world is a server and its clients, joined by simulated links.
type world struct {
	game
	t        testing.TB
	server   *replicate.Server
	clients  []*client
	interval time.Duration
	now      time.Duration
}

type client struct {
	*replicate.Viewer
	replica  *replicate.Replica
	down, up *clientutils.Link[[]byte]
	packet   []byte // this tick's
	paused   bool
	frame    func() // runs after the arrivals are applied and before the ack
	due      [][]byte
	ack      []byte
}

func newWorld(t testing.TB, cfg replicate.Config) *world {
	t.Helper()
	return newWorldOf(t, newGame(), cfg)
}

func newWorldOf(t testing.TB, g game, cfg replicate.Config) *world {
	t.Helper()
	w := &world{game: g, t: t, interval: time.Second / 30}
	if cfg.TickRate != 0 {
		w.interval = time.Duration(float64(time.Second) / cfg.TickRate)
	}
	w.server = must(replicate.NewServer(w.schema, cfg))
	return w
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w *world) ok(err error) {
	if err != nil {
		w.t.Helper()
		require.NoError(w.t, err)
	}
}

// join adds a client that looks from the origin.
func (w *world) join(cfg replicate.ViewerConfig, link clientutils.LinkConfig) *client {
	rng := clientutils.NewRand(uint64(7 + 2*len(w.clients)))
	c := &client{
		Viewer:  must(w.server.AddViewer(cfg)),
		replica: must(replicate.NewReplica(w.schema, replicate.ReplicaConfig{})),
		down:    clientutils.NewByteLink(link, rng),
		up:      clientutils.NewByteLink(link, rng),
	}
	w.ok(c.SetEye(field.Point{}))
	w.clients = append(w.clients, c)
	return c
}

// direct adds a client on a perfect link.
func (w *world) direct() *client { return w.join(replicate.ViewerConfig{}, clientutils.LinkConfig{}) }

func (w *world) unit(u unit) replicate.Key { return must(w.units.Spawn(w.server, u)) }

func (w *world) set(key replicate.Key, u unit) { w.ok(w.units.Set(w.server, key, u)) }

func (w *world) routine(err error) {
	if !errors.Is(err, replicate.ErrStale) {
		w.ok(err)
	}
}

// tick closes a tick and builds the packets, and sends nothing.
func (w *world) tick() {
	w.now += w.interval
	w.server.Tick(w.now)
	for _, c := range w.clients {
		c.packet = must(c.AppendPacket(c.packet[:0]))
	}
}

// packet closes a tick and returns a copy of the client's packet.
func (w *world) packet(c *client) []byte {
	w.tick()
	return slices.Clone(c.packet)
}

func (w *world) acknowledge(c *client) { w.ok(c.Receive(c.replica.AppendAck(nil))) }

// step runs one whole tick, over the links.
func (w *world) step() {
	w.tick()
	for _, c := range w.clients {
		if len(c.packet) > 0 {
			c.down.Send(c.packet, w.now)
		}
		if !c.paused {
			c.due = c.down.AppendDue(c.due[:0], w.now)
			for _, packet := range c.due {
				w.routine(c.replica.Apply(packet))
			}
			if c.frame != nil {
				c.frame()
			}
			if c.ack = c.replica.AppendAck(c.ack[:0]); len(c.ack) > 0 {
				c.up.Send(c.ack, w.now)
			}
		}
		c.due = c.up.AppendDue(c.due[:0], w.now)
		for _, ack := range c.due {
			w.routine(c.Receive(ack))
		}
	}
}

func (w *world) run(ticks int) {
	for range ticks {
		w.step()
	}
}

func (w *world) held(c *client) map[replicate.Key]unit { return maps.Collect(w.units.All(c.replica)) }

// seen returns a unit that the client must hold.
func (w *world) seen(c *client, key replicate.Key) unit {
	w.t.Helper()
	u, ok := w.units.Get(c.replica, key)
	require.True(w.t, ok, "the client does not hold %v", key)
	return u
}

func lossy(percent float64) clientutils.LinkConfig {
	return clientutils.LinkConfig{Latency: 50 * time.Millisecond, Jitter: 100 * time.Millisecond, Reorder: true, LossPercent: percent, DuplicatePercent: 5}
}
