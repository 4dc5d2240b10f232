// Package gateway does a cluster's work for each player. It subscribes to the cells
// that its players touch, rebuilds that part of the world in a [replicate.Server], and
// serves it through a [transport.Server]. It relays each player's inputs and requests
// to the node that has the avatar.
//
// Make one with [New], pass [Gateway.Transport] to a carrier's Listen, call
// [Gateway.Tick] [world.TickRate] times a second, and watch [Gateway.Stats].
//
// A gateway measures a node's silence in its own ticks. One that was stalled therefore
// reads what has been waiting before it judges any node to be dead.
package gateway

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/relay"
	"github.com/earshot-go/earshot/examples/cluster/store"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
)

// Config configures a [Gateway]. Zero fields mean defaults, except for Layout and
// Transport.Authenticate.
type Config struct {
	Layout world.Layout
	// Transport configures the connections. Its Authenticate names the player in
	// Grant.Subject, in 1 to [world.MaxName] bytes. Grant.Viewer is not used.
	Transport transport.Config
	// Viewer configures every viewer. The default radius is 50 m.
	Viewer replicate.ViewerConfig
	// Lookahead is how far beyond a view cells are subscribed to. It should exceed
	// what an eye and an entity can close in [world.Linger] ticks. The default is 8 m.
	Lookahead float32
	// Expiry is how long a node may be silent before its entities go, and its players
	// are told that it is lost. The default is three seconds.
	Expiry time.Duration
	// Queue is the most messages of cells, and the most of reports, that wait for a
	// tick. Any more are dropped. The default is 16,384.
	Queue int
	// ViewerLimit is the most clients. Any more are turned away. The default is 8,192.
	ViewerLimit int
	// EntityLimit is the most entities of cells, counting those lately destroyed. Any
	// more are left out. The default is 262,144.
	EntityLimit int
	// Workers is how many goroutines build packets. The default is one.
	Workers int
}

// Stats counts a gateway's work.
type Stats struct {
	Ticks    uint64
	Viewers  int
	Cells    int // subscribed to
	Entities int // of cells, and avatars

	Messages  uint64 // of cells
	BytesIn   uint64 // in their payloads
	Missed    uint64 // gaps in the cells' sequence numbers
	Outdated  uint64 // messages that were repeated or overtaken
	Handovers uint64 // entities seen to pass from one node to another
	Expired   uint64 // entities of which nothing more was heard

	Packets  uint64 // to clients
	BytesOut uint64 // in their payloads

	// Inputs is the wait from the tick in which one was due, and a single server would
	// have run it, to the tick that serves its effect.
	Inputs Delay
	// Requests is the same, to the tick that serves the reply.
	Requests Delay
	// Crossings is the wait of the first input after a player's handover.
	Crossings Delay
	Losses    uint64 // times that a player was told that its node was lost
	Abandoned uint64 // requests that then failed as outcome unknown

	Malformed uint64 // messages and packets
	Refused   uint64 // entities, packets and orders, for being over a limit
}

// Delay sums the times that some things have taken.
type Delay struct {
	Count uint64
	Total time.Duration
}

func (d *Delay) add(took time.Duration) { d.Count, d.Total = d.Count+1, d.Total+took }

// Gateway serves clients. It is for one goroutine.
type Gateway struct {
	cfg       Config
	nc        *bus.Conn
	schema    game.Schema
	server    *replicate.Server
	transport *transport.Server
	deliver   func(*replicate.Viewer, []byte) // to the transport
	now       time.Duration
	stats     Stats

	mirror   *mirror
	interest *interest

	players   []*player
	byName    map[string]*player
	orders    []*relay.Batch // by node
	reports   chan *nats.Msg
	reportSub *nats.Subscription
	due       []replicate.Command[game.Input]
	order     relay.Order
}

// New returns a gateway that listens on nothing yet. It hears cells on a connection of
// their own, so that their backlog does not delay its players' commands, and their
// subscriptions cannot use up the ones that those need.
func New(ctx context.Context, nc, cells *bus.Conn, cfg Config) (*Gateway, error) {
	cfg.Viewer.Radius, cfg.Viewer.Format = cmp.Or(cfg.Viewer.Radius, 50), 2
	cfg.Lookahead = cmp.Or(cfg.Lookahead, 8)
	cfg.Expiry = cmp.Or(cfg.Expiry, 3*time.Second)
	cfg.Queue = cmp.Or(cfg.Queue, 1<<14)
	cfg.ViewerLimit = cmp.Or(cfg.ViewerLimit, 1<<13)
	cfg.EntityLimit = cmp.Or(cfg.EntityLimit, 1<<18)
	if cfg.Layout.Nodes() == 0 || cfg.Transport.Authenticate == nil || !(cfg.Lookahead > 0) || min(cfg.Queue, cfg.EntityLimit) < 0 || cfg.Expiry < world.Interval {
		return nil, fmt.Errorf("gateway: it needs a Layout, Transport.Authenticate, a positive Lookahead, Queue and EntityLimit, and an Expiry of at least %v", world.Interval)
	}
	g := &Gateway{
		cfg: cfg, nc: nc, schema: game.NewSchema(cfg.Layout), interest: newInterest(cells, cfg),
		byName: map[string]*player{}, reports: make(chan *nats.Msg, cfg.Queue),
	}
	if err := g.makeServer(); err != nil {
		return nil, fmt.Errorf("gateway: %w", err)
	}
	if err := g.connect(ctx); err != nil {
		return nil, fmt.Errorf("gateway: %w", err)
	}
	return g, nil
}

