package server

import (
	"errors"

	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/replicate"
)

const (
	mothPoints = 1
	killPoints = 25
)

// shoot judges a shot, and tells those who should know.
func (w *world) shoot(a *avatar, ray game.Ray, saw replicate.Instant) {
	var struck replicate.Key
	if a.viewer != nil {
		struck = w.traceRewound(a, &ray, saw)
	} else {
		struck = w.traceNow(a, &ray)
	}
	x, z := ray.End()
	onlookers := replicate.ToObservers(a.key).Except(a.viewer) // the shooter has predicted it
	w.offered(w.Shots.Send(w.net, onlookers, game.Shot{By: a.key, X: x, Z: z}))

	if w.Moths.Has(w.net, struck) {
		w.swat(struck)
		a.award(mothPoints)
	} else if victim, ok := w.Players.Value(w.net, struck); ok {
		w.wound(w.avatars[victim.Seat], a)
	}
}

// traceRewound returns the first thing that a person's shot meets in the world as
// that person's screen showed it, so nobody has to aim ahead to allow for lag.
func (w *world) traceRewound(a *avatar, ray *game.Ray, saw replicate.Instant) (struck replicate.Key) {
	for key, p := range w.Players.Rewound(a.viewer, saw) {
		if p.Stops(a.Seat) && ray.Clip(p.X, p.Z, game.PlayerRadius) {
			struck = key
		}
	}
	for key, m := range w.Moths.Rewound(a.viewer, saw) {
		if ray.Clip(m.X, m.Z, game.MothRadius) {
			struck = key
		}
	}
	return struck
}

// traceNow is for bots, which have no lag, and leave the moths alone.
func (w *world) traceNow(a *avatar, ray *game.Ray) (struck replicate.Key) {
	for _, other := range w.avatars {
		if w.isPrey(other, a) && ray.Clip(other.X, other.Z, game.PlayerRadius) {
			struck = other.key
		}
	}
	return struck
}

func (w *world) wound(victim, by *avatar) {
	if victim.State != game.Playing || victim.Shielded {
		return // it has fallen, left or respawned since the shooter saw it
	}
	if by.viewer != nil {
		w.told(w.Hits.Send(w.net, replicate.ToViewer(by.viewer), game.Hit{Target: victim.key}))
	}
	if victim.Health = max(victim.Health-game.Damage, 0); victim.Health == 0 {
		victim.State, victim.respawnIn = game.Down, respawnTicks
		by.award(killPoints)
		w.told(w.Kills.Send(w.net, replicate.ToAll(), game.Kill{By: by.Seat, Victim: victim.Seat}))
	}
}

func (a *avatar) award(points int) { a.standing.Score = min(a.standing.Score+points, game.MaxScore) }

// told takes the result of sending a reliable event. A viewer too far behind to queue
// it starts its stream again.
func (w *world) told(err error) {
	if undelivered, ok := errors.AsType[*replicate.DeliveryError](err); ok {
		for _, v := range undelivered.Viewers {
			v.Reset()
		}
		return
	}
	w.check(err)
}

// offered takes the result of sending an unreliable event, which a viewer may miss.
func (w *world) offered(err error) {
	if _, missed := errors.AsType[*replicate.DeliveryError](err); !missed {
		w.check(err)
	}
}
