// Package swarm runs many players, each with a connection of its own, and checks what
// they hold.
package swarm

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	mathrand "math/rand/v2"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/client"
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/internal/audit"
	"github.com/earshot-go/earshot/examples/cluster/internal/login"
	"github.com/earshot-go/earshot/examples/cluster/store"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
)

const (
	// Radius is how far the example's viewers see, in metres.
	Radius = 50
	// joinAtOnce is the most players that are making their first connection.
	joinAtOnce = 256
)

// Config configures a [Swarm].
type Config struct {
	Layout   world.Layout
	Gateways []netip.AddrPort
	Viewers  int
	Patience time.Duration
	Seed     uint64
	// RequestEvery is the ticks between a player's requests. The default is 100.
	RequestEvery int
	// Outcome, if it is not nil, is told the end of each request, on the swarm's goroutine.
	Outcome func(player string, request game.Request, err error)
}

// Stats sums the players' own.
type Stats struct {
	Joined, Playing, Lost     int // how many are now
	Rejoins, Losses           uint64
	Packets, Bytes, Malformed uint64
	Flickers, Corrections     uint64
	Notices, Effects          uint64

	Inputs  uint64 // sent
	Pending int    // of those, not yet shown
	// Each request that is sent ends as one of the others. Only Answered is known to have
	// run, and Failed is known to have had no effect.
	Sent, Answered, Failed, Unknown uint64
}

// Swarm is players spread evenly over the world. Each gateway starts with a band
// of them, which lies across every region. Any goroutine may use it.
type Swarm struct {
	cfg      Config
	nc       *bus.Conn
	still    atomic.Bool
	flickers atomic.Uint64

	mu      sync.Mutex // guards the rest
	players []*player
	counts  Stats
}

type player struct {
	*client.Client
	name string
	bot  *game.Bot
}

// New returns a swarm that has yet to join. Its players are new, and it saves an avatar for
// each, as a game's character creation would.
func New(ctx context.Context, nc *bus.Conn, cfg Config) (*Swarm, error) {
	cfg.RequestEvery = cmp.Or(cfg.RequestEvery, 5*world.TickRate)
	avatars, err := store.Open(ctx, nc, cfg.Layout)
	if err != nil {
		return nil, err
	}
	var dialers []transport.Dialer
	for _, address := range cfg.Gateways {
		dialers = append(dialers, login.Dialer(nc, address))
	}
	s, prefix := &Swarm{cfg: cfg, nc: nc}, rand.Text()[:6]
	rng, span := mathrand.New(mathrand.NewPCG(cfg.Seed, math.MaxUint64)), float32(cfg.Layout.Size()-1)
	saves, ctx := errgroup.WithContext(ctx)
	saves.SetLimit(joinAtOnce)
	for i := range cfg.Viewers {
		p, first := &player{name: fmt.Sprint(prefix, i), bot: game.NewBot(rng)}, i*len(dialers)/cfg.Viewers
		p.Client, err = client.New(client.Config{
			Layout:   cfg.Layout,
			Gateways: slices.Concat(dialers[first:], dialers[:first]),
			Token:    login.Token(avatars, p.name),
			Patience: cfg.Patience,
			Entities: audit.Flickers(&s.flickers),
			Notice:   func(game.Notice) { s.counts.Notices++ },
			Effect:   func(game.Effect) { s.counts.Effects++ },
		})
		if err != nil {
			return nil, err
		}
		s.players = append(s.players, p)
		avatar := game.NewAvatar(cfg.Layout, p.name)
		avatar.X, avatar.Z = world.Snap(span*rng.Float32()), world.Snap(span*(float32(i)+0.5)/float32(cfg.Viewers))
		saves.Go(func() error {
			_, err := avatars.Save(ctx, p.name, store.Record{Avatar: avatar}, 0)
			return err
		})
	}
	if err := saves.Wait(); err != nil {
		return nil, fmt.Errorf("making the avatars: %w", err)
	}
	return s, nil
}

// Run plays until ctx ends, and then leaves.
func (s *Swarm) Run(ctx context.Context) error {
	defer s.close()
	ticker := time.NewTicker(world.Interval)
	defer ticker.Stop()
	for tick, last := 0, time.Now(); ; tick++ {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		dt := time.Since(last)
		last = last.Add(dt)
		if err := s.tick(tick, dt); err != nil {
			return err
		}
	}
}

func (s *Swarm) tick(tick int, dt time.Duration) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	joining := 0
	for i, p := range s.players {
		if p.Stats().Joins == 0 {
			if joining++; joining > joinAtOnce {
				continue
			}
		}
		err := p.Receive(dt)
		if _, playing := p.Avatar(); playing && !s.still.Load() {
			err = s.play(p, (tick+i)%s.cfg.RequestEvery == 0)
		}
		if err != nil {
			return fmt.Errorf("player %s: %w", p.name, err)
		}
		p.Send()
	}
	return nil
}

func (s *Swarm) play(p *player, ask bool) error {
	if err := p.Move(p.bot.Input()); err != nil {
		return err
	}
	if s.counts.Inputs++; !ask {
		return nil
	}
	request := p.bot.Request()
	err := p.Request(request, func(_ game.Reply, err error) { s.ended(p, request, err) })
	if errors.Is(err, replicate.ErrQueueFull) {
		return nil
	}
	s.counts.Sent++
	return err
}

func (s *Swarm) ended(p *player, request game.Request, err error) {
	switch {
	case err == nil:
		s.counts.Answered++
	case errors.Is(err, replicate.ErrOutcomeUnknown):
		s.counts.Unknown++
	default:
		s.counts.Failed++
	}
	if s.cfg.Outcome != nil {
		s.cfg.Outcome(p.name, request, err)
	}
}

func (s *Swarm) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	var leaving sync.WaitGroup
	for _, p := range s.players {
		leaving.Go(p.Leave)
	}
	leaving.Wait()
}

// Each calls visit with every player, between ticks.
func (s *Swarm) Each(visit func(name string, c *client.Client)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.players {
		visit(p.name, p.Client)
	}
}

// Stats sums the players' statistics.
func (s *Swarm) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	total := s.counts
	total.Flickers = s.flickers.Load()
	for _, p := range s.players {
		stats := p.Stats()
		if stats.Joined {
			total.Joined++
		}
		if _, playing := p.Avatar(); playing {
			total.Playing++
			total.Pending += stats.Pending
		} else if stats.Joined && stats.Lost {
			total.Lost++
		}
		total.Rejoins += max(stats.Joins, 1) - 1
		total.Losses += stats.Losses
		total.Packets += stats.Packets
		total.Bytes += stats.Bytes
		total.Malformed += stats.Malformed
		total.Corrections += stats.Corrections
	}
	return total
}
