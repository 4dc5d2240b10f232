package main

import "github.com/earshot-go/earshot/examples/replay/internal/movement"

// film is what -svg keeps of the first viewer: its traffic, and its replica at
// the moment when that held the most.
type film struct {
	bits []int64 // sent in each second
	step int
	ride *actor
	held []sighting
}

type sighting struct {
	*actor
	at movement.Point
}

func (s *simulation) record(step int) {
	f, c, w := &s.film, s.clients[0], s.world
	second := int(float64(step) / s.opt.rate)
	for len(f.bits) <= second {
		f.bits = append(f.bits, 0)
	}
	f.bits[second] += 8 * int64(s.size(c.packet))

	key, riding := c.replica.Followed()
	if !riding || c.replica.Len() < len(f.held) || c.replica.Len() == len(f.held) && step >= w.steps {
		return
	}
	f.step, f.ride, f.held = c.step(), w.find(key), f.held[:0]
	for key, got := range s.bodies.All(c.replica) {
		if a := w.find(key); a != nil {
			f.held = append(f.held, sighting{a, w.point(got)})
		}
	}
}
