// Package testgame is a small game for the module's tests. One goroutine steps its
// server and all its clients, so a test can look at both between ticks.
package testgame

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
)

const (
	// TickRate is the game's ticks a second, by default.
	TickRate = 30
	// Patience is how long a test waits for what must happen. It is far more than needed.
	Patience = 60 * time.Second
)

// Avatar is a player's entity.
type Avatar struct {
	X, Z  float32
	Steps int32
}

// Number is the content of each event, request, reply and download's header.
type Number struct{ N int32 }

var number = []replicate.Field[Number]{replicate.Int("n", func(n *Number) *int32 { return &n.N }, 0, 1<<30)}

// The game's schema.
var (
	Schema  = replicate.NewSchema()
	Avatars = replicate.Define(Schema, "avatar",
		replicate.Float("x", func(a *Avatar) *float32 { return &a.X }, 0, 16384, 0.125).Axis(replicate.X),
		replicate.Float("z", func(a *Avatar) *float32 { return &a.Z }, 0, 64, 0.125).Axis(replicate.Z),
		replicate.Int("steps", func(a *Avatar) *int32 { return &a.Steps }, 0, 1<<30))
	Walk  = replicate.DefineInput(Schema, "walk", number...)
	News  = replicate.DefineEvent(Schema, "news", replicate.Reliable, number...)
	Ask   = replicate.DefineRequest(Schema, "ask", number, number)
	Files = replicate.DefineDownload(Schema, "file", 8<<20, number...)
)

// Quiet is a logger that drops everything.
var Quiet = slog.New(slog.DiscardHandler)

// Seat is what the server knows of a player.
type Seat struct {
	Peer   *transport.Peer
	Avatar replicate.Key
	Events []transport.Event
	Asked  []int32
}

// Game is a server and its players.
type Game struct {
	World   *replicate.Server
	Server  *transport.Server
	Seats   map[string]*Seat // the latest for each subject
	Players []*Player

	t        testing.TB
	began    time.Time
	interval time.Duration
	next     time.Time // of the next tick
	due      []replicate.Command[Number]
}

// New starts a game. By default any token is accepted as the subject, and the limits and
// timeouts leave room for many clients on a busy machine.
func New(t testing.TB, cfg transport.Config) *Game {
	return NewWith(t, replicate.Config{}, cfg)
}

// NewWith is [New] with a world's configuration.
func NewWith(t testing.TB, world replicate.Config, cfg transport.Config) *Game {
	if cfg.Authenticate == nil {
		cfg.Authenticate = func(_ context.Context, login transport.Login) (transport.Grant, error) {
			return transport.Grant{Subject: login.Token}, nil
		}
	}
	cfg.Logger, cfg.MaxPerAddress = cmp.Or(cfg.Logger, Quiet), cmp.Or(cfg.MaxPerAddress, 4096)
	cfg.Timeout, cfg.Grace = cmp.Or(cfg.Timeout, Patience), cmp.Or(cfg.Grace, 2*Patience)
	cfg.HandshakeTimeout = cmp.Or(cfg.HandshakeTimeout, Patience)
	world.TickRate, world.Radius = cmp.Or(world.TickRate, TickRate), 40

	g := &Game{t: t, Seats: map[string]*Seat{}, began: time.Now(), interval: time.Duration(float64(time.Second) / world.TickRate)}
	var err error
	g.World, err = replicate.NewServer(Schema, world)
	require.NoError(t, err)
	g.Server, err = transport.NewServer(g.World, cfg)
	require.NoError(t, err)
	require.NoError(t, Ask.Handle(g.World, g.answer))
	t.Cleanup(g.Close)
	return g
}

func (g *Game) answer(call replicate.Call[Number, Number]) {
	peer, ok := g.Server.Peer(call.From)
	require.True(g.t, ok)
	seat := g.Seats[peer.Subject()]
	seat.Asked = append(seat.Asked, call.Request.N)
	require.NoError(g.t, call.Reply(call.Request))
}

// Close closes the players and the server.
func (g *Game) Close() {
	var closing sync.WaitGroup
	for _, p := range g.Players {
		closing.Go(p.Client.Close)
	}
	closing.Wait()
	g.Server.Close()
}

// Tick runs one tick of the server, at once.
func (g *Game) Tick() {
	now := time.Since(g.began)
	for _, event := range g.Server.Receive(now) {
		g.note(event)
	}
	for _, seat := range g.Seats {
		g.walk(seat)
	}
	g.World.Tick(now)
	g.World.Serve(1, g.Server.Send)
}

func (g *Game) note(event transport.Event) {
	subject := event.Peer.Subject()
	if event.Kind == transport.Joined {
		key, err := Avatars.Spawn(g.World, Avatar{X: float32(4 * len(g.Seats))})
		require.NoError(g.t, err)
		require.NoError(g.t, event.Peer.Viewer().Follow(key))
		g.Seats[subject] = &Seat{Peer: event.Peer, Avatar: key}
	}
	if seat := g.Seats[subject]; seat.Peer == event.Peer {
		seat.Events = append(seat.Events, event)
	}
}

func (g *Game) walk(seat *Seat) {
	g.due = Walk.AppendDue(g.due[:0], seat.Peer.Viewer())
	if len(g.due) == 0 {
		return
	}
	avatar, _ := Avatars.Value(g.World, seat.Avatar)
	avatar.Steps += int32(len(g.due))
	avatar.Z = float32(avatar.Steps%64) / 8
	if err := Avatars.Set(g.World, seat.Avatar, avatar); err != nil {
		g.t.Fatal(err)
	}
}

// Step waits for the next tick, and runs it on the server and on each player.
func (g *Game) Step() {
	time.Sleep(time.Until(g.next))
	g.next = time.Now().Add(g.interval)
	g.Tick()
	for _, p := range g.Players {
		p.Frame()
	}
}

// Steps steps a number of times.
func (g *Game) Steps(n int) {
	for range n {
		g.Step()
	}
}

// Until steps until something has happened, and fails the test if it does not.
func (g *Game) Until(what string, happened func() bool) {
	g.t.Helper()
	for deadline := time.Now().Add(Patience); !happened(); g.Step() {
		require.True(g.t, time.Now().Before(deadline), "waiting until %s: %+v", what, g.Server.Stats())
	}
}

// UntilAll is [Game.Until] for what must happen to every player.
func (g *Game) UntilAll(what string, happened func(*Player) bool) {
	g.t.Helper()
	g.Until(what, func() bool { return !slices.ContainsFunc(g.Players, func(p *Player) bool { return !happened(p) }) })
}

// Converged reports whether a player's replica is exactly its viewer's view.
func (g *Game) Converged(p *Player) bool {
	seat := g.Seats[p.Name]
	if seat == nil {
		return false
	}
	view := seat.Peer.Viewer().AppendView(nil)
	return len(view) > 0 && len(view) == p.Replica.Len() && !slices.ContainsFunc(view, func(key replicate.Key) bool {
		want, _ := Avatars.Value(g.World, key)
		got, held := Avatars.Get(p.Replica, key)
		return !held || got != want
	})
}

// Kinds returns the kind of each event.
func Kinds(events []transport.Event) []transport.EventKind {
	var kinds []transport.EventKind
	for _, event := range events {
		kinds = append(kinds, event.Kind)
	}
	return kinds
}

// Last returns the last event, or the zero one.
func Last(events []transport.Event) transport.Event {
	if len(events) == 0 {
		return transport.Event{}
	}
	return events[len(events)-1]
}
