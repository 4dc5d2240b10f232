package game

import "github.com/earshot-go/earshot/replicate"

const (
	packSize   = 3
	wolfSpeed  = 0.125
	wolfScent  = 20 // how far it follows
	wolfSize   = 1
	arrowTicks = 30
)

func (w *World) addWolves(space replicate.Space, radius float64) {
	for i := range packSize {
		x, z := ring(i, packSize, radius)
		w.check(w.Server.SetSpace(spawn(w, Wolves, Wolf{x, z}), space))
	}
}

// closeDungeon clears a space, unless it is the open world. An empty one costs nothing.
func (w *World) closeDungeon(space replicate.Space) {
	for key := range Wolves.Living(w.Server) {
		if space != 0 && w.spaceOf(key) == space {
			w.check(w.Server.Despawn(key))
		}
	}
}

func (w *World) moveWolves() {
	for key, wolf := range Wolves.Living(w.Server) {
		var prey replicate.Key
		nearest := float32(wolfScent)
		for candidate, p := range Players.Living(w.Server) {
			if d := Length(p.X-wolf.X, p.Z-wolf.Z); d < nearest && p.Cart == 0 && w.spaceOf(candidate) == w.spaceOf(key) {
				prey, nearest = candidate, d
			}
		}
		switch p := w.player(prey); {
		case prey == 0:
		case nearest > wolfSize:
			dx, dz := scaled(p.X-wolf.X, p.Z-wolf.Z, wolfSpeed)
			w.check(Wolves.Set(w.Server, key, Wolf{wolf.X + dx, wolf.Z + dz}))
		case p.Health > 1:
			edit(w, Players, prey, func(p *Player) { p.Health-- })
		default: // the player wakes at the origin, and the wolf has had enough
			p.X, p.Z, p.Health, p.Score = 0, 0, maxHealth, 0
			w.check(Players.Teleport(w.Server, prey, p))
			w.removeWolf(key)
		}
	}
}

// removeWolf takes a wolf away. In the open world another comes, from beyond the trees.
func (w *World) removeWolf(key replicate.Key) {
	if w.spaceOf(key) == 0 {
		x, z := ring(int(w.Server.Stats().Tick%360), 360, 36)
		spawn(w, Wolves, Wolf{x, z})
	}
	w.check(w.Server.Despawn(key))
}

func (w *World) flyArrows() {
	for key, arrow := range Shots.Living(w.Server) {
		Fly(&arrow)
		arrow.age++
		w.check(Shots.Set(w.Server, key, arrow))
		if w.strike(key, arrow) || arrow.age == arrowTicks {
			w.check(w.Server.Despawn(key))
			w.regrow(Wood, 1)
			w.regrow(Stone, 1)
		}
	}
}

// strike reports whether an arrow has hit a wolf.
func (w *World) strike(key replicate.Key, arrow Arrow) bool {
	shot, _ := w.Server.Relations(key)
	for target, wolf := range Wolves.Living(w.Server) {
		if Length(wolf.X-arrow.X, wolf.Z-arrow.Z) <= wolfSize && w.spaceOf(target) == shot.Space {
			w.removeWolf(target)
			if archer := w.members[shot.Owner]; archer != nil {
				edit(w, Players, archer.key, func(p *Player) { p.Score = min(p.Score+1, maxCount) })
			}
			return true
		}
	}
	return false
}
