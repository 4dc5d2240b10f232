package game

import (
	"math"
	"math/rand/v2"

	"github.com/earshot-go/earshot/examples/cluster/world"
)

const (
	pace         = 13                   // the most that an avatar walks in a tick, in steps: 4 m/s
	stride       = 4.0 / world.TickRate // what a creature does, in metres
	coinsPerRank = 4
	maxCoins     = 1_000_000
)

// Move runs one input, on a node and in a client's predictor. It may read only what the
// client has. Positions stay whole steps, so the two agree exactly.
func Move(l world.Layout, e *Entity, in Input) {
	dx, dz := float64(in.DX), float64(in.DZ)
	if square := dx*dx + dz*dz; square > (pace+1)*(pace+1) {
		dx, dz = math.Trunc(dx*pace/math.Sqrt(square)), math.Trunc(dz*pace/math.Sqrt(square))
	}
	if dx != 0 || dz != 0 {
		edge := float32(l.Size()) - world.Step
		e.X = min(max(e.X+float32(dx*world.Step), 0), edge)
		e.Z = min(max(e.Z+float32(dz*world.Step), 0), edge)
		e.Heading = float32(math.Atan2(dz, dx))
	}
}

// Region is the part of the world that one node simulates.
type Region struct {
	// Entities are all but the avatars. The node appends those that other nodes hand over.
	Entities []Entity
	// Avatars are those in the region, which the node lists before each Step. The game may
	// change them, but must keep them in the world.
	Avatars []*Avatar

	layout world.Layout
	node   int
	rng    *rand.Rand
	newID  func() world.ID
	ticks  uint64
}

// NewRegion returns a node's region with a fresh population.
func NewRegion(l world.Layout, node, population int, seed uint64, newID func() world.ID) *Region {
	r := &Region{layout: l, node: node, rng: rand.New(rand.NewPCG(seed, uint64(node))), newID: newID}
	for range population {
		r.Entities = append(r.Entities, r.spawn())
	}
	return r
}

// Run carries out a player's request.
func (r *Region) Run(a *Avatar, q Request) Outcome {
	if a.Private.Coins >= maxCoins {
		return Outcome{Refusal: "your purse is full"}
	}
	a.Private.Coins++
	out := Outcome{Reply: Reply{q.Serial, a.Private.Coins}, Effects: []Effect{{Digger: a.ID}}}
	if a.Private.Coins%coinsPerRank == 0 {
		out.Notices = []Notice{{Rank: a.Private.Coins / coinsPerRank}}
	}
	return out
}

// Step simulates one tick, and appends the entities that it destroys. It gives up each
// one that enters another region to handOver, and keeps it if that fails.
func (r *Region) Step(destroyed []Entity, handOver func(was, now Entity) error) []Entity {
	if r.ticks++; r.ticks%(60*world.TickRate) == 0 {
		for _, a := range r.Avatars {
			a.Private.Minutes++
		}
	}
	kept := r.Entities[:0]
	for _, was := range r.Entities {
		now := r.wander(was)
		owner, inside := r.layout.Owner(now.X, now.Z)
		switch {
		case was.Health == 0:
			destroyed = append(destroyed, was)
			now = r.spawn()
		case inside && owner == r.node:
		case inside && handOver(was, now) == nil:
			continue
		default: // turn back at a wall
			now.X, now.Z, now.Heading = was.X, was.Z, was.Heading+math.Pi
		}
		kept = append(kept, now)
	}
	r.Entities = kept
	return destroyed
}

func (r *Region) wander(e Entity) Entity {
	heading := math.Remainder(float64(e.Heading)+(r.rng.Float64()-0.5)/4, 2*math.Pi)
	sin, cos := math.Sincos(heading)
	e.X, e.Z, e.Heading = e.X+float32(stride*cos), e.Z+float32(stride*sin), float32(heading)
	if e.Health > 0 && r.rng.IntN(8) == 0 {
		e.Health--
	}
	return e
}

func (r *Region) spawn() Entity {
	lo, hi := r.layout.Region(r.node)
	return Entity{
		ID:      r.newID(),
		X:       lo + r.rng.Float32()*(hi-lo-world.Step),
		Z:       r.rng.Float32() * (float32(r.layout.Size()) - world.Step),
		Heading: (2*r.rng.Float32() - 1) * math.Pi,
		Health:  uint8(1 + r.rng.IntN(255)),
	}
}
