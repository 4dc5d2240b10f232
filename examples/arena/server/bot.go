package server

import (
	"math"

	"github.com/earshot-go/earshot/examples/arena/game"
)

var botNames = [game.Seats]string{
	"Alder", "Bracken", "Clover", "Dock", "Elm", "Fennel", "Gorse", "Hemlock", "Ivy", "Juniper",
	"Knapweed", "Larch", "Moss", "Nettle", "Oak", "Pine", "Quince", "Rush", "Sorrel", "Thistle",
}

const (
	botSight = 17   // metres
	botTurn  = 0.12 // radians a tick: slow enough to be outflanked
)

// bot is the plan that a bot keeps to for a second or two.
type bot struct {
	ticks  int
	course float32 // when roaming
	strafe float32 // when fighting, relative to the foe
	wobble float32 // how far off its aim is
}

// think returns a bot's input, which then goes through the same rules as a person's.
func (w *world) think(a *avatar) game.Input {
	b := a.bot
	if b.ticks--; b.ticks <= 0 {
		x, z := w.openSpot(game.Edge/2, 0)
		*b = bot{
			ticks:  game.TickRate + w.rng.IntN(game.TickRate),
			course: game.Bearing(x-a.X, z-a.Z),
			strafe: (float32(w.rng.IntN(2)) - 0.5) * math.Pi * w.between(0.7, 1.2),
			wobble: w.between(-0.25, 0.25),
		}
	}
	var in game.Input
	course, aim := b.course, b.course
	if foe := w.nearestFoe(a); foe != nil {
		bearing := game.Bearing(foe.X-a.X, foe.Z-a.Z)
		course, aim = bearing+b.strafe, bearing+b.wobble+w.between(-0.1, 0.1)
		in.Fire = w.rng.IntN(10) == 0
	}
	in.Aim = game.Turn(a.Aim, aim, botTurn)
	if b.ticks > game.TickRate/3 { // it pauses before each new plan
		in.DX, in.DZ = game.Direction(course)
	}
	return in
}

// nearestFoe returns the closest player that a bot has a clear shot at, or nil.
func (w *world) nearestFoe(a *avatar) (foe *avatar) {
	nearest := float32(botSight)
	for _, other := range w.avatars {
		if !w.isPrey(other, a) || other.Shielded {
			continue
		}
		dx, dz := other.X-a.X, other.Z-a.Z
		if gap := game.Length(dx, dz); gap < nearest && game.NewRay(a.X, a.Z, game.Bearing(dx, dz), w.solids).Length > gap {
			foe, nearest = other, gap
		}
	}
	return foe
}

func (w *world) isPrey(other, hunter *avatar) bool {
	return other != nil && other.Stops(hunter.Seat) && (other.bot != nil || !w.gentle)
}
