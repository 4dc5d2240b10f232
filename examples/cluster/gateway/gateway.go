// Package gateway does a cluster's work for each viewer. It subscribes to the cells
// that its viewers touch, rebuilds that part of the world in a [replicate.Server],
// and serves it over UDP.
//
// Make one with [New], call [Gateway.Tick] [world.TickRate] times a second, and
// watch [Gateway.Stats].
//
// A gateway measures every timeout in its own ticks. One that was stalled therefore
// reads what has been waiting before it judges any node or client to be dead.
package gateway

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate"
)

// Config configures a [Gateway]. Zero fields mean defaults, except for Layout.
type Config struct {
	Layout world.Layout
	// Viewer configures every viewer. The default radius is 50 m.
	Viewer replicate.ViewerConfig
	// Lookahead is how far beyond a view cells are subscribed to. It should exceed
	// what an eye and an entity can close in [world.Linger] ticks. The default is 8 m.
	Lookahead float32
	// Expiry is how long an entity outlives the last news of it, as when its node
	// has died. The default is three seconds.
	Expiry time.Duration
	// Timeout is how long a client may be silent. The default is ten seconds.
	Timeout time.Duration
	// Queue is the most messages from NATS, and the most datagrams, that wait for a
	// tick. Any more are dropped. The default is 16,384.
	Queue int
	// ViewerLimit is the most clients. Any more get no answer. The default is 8,192.
	ViewerLimit int
	// EntityLimit is the most entities, counting those lately destroyed. Any more
	// are left out. The default is 262,144.
	EntityLimit int
	// Workers is how many goroutines build packets. The default is one.
	Workers int
}

// Stats counts a gateway's work.
type Stats struct {
	Ticks    uint64
	Viewers  int
	Cells    int // subscribed to
	Entities int

	Messages  uint64 // from NATS
	BytesIn   uint64 // in their payloads
	Missed    uint64 // gaps in the cells' sequence numbers
	Outdated  uint64 // messages that were repeated or overtaken
	Handovers uint64 // entities seen to pass from one node to another
	Expired   uint64 // entities of which nothing more was heard

	Packets  uint64 // to clients
	BytesOut uint64 // in their payloads

	Malformed uint64 // messages and datagrams
	Refused   uint64 // datagrams and entities, for being over a limit
}

// Gateway serves clients. It is for one goroutine.
type Gateway struct {
	cfg    Config
	nc     *bus.Conn
	server *replicate.Server
	stats  Stats

	mirror   *mirror
	interest *interest

	socket    *net.UDPConn
	datagrams chan datagram
	datagram  datagram // the one being handled
	overflow  atomic.Uint64
	stopped   chan struct{} // closed when the socket can no longer be read
	readErr   error
	sessions  []*session
	byAddr    map[netip.AddrPort]*session
	byViewer  map[*replicate.Viewer]*session
}

// New returns a gateway that reads the socket on a goroutine of its own, until
// [Gateway.Close].
func New(nc *bus.Conn, socket *net.UDPConn, cfg Config) (*Gateway, error) {
	cfg.Viewer.Radius = cmp.Or(cfg.Viewer.Radius, 50)
	cfg.Lookahead = cmp.Or(cfg.Lookahead, 8)
	cfg.Expiry = cmp.Or(cfg.Expiry, 3*time.Second)
	cfg.Timeout = cmp.Or(cfg.Timeout, 10*time.Second)
	cfg.Queue = cmp.Or(cfg.Queue, 1<<14)
	cfg.ViewerLimit = cmp.Or(cfg.ViewerLimit, 1<<13)
	cfg.EntityLimit = cmp.Or(cfg.EntityLimit, 1<<18)
	if cfg.Layout.Nodes() == 0 || !(cfg.Lookahead > 0) || cfg.Queue < 0 || min(cfg.Expiry, cfg.Timeout) < world.Interval {
		return nil, fmt.Errorf("gateway: it needs a Layout, a positive Lookahead and Queue, and an Expiry and Timeout of at least %v", world.Interval)
	}
	schema, kind := world.NewSchema(cfg.Layout)
	server, err := replicate.NewServer(schema, replicate.Config{
		TickRate:    world.TickRate,
		Radius:      cfg.Viewer.Radius,
		Overhead:    28, // UDP over IPv4
		KeepAlive:   250 * time.Millisecond,
		ViewerLimit: cfg.ViewerLimit,
		EntityLimit: cfg.EntityLimit,
		FirstEpoch:  uint32(time.Now().UnixMilli() / 50), // above every epoch of an earlier run
	})
	if err != nil {
		return nil, fmt.Errorf("gateway: %w", err)
	}
	trial, err := server.AddViewer(cfg.Viewer)
	if err != nil {
		return nil, fmt.Errorf("gateway: %w", err)
	}
	trial.Close()

	g := &Gateway{
		cfg: cfg, nc: nc, server: server, socket: socket,
		interest:  newInterest(nc, cfg),
		datagrams: make(chan datagram, cfg.Queue),
		stopped:   make(chan struct{}),
		byAddr:    map[netip.AddrPort]*session{},
		byViewer:  map[*replicate.Viewer]*session{},
	}
	g.mirror = newMirror(server, kind, cfg, &g.stats)
	_ = socket.SetReadBuffer(4 << 20) // acknowledgements come in bursts, but a smaller buffer only loses some
	go g.read()
	return g, nil
}

// Close closes the socket and the subscriptions, and leaves the connection open.
func (g *Gateway) Close() {
	_ = g.socket.Close()
	<-g.stopped
	g.interest.close()
}

// Stats counts the gateway's work, up to the last tick.
func (g *Gateway) Stats() Stats { return g.stats }

// Tick takes in what has arrived from nodes and clients, and sends each client its
// packet. It fails only when the socket or the connection has closed for good.
func (g *Gateway) Tick(now time.Duration) error {
	select {
	case <-g.stopped:
		return fmt.Errorf("gateway: %w", g.readErr)
	default:
	}
	g.stats.Ticks++
	g.hearClients()
	for _, s := range g.sessions {
		g.interest.touch(s.x, s.z, g.stats.Ticks)
	}
	g.interest.prune(g.stats.Ticks)
	for range len(g.interest.inbox) {
		msg := <-g.interest.inbox
		if f := g.interest.bySub[msg.Sub]; f != nil {
			g.mirror.hear(f, msg.Data)
		}
	}
	g.mirror.commit()
	g.server.Tick(now)
	g.server.Serve(max(g.cfg.Workers, 1), g.send)
	g.stats.Viewers, g.stats.Cells, g.stats.Entities = len(g.sessions), len(g.interest.feeds), g.server.Stats().Entities
	return g.nc.Err()
}

func ticks(d time.Duration) uint64 { return uint64(d / world.Interval) }
