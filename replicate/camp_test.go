package replicate_test

import (
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate"
)

// This file is the rig of the tests of format 2: a survival game, and a server for
// any schema whose clients draw two frames a tick.

type itemStack struct {
	Item  uint16
	Count int
}

type survivor struct {
	X, Z      float32
	Health    int
	Bag, Belt []itemStack
}

type critter struct {
	X, Z   float32
	Health int
}

type remark struct {
	N     int
	Text  string
	About replicate.Key
}

type region struct{ ID int }

type stride struct{ DX float32 }

type survival struct {
	schema    *replicate.Schema
	survivors *replicate.Kind[survivor]
	critters  *replicate.Kind[critter]
	chat      *replicate.Event[remark]
	puff      *replicate.Event[remark]
	say       *replicate.Message[remark]
	craft     *replicate.Request[remark, remark]
	terrain   *replicate.Download[region]
	photo     *replicate.Upload[region]
	strides   *replicate.Input[stride]
}

const (
	mostTerrain = 16 << 20
	mostPhoto   = 1 << 20
)

func newSurvival(slots int) survival {
	s := replicate.NewSchema()
	stack := []replicate.Field[itemStack]{
		replicate.Int("item", func(s *itemStack) *uint16 { return &s.Item }, 0, math.MaxUint16),
		replicate.Int("count", func(s *itemStack) *int { return &s.Count }, 0, math.MaxUint16),
	}
	said := []replicate.Field[remark]{
		replicate.Int("n", func(r *remark) *int { return &r.N }, 0, 1<<20),
		replicate.String("text", func(r *remark) *string { return &r.Text }, 4000),
		replicate.Ref("about", func(r *remark) *replicate.Key { return &r.About }),
	}
	id := replicate.Int("id", func(r *region) *int { return &r.ID }, 0, 999)
	return survival{
		schema: s,
		survivors: replicate.Define(s, "survivor",
			replicate.Float("x", func(p *survivor) *float32 { return &p.X }, -1000, 1000, 0.01).Axis(replicate.X),
			replicate.Float("z", func(p *survivor) *float32 { return &p.Z }, -1000, 1000, 0.01).Axis(replicate.Z),
			replicate.Int("health", func(p *survivor) *int { return &p.Health }, 0, 100),
			replicate.List("bag", func(p *survivor) *[]itemStack { return &p.Bag }, slots, stack...).OwnerOnly(),
			replicate.List("belt", func(p *survivor) *[]itemStack { return &p.Belt }, 200, stack...).OwnerOnly()),
		critters: replicate.Define(s, "critter",
			replicate.Float("x", func(c *critter) *float32 { return &c.X }, -1000, 1000, 0.01).Axis(replicate.X),
			replicate.Float("z", func(c *critter) *float32 { return &c.Z }, -1000, 1000, 0.01).Axis(replicate.Z),
			replicate.Int("health", func(c *critter) *int { return &c.Health }, 0, 100)),
		chat:    replicate.DefineEvent(s, "chat", replicate.Reliable, said...),
		puff:    replicate.DefineEvent(s, "puff", replicate.Unreliable, said...),
		say:     replicate.DefineMessage(s, "say", said...),
		craft:   replicate.DefineRequest(s, "craft", said, said),
		terrain: replicate.DefineDownload(s, "terrain", mostTerrain, id),
		photo:   replicate.DefineUpload(s, "photo", mostPhoto, id),
		strides: replicate.DefineInput(s, "stride", replicate.Float("dx", func(m *stride) *float32 { return &m.DX }, -1, 1, 0.01)),
	}
}

// site is a server and its clients, joined by simulated links.
type site struct {
	t        testing.TB
	schema   *replicate.Schema
	server   *replicate.Server
	campers  []*camper // by tag
	rules    []func()  // the game, run before each tick
	interval time.Duration
	now      time.Duration
	deliver  func(*replicate.Viewer, []byte)
}

