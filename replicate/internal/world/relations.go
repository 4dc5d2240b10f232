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
	w.noteParent(child, parent)
	w.relations[child.Index()].nextParent = parent
	w.touch(child.Index(), isReassigned)
	return nil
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
