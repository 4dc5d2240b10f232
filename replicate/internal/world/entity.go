package world

import (
	"fmt"

	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Entity is what serving a viewer reads for everything in view. It is kept small;
// the rest is in its table and its relations.
type Entity struct {
	changed schema.Tick // of the last public change
	dirty   schema.Tick // of the last such change or reassignment; at least changed
	row     uint32      // in its kind's table
	slot    uint32      // in that table's history, or noSlot
	moved   uint32      // the low bits of the tick in which a smooth public field last changed
	kind    uint8
	flags   flags // zero in a free slot
	steady  uint8 // see SteadyFor
}

type flags uint16

const (
	isLive           flags = 1 << iota // spawned before the last tick, and not removed by it
	isIndexed                          // live, with a position and no parent
	hasPrivate                         // it has an owner or a controller, or fields that not everyone sees
	visibilityVaries                   // and who sees those can change without a reassignment
	isAdrift                           // it has lost its parent, and not been set since
	isOwnerOnly
	carriesEye // see WatchEye

	// These last until the next commit.
	isTouched
	despawnPending
	hasJumped
	isReassigned // it is new or despawned, or one of its ties has been set
)

// Kind returns the number of the entity's kind.
func (e *Entity) Kind() uint8 { return e.kind }

// Row returns a number that is small, and the entity's alone within its kind.
func (e *Entity) Row() uint32 { return e.row }

// Slot returns a number that is the entity's alone among those of its kind that have
// changed within the history, or 0 if it has not.
func (e *Entity) Slot() uint32 { return e.slot }

// Steady returns for how many ticks up to its last change [Entity.SteadyFor] holds.
func (e *Entity) Steady() schema.Tick { return schema.Tick(e.steady) }

// Live reports whether the entity is part of the last tick's world.
func (e *Entity) Live() bool { return e.flags&isLive != 0 }

// Changed returns the tick of the last change to a public field.
func (e *Entity) Changed() schema.Tick { return e.changed }

// Dirty returns the last tick that changed a public field, or its owner, group or parent.
func (e *Entity) Dirty() schema.Tick { return e.dirty }

// HasPrivate reports whether viewers' shapes depend on more than why they see it.
func (e *Entity) HasPrivate() bool { return e.flags&hasPrivate != 0 }

// VisibilityVaries reports whether they depend on more than that and its owner.
func (e *Entity) VisibilityVaries() bool { return e.flags&visibilityVaries != 0 }

// Adrift reports whether the entity has lost its parent and has not been set since,
// so that its position may still be relative to that parent.
func (e *Entity) Adrift() bool { return e.flags&isAdrift != 0 }

// SteadyFor reports whether a public field changed on each of so many ticks up to
// now, without a teleport.
func (e *Entity) SteadyFor(ticks, now schema.Tick) bool {
	return e.changed == now && schema.Tick(e.steady) >= ticks
}

// occupant returns the entity that key names or last named, if its slot has not moved on.
func (w *World) occupant(key schema.Key) *Entity {
	if index := uint64(key) >> schema.GenerationBits; index < uint64(w.Slots()) {
		if w.generations[index] == key.Generation() {
			return w.Entity(uint32(index))
		}
	}
	return nil
}

// Live reports whether key names an entity of the last tick's world.
func (w *World) Live(key schema.Key) bool {
	e := w.occupant(key)
	return e != nil && e.Live()
}

// Find returns the entity that key names, if it has not been despawned, or nil.
func (w *World) Find(key schema.Key) *Entity {
	if e := w.occupant(key); e != nil && e.flags != 0 && e.flags&despawnPending == 0 {
		return e
	}
	return nil
}

// Alive reports whether key names an entity that has not been despawned.
func (w *World) Alive(key schema.Key) bool { return w.Find(key) != nil }

// Check is Alive with an error.
func (w *World) Check(key schema.Key) error {
	if !w.Alive(key) {
		return fmt.Errorf("%w: %v", errs.ErrNoEntity, key)
	}
	return nil
}

// Spawn adds an entity, which is live from the next tick.
func (w *World) Spawn(kind uint8, state []uint32) (schema.Key, error) {
	if w.living == w.limit {
		return 0, fmt.Errorf("%w: %d entities", errs.ErrLimit, w.living)
	}
	key, ok := w.slots.Alloc()
	if !ok {
		return 0, fmt.Errorf("%w: every key has been used", errs.ErrLimit)
	}
	index := key.Index()
	if int(index) == w.Slots() {
		w.addSlot()
	}
	*w.Entity(index) = Entity{row: w.tables[kind].addRow(state), kind: kind}
	w.generations[index] = key.Generation()
	w.restructure(index, 0)
	w.living++
	return key, nil
}

// StagedCollections returns those that a living entity has for the next tick.
func (w *World) StagedCollections(e *Entity) schema.Collections {
	return w.tables[e.kind].collections.At(e.row).staged
}

// Despawn destroys a living entity at the next tick. Its key is stale at once.
func (w *World) Despawn(index uint32) {
	for _, child := range w.Children(index) {
		if w.NextParent(child) == w.KeyAt(index) {
			w.castAdrift(child.Index())
		}
	}
	e := w.Entity(index)
	if e.flags&carriesEye != 0 || w.related(index) != &w.unrelated {
		w.MoveEyes()
	}
	w.links.Unsubscribe(w.NextController(index).controlLink(), EntityLink(w.KeyAt(index)))
	w.restructure(index, despawnPending)
	w.living--
}
