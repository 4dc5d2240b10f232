package bench

import (
	"math"
	"math/rand/v2"
)

const (
	radius     = 100
	cellSize   = radius / 3.0
	speed      = 0.5
	chosen     = 64 // entities for each viewer in a tick
	history    = 32
	ackDelay   = 6 // ticks
	discRadius = 50
)

// size is a world's shape. The first crowded entities stay inside the disc.
type size struct {
	name                       string
	entities, viewers, crowded int
	side                       float32
}

var (
	size10k   = size{"10k", 10_000, 200, 0, 1024}
	size100k  = size{"100k", 100_000, 2000, 0, 3238}
	sizeCrowd = size{"crowd", 10_000, 1000, 1000, 1024}
	sizes     = []size{size10k, size100k, sizeCrowd}
)

// viewCapacity is room for any view, as a server would reserve when a client joins.
func (s size) viewCapacity() int { return s.crowded + 448 }

type vec = struct{ X, Z float32 }

func distance2(a, b vec) float32 {
	dx, dz := a.X-b.X, a.Z-b.Z
	return float32(dx*dx) + float32(dz*dz)
}

// rate is the priority that an entity gains in a tick, by its squared distance.
func rate(square float32) float32 { return 2 - float32(square*(1.0/(radius*radius))) }

// world is indexed by entity id. The viewers are the first entities.
type world struct {
	size
	pos, vel []vec
}

func newWorld(s size) *world {
	rng := rand.New(rand.NewPCG(1, 2))
	polar := func(length float64) vec {
		sin, cos := math.Sincos(2 * math.Pi * rng.Float64())
		return vec{float32(length * cos), float32(length * sin)}
	}
	w := &world{s, make([]vec, s.entities), make([]vec, s.entities)}
	for i := range w.pos {
		w.pos[i], w.vel[i] = vec{rng.Float32() * s.side, rng.Float32() * s.side}, polar(speed)
		if i < s.crowded {
			p := polar(discRadius * math.Sqrt(rng.Float64()))
			w.pos[i] = vec{s.side/2 + p.X, s.side/2 + p.Z}
		}
	}
	return w
}

func (w *world) move() {
	centre := vec{w.side / 2, w.side / 2}
	for i := range w.pos {
		p, v := &w.pos[i], &w.vel[i]
		next := vec{p.X + v.X, p.Z + v.Z}
		if i < w.crowded && distance2(next, centre) > discRadius*discRadius {
			n := vec{next.X - centre.X, next.Z - centre.Z}
			k := 2 * (v.X*n.X + v.Z*n.Z) / distance2(next, centre)
			v.X, v.Z = v.X-k*n.X, v.Z-k*n.Z
		}
		if next.X < 0 || next.X > w.side {
			v.X = -v.X
		}
		if next.Z < 0 || next.Z > w.side {
			v.Z = -v.Z
		}
		p.X, p.Z = p.X+v.X, p.Z+v.Z
	}
}
