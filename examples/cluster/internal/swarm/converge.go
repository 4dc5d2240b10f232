package swarm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/earshot-go/earshot/examples/cluster/client"
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/internal/audit"
	"github.com/earshot-go/earshot/examples/cluster/node"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

// seated reports whether every player has its avatar, or has been told that it is lost.
func (s *Swarm) seated(stats Stats) bool { return stats.Playing+stats.Lost == s.cfg.Viewers }

// AwaitJoined waits until every player is in the world or knows why not, or ctx ends.
func (s *Swarm) AwaitJoined(ctx context.Context) error {
	for stats := s.Stats(); !s.seated(stats); stats = s.Stats() {
		if !sleep(ctx, world.Interval) {
			return fmt.Errorf("%d of %d viewers joined a gateway, and %d have an avatar: %w", stats.Joined, s.cfg.Viewers, stats.Playing, context.Cause(ctx))
		}
	}
	return nil
}

// SetStill stops the players' inputs and requests, or starts them again.
func (s *Swarm) SetStill(still bool) { s.still.Store(still) }

// Drain waits until every input and request that has been sent is over, or ctx ends.
func (s *Swarm) Drain(ctx context.Context) error {
	for {
		stats := s.Stats()
		requests := stats.Sent - stats.Answered - stats.Failed - stats.Unknown
		if s.seated(stats) && stats.Pending == 0 && requests == 0 {
			return nil
		}
		if !sleep(ctx, world.Interval) {
			return fmt.Errorf("%d of %d viewers are joined, and %d inputs and %d requests are pending: %w",
				stats.Joined, s.cfg.Viewers, stats.Pending, requests, context.Cause(ctx))
		}
	}
}

// Compare judges every replica as it stands.
func (s *Swarm) Compare(truth []game.Entity) audit.Result {
	var views []audit.View
	s.Each(func(_ string, c *client.Client) {
		x, z := c.Eye()
		views = append(views, audit.View{X: x, Z: z, Entities: c.AppendEntities(nil)})
	})
	return audit.Compare(truth, views, Radius)
}

// Converge lets the players finish, stops the given nodes, and waits until every replica is
// exact or ctx ends. It starts the nodes again, and leaves the players still. It returns the
// last comparison, if it made one.
func (s *Swarm) Converge(ctx context.Context, nodes []int) (result *audit.Result, err error) {
	s.SetStill(true)
	if err := s.Drain(ctx); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, node.Resume(context.WithoutCancel(ctx), s.nc, s.cfg.Layout, nodes)) }()
	var previous []game.Entity
	for {
		truth, err := node.Census(ctx, s.nc, s.cfg.Layout, nodes)
		if errors.Is(err, node.ErrLayout) {
			return nil, err
		}
		if err == nil {
			result = new(s.Compare(truth))
			// Two censuses that agree have no entity in flight between nodes.
			if result.Exact() && slices.Equal(truth, previous) && s.seated(s.Stats()) {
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
