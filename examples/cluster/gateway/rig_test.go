package gateway

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/client"
	"github.com/earshot-go/earshot/examples/cluster/internal/audit"
	"github.com/earshot-go/earshot/examples/cluster/internal/broker"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
	"github.com/earshot-go/earshot/examples/cluster/publisher"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate"
)

const border = 128 // where the rig's two regions meet

func named(name string) world.Layout { return testbed.Must(world.NewLayout(name, 2*border, 2)) }

func at(serial int, x, z float32) world.Entity {
	return world.Entity{ID: world.ID{Serial: uint32(serial)}, X: x, Z: z}
}

// rig is two nodes, a gateway and a client that looks from the middle of the border,
// in lock step on a real server. The nodes publish into a world of their own, from
// which the rig relays their cells to the gateway's, so that it can interfere.
type rig struct {
	*Gateway
	t              *testing.T
	nc             *bus.Conn
	nodes          [2]node
	relay          chan *nats.Msg
	interfere      func([]*nats.Msg) []*nats.Msg
	client         *client.Client
	enters, leaves atomic.Int64
}

type node struct {
	*publisher.Publisher // nil while it is dead
	entities, destroyed  []world.Entity
}

func newRig(t *testing.T, server broker.Config, cfg Config, options ...nats.Option) *rig {
	r := &rig{t: t, relay: make(chan *nats.Msg, 1<<12)}
	r.nc = testbed.Connect(t, testbed.Server(t, server).ClientURL(), options...)
	testbed.Must(r.nc.ChanSubscribe("nodes.cell.>", r.relay))
	r.restart(0, 100)
	r.restart(1, 100)
	cfg.Layout = named("gateway")
	if cfg.Timeout == 0 {
		cfg.Timeout = time.Hour // the rig ticks far faster than its client's clock
	}
	r.Gateway = testbed.Must(New(r.nc, listen(t), cfg))
	t.Cleanup(r.Close)
	return r
}

func listen(t testing.TB) *net.UDPConn {
	socket := testbed.Must(net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	t.Cleanup(func() { _ = socket.Close() })
	return socket
}

func (r *rig) address() netip.AddrPort { return r.socket.LocalAddr().(*net.UDPAddr).AddrPort() }

func (r *rig) join() *rig {
	r.client = testbed.Must(client.New(client.Config{
		Layout: r.cfg.Layout, Gateways: []netip.AddrPort{r.address()}, Patience: time.Hour,
		Handlers: replicate.Handlers[world.Entity]{
			Enter: func(replicate.Key, world.Entity) { r.enters.Add(1) },
			Leave: func(replicate.Key, world.Entity, replicate.Departure) { r.leaves.Add(1) },
		},
	}))
	require.NoError(r.t, r.client.Look(border, border))
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- r.client.Run(ctx) }()
	r.t.Cleanup(func() {
		cancel()
		assert.NoError(r.t, <-done)
	})
	r.until("the client joins", func() bool { return r.client.Stats().Joined })
	return r
}

func (r *rig) kill(i int) {
	if r.nodes[i].Publisher != nil {
		r.nodes[i].Close()
	}
	r.nodes[i] = node{}
}

func (r *rig) restart(i int, run uint64, entities ...world.Entity) {
	r.kill(i)
	r.nodes[i] = node{Publisher: testbed.Must(publisher.New(r.nc, publisher.Config{Layout: named("nodes"), Node: i, Run: run})), entities: entities}
}

// publish ticks the nodes, and returns once their cells have reached the gateway.
func (r *rig) publish() {
	for i := range r.nodes {
		if n := &r.nodes[i]; n.Publisher != nil {
			n.entities = n.AppendArrivals(n.entities)
			require.NoError(r.t, n.Publish(n.entities, n.destroyed))
			n.destroyed = nil
		}
	}
	testbed.Flush(r.t, r.nc)
	messages := testbed.Drain(r.relay)
	if r.interfere != nil {
		messages = r.interfere(messages)
	}
	for _, msg := range messages {
		require.NoError(r.t, r.nc.Publish(strings.Replace(msg.Subject, "nodes", "gateway", 1), msg.Data))
	}
	testbed.Flush(r.t, r.nc)
}

func (r *rig) step(n int) {
	for range n {
		r.publish()
		require.NoError(r.t, r.Tick(time.Duration(r.stats.Ticks)*world.Interval))
	}
}

func (r *rig) until(what string, done func() bool) {
	r.t.Helper()
	testbed.Await(r.t, what, func() bool {
		r.step(4)
		return done()
	})
}

// converge steps until the client is exact, and checks how much it then sees.
func (r *rig) converge(expected int) {
	r.t.Helper()
	r.until("the client is exact", func() bool {
		var view audit.View
		view.X, view.Z = r.client.Eye()
		view.Entities = r.client.AppendEntities(nil)
		return audit.Compare(slices.Concat(r.nodes[0].entities, r.nodes[1].entities), []audit.View{view}, 50) == audit.Result{Expected: expected}
	})
}

// served returns an entity as the gateway's server has it. The key is zero if it has not.
func (r *rig) served(serial int) (replicate.Key, world.Entity) {
	e := r.mirror.byID[world.ID{Serial: uint32(serial)}]
	if e == nil {
		return 0, world.Entity{}
	}
	value, _ := r.mirror.kind.Value(r.server, e.key)
	return e.key, value
}

func loseAll([]*nats.Msg) []*nats.Msg { return nil }
