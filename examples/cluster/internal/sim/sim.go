// Package sim is the game that the example runs on each node: entities wander,
// wear out and are replaced. [Census] stops it and lists them.
package sim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/nats-io/nats.go"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/publisher"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

const stride = 4.0 / world.TickRate // metres a tick

// Config configures a [Node].
type Config struct {
	publisher.Config
	Entities int // how many start in the region
	Seed     uint64
}

// Stats describes a node.
type Stats struct {
	publisher.Stats
	Entities int
}

// Node simulates one region.
type Node struct {
	cfg     Config
	control *nats.Subscription

	mu                  sync.Mutex
	publisher           *publisher.Publisher
	rng                 *rand.Rand
	lastID              world.ID
	entities, destroyed []world.Entity
	paused              bool
}

// New returns a node with a fresh population: nothing survives a restart.
func New(nc *bus.Conn, cfg Config) (*Node, error) {
	p, err := publisher.New(nc, cfg.Config)
	if err != nil {
		return nil, err
	}
	n := &Node{cfg: cfg, publisher: p, rng: rand.New(rand.NewPCG(cfg.Seed, uint64(cfg.Node)))}
	n.lastID.Origin = rand.New(rand.NewPCG(cfg.Run, uint64(cfg.Node))).Uint32()
	for range cfg.Entities {
		n.entities = append(n.entities, n.spawn())
	}
	n.control, err = nc.Subscribe(cfg.Layout.ControlSubject(cfg.Node), func(msg *nats.Msg) {
		_ = msg.Respond(n.answer(msg.Data, int(nc.MaxPayload()))) // whoever asked will ask again
	})
	if err != nil {
		p.Close()
		return nil, fmt.Errorf("sim: %w", err)
	}
	return n, nil
}

// Close ends the node's subscriptions.
func (n *Node) Close() {
	_ = n.control.Unsubscribe()
	n.publisher.Close()
}

// Stats describes the node.
func (n *Node) Stats() Stats {
	n.mu.Lock()
	defer n.mu.Unlock()
	return Stats{n.publisher.Stats(), len(n.entities)}
}

// Tick simulates and publishes one tick.
func (n *Node) Tick() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.entities = n.publisher.AppendArrivals(n.entities)
	n.destroyed = n.destroyed[:0]
	if !n.paused {
		n.step()
	}
	return n.publisher.Publish(n.entities, n.destroyed)
}

func (n *Node) step() {
	kept := n.entities[:0]
	for _, was := range n.entities {
		now := n.wander(was)
		owner, inside := n.cfg.Layout.Owner(now.X, now.Z)
		switch {
		case was.Health == 0:
			n.destroyed = append(n.destroyed, was)
			now = n.spawn()
		case inside && owner == n.cfg.Node:
		case inside && n.publisher.HandOver(was, now) == nil:
			continue
		default: // turn back at a wall
			now.X, now.Z, now.Heading = was.X, was.Z, was.Heading+math.Pi
		}
		kept = append(kept, now)
	}
	n.entities = kept
}

func (n *Node) wander(e world.Entity) world.Entity {
	heading := math.Remainder(float64(e.Heading)+(n.rng.Float64()-0.5)/4, 2*math.Pi)
	sin, cos := math.Sincos(heading)
	e.X, e.Z, e.Heading = e.X+float32(stride*cos), e.Z+float32(stride*sin), float32(heading)
	if e.Health > 0 && n.rng.IntN(8) == 0 {
		e.Health--
	}
	return e
}

func (n *Node) spawn() world.Entity {
	n.lastID.Serial++
	lo, hi := n.cfg.Layout.Region(n.cfg.Node)
	return world.Entity{
		ID:      n.lastID,
		X:       lo + n.rng.Float32()*(hi-lo-world.Step),
		Z:       n.rng.Float32() * (float32(n.cfg.Layout.Size()) - world.Step),
		Heading: (2*n.rng.Float32() - 1) * math.Pi,
		Health:  uint8(1 + n.rng.IntN(255)),
	}
}
