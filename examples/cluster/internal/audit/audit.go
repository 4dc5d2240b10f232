// Package audit compares replicas with the truth by brute force. It uses no grid,
// codec or quantiser of the code that it checks.
package audit

import (
	"math"

	"github.com/earshot-go/earshot/examples/cluster/world"
)

// View is what one client holds, and where it looks from.
type View struct {
	X, Z     float32
	Entities []world.Entity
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

// state is an entity in whole steps.
type state struct {
	id      world.ID
	x, z    int64
	heading int64
	health  uint8
}

func steps(metres float32) int64 { return int64(math.Round(float64(metres) / world.Step)) }

func round(e world.Entity) state {
	const turn = 1 << world.HeadingBits
	return state{e.ID, steps(e.X), steps(e.Z), int64(math.Round(float64(e.Heading)/(2*math.Pi)*turn)) & (turn - 1), e.Health}
}

// Compare tests every entity against every view. An entity that the truth lists
// twice, as it may in mid-handover, is missing once from each view that has it.
func Compare(truth []world.Entity, views []View, radius float32) (r Result) {
	states := make([]state, len(truth))
	for i, e := range truth {
		states[i] = round(e)
	}
	held := map[world.ID]state{}
	for _, v := range views {
		clear(held)
		for _, e := range v.Entities {
			held[e.ID] = round(e)
		}
		r.Ghosts += len(v.Entities)
		x, z, reach := steps(v.X), steps(v.Z), steps(radius)
		for _, want := range states {
			if dx, dz := want.x-x, want.z-z; dx*dx+dz*dz > reach*reach {
				continue
			}
			r.Expected++
			got, ok := held[want.id]
			if !ok {
				r.Missing++
				continue
			}
			delete(held, want.id)
			r.Ghosts--
			if got != want {
				r.Stale++
			}
		}
	}
	return r
}
