package replicate

import (
	"iter"

	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/replica"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Get returns an entity's newest state on a replica.
func (k *Kind[T]) Get(p *Replica, key Key) (value T, ok bool) {
	if t := p.core.Held(key); t != nil && k.owns(t) {
		return k.shown(p, t), true
	}
	return value, false
}

// All yields the newest state of every entity of this kind on a replica, in
// order of key. Do not apply a packet meanwhile.
func (k *Kind[T]) All(p *Replica) iter.Seq2[Key, T] {
	return func(yield func(Key, T) bool) {
		for _, e := range p.core.Tracks() {
			if e.Track.Held() && k.owns(e.Track) && !yield(e.Key, k.shown(p, e.Track)) {
				return
			}
		}
	}
}

// At returns an entity as a replica draws it at an instant: blended between the
// updates on either side, or at the nearest update where there is only one side. An
// entity that stood still is not drawn moving early, one that was teleported does not
// slide, and nothing is extrapolated.
//
// In format 2 an entity is there from the tick of its first update to the end of its
// last tick, even once it has left, and for as long a [Ref] in what is drawn may name it.
// In format 1 it is there for as long as it is held.
//
// It reaches back over the last [Config.History] ticks, and always to
// [Replica.Instant]. Before both it reports false, unless the replica still has the
// entity's state of that time.
func (k *Kind[T]) At(p *Replica, key Key, at Instant) (value T, ok bool) {
	if t := p.core.Track(key); t != nil && p.core.Remembers(t, at.coded()) {
		return k.drawn(p, t, at)
	}
	return value, false
}

// Drawn yields [Kind.At] of [Replica.Instant] for every entity of this kind, in
// order of key. Do not apply a packet meanwhile.
func (k *Kind[T]) Drawn(p *Replica) iter.Seq2[Key, T] {
	return func(yield func(Key, T) bool) {
		at := p.Instant()
		for _, e := range p.core.Tracks() {
			if value, ok := k.drawn(p, e.Track, at); ok && !yield(e.Key, value) {
				return
			}
		}
	}
}

func (k *Kind[T]) drawn(p *Replica, t *replica.Track, at Instant) (value T, ok bool) {
	if !k.owns(t) {
		return value, false
	}
	tween, ok := p.core.Tween(t, at.coded())
	if ok {
		binding.Draw(t.Binding(), &value, tween, t.Texts())
	}
	return replica.GuardAt(&p.core, k.binding, value, at.coded()), ok
}

func (k *Kind[T]) owns(t *replica.Track) bool { return t.Definition() == k.binding }

// shown returns the newest state as the game may see it.
func (k *Kind[T]) shown(p *Replica, t *replica.Track) T { return k.guard(p, k.newest(t)) }

func (k *Kind[T]) guard(p *Replica, value T) T { return replica.Guard(&p.core, k.binding, value) }

func (k *Kind[T]) newest(t *replica.Track) (value T) {
	binding.Draw(t.Binding(), &value, schema.Tween{From: t.NewestPose()}, t.Texts())
	return value
}

// Handlers are the functions that [Replica.Apply] calls about one kind. Any may be nil.
type Handlers[T any] struct {
	// Enter is called when an entity arrives.
	Enter func(key Key, value T)
	// Change is called when its state, its reason or the fields it shows change,
	// and when the target of one of its [Ref] fields arrives.
	Change func(key Key, value T)
	// Leave is called when it goes, with its last state.
	Leave func(key Key, value T, why Departure)
}

// On sets a replica's handlers for this kind, in place of any earlier ones.
func (k *Kind[T]) On(p *Replica, h Handlers[T]) error {
	if err := k.check(p.core.Definitions()); err != nil {
		return err
	}
	var w replica.Handlers
	if h.Enter != nil {
		w.Enter = func(t *replica.Track) { h.Enter(t.Key(), k.shown(p, t)) }
	}
	if h.Change != nil {
		w.Change = func(t *replica.Track) { h.Change(t.Key(), k.shown(p, t)) }
	}
	if h.Leave != nil {
		w.Leave = func(t *replica.Track, why replica.Departure) { h.Leave(t.Key(), k.shown(p, t), Departure(why)) }
	}
	p.core.OnKind(k.index, w)
	return nil
}
