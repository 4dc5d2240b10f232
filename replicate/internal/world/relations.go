package world

import (
	"fmt"
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/spatial"
)

// ViewerID numbers viewers from 1. Zero is nobody.
type ViewerID uint64

// Group is a game's number for a team. Zero is no group.
type Group uint32

// Space is a part of the world that nearness does not reach out of.
type Space = spatial.Space

// MaxControlled is the most entities that one viewer controls.
const MaxControlled = 16

// ties are what the game can set for an entity, besides its state.
type ties struct {
	owner, controller ViewerID
	group             Group
	space             Space // a child's is its root's
	parent            schema.Key
	ownerOnly         bool
}

// relations are an entity's ties. Those of the last tick have a parent that is live
// or zero; the next one's may be stale.
type relations struct {
	ties
	next     ties
	children []schema.Key // exactly those whose parent this is
	attached schema.Tick  // when the parent last changed
	tag      uint64
	claimant ViewerID // that predicted its spawn, or 0
	claim    schema.Claim
}

// related returns an entity's relations, for reading. Most have none of their own.
func (w *World) related(index uint32) *relations { return *w.relations.At(index) }

// relate returns them for changing.
func (w *World) relate(index uint32) *relations {
	r := w.relations.At(index)
	if *r == &w.unrelated {
		spare, ok := w.spareRelations.Take()
		if !ok {
			spare = new(relations)
		}
		*r = spare
	}
	return *r
}

// reassigned returns the ties of a living entity for the next tick, for changing.
func (w *World) reassigned(index uint32) *ties {
	w.restructure(index, 0)
	return &w.relate(index).next
}

func (w *World) unrelate(index uint32) {
	if r := w.related(index); r != &w.unrelated {
		*r = relations{children: r.children[:0]}
		w.spareRelations.Put(r)
		*w.relations.At(index) = &w.unrelated
	}
}

// Owner returns an entity's owner at the last tick.
func (w *World) Owner(index uint32) ViewerID { return w.related(index).owner }

// Controller returns an entity's controller at the last tick.
func (w *World) Controller(index uint32) ViewerID { return w.related(index).controller }

// Group returns an entity's group at the last tick.
func (w *World) Group(index uint32) Group { return w.related(index).group }

// Space returns an entity's space at the last tick.
func (w *World) Space(index uint32) Space {
	if !w.hasSpaces {
		return 0
	}
	return w.related(index).space
}

// HasSpaces reports whether any entity has ever been outside space 0.
func (w *World) HasSpaces() bool { return w.hasSpaces }

// HasChildren reports whether any entity has a parent.
func (w *World) HasChildren() bool { return w.children > 0 }

// Parent returns an entity's parent at the last tick, or zero.
func (w *World) Parent(index uint32) schema.Key {
	if w.children == 0 {
		return 0
	}
	return w.related(index).parent
}

// Attached returns the last tick in which an entity's parent changed, or 0.
func (w *World) Attached(index uint32) schema.Tick { return w.related(index).attached }

// Children returns an entity's children at the last tick, for reading.
func (w *World) Children(index uint32) []schema.Key { return w.related(index).children }

// Root returns the index of the entity's furthest ancestor, or its own.
func (w *World) Root(index uint32) uint32 {
	for w.children > 0 && w.related(index).parent != 0 {
		index = w.related(index).parent.Index()
	}
	return index
}

// AlwaysRelevant returns the entities that are in every view, for reading.
func (w *World) AlwaysRelevant() []uint32 { return w.always }

// SetOwner sets a living entity's owner for the next tick.
func (w *World) SetOwner(index uint32, owner ViewerID) { w.reassigned(index).owner = owner }

// SetGroup sets a living entity's group for the next tick.
func (w *World) SetGroup(index uint32, group Group) { w.reassigned(index).group = group }

// SetOwnerOnly sets, for the next tick, whether only its owner may see a living entity.
func (w *World) SetOwnerOnly(index uint32, only bool) {
	w.reassigned(index).ownerOnly = only
	w.MoveEyes()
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
	return w.Entity(index).flags&isOwnerOnly != 0 && (viewer == 0 || w.Owner(index) != viewer)
}

