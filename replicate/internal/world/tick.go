package world

import (
	"math"

	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Commit closes a tick: what was staged becomes the world.
func (w *World) Commit() {
	w.tick++
	w.changed = w.changed[:0]
	w.freeOldCorpses()
	for _, t := range w.tables {
		t.advance(&w.entities, w.tick)
	}
	for _, index := range w.restructured {
		if e := w.Entity(index); e.flags&despawnPending != 0 {
			w.remove(index)
		} else {
			w.commit(e, index)
		}
	}
	w.restructured = w.restructured[:0]
	for _, s := range w.stagers {
		for _, index := range s.touched {
			if e := w.Entity(index); e.flags&isTouched != 0 {
				w.commit(e, index)
			}
		}
		s.touched = s.touched[:0]
	}
	w.adopted = w.adopted[:0]
	w.grid.Build(uint32(w.tick))
}

// restructure notes a spawn, a despawn or a change of ties. Their order decides later
// keys, so it is kept apart from that of the stagers, which decides nothing.
func (w *World) restructure(index uint32, f flags) {
	e := w.Entity(index)
	if e.flags&isReassigned == 0 {
		w.restructured = append(w.restructured, index)
	}
	e.flags |= isTouched | isReassigned | f
}

func (w *World) commit(e *Entity, index uint32) {
	t := w.tables[e.kind]
	next := t.staged(e)
	if e.flags&isReassigned != 0 {
		if !e.Live() && t.Placed() {
			*w.positions.At(index) = t.Position(next)
		}
		w.reassign(index)
	}
	public := w.commitState(t, e, index, next)
	e.flags &^= isTouched | hasJumped | isReassigned
	if !public {
		return
	}
	w.changed = append(w.changed, index)
	if t.Placed() {
		at, was := t.Position(next), w.positions.At(index)
		if e.flags&isIndexed != 0 && (at.X != was.X || at.Z != was.Z) {
			w.grid.Move(w.Space(index), index, *was, at, uint32(w.tick))
		}
		*was = at
	}
}

// commitState reports whether any public field changed.
func (w *World) commitState(t *Table, e *Entity, index uint32, next []uint32) bool {
	public, moved := t.commit(e, index, next, w.tick)
	if public {
		if e.changed != w.tick-1 {
			e.steady = 0
		}
		e.changed, e.dirty, e.steady = w.tick, w.tick, min(e.steady+1, math.MaxUint8-1)
	}
	if moved {
		e.moved = uint32(w.tick)
	}
	if e.flags&hasJumped != 0 {
		w.noteJump(e)
	}
	return public
}

// noteJump records a teleport in this tick, before or after the entity's own commit.
func (w *World) noteJump(e *Entity) {
	if jumps := &w.tables[e.kind].rows.At(e.row).jumps; jumps.last != w.tick {
		jumps.note(w.tick)
	}
	e.steady = 0
	if e.flags&isTouched != 0 {
		e.flags |= hasJumped
	}
}

// reassign brings an entity to life, or applies its new relations.
func (w *World) reassign(index uint32) {
	e := w.Entity(index)
	t := w.tables[e.kind]
	w.unfile(index)
	if w.related(index) != &w.unrelated {
		w.applyRelations(index)
	}
	r := w.related(index)
	e.flags = e.flags&^(hasPrivate|visibilityVaries) | isLive
	e.dirty, e.steady = w.tick, 0
	if t.Placed() && r.parent == 0 {
		e.flags |= isIndexed
		w.grid.Add(r.space, index, *w.positions.At(index))
	}
	if r.owner != 0 || r.controller != 0 || len(t.Classes) > 1 {
		e.flags |= hasPrivate
	}
	if len(t.Refs) > 0 || t.Private.Has(schema.Group) && r.group != 0 {
		e.flags |= visibilityVaries
	}
}

func (w *World) applyRelations(index uint32) {
	e, r, key := w.Entity(index), w.related(index), w.KeyAt(index)
	if r.group != r.next.group {
		w.links.Unsubscribe(GroupLink(r.group), EntityLink(key))
		if r.next.group != 0 {
			w.links.Subscribe(GroupLink(r.next.group), EntityLink(key))
		}
	}
	r.next.space = w.NextSpace(key)
	if e.Live() && (r.parent != w.NextParent(key) || r.space != r.next.space) {
		w.noteJump(e)
	}
	r.owner, r.group, r.controller, r.space = r.next.owner, r.next.group, r.next.controller, r.next.space
	w.setOwnerOnly(e, r.next.ownerOnly)
	w.attach(key)
	for _, child := range r.children {
		if w.NextParent(child) == key && w.Space(child.Index()) != r.space {
			w.reassign(child.Index())
		}
	}
}

func (w *World) unfile(index uint32) {
	if e := w.Entity(index); e.flags&isIndexed != 0 {
		w.grid.Remove(w.Space(index), index, *w.positions.At(index))
		e.flags &^= isIndexed
	}
}

func (w *World) remove(index uint32) {
	e, r, key := w.Entity(index), w.related(index), w.KeyAt(index)
	w.unlinked = w.links.Remove(w.unlinked[:0], EntityLink(key))
	w.SetAlwaysRelevant(index, false)
	w.unfile(index)
	w.attach(key)
	for len(r.children) > 0 {
		if child := r.children[len(r.children)-1]; w.Alive(child) {
			w.reassign(child.Index())
		} else {
			w.attach(child)
		}
	}
	w.keepOrFree(index)
	w.setOwnerOnly(e, false)
	w.unrelate(index)
	e.flags = 0
	w.slots.Free(key)
}
