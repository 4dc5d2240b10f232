package main

import (
	"github.com/earshot-go/earshot/replicate"
)

// body is a walker, a cart or a shot.
type body struct {
	X, Speed, Heading float32
	Tows              replicate.Key
	Shells            []int
}

type move struct {
	Push       float32
	Fire, Jump bool
}

const (
	edge      = 100
	maxShells = 3
)

var (
	schema = replicate.NewSchema()
	fields = []replicate.Field[body]{
		replicate.Float("x", func(b *body) *float32 { return &b.X }, -edge, edge, 0.01),
		replicate.Float("speed", func(b *body) *float32 { return &b.Speed }, -2, 2, 0.01),
		replicate.Angle("heading", func(b *body) *float32 { return &b.Heading }, 10),
		replicate.Ref("tows", func(b *body) *replicate.Key { return &b.Tows }),
		replicate.List("shells", func(b *body) *[]int { return &b.Shells }, maxShells, replicate.Int("size", replicate.Self[int], 0, 9)).OwnerOnly(),
	}
	walkers = replicate.Define(schema, "walker", fields...)
	carts   = replicate.Define(schema, "cart", fields...)
	shots   = replicate.Define(schema, "shot", fields...)
	moves   = replicate.DefineInput(schema, "move",
		replicate.Float("push", func(m *move) *float32 { return &m.Push }, -1, 1, 0.1),
		replicate.Bool("fire", func(m *move) *bool { return &m.Fire }),
		replicate.Bool("jump", func(m *move) *bool { return &m.Jump }))
	bangs = replicate.DefineEvent(schema, "bang", replicate.Reliable, replicate.Ref("shot", replicate.Self[replicate.Key]))
	files = replicate.DefineUpload[struct{}](schema, "file", 4096)
)

// step is the game's rule, which a client under test repeats.
func step(s *replicate.Scene, m move) {
	for _, cart := range carts.EditAll(s) {
		cart.X += m.Push
	}
	w, ok := walkers.Edit(s, s.Followed())
	if !ok {
		return
	}
	w.X += m.Push
	w.Heading += m.Push
	if m.Jump {
		w.X = -w.X
		s.Teleport(s.Followed())
	}
	if m.Fire && len(w.Shells) > 0 {
		w.Shells = w.Shells[1:]
		shots.SpawnIn(s, body{X: w.X, Speed: m.Push})
	}
}

// fly takes a shot a tick further.
func fly(shot *body) { shot.X += shot.Speed }
