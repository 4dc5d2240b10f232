package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/gateway"
	"github.com/earshot-go/earshot/examples/cluster/internal/broker"
	"github.com/earshot-go/earshot/examples/cluster/internal/login"
	"github.com/earshot-go/earshot/examples/cluster/internal/swarm"
	"github.com/earshot-go/earshot/examples/cluster/node"
	"github.com/earshot-go/earshot/examples/cluster/publisher"
	"github.com/earshot-go/earshot/examples/cluster/store"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
)

// start starts the parts that the role calls for. They run until ctx ends.
func (p *process) start(ctx context.Context) error {
	if p.plays(roleNATS) && p.nats == "" {
		if err := p.startNATS(); err != nil {
			return err
		}
	}
	if p.plays(roleSim) {
		for _, index := range p.regions() {
			if err := p.startNode(ctx, index); err != nil {
				return err
			}
		}
	}
	if p.role == roleGateway {
		p.gateways = 1
	}
	for i := 0; p.plays(roleGateway) && i < p.gateways; i++ {
		if err := p.startGateway(ctx, i); err != nil {
			return err
		}
	}
	if p.plays(roleClients) {
		if err := p.startClients(ctx); err != nil {
			return err
		}
	}
	if p.metrics.IsValid() {
		return p.serveMetrics()
	}
	return nil
}

// patience is how long a connection may be silent. In one process that can only mean that
// the machine is busy, and joining again would make it busier.
func (p *process) patience() time.Duration {
	if p.role == roleAll {
		return time.Hour
	}
	return 3 * time.Second
}

// announce says where a part can be reached, if other processes have to reach it.
func (p *process) announce(role, address string) {
	if p.role == role {
		p.log.Printf("%s: %s", role, address)
	}
}

// dial gives a part a connection of its own, as it would have on its own machine.
func (p *process) dial(role string, index int) (*bus.Conn, error) {
	name := fmt.Sprint(role, " ", index)
	nc, err := bus.Connect(p.nats, func(format string, args ...any) { p.log.Printf(name+": "+format, args...) }, append(p.natsOptions(), nats.Name(name))...)
	if err != nil {
		return nil, err
	}
	p.cleanups, p.conns = append(p.cleanups, nc.Close), append(p.conns, nc)
	p.meters.watchConn(nc, role, index)
	return nc, nil
}

func (p *process) startNATS() (err error) {
	if p.store == "" {
		if p.store, err = os.MkdirTemp("", "earshot-cluster-"); err != nil {
			return err
		}
		p.cleanups = append(p.cleanups, func() { _ = os.RemoveAll(p.store) })
	}
	server, err := broker.Start(broker.Config{Dir: p.store, Port: int(p.listen.Port()), MaxPayload: int32(p.maxPayload)})
	if err != nil {
		return err
	}
	p.cleanups = append(p.cleanups, server.Shutdown)
	p.nats = server.ClientURL()
	p.announce(roleNATS, p.nats)
	return nil
}

func (p *process) startNode(ctx context.Context, index int) error {
	nc, err := p.dial(roleSim, index)
	if err != nil {
		return err
	}
	cfg := node.Config{
		Config:   publisher.Config{Layout: p.layout, Node: index, Run: uint64(time.Now().UnixMilli())},
		Entities: (p.entities + index) / p.layout.Nodes(),
		Seed:     p.seed,
	}
	if p.journal != "" {
		if cfg.Journal, err = p.openJournal(); err != nil {
			return err
		}
	}
	n, err := node.New(ctx, nc, cfg)
	if err != nil {
		return err
	}
	p.cleanups, p.nodeStats = append(p.cleanups, n.Close), append(p.nodeStats, n.Stats)
	p.meters.watchNode(n.Stats, index)
	p.everyTick(ctx, roleSim, index, func(time.Duration) error { return n.Tick() })
	return nil
}

// JournalEntry is a line of the file that -journal names, in JSON.
type JournalEntry struct {
	Player  string
	Request game.Request
}

// openJournal buffers nothing, so that the file is whole even if the node is killed.
func (p *process) openJournal() (func(string, game.Request) error, error) {
	file, err := os.OpenFile(p.journal, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	p.cleanups = append(p.cleanups, func() { _ = file.Close() })
	lines := json.NewEncoder(file)
	return func(player string, request game.Request) error { return lines.Encode(JournalEntry{player, request}) }, nil
}

func (p *process) startGateway(ctx context.Context, index int) error {
	nc, err := p.dial(roleGateway, index)
	if err != nil {
		return err
	}
	cells, err := p.dial("cells", index)
	if err != nil {
		return err
	}
	accounts, err := store.Open(ctx, nc, p.layout)
	if err != nil {
		return err
	}
	g, err := gateway.New(ctx, nc, cells, gateway.Config{
		Layout: p.layout,
		Viewer: replicate.ViewerConfig{Radius: swarm.Radius},
		Transport: transport.Config{
			Authenticate:  login.Authenticate(accounts),
			MaxPerAddress: 1 << 16, // every client is on loopback
			Timeout:       p.patience(), HandshakeTimeout: 3 * p.patience(),
			Logger: slog.New(slog.NewTextHandler(p.log.Writer(), &slog.HandlerOptions{Level: slog.LevelWarn})),
		},
	})
	if err != nil {
		return err
	}
	p.cleanups = append(p.cleanups, g.Close)
	address, err := login.Listen(nc, g.Transport(), p.listen)
	if err != nil {
		return err
	}
	var latest atomic.Pointer[gateway.Stats]
	latest.Store(new(g.Stats()))
	stats := func() gateway.Stats { return *latest.Load() }
	p.gatewayStats, p.connect = append(p.gatewayStats, stats), append(p.connect, address)
	p.meters.watchGateway(stats, index)
	p.everyTick(ctx, roleGateway, index, func(now time.Duration) error {
		err := g.Tick(now)
		latest.Store(new(g.Stats()))
		return err
	})
	p.announce(roleGateway, address.String())
	return nil
}

func (p *process) startClients(ctx context.Context) error {
	nc, err := p.dial(roleClients, 0)
	if err != nil {
		return err
	}
	if p.swarm, err = swarm.New(ctx, nc, swarm.Config{Layout: p.layout, Gateways: p.connect, Viewers: p.viewers, Patience: p.patience(), Seed: p.seed}); err != nil {
		return err
	}
	p.meters.watchSwarm(p.swarm.Stats)
	p.group.Go(func() error { return p.swarm.Run(ctx) })
	return nil
}

// everyTick calls tick on a goroutine until ctx ends. Ticks that it is late for are skipped.
func (p *process) everyTick(ctx context.Context, role string, index int, tick func(now time.Duration) error) {
	durations := p.meters.ticks.WithLabelValues(role, strconv.Itoa(index))
	p.group.Go(func() error {
		start, ticker := time.Now(), time.NewTicker(world.Interval)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return nil
			case <-ticker.C:
			}
			now := time.Since(start)
			if err := tick(now); err != nil {
				return fmt.Errorf("%s %d: %w", role, index, err)
			}
			durations.Observe((time.Since(start) - now).Seconds())
		}
	})
}
