package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/earshot-go/earshot/examples/replay/internal/movement"
	"github.com/earshot-go/earshot/replicate"
)

const maxTicks = 10_000_000

// actor is a track on stage.
type actor struct {
	*movement.Track
	key   replicate.Key
	state body
	gone  bool
	// recent saves searching the track for each viewer: step n is at n%len.
	recent *[16]moment
}

type moment struct {
	tick int // the step plus one, so that zero is none
	at   movement.Point
}

// world plays a log step by step. It is the truth, and knows nothing of the server
// but the keys that it gave out.
type world struct {
	space
	log   *movement.Log
	rate  float64
	steps int // up to and including the one that shows the last row

	actors      []actor // one for each track
	live, ended []*actor
	begun       int        // how many actors have appeared
	taken       int        // how many have been ridden or passed over
	tenants     [][]*actor // for each key index, who has had it
}

func newWorld(log *movement.Log, opt options) (*world, error) {
	steps := math.Ceil((log.Duration-1e-6)*opt.rate) + 1
	if steps > maxTicks {
		return nil, fmt.Errorf("%s: the times from line %d to line %d span %.6g seconds, which at -rate %g is over the limit of %s ticks: "+
			"check those rows, name the column time_ms if it holds milliseconds, or replay a shorter stretch",
			opt.source(), log.FirstLine, log.LastLine, log.Duration, opt.rate, count(maxTicks))
	}
	space, err := newSpace(log, opt.precision, opt.angleBits)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", opt.source(), err)
	}
	w := &world{space: space, log: log, rate: opt.rate, steps: int(steps), actors: make([]actor, len(log.Tracks))}
	for i := range w.actors {
		w.actors[i].Track = &log.Tracks[i]
	}
	return w, nil
}

// time returns the log's time at a step. It stops at the last row.
func (w *world) time(step int) float64 {
	if step >= w.steps-1 {
		return w.log.Duration
	}
	return float64(step) / w.rate
}

// advance updates live and ended. A newcomer has no key yet.
func (w *world) advance(step int) {
	now := w.time(step)
	w.ended = w.ended[:0]
	w.live = slices.DeleteFunc(w.live, func(a *actor) bool {
		if a.Over(now) {
			a.gone, a.recent = true, nil
			w.ended = append(w.ended, a)
		}
		return a.gone
	})
	for ; w.begun < len(w.actors) && w.actors[w.begun].Begun(now); w.begun++ {
		a := &w.actors[w.begun]
		if a.gone = a.Over(now); !a.gone {
			a.recent = new([16]moment)
			w.live = append(w.live, a)
		}
	}
	for _, a := range w.live {
		at := a.At(now)
		a.state, a.recent[step%len(a.recent)] = w.body(at), moment{step + 1, at}
		if w.angleBits > 0 {
			facing := a.FacingAt(now)
			a.state.Yaw, a.state.Pitch = w.angle(facing.Yaw), w.angle(facing.Pitch)
		}
	}
}

// position returns exactly where an actor was at a step.
func (w *world) position(a *actor, step int) movement.Point {
	if !a.gone {
		if m := &a.recent[step%len(a.recent)]; m.tick == step+1 {
			return m.at
		}
	}
	return a.At(w.time(step))
}

// take returns the live actor, not yet taken, that appeared first, or nil.
func (w *world) take() *actor {
	for w.taken < w.begun {
		w.taken++
		if a := &w.actors[w.taken-1]; !a.gone {
			return a
		}
	}
	return nil
}

// name records an actor's key.
func (w *world) name(a *actor, key replicate.Key) {
	a.key = key
	for int(key.Index()) >= len(w.tenants) {
		w.tenants = append(w.tenants, nil)
	}
	w.tenants[key.Index()] = append(w.tenants[key.Index()], a)
}

// find returns the actor, live or gone, that was given a key, or nil.
func (w *world) find(key replicate.Key) *actor {
	if int(key.Index()) < len(w.tenants) {
		for _, a := range slices.Backward(w.tenants[key.Index()]) {
			if a.key == key {
				return a
			}
		}
	}
	return nil
}
