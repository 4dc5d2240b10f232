package client

import (
	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/replicate"
)

// Scene is everything that the page draws in one frame.
type Scene struct {
	// Me is nil, and the rest empty, until the player has arrived.
	Me *Self `json:"me"`
	game.Picture
	Party     []Member        `json:"party"`
	Standings []game.Standing `json:"standings"`
	Crowds    []Crowd         `json:"crowds"`
	Effects   []Effect        `json:"effects"`
	Replay    *Replay         `json:"replay"` // the kill-cam, while the player is down

	// Stepped says that the controls were read, which happens once a tick.
	Stepped     bool   `json:"stepped"`
	Entities    int    `json:"entities"`
	RenderDelay int64  `json:"renderDelay"` // milliseconds
	Corrections uint64 `json:"corrections"`
}

// Self is the predicted player, with what only its owner knows.
type Self struct {
	game.Figure
	Health   int `json:"health"`
	Ammo     int `json:"ammo"`
	Cooldown int `json:"cooldown"`
}

// Member is a player in this one's party, who is known at any distance.
type Member struct {
	game.Figure
	Health int  `json:"health"`
	Near   bool `json:"near"`
}

// Crowd stands for moths beyond the view.
type Crowd struct {
	X     float32 `json:"x"`
	Z     float32 `json:"z"`
	Count int     `json:"count"`
}

func (c *Client) scene() Scene {
	me, ok := c.predictor.RenderAt(c.steps.Alpha()) // between ticks, as the screen is faster
	if !ok {
		return Scene{}
	}
	stats := c.Replica.Stats()
	scene := Scene{
		Me:          &Self{me.Figure(), me.Health, me.Ammo, me.Cooldown},
		Effects:     c.effects,
		Entities:    stats.Entities,
		RenderDelay: stats.RenderDelay.Milliseconds(),
		Corrections: c.predictor.Stats().Corrections,
	}
	for key, p := range c.schema.Players.Drawn(c.Replica) {
		if p.Seat == me.Seat {
			p = me
		}
		sighting, _ := c.Replica.Sighting(key)
		near := sighting.Reason.IsNear() || p.Seat == me.Seat
		if sighting.Grouped {
			scene.Party = append(scene.Party, Member{p.Figure(), p.Health, near})
		}
		if near {
			scene.Figures = append(scene.Figures, p.Figure())
		}
	}
	scene.Sprites = sprites(c.schema, c.Replica)
	for _, standing := range c.schema.Standings.All(c.Replica) {
		scene.Standings = append(scene.Standings, standing)
	}
	for _, crowd := range c.Replica.Crowds() {
		scene.Crowds = append(scene.Crowds, Crowd{crowd.X, crowd.Z, crowd.Count})
	}
	return scene
}

func sprites(schema *game.Schema, replica *replicate.Replica) (all []game.Sprite) {
	for _, prop := range schema.Props.All(replica) {
		all = append(all, prop.Sprite())
	}
	for _, moth := range schema.Moths.Drawn(replica) {
		all = append(all, moth.Sprite())
	}
	return all
}