type camper struct {
	*replicate.Viewer
	replica  *replicate.Replica
	down, up *clientutils.Link[[]byte]

	timed   bool                // it uses ApplyAt and AppendAckAt
	wary    bool                // it keeps the errors of Apply, rather than fail the test
	err     error               // the last of those
	onFrame func()              // after Advance
	onTick  func()              // before its acknowledgement
	onSent  func(packet []byte) // sees each of the server's packets

	due [][]byte
	ack []byte
}

func newSite(t testing.TB, schema *replicate.Schema, cfg replicate.Config) *site {
	t.Helper()
	s := &site{t: t, schema: schema, interval: time.Second / 30}
	if cfg.TickRate != 0 {
		s.interval = time.Duration(float64(time.Second) / cfg.TickRate)
	}
	var err error
	s.server, err = replicate.NewServer(schema, cfg)
	s.ok(err)
	s.deliver = func(v *replicate.Viewer, packet []byte) {
		c := s.campers[v.Tag()]
		c.down.Send(packet, s.now)
		if c.onSent != nil {
			c.onSent(packet)
		}
	}
	return s
}

func (s *site) ok(err error) {
	if err != nil {
		s.t.Helper()
		require.NoError(s.t, err)
	}
}

// tripOf returns one direction of a link with a round trip of so many milliseconds.
func tripOf(ms int, lossPercent float64) clientutils.LinkConfig {
	return clientutils.LinkConfig{Latency: time.Duration(ms) * time.Millisecond / 2, LossPercent: lossPercent}
}

// join adds a client with the server's schema, which looks from the origin.
func (s *site) join(cfg replicate.ViewerConfig, link clientutils.LinkConfig) *camper {
	return s.joinWith(must(replicate.NewReplica(s.schema, replicate.ReplicaConfig{})), cfg, link)
}

func (s *site) joinWith(p *replicate.Replica, cfg replicate.ViewerConfig, link clientutils.LinkConfig) *camper {
	cfg.Tag = uint64(len(s.campers))
	c := &camper{Viewer: must(s.server.AddViewer(cfg)), replica: p}
	c.relink(link)
	s.ok(c.SetEye(field.Point{}))
	s.campers = append(s.campers, c)
	return c
}

// direct adds a client on a perfect link, and waits for its first view.
func (s *site) direct() *camper { return s.settled(s.join(replicate.ViewerConfig{}, tripOf(0, 0))) }

func (s *site) settled(c *camper) *camper {
	s.t.Helper()
	s.until(time.Minute, c.replica.Complete)
	return c
}

// relink gives the client new links, and loses what was on the old ones.
func (c *camper) relink(link clientutils.LinkConfig) {
	rng := clientutils.NewRand(11 + c.Stats().Packets + 1000*c.Tag())
	c.down, c.up = clientutils.NewByteLink(link, rng), clientutils.NewByteLink(link, rng)
}

// step runs one tick, and two frames.
func (s *site) step() {
	for v := range s.server.Viewers() {
		s.ok(v.Dispatch())
	}
	for _, rule := range s.rules {
		rule()
	}
	s.server.Tick(s.now)
	s.server.Serve(1, s.deliver)
	for frame, dt := range [2]time.Duration{s.interval / 2, s.interval - s.interval/2} {
		s.now += dt
		for _, c := range s.campers {
			s.frame(c, dt)
			if frame == 0 {
				s.acknowledge(c)
			}
			s.receive(c)
		}
	}
}

func (s *site) frame(c *camper, dt time.Duration) {
	c.due = c.down.AppendDue(c.due[:0], s.now)
	for _, packet := range c.due {
		var err error
		if c.timed {
			err = c.replica.ApplyAt(packet, s.now+time.Hour)
		} else {
			err = c.replica.Apply(packet)
		}
		switch {
		case err == nil || errors.Is(err, replicate.ErrStale):
		case c.wary:
			c.err = err
		default:
			s.ok(err)
		}
	}
	c.replica.Advance(dt)
	if c.onFrame != nil {
		c.onFrame()
	}
}

