package replica

import (
	"cmp"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Guard returns a value without its references to entities that the replica does not
// hold. Every entity and event passes through it on its way to the game.
func Guard[T any](p *Replica, b *schema.Binding, value T) T {
	if len(b.Refs) > 0 {
		schema.KeepRefs(b, &value, func(key schema.Key) bool { return p.Held(key) != nil })
	}
	return value
}

// Held returns the track of an entity that is on the replica now, or nil.
func (p *Replica) Held(key schema.Key) *Track {
	if t := p.Track(key); t != nil && t.Held() {
		return t
	}
	return nil
}

// Complete takes an instant that names no packet to mean the newest.
func (p *Replica) Complete(at codec.Instant) codec.Instant {
	at.Packet = cmp.Or(at.Packet, p.Newest().Seq)
	return at
}

// Remembers reports whether a track can be drawn at an instant: one within the
// history, or no earlier than the one being drawn, or that its samples still reach.
func (p *Replica) Remembers(t *Track, at codec.Instant) bool {
	newest := p.Newest()
	old := at.Tick < min(float64(newest.Tick)-float64(newest.History), p.Instant().Tick)
	return !old || t.reaches(p.Complete(at))
}
