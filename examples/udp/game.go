package main

import "github.com/earshot-go/earshot/replicate"

const (
	tickRate = 30
	edge     = 50 // the field runs from -edge to edge
	sight    = 25
	speed    = 6 // units a second
)

type player struct{ X, Z float32 }

// stick is a player's input for one tick.
type stick struct{ X, Z float32 }

// Both ends share the schema.
var (
	schema  = replicate.NewSchema()
	players = replicate.Define(schema, "player",
		replicate.Float("x", func(p *player) *float32 { return &p.X }, -edge, edge, 0.01).Axis(replicate.X),
		replicate.Float("z", func(p *player) *float32 { return &p.Z }, -edge, edge, 0.01).Axis(replicate.Z))
	sticks = replicate.DefineInput(schema, "stick",
		replicate.Float("x", func(s *stick) *float32 { return &s.X }, -1, 1, 0.05),
		replicate.Float("z", func(s *stick) *float32 { return &s.Z }, -1, 1, 0.05))
)

// step is the game's one rule. The server runs it, and the client predicts with it.
func step(p *player, in stick) {
	p.X = min(max(p.X+in.X*speed/tickRate, -edge), edge)
	p.Z = min(max(p.Z+in.Z*speed/tickRate, -edge), edge)
	*p, _ = players.Quantize(*p) // it is in range, so this cannot fail
}
