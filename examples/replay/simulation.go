package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/examples/replay/internal/movement"
	"github.com/earshot-go/earshot/replicate"
)

// simulation is a server and its clients, playing a world on a simulated clock.
type simulation struct {
	opt    options
	world  *world
	radius float32
	bodies *replicate.Kind[body]
	server *replicate.Server

	clients []*client
	joined  int // how many clients have ever had an entity to ride
	film    film

	// These add up the steps before the world freezes.
	serverTime              time.Duration
	downBits, upBits        int64
	viewerSteps, actorSteps int64
	drift                   drift
}

func newSimulation(log *movement.Log, opt options) (*simulation, error) {
	w, err := newWorld(log, opt)
	if err != nil {
		return nil, err
	}
	schema := replicate.NewSchema()
	s := &simulation{opt: opt, world: w, bodies: w.define(schema, log)}
	s.radius = float32(min(opt.radius, 2*log.Min.Distance(log.Max)+4*opt.precision)) // no further than there is to see
	s.server, err = replicate.NewServer(schema, replicate.Config{
		Format:      opt.format,
		TickRate:    opt.rate,
		Radius:      max(s.radius, float32(opt.precision)),
		PacketLimit: opt.mtu,
		Overhead:    opt.overhead,
		EntityLimit: replicate.MaxEntities,
	})
	if err != nil {
		return nil, fmt.Errorf("-mtu %d is too small: %w", opt.mtu, err)
	}
	link := opt.network.config(opt.overhead)
	seeds := rand.NewPCG(opt.seed, 0)
	for range opt.viewers {
		rng := clientutils.NewRand(seeds.Uint64())
		c := &client{down: clientutils.NewByteLink(link, rng), up: clientutils.NewByteLink(link, rng)}
		if c.viewer, err = s.server.AddViewer(replicate.ViewerConfig{Budget: opt.budget}); err != nil {
			return nil, fmt.Errorf("-budget %d is too small, in bits a second: %w", opt.budget, err)
		}
		if err = c.viewer.SetRadius(s.radius); err != nil {
			return nil, err
		}
		if c.replica, err = replicate.NewReplica(schema, replicate.ReplicaConfig{EntityLimit: replicate.MaxEntities}); err != nil {
			return nil, err
		}
		s.clients = append(s.clients, c)
	}
	return s, nil
}

func (s *simulation) settleSteps() int { return int(math.Ceil(s.opt.settle.Seconds() * s.opt.rate)) }

// run plays the log, and then the frozen world for -settle.
func (s *simulation) run(bar *progress) error {
	total := s.world.steps + s.settleSteps()
	for step := range total {
		if err := s.step(step); err != nil {
			return fmt.Errorf("%w at tick %d: %w", errMismatch, step+1, err)
		}
		bar.show("replaying", int64(step), int64(total))
	}
	return nil
}

func (s *simulation) step(step int) error {
	now := time.Duration(math.Round(float64(step) * float64(time.Second) / s.opt.rate))
	s.world.advance(step)
	for _, c := range s.clients[:s.joined] {
		c.acks = c.up.AppendDue(c.acks[:0], now)
	}
	start := time.Now()
	if err := s.serve(now); err != nil {
		return err
	}
	playing := step < s.world.steps
	if playing {
		s.serverTime += time.Since(start)
		s.viewerSteps += int64(s.joined)
		s.actorSteps += int64(len(s.world.live))
	}
	s.eachClient(func(c *client) {
		if c.exchange(now) && playing {
			c.drift = s.measureDrift(c)
		}
	})
	for _, c := range s.clients[:s.joined] {
		if c.err != nil {
			return c.err
		}
		if !c.ride.gone {
			c.eye = c.ride.state
		}
		if len(c.packet) > 0 {
			c.traffic.add(s.size(c.packet), now)
		}
		if playing {
			s.drift.add(c.drift)
			s.downBits += 8 * int64(s.size(c.packet))
			s.upBits += 8 * int64(s.size(c.ack))
		}
	}
	if s.opt.svg != "" {
		s.record(step)
	}
	return nil
}

// eachClient runs the clients on every core, if there is enough work to share.
// They have nothing in common but the world, which they only read.
func (s *simulation) eachClient(run func(*client)) {
	const pairsPerCore = 1000 // of a viewer and an entity
	cores := min(runtime.GOMAXPROCS(0), s.joined, 1+s.joined*min(len(s.world.live), pairsPerCore)/pairsPerCore)
	share := func(core int) {
		for _, c := range s.clients[core*s.joined/cores : (core+1)*s.joined/cores] {
			run(c)
		}
	}
	var others sync.WaitGroup
	for core := 1; core < cores; core++ {
		others.Go(func() { share(core) })
	}
	if cores > 0 {
		share(0)
	}
	others.Wait()
}

// serve is all that a game's server would do in a tick, and all that is timed.
func (s *simulation) serve(now time.Duration) error {
	if err := s.publish(); err != nil {
		return err
	}
	if err := s.seat(); err != nil {
		return err
	}
	s.server.Tick(now)
	for _, c := range s.clients[:s.joined] {
		for _, ack := range c.acks {
			if err := c.viewer.Receive(ack); err != nil && !errors.Is(err, replicate.ErrStale) {
				return err
			}
		}
		var err error
		if c.packet, err = c.viewer.AppendPacket(c.packet[:0]); err != nil {
			return err
		}
	}
	return nil
}

// publish hands the world to the server.
func (s *simulation) publish() error {
	for _, a := range s.world.ended {
		if err := s.server.Despawn(a.key); err != nil {
			return err
		}
	}
	for _, a := range s.world.live {
		if a.key != 0 {
			if err := s.bodies.Set(s.server, a.key, a.state); err != nil {
				return err
			}
			continue
		}
		key, err := s.bodies.Spawn(s.server, a.state)
		if err != nil {
			return err
		}
		s.world.name(a, key)
	}
	return nil
}

// seat gives a ride to each viewer that needs one, while there are any to give.
func (s *simulation) seat() error {
	for i, c := range s.clients {
		if c.ride != nil && !c.ride.gone {
			continue
		}
		a := s.world.take()
		if a == nil {
			break
		}
		c.ride, s.joined = a, max(s.joined, i+1)
		if err := c.viewer.Follow(a.key); err != nil {
			return err
		}
	}
	return nil
}

// size returns what a packet takes on the wire, in bytes.
func (s *simulation) size(packet []byte) int {
	if len(packet) == 0 {
		return 0
	}
	return len(packet) + s.opt.overhead
}
