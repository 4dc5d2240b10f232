package gateway

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/client"
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/internal/broker"
	"github.com/earshot-go/earshot/examples/cluster/internal/login"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
	"github.com/earshot-go/earshot/examples/cluster/node"
	"github.com/earshot-go/earshot/examples/cluster/publisher"
	"github.com/earshot-go/earshot/examples/cluster/relay"
	"github.com/earshot-go/earshot/examples/cluster/store"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
)

// stage is two nodes, two gateways and their players, in lock step on a real server and
// real connections. Orders and reports pass through it, so that it can interfere.
type stage struct {
	t         *testing.T
	nc        *bus.Conn
	layout    world.Layout
	store     *store.Store
	nodes     [2]*node.Node // nil while dead
	gateways  [2]*Gateway
	addresses [2]netip.AddrPort
	actors    []*actor
	ticks     int

	tapped          chan *nats.Msg
	orders, reports func([]*nats.Msg) []*nats.Msg
	journal         map[string][]uint32 // the serials of each player's requests, as they were run
}

// actor is a player, and all that it has been told.
type actor struct {
	*client.Client
	gateway  *Gateway
	err      error
	asked    uint32
	replies  []game.Reply
	failures []error
	notices  []game.Notice
	effects  []game.Effect
	leaves   int
}

func newStage(t *testing.T, server broker.Config, expiry time.Duration) *stage {
	s := &stage{t: t, layout: named("w"), tapped: make(chan *nats.Msg, 1<<12), journal: map[string][]uint32{}}
	s.nc = testbed.Connect(t, testbed.Server(t, server).ClientURL())
	s.store = testbed.Must(store.Open(t.Context(), s.nc, s.layout))
	testbed.Must(s.nc.ChanSubscribe("tap.>", s.tapped))
	for i := range 2 {
		s.start(i)
		g := testbed.Must(New(t.Context(), s.nc, s.nc, Config{Layout: s.layout, Transport: byName, Expiry: expiry}))
		t.Cleanup(g.Close)
		id := testbed.Must(strconv.ParseUint(strings.TrimPrefix(g.reportSub.Subject, "w.reports."), 16, 64))
		for to := range g.orders {
			g.orders[to] = relay.NewBatch(s.nc, "tap."+s.layout.OrderSubject(to), id)
		}
		s.gateways[i], s.addresses[i] = g, testbed.Must(login.Listen(s.nc, g.Transport(), netip.MustParseAddrPort("127.0.0.1:0")))
	}
	return s
}

func (s *stage) start(i int) {
	s.nodes[i] = testbed.Must(node.New(s.t.Context(), s.nc, node.Config{
		Config: publisher.Config{Layout: s.layout, Node: i, Run: uint64(s.ticks + 1)},
		Journal: func(player string, q game.Request) error {
			s.journal[player] = append(s.journal[player], q.Serial)
			return nil
		},
	}))
	s.t.Cleanup(s.nodes[i].Close)
}

func (s *stage) kill(i int) {
	s.nodes[i].Close()
	s.nodes[i] = nil
}

// create saves a player's first avatar.
func (s *stage) create(name string, x, z float32) string {
	avatar := game.NewAvatar(s.layout, name)
	avatar.X, avatar.Z = x, z
	testbed.Must(s.store.Save(s.t.Context(), name, store.Record{Avatar: avatar}, 0))
	return name
}

func (s *stage) dial(name string, gateway int) *actor {
	a := &actor{gateway: s.gateways[gateway]}
	a.Client = testbed.Must(client.New(client.Config{
		Layout: s.layout, Gateways: []transport.Dialer{login.Dialer(s.nc, s.addresses[gateway])}, Patience: time.Hour,
		Token:    func(context.Context) (string, error) { return name, nil },
		Entities: replicate.Handlers[game.Entity]{Leave: func(replicate.Key, game.Entity, replicate.Departure) { a.leaves++ }},
		Notice:   func(n game.Notice) { a.notices = append(a.notices, n) },
		Effect:   func(e game.Effect) { a.effects = append(a.effects, e) },
	}))
	s.t.Cleanup(a.Leave)
	s.actors = append(s.actors, a)
	return a
}

func (s *stage) join(name string, gateway int) *actor {
	a := s.dial(name, gateway)
	s.until(fmt.Sprintf("%q has an avatar", name), a.playing)
	return a
}

func (a *actor) playing() bool {
	_, ok := a.Avatar()
	return ok
}

func (a *actor) avatar() game.Entity {
	e, _ := a.Avatar()
	return e
}

func (a *actor) coins() uint32 {
	private, _ := a.Private()
	return private.Coins
}

func (a *actor) settled() bool {
	return a.Stats().Pending == 0 && len(a.replies)+len(a.failures) == int(a.asked)
}

func (s *stage) dig(a *actor) {
	a.asked++
	require.NoError(s.t, a.Request(game.Request{Serial: a.asked}, func(r game.Reply, err error) {
		if err != nil {
			a.failures = append(a.failures, err)
		} else {
			a.replies = append(a.replies, r)
		}
	}))
}

// step runs one tick of everything. A gateway's tick waits for what its players have sent.
func (s *stage) step() {
	s.ticks++
	for _, a := range s.actors {
		before, playing := a.gateway.transport.Stats().FramesIn, a.playing()
		a.Send()
		for range 5000 {
			if !playing || a.gateway.transport.Stats().FramesIn > before {
				break
			}
			time.Sleep(100 * time.Microsecond)
		}
	}
	for _, g := range s.gateways {
		for _, msg := range pass(s.reports, testbed.Drain(g.reports)) {
			g.reports <- msg
		}
		require.NoError(s.t, g.Tick(time.Duration(s.ticks)*world.Interval))
	}
	testbed.Flush(s.t, s.nc)
	for _, msg := range pass(s.orders, testbed.Drain(s.tapped)) {
		require.NoError(s.t, s.nc.Publish(strings.TrimPrefix(msg.Subject, "tap."), msg.Data))
	}
	testbed.Flush(s.t, s.nc)
	for _, n := range s.nodes {
		if n != nil {
			require.NoError(s.t, n.Tick())
		}
	}
	testbed.Flush(s.t, s.nc)
	s.actors = slices.DeleteFunc(s.actors, func(a *actor) bool {
		a.err = a.Receive(world.Interval)
		return a.err != nil
	})
}

func pass(interfere func([]*nats.Msg) []*nats.Msg, messages []*nats.Msg) []*nats.Msg {
	if interfere == nil {
		return messages
	}
	return interfere(messages)
}

func (s *stage) until(what string, done func() bool) {
	s.t.Helper()
	testbed.Await(s.t, what, func() bool {
		for i := 0; i < 8 && !done(); i++ {
			s.step()
		}
		return done()
	})
}

// unreliable loses, delays, reorders and repeats messages.
func unreliable(seed uint64) func([]*nats.Msg) []*nats.Msg {
	var flying []*nats.Msg
	rng := rand.New(rand.NewPCG(seed, 0))
	return func(messages []*nats.Msg) (due []*nats.Msg) {
		flying = slices.DeleteFunc(append(messages, flying...), func(msg *nats.Msg) bool {
			if rng.IntN(2) == 0 {
				due = append(due, msg)
			}
			return rng.IntN(2) == 0
		})
		return due
	}
}
