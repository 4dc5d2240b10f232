package predict

import (
	"slices"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/replica"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Set is the predicted entities of one kind.
type Set[T any] struct {
	scene      *Scene
	kind       int
	definition *binding.Binding
	move       func(*T)                          // or nil
	onSettled  func(provisional, key schema.Key) // or nil

	bodies  []*body[T]  // in order of key
	waiting []*spawn[T] // for the server's word, oldest first
	matched []*spawn[T] // in order of key
	spare   []*spawn[T]
	settled [][2]schema.Key // for onSettled

	scratch T // what is passed to move, so that nothing escapes
	words   [2][]uint32
}

// NewSet adds a kind to a scene, in place of any earlier set of it.
func NewSet[T any](s *Scene, kind int, move func(*T), settled func(provisional, key schema.Key)) *Set[T] {
	set := &Set[T]{scene: s, kind: kind, definition: s.replica.Definitions().Kinds[kind], move: move, onSettled: settled}
	s.sets[kind] = set
	return set
}

// SetOf returns the set of the kind with the given number and definition, or nil.
func SetOf[T any](s *Scene, kind int, definition *binding.Binding) *Set[T] {
	if kind < len(s.sets) {
		if set, ok := s.sets[kind].(*Set[T]); ok && set.definition == definition {
			return set
		}
	}
	return nil
}

// observe takes in a packet, before any replay.
func (s *Set[T]) observe(run uint64, synced bool) {
	s.releaseBodies()
	if !synced && len(s.waiting) == 0 {
		return
	}
	for _, e := range s.scene.replica.Tracks() {
		if t := e.Track; t.Definition() == s.definition {
			s.match(t, run)
			if synced && predicted(t) {
				s.rewind(t)
			}
		}
	}
	if synced {
		s.refuseUpTo(run)
	}
}

func (s *Set[T]) advance(dt time.Duration) {
	s.advanceBodies(dt)
	s.advanceSpawns(float64(dt) / float64(s.scene.replica.Newest().Interval))
}

func (s *Set[T]) forget() {
	s.refuseUpTo(s.scene.latest)
	s.spare = append(s.spare, s.matched...)
	s.bodies, s.matched = slices.Delete(s.bodies, 0, len(s.bodies)), s.matched[:0]
}

// Draw returns what to show of an entity, with the fraction alpha of the last step.
func (s *Set[T]) Draw(key schema.Key, alpha float32) (value T, ok bool) {
	s.scene.followStream()
	if i := slices.IndexFunc(s.waiting, func(sp *spawn[T]) bool { return sp.key == key }); i >= 0 {
		return s.guard(s.ghost(s.waiting[i], s.waiting[i].age)), true
	}
	if t := s.scene.replica.Track(key); t != nil && t.Definition() == s.definition {
		return s.draw(t, alpha)
	}
	return value, false
}

// DrawAll yields Draw of every entity, in order of key.
func (s *Set[T]) DrawAll(alpha float32, yield func(schema.Key, T) bool) {
	s.scene.followStream()
	for _, e := range s.scene.replica.Tracks() {
		if e.Track.Definition() != s.definition {
			continue
		}
		if value, ok := s.draw(e.Track, alpha); ok && !yield(e.Key, value) {
			return
		}
	}
	for _, sp := range s.waiting {
		if !yield(sp.key, s.guard(s.ghost(sp, sp.age))) {
			return
		}
	}
}

func (s *Set[T]) draw(t *replica.Track, alpha float32) (value T, ok bool) {
	if b := s.body(t.Key()); b != nil {
		b.alpha = alpha
		value, ok = s.drawBody(b, t)
	} else if i, found := s.findMatched(t.Key()); found {
		value, ok = s.drawSpawn(s.matched[i], t)
	} else {
		value, ok = s.sample(t, s.scene.replica.Instant().Tick)
	}
	return replica.GuardAt(s.scene.replica, s.definition, value, s.scene.replica.Instant()), ok
}

// sample returns a track as the replica draws it at a tick, and false outside its life.
func (s *Set[T]) sample(t *replica.Track, tick float64) (value T, ok bool) {
	p := s.scene.replica
	tween, ok := p.Tween(t, codec.Instant{Tick: tick, Packet: p.Instant().Packet})
	if tween.From.Shape != 0 {
		binding.Draw(t.Binding(), &value, tween, t.Texts())
	}
	return value, ok
}

func newest[T any](t *replica.Track) (value T) {
	binding.Draw(t.Binding(), &value, schema.Tween{From: t.NewestPose()}, t.Texts())
	return value
}

func (s *Set[T]) guard(value T) T { return replica.Guard(s.scene.replica, s.definition, value) }

// towards blends from the live side, so that fields that do not blend are up to date.
func (s *Set[T]) towards(past, live T, t float32) T {
	if t < 1 {
		binding.Blend(s.definition, &live, &past, 1-max(t, 0))
	}
	return live
}
