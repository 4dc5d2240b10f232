// Package swarm runs many clients, each on a socket of its own, and checks what
// they hold.
package swarm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/client"
	"github.com/earshot-go/earshot/examples/cluster/internal/audit"
	"github.com/earshot-go/earshot/examples/cluster/internal/sim"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

const (
	// Radius is how far the example's viewers see, in metres.
	Radius = 50
	orbit  = 16                           // each eye circles its home at this distance
	turn   = 4.0 / orbit / world.TickRate // radians a tick, for 4 m/s
)

// Config configures a [Swarm].
type Config struct {
	Layout   world.Layout
	Gateways []netip.AddrPort
	Viewers  int
	Patience time.Duration
	Seed     uint64
}

// Stats sums the clients' own.
type Stats struct {
	Joined                                       int
	Rejoins, Packets, Bytes, Malformed, Flickers uint64
}

// Swarm is clients spread evenly over the world. Each gateway starts with a band
// of them, which lies across every region.
type Swarm struct {
	Clients  []*client.Client
	layout   world.Layout
	homes    []home
	still    atomic.Bool
	flickers atomic.Uint64
}

type home struct{ x, z, phase float64 }

// New returns a swarm that has yet to join.
func New(cfg Config) (*Swarm, error) {
	s := &Swarm{layout: cfg.Layout}
	rng, span := rand.New(rand.NewPCG(cfg.Seed, math.MaxUint64)), float64(cfg.Layout.Size()-2*orbit-1)
	for i := range cfg.Viewers {
		first := i * len(cfg.Gateways) / cfg.Viewers
		c, err := client.New(client.Config{
			Layout:   cfg.Layout,
			Gateways: slices.Concat(cfg.Gateways[first:], cfg.Gateways[:first]),
			Patience: cfg.Patience,
			Handlers: audit.Flickers(&s.flickers),
		})
		if err != nil {
			return nil, err
		}
		s.Clients = append(s.Clients, c)
		s.homes = append(s.homes, home{orbit + span*rng.Float64(), orbit + span*(float64(i)+0.5)/float64(cfg.Viewers), 2 * math.Pi * rng.Float64()})
	}
	return s, s.move()
}

// Run runs the clients and moves their eyes until ctx ends.
func (s *Swarm) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, c := range s.Clients {
		group.Go(func() error { return c.Run(ctx) })
	}
	group.Go(func() (err error) {
		for err == nil && sleep(ctx, world.Interval) {
			if !s.still.Load() {
				err = s.move()
			}
		}
		return err
	})
	return group.Wait()
}

func (s *Swarm) move() error {
	for i, c := range s.Clients {
		h := &s.homes[i]
		h.phase += turn
		sin, cos := math.Sincos(h.phase)
		if err := c.Look(float32(h.x+orbit*cos), float32(h.z+orbit*sin)); err != nil {
			return err
		}
	}
	return nil
}

// Stats sums the clients' statistics.
func (s *Swarm) Stats() Stats {
	total := Stats{Flickers: s.flickers.Load()}
	for _, c := range s.Clients {
		stats := c.Stats()
		if stats.Joined {
			total.Joined++
		}
		total.Rejoins += max(stats.Joins, 1) - 1
		total.Packets += stats.Packets
		total.Bytes += stats.Bytes
		total.Malformed += stats.Malformed
	}
	return total
}

// AwaitJoined waits until every client has been answered, or ctx ends.
func (s *Swarm) AwaitJoined(ctx context.Context) error {
	for s.Stats().Joined < len(s.Clients) {
		if !sleep(ctx, world.Interval) {
			return fmt.Errorf("%d of %d viewers joined a gateway: %w", s.Stats().Joined, len(s.Clients), context.Cause(ctx))
		}
	}
	return nil
}

// Compare judges every replica as it stands.
func (s *Swarm) Compare(truth []world.Entity) audit.Result {
	views := make([]audit.View, len(s.Clients))
	for i, c := range s.Clients {
		views[i].X, views[i].Z = c.Eye()
		views[i].Entities = c.AppendEntities(nil)
	}
	return audit.Compare(truth, views, Radius)
}

// Converge stops the eyes and the given nodes, waits until every replica is exact
// or ctx ends, and starts them again. It returns the last comparison, if it made one.
func (s *Swarm) Converge(ctx context.Context, nc *bus.Conn, nodes []int) (result *audit.Result, err error) {
	s.still.Store(true)
	defer func() {
		s.still.Store(false)
		err = errors.Join(err, sim.Resume(context.WithoutCancel(ctx), nc, s.layout, nodes))
	}()
	var previous []world.Entity
	for {
		truth, err := sim.Census(ctx, nc, s.layout, nodes)
		if errors.Is(err, sim.ErrLayout) {
			return nil, err
		}
		if err == nil {
			result = new(s.Compare(truth))
			// Two censuses that agree have no entity in flight between nodes.
			if result.Exact() && slices.Equal(truth, previous) && s.Stats().Joined == len(s.Clients) {
				return result, nil
			}
			previous = truth
		}
		if !sleep(ctx, 2*world.Interval) {
			return result, errors.Join(fmt.Errorf("the replicas did not converge: %w", context.Cause(ctx)), err)
		}
	}
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
