// Package audit compares replicas with the truth by brute force. It uses no grid,
// codec or quantiser of the code that it checks.
package audit

import (
	"math"

	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

// View is what one client holds, and where it looks from.
type View struct {
	X, Z     float32
	Entities []game.Entity
}

// Result counts pairs of a viewer and an entity.
type Result struct {
	Expected int // in range
	Ghosts   int // held, but dead, out of range or held twice
	Missing  int // in range, but not held
	Stale    int // held in the wrong state
}

// Exact reports whether every replica is right.
func (r Result) Exact() bool { return r.Ghosts+r.Missing+r.Stale == 0 }

func steps(metres float32) int64 { return int64(math.Round(float64(metres) / world.Step)) }

// Compare tests every entity against every view. An entity that the truth lists
// twice, as it may in mid-handover, is missing once from each view that has it.
func Compare(truth []game.Entity, views []View, radius float32) (r Result) {
	type state struct {
		game.Entity
		x, z int64 // in steps
	}
	states := make([]state, len(truth))
	for i, e := range truth {
		states[i] = state{e.Rounded(), steps(e.X), steps(e.Z)}
	}
	held := map[world.ID]game.Entity{}
	for _, v := range views {
		clear(held)
		for _, e := range v.Entities {
			held[e.ID] = e.Rounded()
		}
		r.Ghosts += len(v.Entities)
		x, z, reach := steps(v.X), steps(v.Z), steps(radius)
		for _, want := range states {
			if dx, dz := want.x-x, want.z-z; dx*dx+dz*dz > reach*reach {
				continue
			}
			r.Expected++
			got, ok := held[want.ID]
			if !ok {
				r.Missing++
				continue
			}
			delete(held, want.ID)
			r.Ghosts--
			if got != want.Entity {
				r.Stale++
			}
		}
	}
	return r
}