// Assigned returns what is set for a living entity: its owner and group from the
// next tick on, and whether it is for that owner only.
func (w *World) Assigned(index uint32) (owner ViewerID, group Group, ownerOnly bool) {
	next := &w.related(index).next
	return next.owner, next.group, next.ownerOnly
}

// NextController returns who is set to control a living entity.
func (w *World) NextController(index uint32) ViewerID { return w.related(index).next.controller }

// SetController sets who controls a living entity from the next tick on.
func (w *World) SetController(index uint32, viewer ViewerID) error {
	key, old := w.KeyAt(index), w.NextController(index)
	switch {
	case old == viewer:
		return nil
	case viewer != 0 && w.links.CountFollowed(viewer.controlLink()) == MaxControlled:
		return fmt.Errorf("%w: %d controlled entities", errs.ErrLimit, MaxControlled)
	case viewer != 0:
		w.links.Subscribe(viewer.controlLink(), EntityLink(key))
	}
	w.links.Unsubscribe(old.controlLink(), EntityLink(key))
	w.reassigned(index).controller = viewer
	w.MoveEyes()
	return nil
}

// SetClaim says which of a viewer's predicted spawns a living entity is.
func (w *World) SetClaim(index uint32, viewer ViewerID, claim schema.Claim) {
	r := w.relate(index)
	r.claimant, r.claim = viewer, claim
}

// Claim returns what SetClaim gave for this viewer, or the zero claim.
func (w *World) Claim(index uint32, viewer ViewerID) schema.Claim {
	if r := w.related(index); r.claimant == viewer {
		return r.claim
	}
	return schema.Claim{}
}

// Tag returns the game's number for an entity.
func (w *World) Tag(index uint32) uint64 { return w.related(index).tag }

// SetTag takes effect at once.
func (w *World) SetTag(index uint32, tag uint64) { w.relate(index).tag = tag }

// SetSpace moves a living entity and its descendants to a space at the next tick.
func (w *World) SetSpace(key schema.Key, space Space) error {
	if w.NextSpace(key) == space {
		return nil
	}
	if w.NextParent(key) != 0 {
		return fmt.Errorf("%w: %v is in its parent's space: move that, or detach it first", errs.ErrConfig, key)
	}
	w.reassigned(key.Index()).space, w.hasSpaces = space, true
	w.MoveEyes()
	return nil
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
	} else {
		w.relate(parent.Index())
	}
	w.noteParent(child, parent)
	w.reassigned(child.Index()).parent = parent
	w.MoveEyes()
	return nil
}

// castAdrift marks a child that is losing its parent, unless it has just been moved.
func (w *World) castAdrift(index uint32) {
	e := w.Entity(index)
	if t := w.tables[e.kind]; w.Parent(index) != 0 && t.Placed() && t.Position(t.staged(e)) == *w.positions.At(index) {
		e.flags |= isAdrift
	}
}

// SetAlwaysRelevant takes effect at once.
func (w *World) SetAlwaysRelevant(index uint32, always bool) {
	switch i, found := slices.BinarySearch(w.always, index); {
	case always && !found:
		w.always = slices.Insert(w.always, i, index)
	case !always && found:
		w.always, w.lapsed = slices.Delete(w.always, i, i+1), w.tick
	}
}

// attach moves a child to its next parent.
func (w *World) attach(child schema.Key) {
	r, parent := w.related(child.Index()), w.NextParent(child)
	if r.parent == parent {
		return
	}
	if r.parent != 0 {
		family := &w.related(r.parent.Index()).children
		i := len(*family) - 1
		for (*family)[i] != child {
			i--
		}
		*family = slices.Delete(*family, i, i+1)
		w.children--
	}
	r.parent, r.attached = parent, w.tick
	if parent != 0 {
		family := &w.related(parent.Index()).children
		*family = append(*family, child)
		w.children++
	}
}