func (s *site) acknowledge(c *camper) {
	if c.onTick != nil {
		c.onTick()
	}
	if c.timed {
		c.ack = c.replica.AppendAckAt(c.ack[:0], s.now+time.Hour)
	} else {
		c.ack = c.replica.AppendAck(c.ack[:0])
	}
	if len(c.ack) > 0 {
		c.up.Send(c.ack, s.now)
	}
}

func (s *site) receive(c *camper) {
	c.due = c.up.AppendDue(c.due[:0], s.now)
	for _, ack := range c.due {
		if err := c.ReceiveAt(ack, s.now); !errors.Is(err, replicate.ErrStale) && !errors.Is(err, replicate.ErrNoViewer) {
			s.ok(err)
		}
	}
}

func (s *site) run(d time.Duration) {
	for end := s.now + d; s.now < end; {
		s.step()
	}
}

// until steps until something is so, and returns how long that took.
func (s *site) until(limit time.Duration, done func() bool) time.Duration {
	s.t.Helper()
	start := s.now
	for !done() {
		require.Less(s.t, s.now-start, limit, "it took too long")
		s.step()
	}
	return s.now - start
}

func (s *site) each(rule func()) { s.rules = append(s.rules, rule) }

// camp is a site that plays the survival game.
type camp struct {
	*site
	survival
}

func newCamp(t testing.TB, cfg replicate.Config) camp { return newCampOf(t, newSurvival(200), cfg) }

func newCampOf(t testing.TB, g survival, cfg replicate.Config) camp {
	return camp{newSite(t, g.schema, cfg), g}
}

// embody gives a client a survivor to own and follow.
func (w camp) embody(c *camper, value survivor) replicate.Key {
	key := must(w.survivors.Spawn(w.server, value))
	w.ok(w.server.SetOwner(key, c.Viewer))
	w.ok(c.Follow(key))
	return key
}

// change sets a survivor to an edit of its value.
func (w camp) change(key replicate.Key, edit func(p *survivor)) {
	p, _ := w.survivors.Value(w.server, key)
	edit(&p)
	w.ok(w.survivors.Set(w.server, key, p))
}

// addMovers adds critters that walk in circles, all in view of the origin.
func (w camp) addMovers(n int) {
	at := func(i int) critter {
		radius, turn := float64(5+i%60), float64(i)+4*w.now.Seconds()/float64(5+i%60)
		return critter{X: float32(radius * math.Cos(turn)), Z: float32(radius * math.Sin(turn)), Health: 100}
	}
	keys := make([]replicate.Key, n)
	for i := range keys {
		keys[i] = must(w.critters.Spawn(w.server, at(i)))
	}
	w.each(func() {
		for i, key := range keys {
			w.ok(w.critters.Set(w.server, key, at(i)))
		}
	})
}

// echo has the server answer each request with itself.
func (w camp) echo() {
	w.ok(w.craft.Handle(w.server, func(call replicate.Call[remark, remark]) { w.ok(call.Reply(call.Request)) }))
}

func heldBy[T any](t testing.TB, kind *replicate.Kind[T], c *camper, key replicate.Key) T {
	t.Helper()
	value, ok := kind.Get(c.replica, key)
	require.True(t, ok, "the client does not hold %v", key)
	return value
}

func keysHeld[T any](kind *replicate.Kind[T], c *camper) []replicate.Key {
	return slices.Sorted(maps.Keys(maps.Collect(kind.All(c.replica))))
}

func fullBag(slots int) []itemStack {
	bag := make([]itemStack, slots)
	for i := range bag {
		bag[i] = itemStack{uint16(i * 7), 1 + i%50}
	}
	return bag
}

func noiseBytes(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(data)
	return data
}

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // for what pools held
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
