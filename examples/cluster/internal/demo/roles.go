package demo

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/gateway"
	"github.com/earshot-go/earshot/examples/cluster/internal/broker"
	"github.com/earshot-go/earshot/examples/cluster/internal/sim"
	"github.com/earshot-go/earshot/examples/cluster/internal/swarm"
	"github.com/earshot-go/earshot/examples/cluster/publisher"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate"
)

// start starts the parts that the role calls for. They run until ctx ends.
func (p *process) start(ctx context.Context) error {
	if p.plays(roleNATS) && p.nats == "" {
		server, err := broker.Start(broker.Config{Port: int(p.listen.Port()), MaxPayload: int32(p.maxPayload)})
		if err != nil {
			return err
		}
		p.cleanups = append(p.cleanups, server.Shutdown)
		p.nats = server.ClientURL()
		p.announce(roleNATS, p.nats)
	}
	if p.plays(roleSim) {
		for _, node := range p.regions() {
			if err := p.startNode(ctx, node); err != nil {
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

// announce says where a part can be reached, if other processes have to reach it.
func (p *process) announce(role, address string) {
	if p.role == role {
		p.log.Printf("%s: %s", role, address)
	}
}

// dial gives a part a connection of its own, as it would have on its own machine.
func (p *process) dial(role string, index int) (*bus.Conn, error) {
	name := fmt.Sprint(role, " ", index)
	nc, err := bus.Connect(p.nats, func(format string, args ...any) { p.log.Printf(name+": "+format, args...) }, nats.Name(name))
	if err != nil {
		return nil, err
	}
	p.cleanups = append(p.cleanups, nc.Close)
	p.meters.watchConn(nc, role, index)
	return nc, nil
}

func (p *process) startNode(ctx context.Context, index int) error {
	nc, err := p.dial(roleSim, index)
	if err != nil {
		return err
	}
	node, err := sim.New(nc, sim.Config{
		Config:   publisher.Config{Layout: p.layout, Node: index, Run: uint64(time.Now().UnixMilli())},
		Entities: (p.entities + index) / p.layout.Nodes(),
		Seed:     p.seed,
	})
	if err != nil {
		return err
	}
	p.cleanups, p.nodeStats = append(p.cleanups, node.Close), append(p.nodeStats, node.Stats)
	p.meters.watchNode(node.Stats, index)
	p.everyTick(ctx, roleSim, index, func(time.Duration) error { return node.Tick() })
	return nil
}

func (p *process) startGateway(ctx context.Context, index int) error {
	nc, err := p.dial(roleGateway, index)
	if err != nil {
		return err
	}
	socket, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(p.listen))
	if err != nil {
		return err
	}
	g, err := gateway.New(nc, socket, gateway.Config{Layout: p.layout, Viewer: replicate.ViewerConfig{Radius: swarm.Radius}})
	if err != nil {
		_ = socket.Close()
		return err
	}
	var latest atomic.Pointer[gateway.Stats]
	latest.Store(new(g.Stats()))
	stats := func() gateway.Stats { return *latest.Load() }
	p.cleanups, p.gatewayStats = append(p.cleanups, g.Close), append(p.gatewayStats, stats)
	p.connect = append(p.connect, socket.LocalAddr().(*net.UDPAddr).AddrPort())
	p.meters.watchGateway(stats, index)
	p.everyTick(ctx, roleGateway, index, func(now time.Duration) error {
		err := g.Tick(now)
		latest.Store(new(g.Stats()))
		return err
	})
	p.announce(roleGateway, socket.LocalAddr().String())
	return nil
}

func (p *process) startClients(ctx context.Context) (err error) {
	if p.auditor, err = p.dial(roleClients, 0); err != nil {
		return err
	}
	if p.swarm, err = swarm.New(swarm.Config{Layout: p.layout, Gateways: p.connect, Viewers: p.viewers, Seed: p.seed}); err != nil {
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
