package world

import "github.com/earshot-go/earshot/replicate/internal/schema"

// Stager gives entities their states for the next tick. Several may work at once on
// different entities, while nothing else uses the world.
type Stager struct {
	world   *World
	touched []uint32 // entities that it was the first to touch
	_       [64]byte // so that two do not share a cache line
}

// Stager returns the one for whoever has the world to itself.
func (w *World) Stager() *Stager { return w.stagers[0] }

// NewStager returns another.
func (w *World) NewStager() *Stager {
	w.stagers = append(w.stagers, &Stager{world: w})
	return w.stagers[len(w.stagers)-1]
}

// Stage gives a living entity its state.
func (s *Stager) Stage(e *Entity, index uint32, state []uint32, jumped bool) {
	w := s.world
	t := w.tables[e.kind]
	if e.flags&(isAdrift|carriesEye) != 0 {
		s.noteEye(e, index, state)
		jumped, e.flags = jumped || e.Adrift(), e.flags&^isAdrift
	}
	differs := t.stage(e.row, state)
	if jumped {
		s.touch(e, index, hasJumped)
	} else if differs {
		s.touch(e, index, 0)
	}
}

// noteEye raises the alarm if a watched entity is, or was, set far from where it is.
func (s *Stager) noteEye(e *Entity, index uint32, state []uint32) {
	w := s.world
	t, at := w.tables[e.kind], *w.positions.At(index)
	far := func(state []uint32) bool { return !(w.DistanceSquared(at, t.Position(state)) <= w.eyeSlack*w.eyeSlack) }
	if e.Adrift() || t.Placed() && (far(state) || far(t.staged(e))) {
		w.eyesMoved.Store(true)
	}
}

// StageCollections gives a living entity its collections.
func (s *Stager) StageCollections(e *Entity, index uint32, cs schema.Collections) {
	t := s.world.tables[e.kind]
	if staged := &t.collections.At(e.row).staged; !staged.SameShown(cs, t.Layout, schema.AllFields) {
		*staged = cs
		s.touch(e, index, 0)
	}
}

func (s *Stager) touch(e *Entity, index uint32, f flags) {
	if e.flags&isTouched == 0 {
		s.touched = append(s.touched, index)
	}
	e.flags |= isTouched | f
}

// WatchEye asks EyesMoved to report when a living entity is set further than EyeSlack
// from where it is.
func (w *World) WatchEye(index uint32) { w.Entity(index).flags |= carriesEye }

// EyeSlack returns that distance.
func (w *World) EyeSlack() float32 { return w.eyeSlack }

// MoveEyes makes EyesMoved report true, after any other change to where viewers look.
func (w *World) MoveEyes() {
	if !w.eyesMoved.Load() { // many goroutines call it, and reading is cheaper
		w.eyesMoved.Store(true)
	}
}

// EyesMoved reports whether either has happened since the last call.
func (w *World) EyesMoved() bool { return w.eyesMoved.Load() && w.eyesMoved.Swap(false) }
