package replica

import (
	"cmp"

	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Guard returns a value without its references to entities that the replica does not
// hold. Every entity and event passes through it on its way to the game.
func Guard[T any](p *Replica, b *binding.Binding, value T) T {
	if len(b.Refs) > 0 {
		binding.KeepRefs(b, &value, func(key schema.Key) bool { return p.Held(key) != nil })
	}
	return value
}

// GuardAt is Guard for an entity as it is drawn at an instant. In format 2 it may also name
// one that is drawn then and has left since, so that a rider stays on its cart to the end.
func GuardAt[T any](p *Replica, b *binding.Binding, value T, at codec.Instant) T {
	if len(b.Refs) > 0 {
		binding.KeepRefs(b, &value, func(key schema.Key) bool {
			t := p.Track(key)
			return t != nil && (t.held || p.session != nil && t.kind.own >= 0 && p.isDrawn(t, at))
		})
	}
	return value
}

func (p *Replica) isDrawn(t *Track, at codec.Instant) bool {
	_, drawn := p.Tween(t, at)
	return drawn
}

// GuardDrawn is Guard for an event that is being drawn. It may also name what was
// there on its tick or the one before, and has left since.
func GuardDrawn[T any](p *Replica, b *binding.Binding, value T) T {
	binding.KeepRefs(b, &value, func(key schema.Key) bool {
		t := p.Track(key)
		return t != nil && (t.held || t.kind.own >= 0 && p.session != nil && t.Newest().Tick+1 >= p.events.tick)
	})
	return value
}

// Held returns the track of an entity that is on the replica now, or nil.
func (p *Replica) Held(key schema.Key) *Track {
	if t := p.Track(key); t != nil && t.held {
		return t
	}
	return nil
}

// Remembers reports whether a track can be drawn at an instant: one within the
// history, or no earlier than the one being drawn, or that its samples still reach.
func (p *Replica) Remembers(t *Track, at codec.Instant) bool {
	newest := p.Newest()
	if old := at.Tick < min(float64(newest.Tick)-float64(newest.History), p.Instant().Tick); !old {
		return true
	}
	for i := t.UpTo(cmp.Or(at.Packet, newest.Seq), t.Len()-1); i >= 0 && (p.session != nil || !t.At(i).Gone); i-- {
		if float64(t.At(i).Tick) <= at.Tick {
			return true
		}
	}
	return false
}

// Tween returns what to draw of a track at an instant, or false for nothing. An
// instant that names no packet means the newest.
func (p *Replica) Tween(t *Track, at codec.Instant) (schema.Tween, bool) {
	newest := t.UpTo(cmp.Or(at.Packet, p.Newest().Seq), t.Len()-1)
	if newest < 0 || t.parent != 0 {
		return schema.Tween{}, false
	}
	if p.session != nil {
		return t.TweenLife(newest, at.Tick)
	}
	return t.TweenStay(newest, at.Tick, t.held)
}
