package main

import "github.com/earshot-go/earshot/replicate"

// audit counts how replicas differ from what their viewers should see.
type audit struct {
	Held    int `json:"held"`
	Ghosts  int `json:"ghosts"`  // held, but gone or out of sight
	Missing int `json:"missing"` // in sight, but not held
	Stale   int `json:"stale"`   // held, but somewhere else or facing another way
}

// check compares every replica with a scan of the whole world. It asks the
// server nothing: positions come from the log, and eyes from the rides.
func (s *simulation) check() audit {
	var total audit
	want := map[replicate.Key]body{}
	for _, c := range s.clients[:s.joined] {
		clear(want)
		for _, a := range s.world.live {
			if inSight(c.eye, a.state, s.radius) {
				want[a.key] = a.state
			}
		}
		for key, got := range s.bodies.All(c.replica) {
			total.Held++
			if state, ok := want[key]; !ok {
				total.Ghosts++
			} else if !s.world.same(got, state) {
				total.Stale++
			}
			delete(want, key)
		}
		total.Missing += len(want)
	}
	return total
}

// inSight works in float32, as replicate does, so that both draw the same edge.
func inSight(eye, b body, radius float32) bool {
	dx, dy, dz := b.X-eye.X, b.Y-eye.Y, b.Z-eye.Z
	return float32(dx*dx)+float32(dz*dz)+float32(dy*dy) <= radius*radius
}

// drift adds up how far held entities are from their true, unrounded positions.
type drift struct {
	distance float64
	entities int64
}

func (d *drift) add(more drift) {
	d.distance += more.distance
	d.entities += more.entities
}

// measureDrift measures a replica against the tick of its newest packet, so that
// latency does not count but rounding and waiting do.
func (s *simulation) measureDrift(c *client) (d drift) {
	w, step := s.world, c.step()
	for key, got := range s.bodies.All(c.replica) {
		if a := w.find(key); a != nil {
			d.add(drift{w.point(got).Distance(w.position(a, step)), 1})
		}
	}
	return d
}