func (g *Gateway) makeServer() (err error) {
	g.server, err = replicate.NewServer(g.schema.Schema, replicate.Config{
		TickRate:    world.TickRate,
		Radius:      g.cfg.Viewer.Radius,
		ViewerLimit: g.cfg.ViewerLimit,
		EntityLimit: g.cfg.EntityLimit + 2*g.cfg.ViewerLimit,
		InputLate:   2 * time.Second,
		MessageRate: world.TickRate, // each request costs a write to the store
	})
	if err != nil {
		return err
	}
	trial, err := g.server.AddViewer(g.cfg.Viewer)
	if err != nil {
		return err
	}
	trial.Close()
	g.mirror = newMirror(g.server, g.schema, g.cfg, &g.stats)
	return g.schema.Requests.Handle(g.server, g.takeRequest)
}

func (g *Gateway) connect(ctx context.Context) error {
	avatars, err := store.Open(ctx, g.nc, g.cfg.Layout)
	if err != nil {
		return err
	}
	cfg := g.cfg.Transport
	cfg.Authenticate = func(ctx context.Context, login transport.Login) (transport.Grant, error) {
		return g.admit(ctx, avatars, login)
	}
	if g.transport, err = transport.NewServer(g.server, cfg); err != nil {
		return err
	}
	g.deliver = g.transport.Send
	id := rand.Uint64()
	for node := range g.cfg.Layout.Nodes() {
		g.orders = append(g.orders, relay.NewBatch(g.nc, g.cfg.Layout.OrderSubject(node), id))
	}
	if g.reportSub, err = g.nc.ChanSubscribe(g.cfg.Layout.ReportSubject(id), g.reports); err != nil {
		return err
	}
	if err = g.nc.Confirm(); err != nil {
		g.Close()
	}
	return err
}

// Transport returns the server to pass to each carrier's Listen.
func (g *Gateway) Transport() *transport.Server { return g.transport }

// Close sends the clients away and ends the subscriptions. It leaves NATS connected.
func (g *Gateway) Close() {
	g.transport.Close()
	_ = g.reportSub.Unsubscribe() // fails only on a closed connection
	g.interest.close()
}

// Stats counts the gateway's work, up to the last tick.
func (g *Gateway) Stats() Stats {
	stats, links := g.stats, g.transport.Stats()
	stats.Malformed += links.BadPackets
	stats.Refused += links.Limited + links.Overflowed
	return stats
}

// Tick takes in what has arrived from nodes and clients, and sends each its due. It
// fails only when a connection to NATS has closed for good.
func (g *Gateway) Tick(now time.Duration) error {
	g.stats.Ticks++
	g.now = now
	g.hearNodes()
	for _, event := range g.transport.Receive(now) {
		g.seat(event)
	}
	g.sendOrders()
	g.hearCells()
	g.mirror.commit()
	for _, p := range g.players {
		g.show(p)
	}
	g.server.Tick(now)
	g.server.Serve(max(g.cfg.Workers, 1), g.send)
	g.stats.Viewers, g.stats.Cells = len(g.players), len(g.interest.feeds)
	return cmp.Or(g.nc.Err(), g.interest.nc.Err())
}

func (g *Gateway) hearCells() {
	for _, p := range g.players {
		if p.placed {
			g.interest.touch(p.avatar.X, p.avatar.Z, g.stats.Ticks)
		}
	}
	g.interest.prune(g.stats.Ticks)
	for range len(g.interest.inbox) {
		msg := <-g.interest.inbox
		if f := g.interest.bySub[msg.Sub]; f != nil {
			g.mirror.hear(f, msg.Data)
		}
	}
	g.interest.retry(g.stats.Ticks)
}

func (g *Gateway) send(viewer *replicate.Viewer, packet []byte) {
	g.stats.Packets++
	g.stats.BytesOut += uint64(len(packet))
	g.deliver(viewer, packet)
}

func ticks(d time.Duration) uint64 { return uint64(d / world.Interval) }
