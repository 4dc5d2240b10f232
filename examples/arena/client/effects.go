package client

import (
	"errors"

	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/replicate"
)

// EffectKind says what an [Effect] shows.
type EffectKind string

// The kinds of effect, with the fields that each sets.
const (
	ShotEffect EffectKind = "shot" // Seat fired at X, Z
	HitEffect  EffectKind = "hit"  // the server confirms that this player hit Victim
	KillEffect EffectKind = "kill" // Seat brought down Victim
	PopEffect  EffectKind = "pop"  // a moth was shot at X, Z
)

// Effect is something that has just happened, for the page to animate.
type Effect struct {
	Kind   EffectKind `json:"kind"`
	Seat   int        `json:"seat"`
	Victim int        `json:"victim"`
	X      float32    `json:"x"`
	Z      float32    `json:"z"`
}

func (c *Client) show(e Effect) { c.effects = append(c.effects, e) }

// listen turns the server's events into effects.
func listen(s *game.Schema, replica *replicate.Replica, show func(Effect)) error {
	return errors.Join(
		s.Shots.On(replica, func(shot game.Shot) {
			if by, ok := s.Players.Get(replica, shot.By); ok {
				show(Effect{Kind: ShotEffect, Seat: by.Seat, X: shot.X, Z: shot.Z})
			}
		}),
		s.Hits.On(replica, func(hit game.Hit) {
			if victim, ok := s.Players.Get(replica, hit.Target); ok {
				show(Effect{Kind: HitEffect, Victim: victim.Seat})
			}
		}),
		s.Kills.On(replica, func(kill game.Kill) {
			show(Effect{Kind: KillEffect, Seat: kill.By, Victim: kill.Victim})
		}),
		s.Moths.On(replica, replicate.Handlers[game.Moth]{
			Leave: func(_ replicate.Key, m game.Moth, why replicate.Departure) {
				if why == replicate.Destroyed { // and not merely flown out of view
					show(Effect{Kind: PopEffect, X: m.X, Z: m.Z})
				}
			},
		}),
	)
}

// predictShot draws the player's own shot at once. Only the server says what it did.
func (c *Client) predictShot(me game.Player, aim float32) {
	ray := game.NewRay(me.X, me.Z, aim, c.solids)
	for _, p := range c.schema.Players.Drawn(c.Replica) {
		if p.Stops(me.Seat) {
			ray.Clip(p.X, p.Z, game.PlayerRadius)
		}
	}
	for _, m := range c.schema.Moths.Drawn(c.Replica) {
		ray.Clip(m.X, m.Z, game.MothRadius)
	}
	x, z := ray.End()
	c.show(Effect{Kind: ShotEffect, Seat: me.Seat, X: x, Z: z})
}
