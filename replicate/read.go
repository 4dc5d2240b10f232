package replicate

import "iter"

// Get returns an entity's newest state on a replica.
func (k *Kind[T]) Get(p *Replica, key Key) (value T, ok bool) {
	if t := p.held(key); t != nil && k.owns(p, t) {
		return k.newest(t), true
	}
	return value, false
}

// All yields the newest state of every entity of this kind on a replica, in
// order of key. Do not apply a packet meanwhile.
func (k *Kind[T]) All(p *Replica) iter.Seq2[Key, T] {
	return func(yield func(Key, T) bool) {
		for _, e := range p.tracks {
			if e.track.entered != 0 && k.owns(p, e.track) && !yield(e.key, k.newest(e.track)) {
				return
			}
		}
	}
}

// At returns an entity as a replica draws it at an instant, within the last
// [Config.History] ticks: blended between the updates on either side, or at the
// nearest update where there is only one side. An entity that stood still is not
// drawn moving early, one that was teleported does not slide, and nothing is
// extrapolated.
func (k *Kind[T]) At(p *Replica, key Key, at Instant) (value T, ok bool) {
	if t := p.track(key); t != nil {
		return k.drawn(p, t, at)
	}
	return value, false
}

// Drawn yields [Kind.At] of [Replica.Instant] for every entity of this kind, in
// order of key. Do not apply a packet meanwhile.
func (k *Kind[T]) Drawn(p *Replica) iter.Seq2[Key, T] {
	return func(yield func(Key, T) bool) {
		at := p.Instant()
		for _, e := range p.tracks {
			if value, ok := k.drawn(p, e.track, at); ok && !yield(e.key, value) {
				return
			}
		}
	}
}

func (k *Kind[T]) drawn(p *Replica, t *track, at Instant) (value T, ok bool) {
	if !k.owns(p, t) {
		return value, false
	}
	if at.Packet == 0 {
		at.Packet = p.seq
	}
	from, to, progress, ok := t.poses(at)
	if ok {
		draw(k.layout, &value, from, to, progress, t.texts)
	}
	return value, ok
}

func (k *Kind[T]) owns(p *Replica, t *track) bool { return p.catalog.kinds[t.kind] == k.layout }

func (k *Kind[T]) newest(t *track) (value T) {
	last := t.pose(t.count - 1)
	restore(k.layout, &value, last.state, last.shape, t.texts)
	return value
}

// Handlers are the functions that [Replica.Apply] calls about one kind. Any may be nil.
type Handlers[T any] struct {
	// Enter is called when an entity arrives.
	Enter func(key Key, value T)
	// Change is called when its state, its reason or the fields it shows change.
	Change func(key Key, value T)
	// Leave is called when it goes, with its last state.
	Leave func(key Key, value T, why Departure)
}

// On sets a replica's handlers for this kind, in place of any earlier ones.
func (k *Kind[T]) On(p *Replica, h Handlers[T]) error {
	if !p.catalog.hasKind(k.index, k.layout) {
		return errForeign(k.layout)
	}
	var w watcher
	if h.Enter != nil {
		w.enter = func(t *track) { h.Enter(t.key, k.newest(t)) }
	}
	if h.Change != nil {
		w.change = func(t *track) { h.Change(t.key, k.newest(t)) }
	}
	if h.Leave != nil {
		w.leave = func(t *track, why Departure) { h.Leave(t.key, k.newest(t), why) }
	}
	p.watchers[k.index] = w
	return nil
}
