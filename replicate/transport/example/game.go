//go:build !js

package main

import (
	"errors"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
)

// player is all that there is to this game: a name in a lobby.
type player struct {
	Name string
	Away bool
}

const maxName = 32

var (
	schema  = replicate.NewSchema()
	players = replicate.Define(schema, "player",
		replicate.String("name", func(p *player) *string { return &p.Name }, maxName),
		replicate.Bool("away", func(p *player) *bool { return &p.Away }))
)

type game struct {
	world *replicate.Server
	keys  map[*transport.Peer]replicate.Key
}

func newGame(world *replicate.Server) *game {
	return &game{world, map[*transport.Peer]replicate.Key{}}
}

func (g *game) update(events []transport.Event) (err error) {
	for _, event := range events {
		err = errors.Join(err, g.handle(event))
	}
	return err
}

func (g *game) handle(event transport.Event) error {
	peer := event.Peer
	switch event.Kind {
	case transport.Joined:
		key, err := players.Spawn(g.world, player{Name: peer.Subject()})
		g.keys[peer] = key
		return errors.Join(err, g.world.SetAlwaysRelevant(key, true))
	case transport.Left:
		defer delete(g.keys, peer)
		return g.world.Despawn(g.keys[peer])
	default: // Dropped or Resumed
		return players.Set(g.world, g.keys[peer], player{Name: peer.Subject(), Away: !peer.Connected()})
	}
}
