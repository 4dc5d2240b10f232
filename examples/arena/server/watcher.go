package server

import (
	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate"
)

// A watcher is a page's second connection, which feeds its instruments. It has a viewer
// of its own, so that it takes nothing from the stream that it measures.

const (
	// truthRadius shows more than the player's view does: a real game would never send it.
	truthRadius = game.ViewRadius + 20
	reportTicks = 3
)

// addWatcher gives a seated visitor a watcher, in place of any other.
func (r *room) addWatcher(visitor string, c connection) {
	seat, ok := r.roster.SeatOf(occupant{visitor: visitor})
	if !ok {
		c.kick("there is no player to watch")
		return
	}
	r.guests[seat].dismissWatcher()
	r.guests[seat].watcher = &c
}

func (g *guest) dismissWatcher() {
	if g.watcher != nil {
		g.watcher.kick("")
		g.watcher = nil
	}
}

func (r *room) informWatcher(g *guest) {
	v, a := g.watcher.viewer, r.avatars[g.seat]
	var radius float32
	if g.settings.Truth {
		radius = truthRadius
	}
	r.check(v.SetEye(field.Point{X: a.X, Z: a.Z}), v.SetRadius(radius))
	if r.net.Stats().Tick%reportTicks == 0 {
		r.offered(r.Reports.Send(r.net, replicate.ToViewer(v), r.report(g)))
	}
}

// report describes a guest's own stream.
func (r *room) report(g *guest) game.Report {
	stats := g.viewer.Stats()
	return game.Report{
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
}
