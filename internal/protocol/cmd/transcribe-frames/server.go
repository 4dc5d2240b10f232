package main

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/earshot-go/earshot/replicate"
)

// server plays the game, and keeps doing what a client cannot foresee.
type server struct {
	world        *replicate.Server
	viewer       *replicate.Viewer
	cfg          replicate.ViewerConfig
	rng          *rand.Rand
	walker, cart replicate.Key
}

func newServer(tickRate float64, cfg replicate.ViewerConfig, rng *rand.Rand) (s *server, err error) {
	s = &server{cfg: cfg, rng: rng}
	if s.world, err = replicate.NewServer(schema, replicate.Config{Format: 2, TickRate: tickRate}); err != nil {
		return nil, err
	}
	if s.viewer, err = s.world.AddViewer(cfg); err != nil {
		return nil, err
	}
	if s.walker, err = walkers.Spawn(s.world, body{X: edge - 5}); err != nil {
		return nil, err
	}
	return s, errors.Join(s.viewer.Follow(s.walker), s.world.SetOwner(s.walker, s.viewer), s.replaceCart(),
		files.Handle(s.world, func(*replicate.Viewer, struct{}, replicate.Transfer) {}))
}

func (s *server) oneIn(n int) bool { return s.rng.IntN(n) == 0 }

func (s *server) tick(now time.Duration) error {
	err := errors.Join(s.viewer.Dispatch(), s.moveShots(), s.interfere())
	for _, command := range moves.AppendDue(nil, s.viewer) {
		if refusal := command.Run(s.viewer, step); !errors.Is(refusal, replicate.ErrRange) {
			err = errors.Join(err, refusal)
		}
	}
	for key := range shots.Living(s.world) {
		err = errors.Join(err, s.world.SetAlwaysRelevant(key, true))
	}
	s.world.Tick(now)
	return err
}

func (s *server) moveShots() (err error) {
	var spent []replicate.Key
	for key, shot := range shots.Living(s.world) {
		if fly(&shot); s.oneIn(25) || shots.Set(s.world, key, shot) != nil {
			spent = append(spent, key)
		}
	}
	for _, key := range spent {
		err = errors.Join(err, bangs.Send(s.world, replicate.ToAll(), key), s.world.Despawn(key))
	}
	return err
}

func (s *server) interfere() error {
	w, _ := walkers.Value(s.world, s.walker)
	cart, _ := carts.Value(s.world, s.cart)
	switch {
	case s.oneIn(20):
		w.Shells, w.Tows = []int{1, 2, 3}[:s.rng.IntN(maxShells+1)], s.cart
	case s.oneIn(40):
		w.X *= 0.99
	case s.oneIn(100):
		w.X = edge - 2
		return walkers.Teleport(s.world, s.walker, w)
	case s.oneIn(40):
		return s.world.SetController(s.cart, []*replicate.Viewer{nil, s.viewer}[s.rng.IntN(2)])
	case s.oneIn(100):
		cart.X = -cart.X
		return carts.Teleport(s.world, s.cart, cart)
	case s.oneIn(150):
		return errors.Join(s.world.Despawn(s.cart), s.replaceCart())
	case s.oneIn(400):
		return s.viewer.Resume(s.cfg)
	}
	return walkers.Set(s.world, s.walker, w)
}

func (s *server) replaceCart() (err error) {
	s.cart, err = carts.Spawn(s.world, body{X: 1})
	return errors.Join(err, s.world.SetAlwaysRelevant(s.cart, true))
}
