package world

import (
	"fmt"
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// ViewerID numbers viewers from 1. Zero is nobody.
type ViewerID uint64

// Group is a game's number for a team. Zero is no group.
type Group uint32

// relations are an entity's ties: those of the last tick, and those set for the next.
type relations struct {
	group, nextGroup   Group
	owner, nextOwner   ViewerID
	nextOwnerOnly      bool
	parent, nextParent schema.Key   // parent is live or zero; nextParent may be stale
	children           []schema.Key // exactly those whose parent this is
}

// Owner returns an entity's owner at the last tick.
func (w *World) Owner(index uint32) ViewerID { return w.relations[index].owner }

// Group returns an entity's group at the last tick.
func (w *World) Group(index uint32) Group { return w.relations[index].group }

// HasChildren reports whether any entity has a parent.
func (w *World) HasChildren() bool { return w.children > 0 }

// Parent returns an entity's parent at the last tick, or zero.
func (w *World) Parent(index uint32) schema.Key {
	if w.children == 0 {
		return 0
	}
	return w.relations[index].parent
}

// Children returns an entity's children at the last tick, for reading.
func (w *World) Children(index uint32) []schema.Key { return w.relations[index].children }

// Root returns the index of the entity's furthest ancestor, or its own.
func (w *World) Root(index uint32) uint32 {
	for w.Parent(index) != 0 {
		index = w.Parent(index).Index()
	}
	return index
}

// AlwaysRelevant returns the entities that are in every view, for reading.
func (w *World) AlwaysRelevant() []uint32 { return w.always }

// SetOwner sets a living entity's owner for the next tick.
func (w *World) SetOwner(index uint32, owner ViewerID) {
	w.relations[index].nextOwner = owner
	w.touch(index, isReassigned)
}

// SetOwnerOnly sets, for the next tick, whether only its owner may see a living entity.
func (w *World) SetOwnerOnly(index uint32, only bool) {
	w.relations[index].nextOwnerOnly = only
	w.touch(index, isReassigned)
}

func (w *World) setOwnerOnly(e *Entity, only bool) {
	switch was := e.flags&isOwnerOnly != 0; {
	case only && !was:
		e.flags, w.ownerOnly = e.flags|isOwnerOnly, w.ownerOnly+1
	case was && !only:
		e.flags, w.ownerOnly = e.flags&^isOwnerOnly, w.ownerOnly-1
	}
}

// HasOwnerOnly reports whether any entity is for its owner only.
func (w *World) HasOwnerOnly() bool { return w.ownerOnly > 0 }

// Withheld reports whether an entity is only for an owner other than the viewer.
func (w *World) Withheld(index uint32, viewer ViewerID) bool {
	return w.entities[index].flags&isOwnerOnly != 0 && (viewer == 0 || w.relations[index].owner != viewer)
}

// Assigned returns what is set for a living entity: its owner and group from the
// next tick on, and whether it is for that owner only.
func (w *World) Assigned(index uint32) (owner ViewerID, group Group, ownerOnly bool) {
	r := &w.relations[index]
	return r.nextOwner, r.nextGroup, r.nextOwnerOnly
}

// SetGroup sets a living entity's group for the next tick.
func (w *World) SetGroup(index uint32, group Group) {
	w.relations[index].nextGroup = group
	w.touch(index, isReassigned)
}

// SetParent sets a living entity's parent for the next tick, unless that makes a loop.
func (w *World) SetParent(child, parent schema.Key) error {
	for up := parent; up != 0; up = w.NextParent(up) {
		if up == child {
			return fmt.Errorf("%w: %v would be its own ancestor", errs.ErrConfig, child)
		}
	}
	if parent == 0 {
		w.castAdrift(child.Index())
	}
	w.noteParent(child, parent)
	w.relations[child.Index()].nextParent = parent
	w.touch(child.Index(), isReassigned)
	return nil
}

// castAdrift marks a child that is losing its parent, unless it has just been moved.
func (w *World) castAdrift(index uint32) {
	e := &w.entities[index]
	t := w.tables[e.kind]
	if w.relations[index].parent != 0 && t.Placed() && t.Position(t.stateIn(t.staged, e.row)) == w.positions[index] {
		e.flags |= isAdrift
	}
}

// SetAlwaysRelevant takes effect at once.
func (w *World) SetAlwaysRelevant(index uint32, always bool) {
	switch i, found := slices.BinarySearch(w.always, index); {
	case always && !found:
		w.always = slices.Insert(w.always, i, index)
	case !always && found:
		w.always = slices.Delete(w.always, i, i+1)
	}
}

// attach moves a child to its next parent.
func (w *World) attach(child schema.Key) {
	r, parent := &w.relations[child.Index()], w.NextParent(child)
	if r.parent == parent {
		return
	}
	if r.parent != 0 {
		family := &w.relations[r.parent.Index()].children
		i := len(*family) - 1
		for (*family)[i] != child {
			i--
		}
		*family = slices.Delete(*family, i, i+1)
		w.children--
	}
	r.parent = parent
	if parent != 0 {
		family := &w.relations[parent.Index()].children
		*family = append(*family, child)
		w.children++
	}
}
