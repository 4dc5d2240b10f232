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
	for i := t.upTo(cmp.Or(at.Packet, newest.Seq), t.count-1); i >= 0 && (p.session != nil || !t.at(i).Gone); i-- {
		if float64(t.at(i).Tick) <= at.Tick {
			return true
		}
	}
	return false
}

// Tween returns what to draw of a track at an instant, or false for nothing. An
// instant that names no packet means the newest.
func (p *Replica) Tween(t *Track, at codec.Instant) (schema.Tween, bool) {
	newest := t.upTo(cmp.Or(at.Packet, p.Newest().Seq), t.count-1)
	if newest < 0 || t.parent != 0 {
		return schema.Tween{}, false
	}
	if p.session != nil {
		return t.tweenLife(newest, at.Tick)
	}
	return t.tweenStay(newest, at.Tick)
}

// tweenLife draws as format 2 does: from a stay's first tick to the end of its last.
func (t *Track) tweenLife(newest int, at float64) (schema.Tween, bool) {
	i := newest
	for i > 0 && float64(t.at(i).Tick) > at {
		i--
	}
	switch s := t.at(i); {
	case float64(s.Tick) > at:
		return schema.Tween{From: t.pose(i)}, t.pruned
	case s.Gone:
		return schema.Tween{From: t.pose(i)}, at < float64(s.Tick+1)
	}
	return t.tweenFrom(i, newest, at), true
}

// tweenStay draws as format 1 does: a held entity at any time, and no other.
func (t *Track) tweenStay(newest int, at float64) (schema.Tween, bool) {
	if t.at(newest).Gone && !t.held {
		return schema.Tween{}, false
	}
	i := newest
	for i > 0 && float64(t.at(i).Tick) > at && !t.at(i-1).Gone {
		i--
	}
	return t.tweenFrom(i, newest, at), true
}

func (t *Track) tweenFrom(i, newest int, at float64) schema.Tween {
	if i == newest || float64(t.at(i).Tick) > at {
		return schema.Tween{From: t.pose(i)}
	}
	next := t.at(i + 1)
	return schema.Tween{From: t.pose(i), To: t.pose(i + 1), Progress: next.Timing.Progress(t.at(i).Tick, next.Tick, at)}
}
