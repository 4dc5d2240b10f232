package gateway

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/internal/audit"
	"github.com/earshot-go/earshot/examples/cluster/internal/broker"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
	"github.com/earshot-go/earshot/examples/cluster/publisher"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
)

const border = 128 // where the rig's two regions meet

func named(name string) world.Layout { return testbed.Must(world.NewLayout(name, 2*border, 2)) }

func at(serial int, x, z float32) game.Entity {
	return game.Entity{ID: world.ID{Serial: uint32(serial)}, X: x, Z: z}
}

// byName takes a token as the player's name, unless it is "forged".
var byName = transport.Config{
	Authenticate: func(_ context.Context, login transport.Login) (transport.Grant, error) {
		if login.Token == "forged" {
			return transport.Grant{}, transport.Refuse("no such account")
		}
		return transport.Grant{Subject: login.Token}, nil
	},
	Timeout: time.Hour, HandshakeTimeout: time.Hour, PacketsPerSecond: 1 << 20, BytesPerSecond: 1 << 30,
	Logger: slog.New(slog.DiscardHandler),
}

// rig is two publishers, a gateway and a viewer with no avatar that looks from the middle of
// the border, in lock step on a real server. The publishers have a world of their own, from
// which the rig relays their cells to the gateway's, so that it can interfere.
type rig struct {
	*Gateway
	t              *testing.T
	nc, cells      *bus.Conn // the same, unless the server has been adjusted
	nodes          [2]source
	relay          chan *nats.Msg
	interfere      func([]*nats.Msg) []*nats.Msg
	viewer         *replicate.Viewer
	replica        *replicate.Replica
	eye            field.Point
	enters, leaves int
}

type source struct {
	*publisher.Publisher // nil while it is dead
	entities, destroyed  []game.Entity
}

func newRig(t *testing.T, server broker.Config, cfg Config, options ...nats.Option) *rig {
	r, url := &rig{t: t, relay: make(chan *nats.Msg, 1<<12)}, testbed.Server(t, server).ClientURL()
	r.nc = testbed.Connect(t, url, options...)
	if r.cells = r.nc; server.Adjust != nil {
		r.cells = testbed.Connect(t, url)
	}
	testbed.Must(r.nc.ChanSubscribe("nodes.cell.>", r.relay))
	r.restart(0, 100)
	r.restart(1, 100)
	cfg.Layout, cfg.Transport = named("gateway"), byName
	r.Gateway = testbed.Must(New(t.Context(), r.nc, r.cells, cfg))
	t.Cleanup(r.Close)
	return r
}

func (r *rig) join() *rig {
	r.viewer = testbed.Must(r.server.AddViewer(r.cfg.Viewer))
	r.replica = testbed.Must(replicate.NewReplica(r.schema.Schema, replicate.ReplicaConfig{}))
	require.NoError(r.t, r.schema.Entities.On(r.replica, replicate.Handlers[game.Entity]{
		Enter: func(replicate.Key, game.Entity) { r.enters++ },
		Leave: func(replicate.Key, game.Entity, replicate.Departure) { r.leaves++ },
	}))
	r.deliver = func(_ *replicate.Viewer, packet []byte) { require.NoError(r.t, r.replica.Apply(packet)) }
	r.look(border, border)
	r.step(4)
	return r
}

func (r *rig) look(x, z float32) {
	r.eye = field.Point{X: x, Z: z}
	require.NoError(r.t, r.viewer.SetEye(r.eye))
}

func (r *rig) tick(now time.Duration) {
	r.interest.touch(r.eye.X, r.eye.Z, r.stats.Ticks+1)
	require.NoError(r.t, r.Tick(now))
	if ack := r.replica.AppendAck(nil); len(ack) > 0 {
		require.NoError(r.t, r.viewer.Receive(ack))
	}
}

func (r *rig) kill(i int) {
	if r.nodes[i].Publisher != nil {
		r.nodes[i].Close()
	}
	r.nodes[i] = source{}
}

func (r *rig) restart(i int, run uint64, entities ...game.Entity) {
	r.kill(i)
	r.nodes[i] = source{Publisher: testbed.Must(publisher.New(r.nc, publisher.Config{Layout: named("nodes"), Node: i, Run: run})), entities: entities}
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
	testbed.Flush(r.t, r.cells, r.nc)
	messages := testbed.Drain(r.relay)
	if r.interfere != nil {
		messages = r.interfere(messages)
	}
	for _, msg := range messages {
		require.NoError(r.t, r.nc.Publish(strings.Replace(msg.Subject, "nodes", "gateway", 1), msg.Data))
	}
	testbed.Flush(r.t, r.nc, r.cells)
}

func (r *rig) step(n int) {
	for range n {
		r.publish()
		r.tick(time.Duration(r.stats.Ticks) * world.Interval)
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
		view := audit.View{X: r.eye.X, Z: r.eye.Z}
		for _, e := range r.schema.Entities.All(r.replica) {
			view.Entities = append(view.Entities, e)
		}
		return audit.Compare(slices.Concat(r.nodes[0].entities, r.nodes[1].entities), []audit.View{view}, 50) == audit.Result{Expected: expected}
	})
}

// served returns an entity as the gateway's server has it. The key is zero if it has not.
func (r *rig) served(serial int) (replicate.Key, game.Entity) {
	e := r.mirror.byID[world.ID{Serial: uint32(serial)}]
	if e == nil {
		return 0, game.Entity{}
	}
	value, _ := r.mirror.kind.Value(r.server, e.key)
	return e.key, value
}

func loseAll([]*nats.Msg) []*nats.Msg { return nil }
