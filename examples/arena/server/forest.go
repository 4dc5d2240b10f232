package server

import (
	"math"
	"slices"

	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/replicate"
)

// With 1,200 props, the forest holds 2,000 things besides the players.
const (
	flockCount = 50
	flockSize  = 16
)

var planting = []struct {
	look        game.Look
	count       int
	least, most float32 // radius
}{
	{game.Tree, 170, 1.5, 2.6},
	{game.Rock, 110, 0.8, 1.6},
	{game.Berry, 80, 0.7, 0.7},
	{game.Mushroom, 260, 0.4, 0.7},
	{game.Fern, 580, 0.7, 1.4},
}

const berryHealth = 40

type prop struct {
	game.Prop
	key replicate.Key
}

type moth struct {
	game.Moth
	key replicate.Key
}

// flock is a drifting point, and the moths that chase it.
type flock struct {
	game.Moth
	moths [flockSize]moth
}

func (w *world) plant() {
	for _, p := range planting {
		for range p.count {
			w.props = append(w.props, w.newProp(p.look, w.between(p.least, p.most)))
		}
	}
}

func (w *world) newProp(look game.Look, radius float32) prop {
	p := game.Prop{Look: look, Radius: radius}
	if p.Solid() {
		radius += 2*game.PlayerRadius + 0.5 // leave room to walk between
	}
	for placed := false; !placed; {
		p.X, p.Z = w.openSpot(game.Edge-radius, radius)
		placed = !p.Solid() || game.Length(p.X, p.Z) > gladeRadius+p.Radius
	}
	p, err := w.Props.Quantize(p) // collide with the very numbers that clients get
	w.check(err)
	if p.Solid() {
		w.solids = append(w.solids, p)
	}
	return prop{p, spawn(w, w.Props, p)}
}

// openSpot returns a point within reach of the centre on both axes, and clear of every solid.
func (w *world) openSpot(reach, clearance float32) (x, z float32) {
	for {
		x, z = w.between(-reach, reach), w.between(-reach, reach)
		if !slices.ContainsFunc(w.solids, func(s game.Prop) bool { return game.Length(x-s.X, z-s.Z) < s.Radius+clearance }) {
			return x, z
		}
	}
}

// forage lets a wounded player eat a berry, which grows again elsewhere.
func (w *world) forage(a *avatar) {
	for i, p := range w.props {
		if a.Health < game.MaxHealth && p.Look == game.Berry && game.Length(a.X-p.X, a.Z-p.Z) < p.Radius+game.PlayerRadius {
			a.Health = min(a.Health+berryHealth, game.MaxHealth)
			w.check(w.net.Despawn(p.key))
			w.props[i] = w.newProp(p.Look, p.Radius)
		}
	}
}

func (w *world) hatch() {
	w.flocks = make([]flock, flockCount)
	for i := range w.flocks {
		f := &w.flocks[i]
		f.X, f.Z = w.openSpot(game.Edge*0.9, 0)
		f.Heading = w.between(-math.Pi, math.Pi)
		for j := range f.moths {
			f.moths[j] = w.newMoth(f.X+w.between(-5, 5), f.Z+w.between(-5, 5))
		}
	}
}

func (w *world) newMoth(x, z float32) moth {
	m := game.Moth{X: x, Z: z, Heading: w.between(-math.Pi, math.Pi)}
	return moth{m, spawn(w, w.Moths, m)}
}

// swat destroys a moth. Another sets out for its flock from somewhere else.
func (w *world) swat(key replicate.Key) {
	w.check(w.net.Despawn(key))
	for i := range w.flocks {
		moths := w.flocks[i].moths[:]
		if j := slices.IndexFunc(moths, func(m moth) bool { return m.key == key }); j >= 0 {
			moths[j] = w.newMoth(w.openSpot(game.Edge, 0))
		}
	}
}

func (w *world) fly() {
	for i := range w.flocks {
		f := &w.flocks[i]
		course := f.Heading + w.between(-1, 1)
		if max(f.X, -f.X, f.Z, -f.Z) > game.Edge*0.85 {
			course = game.Bearing(-f.X, -f.Z)
		}
		flutter(&f.Moth, course, 0.04, 1.2)
		for j := range f.moths {
			m := &f.moths[j]
			flutter(&m.Moth, game.Bearing(f.X-m.X, f.Z-m.Z)+w.between(-1, 1), 0.025+0.002*float32(j), 3)
			w.check(w.Moths.Set(w.net, m.key, m.Moth))
		}
	}
}

// flutter turns by at most turn radians towards a course, and flies on at speed metres a second.
func flutter(m *game.Moth, course, turn, speed float32) {
	m.Heading = game.Turn(m.Heading, course, turn)
	dx, dz := game.Direction(m.Heading)
	m.X += dx * speed / game.TickRate
	m.Z += dz * speed / game.TickRate
}
