// Package node simulates one region. It runs the game's rules and its players' commands,
// publishes the result, and saves avatars. It knows nothing of who sees what.
//
// Make one with [New], and call [Node.Tick] [world.TickRate] times a second. [Census]
// stops nodes and lists their entities, for checking replicas.
package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/publisher"
	"github.com/earshot-go/earshot/examples/cluster/relay"
	"github.com/earshot-go/earshot/examples/cluster/store"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

// Config configures a [Node]. Besides the publisher's, zero fields mean defaults.
type Config struct {
	publisher.Config
	Entities int // how many start in the region
	Seed     uint64
	// Idle is how long an avatar stays in the world once no gateway asks for it. The
	// default is ten seconds.
	Idle time.Duration
	// PlayerLimit is the most players. Any more get no answer. The default is 65,536.
	PlayerLimit int
	// Journal is called in the tick, before each request is run. An error stops the node.
	Journal func(player string, request game.Request) error
}

// Stats describes a node.
type Stats struct {
	publisher.Stats
	Entities int // other than avatars
	Avatars  int

	Inputs, Requests uint64 // run
	PlayerHandovers  uint64 // avatars that left for another region
	Saves            uint64 // writes to the store
	StoreErrors      uint64 // calls that failed, and are tried again
	Dropped          uint64 // orders that were malformed or over the limit, and reports too large to send
}

// Node simulates one region. Any goroutine may use it.
type Node struct {
	cfg    Config
	nc     *bus.Conn
	store  *store.Store
	subs   []*nats.Subscription
	orders chan *nats.Msg

	ctx     context.Context // of the calls to the store
	cancel  context.CancelFunc
	writers sync.WaitGroup

	mu        sync.Mutex // guards the rest
	publisher *publisher.Publisher
	region    *game.Region
	seats     []*seat
	byPlayer  map[string]*seat
	reports   map[uint64]*relay.Batch // by gateway
	tick      uint64
	paused    bool
	stats     Stats
	err       error // from the journal

	// These are for one tick.
	published, destroyed []game.Entity
	effects              []effect
}

type effect struct {
	at *seat
	game.Effect
}

// New returns a node with a fresh population: only avatars survive a restart.
func New(ctx context.Context, nc *bus.Conn, cfg Config) (*Node, error) {
	cfg.Idle, cfg.PlayerLimit = cmp.Or(cfg.Idle, 10*time.Second), cmp.Or(cfg.PlayerLimit, 1<<16)
	if cfg.Idle < 0 || cfg.PlayerLimit < 0 {
		return nil, errors.New("node: Idle and PlayerLimit cannot be negative")
	}
	avatars, err := store.Open(ctx, nc, cfg.Layout)
	if err != nil {
		return nil, err
	}
	p, err := publisher.New(nc, cfg.Config)
	if err != nil {
		return nil, err
	}
	n := &Node{
		cfg: cfg, nc: nc, store: avatars, publisher: p,
		orders: make(chan *nats.Msg, 1<<12), byPlayer: map[string]*seat{}, reports: map[uint64]*relay.Batch{},
	}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	last := world.ID{Origin: rand.New(rand.NewPCG(cfg.Run, uint64(cfg.Node))).Uint32()}
	n.region = game.NewRegion(cfg.Layout, cfg.Node, cfg.Entities, cfg.Seed, func() world.ID {
		last.Serial++
		return last
	})
	if err := n.subscribe(); err != nil {
		n.Close()
		return nil, fmt.Errorf("node: %w", err)
	}
	return n, nil
}

func (n *Node) subscribe() error {
	orders, err := n.nc.ChanSubscribe(n.cfg.Layout.OrderSubject(n.cfg.Node), n.orders)
	if err != nil {
		return err
	}
	n.subs = append(n.subs, orders)
	control, err := n.nc.Subscribe(n.cfg.Layout.ControlSubject(n.cfg.Node), func(msg *nats.Msg) {
		_ = msg.Respond(n.answer(msg.Data, n.nc.Limit())) // whoever asked will ask again
	})
	if err != nil {
		return err
	}
	n.subs = append(n.subs, control)
	return n.nc.Confirm()
}

// Close ends the node's subscriptions and its calls to the store. It saves nothing more.
func (n *Node) Close() {
	for _, sub := range n.subs {
		_ = sub.Unsubscribe() // fails only on a closed connection
	}
	n.publisher.Close()
	n.cancel()
	n.writers.Wait()
}

// Stats describes the node.
func (n *Node) Stats() Stats {
	n.mu.Lock()
	defer n.mu.Unlock()
	stats := n.stats
	stats.Stats, stats.Entities, stats.Avatars = n.publisher.Stats(), len(n.region.Entities), len(n.region.Avatars)
	return stats
}

// Tick simulates and publishes one tick.
func (n *Node) Tick() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.tick++
	n.destroyed, n.effects = n.destroyed[:0], n.effects[:0]
	n.seats = slices.DeleteFunc(n.seats, n.settle)
	for range len(n.orders) {
		if !relay.ReadOrders((<-n.orders).Data, n.obey) {
			n.stats.Dropped++
		}
	}
	n.simulate()
	n.published = append(n.published[:0], n.region.Entities...)
	for _, s := range n.seats {
		n.show(s)
		n.persist(s)
		n.report(s)
	}
	n.sendReports()
	err := n.publisher.Publish(n.published, n.destroyed)
	for _, e := range n.effects {
		n.publisher.Announce(e.at.shown, e.Effect)
	}
	return cmp.Or(n.err, err)
}

func (n *Node) simulate() {
	r := n.region
	r.Entities, r.Avatars = n.publisher.AppendArrivals(r.Entities), r.Avatars[:0]
	for _, s := range n.seats {
		if s.held() && n.owns(s.avatar) {
			r.Avatars = append(r.Avatars, &s.avatar)
		}
	}
	if !n.paused {
		n.destroyed = r.Step(n.destroyed, n.publisher.HandOver)
	}
}

func (n *Node) owns(a game.Avatar) bool {
	owner, _ := n.cfg.Layout.Owner(a.X, a.Z)
	return owner == n.cfg.Node
}

func ticks(d time.Duration) uint64 { return uint64(d / world.Interval) }
