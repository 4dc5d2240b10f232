package world

import (
	"math"

	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Commit closes a tick: what was staged becomes the world.
func (w *World) Commit() {
	w.tick++
	w.changed = 0
	w.freeOldCorpses()
	for _, t := range w.tables {
		t.advance(w.entities, w.tick)
	}
	for _, index := range w.touched {
		if w.entities[index].flags&despawnPending != 0 {
			w.remove(index)
		} else {
			w.commit(index)
		}
	}
	w.touched, w.adopted = w.touched[:0], w.adopted[:0]
	w.index()
}

func (w *World) commit(index uint32) {
	e := &w.entities[index]
	t := w.tables[e.kind]
	if e.flags&(isLive|isReassigned) != isLive {
		w.reassign(index)
	}
	public, moved := w.commitState(index)
	if public {
		w.changed++
	}
	e.flags &^= isTouched | hasJumped | isReassigned
	if moved {
		e.flags |= hasMoved
	}
	if public && t.Placed() {
		at, was := t.Position(t.stateIn(t.staged, e.row)), &w.positions[index]
		w.gridStale = w.gridStale || at.X != was.X || at.Z != was.Z
		*was = at
	}
}

// commitState reports whether any public field changed, and whether a smooth one did.
func (w *World) commitState(index uint32) (public, moved bool) {
	e := &w.entities[index]
	t := w.tables[e.kind]
	public, moved = t.commit(e, index, w.tick)
	if public {
		if e.changed != w.tick-1 {
			e.steady = 0
		}
		e.changed, e.dirty, e.steady = w.tick, w.tick, min(e.steady+1, math.MaxUint8-1)
	}
	if e.flags&hasJumped != 0 {
		t.rows[e.row].jumps.note(w.tick)
		e.steady = 0
	}
	return public, moved
}

// reassign brings an entity to life, or applies its new owner, group and parent.
func (w *World) reassign(index uint32) {
	e, r, key := &w.entities[index], &w.relations[index], w.KeyAt(index)
	t := w.tables[e.kind]
	if r.group != r.nextGroup {
		w.links.Unsubscribe(GroupLink(r.group), EntityLink(key))
		if r.nextGroup != 0 {
			w.links.Subscribe(GroupLink(r.nextGroup), EntityLink(key))
		}
	}
	r.owner, r.group = r.nextOwner, r.nextGroup
	w.setOwnerOnly(e, r.nextOwnerOnly)
	w.attach(key)
	e.flags = e.flags&^(isIndexed|hasPrivate|visibilityVaries) | isLive
	e.dirty, e.steady = w.tick, 0
	if t.Placed() && r.parent == 0 {
		e.flags |= isIndexed
	}
	if r.owner != 0 || len(t.Classes) > 1 {
		e.flags |= hasPrivate
	}
	if len(t.Refs) > 0 || t.Private.Has(schema.Group) && r.group != 0 {
		e.flags |= visibilityVaries
	}
	w.gridStale = true
}

func (w *World) remove(index uint32) {
	e, r, key := &w.entities[index], &w.relations[index], w.KeyAt(index)
	w.unlinked = w.links.Remove(w.unlinked[:0], EntityLink(key))
	w.SetAlwaysRelevant(index, false)
	w.attach(key)
	for len(r.children) > 0 {
		w.reassign(r.children[len(r.children)-1].Index())
	}
	w.keepOrFree(index)
	w.setOwnerOnly(e, false)
	*r = relations{children: r.children[:0]}
	e.flags = 0
	w.slots.Free(key)
	w.gridStale = true
}

// index counts every entity's quiet ticks, and files the positions by cell.
func (w *World) index() {
	if w.gridStale {
		w.grid.Clear()
	}
	for i := range w.entities {
		e := &w.entities[i]
		w.rest.Observe(uint32(i), e.flags&hasMoved != 0)
		e.flags &^= hasMoved
		if w.gridStale && e.flags&isIndexed != 0 {
			w.grid.Insert(uint32(i), w.positions[i].X, w.positions[i].Z)
		}
	}
	if w.gridStale {
		w.grid.Build()
		w.gridStale = false
	}
}
