package server

import "github.com/earshot-go/earshot/examples/arena/game"

// truthReach is how far the truth extends from a player, on each axis.
const truthReach = game.ViewRadius + 12

// report returns what a guest's instruments show.
func (r *room) report(g *guest) *game.Report {
	stats := g.viewer.Stats()
	report := &game.Report{
		Millis: r.now.Milliseconds(),
		Bits: game.Bits{
			Total:   stats.Bits,
			Players: r.Players.Stats(g.viewer).Bits,
			Moths:   r.Moths.Stats(g.viewer).Bits,
			Props:   r.Props.Stats(g.viewer).Bits,
		},
		Budget:    g.settings.Budget,
		RoundTrip: stats.RoundTrip.Milliseconds(),
		Loss:      stats.Loss,
		Waiting:   stats.Waiting,
		Entities:  r.net.Stats().Entities,
	}
	if g.settings.Truth {
		report.Truth = r.truth(r.avatars[g.seat])
	}
	return report
}

// truth pictures the world round a player straight from the simulation, so that it
// owes nothing to replication. It shows more than the player's view does: a real
// game would never send it.
func (w *world) truth(eye *avatar) *game.Picture {
	near := func(x, z float32) bool { return max(x-eye.X, eye.X-x, z-eye.Z, eye.Z-z) < truthReach }
	var picture game.Picture
	for _, p := range w.props {
		if near(p.X, p.Z) {
			picture.Sprites = append(picture.Sprites, p.Sprite())
		}
	}
	for i := range w.flocks {
		for _, m := range &w.flocks[i].moths {
			if near(m.X, m.Z) {
				picture.Sprites = append(picture.Sprites, m.Sprite())
			}
		}
	}
	for _, a := range w.avatars {
		if a != nil && near(a.X, a.Z) {
			picture.Figures = append(picture.Figures, a.Figure())
		}
	}
	return &picture
}
