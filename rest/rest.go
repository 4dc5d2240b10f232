// Package rest tells which entities have stopped moving, so that they can be sent
// more cheaply or less often.
//
//   - Feed each body's own speed test to [Detector.Observe] every tick. A physics
//     solver's sleep flag does worse: one jostling body keeps its whole heap awake.
//   - Ask [Detector.AtRest] when encoding or ranking.
//   - Call [Detector.Wake] on a teleport, and when a slot gets a new occupant.
package rest

import (
	"math"
	"slices"
)

// Detector puts an entity at rest after a run of quiet ticks, and wakes it on the
// first moving one. One quiet tick proves little: a thrown body has one at the top
// of its arc.
//
// Indices are dense: it keeps four bytes for each, up to the highest observed.
// The zero value has a threshold of one.
type Detector struct {
	quiet []uint32 // consecutive quiet ticks, counted no further than limit+1
	limit uint32   // the threshold less one
}

// New returns a detector that needs threshold quiet ticks in a row. Zero means
// one. It panics if threshold is negative or above 2^31-1.
func New(threshold int) *Detector {
	if threshold < 0 || threshold > math.MaxInt32 {
		panic("rest: New: threshold must be from 0 to 2^31-1")
	}
	return &Detector{limit: uint32(max(threshold, 1) - 1)}
}

// Grow makes room for indices below n, so that observing them allocates nothing.
func (d *Detector) Grow(n int) { d.quiet = slices.Grow(d.quiet, max(n-len(d.quiet), 0)) }

// Observe records one tick of an entity.
func (d *Detector) Observe(index uint32, moving bool) {
	for uint(index) >= uint(len(d.quiet)) {
		d.quiet = append(d.quiet, 0)
	}
	if q := &d.quiet[index]; moving {
		*q = 0
	} else if *q <= d.limit {
		*q++
	}
}

// Wake restarts an entity's run of quiet ticks.
func (d *Detector) Wake(index uint32) {
	if uint(index) < uint(len(d.quiet)) {
		d.quiet[index] = 0
	}
}

// AtRest reports whether an entity's run has reached the threshold. An index
// never observed is awake.
func (d *Detector) AtRest(index uint32) bool {
	return uint(index) < uint(len(d.quiet)) && d.quiet[index] > d.limit
}

// Clear wakes every entity and keeps the memory.
func (d *Detector) Clear() { d.quiet = d.quiet[:0] }
